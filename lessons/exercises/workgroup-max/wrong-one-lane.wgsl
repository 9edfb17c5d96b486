// Fails: over-budget
@group(0) @binding(0) var<storage> values: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
var<workgroup> tile: array<f32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) lane: u32,
        @builtin(workgroup_id) group: vec3u) {
  tile[lane] = values[group.x * 64 + lane];
  workgroupBarrier();
  if lane > 0 { return; }
  var best = tile[0];
  for (var i = 1u; i < 64; i++) {
    if tile[i] > best { best = tile[i]; }
  }
  out[group.x] = best;
}
