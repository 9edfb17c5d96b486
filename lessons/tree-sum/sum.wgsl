@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> total: u32;
var<workgroup> tile: array<u32, 16>;

@compute @workgroup_size(16)
fn sum(@builtin(local_invocation_index) lane: u32) {
  tile[lane] = values[lane];
  workgroupBarrier();
  for (var stride = 8u; stride > 0; stride /= 2) {
    if lane < stride {
      tile[lane] += tile[lane + stride];
    }
    workgroupBarrier();
  }
  if lane == 0 { total = tile[0]; }
}
