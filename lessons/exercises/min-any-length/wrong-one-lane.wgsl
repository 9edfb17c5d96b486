// Fails: over-budget
@group(0) @binding(0) var<storage> values: array<f32>;
@group(0) @binding(1) var<storage, read_write> least: f32;
@group(0) @binding(2) var<uniform> n: u32;
var<workgroup> tile: array<f32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) lane: u32) {
  if lane > 0 { return; }
  var own = values[0];
  for (var i = 1u; i < n; i++) { own = min(own, values[i]); }
  least = own;
}
