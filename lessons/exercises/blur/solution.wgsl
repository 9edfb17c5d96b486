@group(0) @binding(0) var<storage> image: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<uniform> rows: i32;
@group(0) @binding(3) var<uniform> cols: i32;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let x = i32(id.x);
  let y = i32(id.y);
  if x >= cols || y >= rows { return; }
  var sum = 0.0;
  for (var dy = -1; dy <= 1; dy++) {
    for (var dx = -1; dx <= 1; dx++) {
      let row = clamp(y + dy, 0, rows - 1);
      let col = clamp(x + dx, 0, cols - 1);
      sum += image[row * cols + col];
    }
  }
  out[y * cols + x] = sum / 9;
}
