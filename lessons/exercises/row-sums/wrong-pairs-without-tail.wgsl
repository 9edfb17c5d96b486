// Fails: out-of-bounds
@group(0) @binding(0) var<storage> values: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;
@group(0) @binding(2) var<uniform> rows: u32;
@group(0) @binding(3) var<uniform> cols: u32;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let row = id.x;
  if row >= rows { return; }
  var sum = 0;
  for (var col = 0u; col < cols; col += 2) {
    let at = row * cols + col;
    sum += values[at] + values[at + 1];
  }
  out[row] = sum;
}
