// Fails: data-race
@group(0) @binding(0) var<storage> matrix: array<f32>;
@group(0) @binding(1) var<storage> vector: array<f32>;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;
@group(0) @binding(3) var<uniform> rows: u32;
@group(0) @binding(4) var<uniform> cols: u32;
var<workgroup> tile: array<f32, 32>;

@compute @workgroup_size(32)
fn main(@builtin(local_invocation_index) lane: u32,
        @builtin(workgroup_id) group: vec3u) {
  let row = group.x;
  var sum = 0.0;
  for (var col = lane; col < cols; col += 32) {
    sum += matrix[row * cols + col] * vector[col];
  }
  tile[lane] = sum;
  for (var stride = 16u; stride > 0; stride /= 2) {
    if lane < stride { tile[lane] += tile[lane + stride]; }
  }
  if lane == 0 { out[row] = tile[0]; }
}
