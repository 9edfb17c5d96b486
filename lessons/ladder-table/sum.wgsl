enable subgroups;
@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> total: atomic<u32>;
var<workgroup> tile: array<u32, 16>;

@compute @workgroup_size(64)
fn sum(@builtin(local_invocation_index) lane: u32,
       @builtin(global_invocation_id) id: vec3u,
       @builtin(num_workgroups) groups: vec3u,
       @builtin(subgroup_size) width: u32) {
  let n = arrayLength(&values);
  var part = 0u;
  for (var i = id.x; i < n; i += groups.x * 64) {
    part += values[i];
  }
  if width == 32 {
    part += subgroupShuffleXor(part, 16u);
    part += subgroupShuffleXor(part, 8u);
    part += subgroupShuffleXor(part, 4u);
    part += subgroupShuffleXor(part, 2u);
    part += subgroupShuffleXor(part, 1u);
  } else {
    part = subgroupAdd(part);
  }
  if lane % width == 0 { tile[lane / width] = part; }
  workgroupBarrier();
  if lane == 0 {
    for (var w = 1u; w < 64 / width; w++) { part += tile[w]; }
    atomicAdd(&total, part);
  }
}
