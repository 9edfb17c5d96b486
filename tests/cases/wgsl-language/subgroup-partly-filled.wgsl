enable subgroups;
requires subgroup_id;

@group(0) @binding(0) var<storage, read_write> out: array<array<u32, 6>>;

@compute @workgroup_size(6)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(subgroup_invocation_id) lane: u32,
        @builtin(subgroup_id) subgroup: u32, @builtin(num_subgroups) subgroups: u32) {
    let v = id.x + 1;
    out[id.x] = array(subgroups * 100 + subgroup * 10 + lane, subgroupAdd(v), subgroupMul(v),
                      subgroupMin(v), subgroupBallot(true).x, u32(subgroupAll(v > 0)));
}
