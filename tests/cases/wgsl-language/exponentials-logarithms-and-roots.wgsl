@group(0) @binding(0) var<storage, read> xs: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<array<vec4f, 3>>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
    let x = xs[i];
    out[i][0] = vec4(exp(x), exp2(-x), log(x), log2(x));
    out[i][1] = vec4(sqrt(vec2(x, x * 1e6)), inverseSqrt(x), 1 / x);
    out[i][2] = pow(vec4(x), vec4(0, 0.5, -1, 3));
}
