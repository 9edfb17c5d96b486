enable subgroups;
@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> total: u32;
var<workgroup> tile: array<u32, 8>;

@compute @workgroup_size(32)
fn sum(@builtin(local_invocation_index) lane: u32,
       @builtin(subgroup_size) width: u32) {
  var part = 0u;
  for (var i = lane; i < 256; i += 32) {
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
    for (var w = 1u; w < 32 / width; w++) { part += tile[w]; }
    total = part;
  }
}
