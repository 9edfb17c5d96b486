@group(0) @binding(0) var<storage, read> xs: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<array<vec4f, 4>>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
    let x = xs[i];
    let side = select(-0.5, 0.5, i % 2u == 0u);
    out[i][0] = vec4(sin(x * 3), cos(x * 3), tan(x), atan2(x, side));
    out[i][1] = vec4(asin(x), acos(x), atan(x * 4), degrees(x));
    out[i][2] = vec4(sinh(x), cosh(x), tanh(x), radians(x * 180));
    out[i][3] = vec4(asinh(x), acosh(2 + x), atanh(x), sin(vec2(x, 0)).y);
}
