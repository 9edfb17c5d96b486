@group(0) @binding(0) var<storage, read> pairs: array<vec2i>;
@group(0) @binding(1) var<storage, read_write> signed: array<array<i32, 12>>;
@group(0) @binding(2) var<storage, read_write> unsigned: array<array<u32, 8>>;

@compute @workgroup_size(6)
fn main(@builtin(local_invocation_index) i: u32) {
    let a = pairs[i].x;
    let b = pairs[i].y;
    signed[i] = array(a + b, a - b, a * b, a / b, a % b, -a, abs(a), sign(b),
                      a >> u32(b), clamp(a, b, 5), min(a, b), dot(pairs[i], vec2(3, -1)));

    let c = u32(a);
    let d = u32(b);
    unsigned[i] = array(c / d, c % d, c >> d, c << d, ~c ^ d, max(c, d), clamp(c, 10u, 1000u), abs(c));
}
