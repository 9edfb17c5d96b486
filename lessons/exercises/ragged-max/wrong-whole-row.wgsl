// Fails: wrong-output
@group(0) @binding(0) var<storage> values: array<i32>;
@group(0) @binding(1) var<storage> lengths: array<u32>;
@group(0) @binding(2) var<storage, read_write> out: array<i32>;
@group(0) @binding(3) var<uniform> rows: u32;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = id.x;
  if row >= rows { return; }
  var best = values[8 * row];
  for (var k = 1u; k < 8; k++) {
    best = max(best, values[8 * row + k]);
  }
  out[row] = best;
}
