enable subgroups;

@group(0) @binding(0) var<storage, read> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> votes: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> moved: array<array<u32, 6>>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32,
        @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) size: u32) {
    let v = values[i];
    let odd = v % 2 == 1;
    votes[i] = vec4(u32(subgroupAll(!odd)), u32(subgroupAny(odd)), u32(subgroupElect()), subgroupBallot(!odd).x);

    moved[i][0] = subgroupBroadcast(v, 2);
    moved[i][1] = subgroupBroadcastFirst(v);
    moved[i][2] = subgroupShuffle(vec2(i, v), size - 1 - lane).y;
    moved[i][3] = subgroupShuffleXor(v, 1u);
    let before = subgroupShuffleUp(v, 1u);
    let after = subgroupShuffleDown(v, 2u);
    if lane >= 1 { moved[i][4] = before; }
    if lane + 2 < size { moved[i][5] = after; }
}
