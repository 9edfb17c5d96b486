enable subgroups;
diagnostic(off, subgroup_uniformity);

@group(0) @binding(0) var<storage, read_write> out: array<vec4u>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    if i % 4 != 0 {
        out[i] = vec4(subgroupAdd(i), subgroupExclusiveAdd(i), subgroupBallot(true).x, subgroupMin(i));
    }
}
