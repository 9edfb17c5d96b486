// Fails: wrong-output
@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
var<workgroup> tile: array<u32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) lane: u32,
        @builtin(workgroup_id) group: vec3u) {
  tile[lane] = values[lane];
  for (var stride = 32u; stride > 0; stride /= 2) {
    workgroupBarrier();
    if lane < stride { tile[lane] += tile[lane + stride]; }
  }
  if lane == 0 { out[group.x] = tile[0]; }
}
