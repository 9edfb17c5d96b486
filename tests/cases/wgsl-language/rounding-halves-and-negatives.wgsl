@group(0) @binding(0) var<storage, read> xs: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<array<f32, 8>>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    let x = xs[i];
    out[i] = array(floor(x), ceil(x), round(x), trunc(x), fract(x), sign(x), abs(x), x % 2);
}
