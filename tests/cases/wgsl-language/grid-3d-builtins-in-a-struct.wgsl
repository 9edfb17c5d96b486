struct Place {
    @builtin(global_invocation_id) global: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) index: u32,
    @builtin(workgroup_id) group: vec3u,
}

@group(0) @binding(0) var<storage, read_write> out: array<u32>;

const SHAPE = vec3u(3, 2, 3);

fn digits(v: vec3u) -> u32 {
    return dot(v, vec3u(100, 10, 1));
}

@compute @workgroup_size(SHAPE.x, SHAPE.y, SHAPE.z)
fn main(place: Place, @builtin(num_workgroups) groups: vec3u) {
    let extent = groups * SHAPE;
    let at = (place.global.z * extent.y + place.global.y) * extent.x + place.global.x;
    out[at] = digits(place.group) * 100000 + digits(place.local) * 100 + place.index;
}
