@group(0) @binding(0) var<storage, read> xs: array<f32>;
@group(0) @binding(1) var<storage, read_write> rounded: array<f32>;
@group(0) @binding(2) var<storage, read_write> checks: array<array<u32, 3>>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
    let x = xs[i];
    let q = quantizeToF16(x);
    rounded[i] = q;
    checks[i] = array(bitcast<u32>(q) & 0x1FFF, u32(q != x), u32(abs(q - x) < abs(x) / 1024));
}
