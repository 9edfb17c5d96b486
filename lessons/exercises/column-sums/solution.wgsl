@group(0) @binding(0) var<storage> matrix: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;
@group(0) @binding(2) var<uniform> rows: u32;
@group(0) @binding(3) var<uniform> cols: u32;

@compute @workgroup_size(32)
fn main(@builtin(local_invocation_index) lane: u32) {
  for (var col = lane; col < cols; col += 32) {
    var sum = 0;
    for (var row = 0u; row < rows; row++) {
      sum += matrix[row * cols + col];
    }
    out[col] = sum;
  }
}
