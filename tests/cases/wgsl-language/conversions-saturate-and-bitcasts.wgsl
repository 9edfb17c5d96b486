@group(0) @binding(0) var<storage, read> xs: array<f32>;
@group(0) @binding(1) var<storage, read_write> signed: array<vec4i>;
@group(0) @binding(2) var<storage, read_write> unsigned: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> floats: array<vec4f>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    let x = xs[i];
    let bits = bitcast<u32>(x);
    signed[i] = vec4(i32(x), i32(bits), i32(bool(x)), bitcast<i32>(x) >> 23);
    unsigned[i] = vec4(u32(x), u32(i32(x)), bitcast<vec2u>(vec2(x, abs(x))));
    floats[i] = vec4(vec2f(vec2(i32(i) - 4, i32(bool(i)))), f32(x < 0), bitcast<f32>(bits ^ 0x80000000));
}
