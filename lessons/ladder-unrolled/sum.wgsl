enable subgroups;
@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> total: u32;
var<workgroup> tile: array<u32, 32>;

@compute @workgroup_size(128)
fn sum(@builtin(local_invocation_index) lane: u32,
       @builtin(subgroup_size) width: u32) {
  var part = values[lane] + values[lane + 128];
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
    for (var w = 1u; w < 128 / width; w++) { part += tile[w]; }
    total = part;
  }
}
