@group(0) @binding(0) var<storage> values: array<f32>;
@group(0) @binding(1) var<storage, read_write> least: f32;
@group(0) @binding(2) var<uniform> n: u32;
var<workgroup> tile: array<f32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) lane: u32) {
  // Meeting a value twice cannot change a minimum.
  var own = values[0];
  for (var i = lane; i < n; i += 64) {
    own = min(own, values[i]);
  }
  tile[lane] = own;
  for (var stride = 32u; stride > 0; stride /= 2) {
    workgroupBarrier();
    if lane < stride {
      tile[lane] = min(tile[lane], tile[lane + stride]);
    }
  }
  if lane == 0 { least = tile[0]; }
}
