@group(0) @binding(0) var<storage, read> rays: array<vec3f>;
@group(0) @binding(1) var<storage, read_write> out: array<array<vec4f, 5>>;

const UP = vec3f(0, 1, 0);

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
    let ray = rays[i];
    let unit = normalize(ray);
    let normal = faceForward(UP, unit, UP);
    out[i][0] = vec4(unit, length(ray));
    out[i][1] = vec4(normal, dot(ray, vec3(1, 2, 3)));
    out[i][2] = vec4(reflect(unit, normal), distance(ray, UP));
    out[i][3] = vec4(refract(unit, normal, 1.25), length(ray.y));
    out[i][4] = vec4(cross(ray, vec3(1, 2, 3)), distance(ray.x, ray.y));
}
