@group(0) @binding(0) var<storage, read> xs: array<f32>;
@group(0) @binding(1) var<storage, read_write> parts: array<array<vec4f, 2>>;
@group(0) @binding(2) var<storage, read_write> exponents: array<array<i32, 3>>;

@compute @workgroup_size(6)
fn main(@builtin(local_invocation_index) i: u32) {
    let x = xs[i];
    let m = modf(x);
    let f = frexp(x);
    parts[i][0] = vec4(m.whole, m.fract, f.fract, ldexp(f.fract, f.exp));

    let pair = frexp(vec2(x * 8, x * 0.25));
    parts[i][1] = vec4(modf(vec2(x * 0.5, -x)).whole, ldexp(pair.fract, vec2(3, -2)));
    exponents[i] = array(f.exp, pair.exp.x, pair.exp.y);
}
