@group(0) @binding(0) var<storage, read> counts: array<u32>;
@group(0) @binding(1) var<storage, read_write> pairs: array<u32>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
    var left = counts[i];
    var taken = 0u;
    while left != 0 {
        left -= 2;
        taken++;
    }
    pairs[i] = taken;
}
