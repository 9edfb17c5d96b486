struct Result {
    determinants: vec4f,
    gram: mat2x2f,
    flipped: mat3x2f,
    row: vec2f,
    column: vec3f,
    outer: mat3x3f,
}

@group(0) @binding(0) var<storage, read> ms: array<mat4x4f>;
@group(0) @binding(1) var<storage, read_write> out: array<Result>;

@compute @workgroup_size(2)
fn main(@builtin(local_invocation_index) i: u32) {
    let m = ms[i];
    let m2 = mat2x2(m[0].x, m[0].y, m[1].x, m[1].y);
    let m3 = mat3x3(m[0].xyz, m[1].xyz, m[2].xyz);
    let tall = mat2x3<f32>(m[2].xyz, m[3].xyz);

    out[i].determinants = vec4(determinant(m2), determinant(m3), determinant(m), determinant(mat2x2f()));
    out[i].gram = transpose(tall) * tall + m2;
    out[i].gram *= m2;
    out[i].flipped = 2 * transpose(tall) - transpose(tall) * 0.5;
    out[i].row = vec3f(1, 2, 3) * tall;
    out[i].column = tall * vec2f(1, -1);
    out[i].outer = tall * transpose(tall);
}
