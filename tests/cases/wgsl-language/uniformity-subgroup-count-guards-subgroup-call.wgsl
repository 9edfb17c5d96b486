enable subgroups;

@group(0) @binding(0) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    if subgroupAdd(1u) > 2 {
        out[i] = subgroupMax(i);
    }
}
