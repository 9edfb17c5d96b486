@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> total: u32;
var<workgroup> tile: array<u32, 128>;

@compute @workgroup_size(128)
fn sum(@builtin(local_invocation_index) lane: u32) {
  tile[lane] = values[lane] + values[lane + 128];
  workgroupBarrier();
  for (var stride = 64u; stride > 0; stride /= 2) {
    if lane < stride {
      tile[lane] += tile[lane + stride];
    }
    workgroupBarrier();
  }
  if lane == 0 { total = tile[0]; }
}
