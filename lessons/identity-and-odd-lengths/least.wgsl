@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> least: u32;
var<workgroup> tile: array<u32, 16>;
const identity = 0xffffffffu;

@compute @workgroup_size(16)
fn smallest(@builtin(local_invocation_index) lane: u32) {
  let n = arrayLength(&values);
  if lane < n {
    tile[lane] = values[lane];
  } else {
    tile[lane] = identity;
  }
  workgroupBarrier();
  for (var stride = 8u; stride > 0; stride /= 2) {
    if lane < stride {
      tile[lane] = min(tile[lane], tile[lane + stride]);
    }
    workgroupBarrier();
  }
  if lane == 0 { least = tile[0]; }
}
