enable subgroups;

@group(0) @binding(0) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32, @builtin(subgroup_size) size: u32) {
    var sum = i;
    for (var mask = 1u; mask < size; mask *= 2) {
        sum += subgroupShuffleXor(sum, mask);
        workgroupBarrier();
    }
    out[i] = sum;
}
