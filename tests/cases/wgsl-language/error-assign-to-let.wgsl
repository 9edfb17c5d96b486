@group(0) @binding(0) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    let sum = 0u;
    for (var k = 0u; k < i; k++) {
        sum += k;
    }
    out[i] = sum;
}
