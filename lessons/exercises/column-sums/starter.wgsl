@group(0) @binding(0) var<storage> matrix: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;
@group(0) @binding(2) var<uniform> rows: u32;
@group(0) @binding(3) var<uniform> cols: u32;

@compute @workgroup_size(32)
fn main(@builtin(local_invocation_index) lane: u32) {
  // Right, but each lane takes a run of adjacent columns.
  let each = (cols + 31) / 32;
  let end = min((lane + 1) * each, cols);
  for (var col = lane * each; col < end; col++) {
    var sum = 0;
    for (var row = 0u; row < rows; row++) {
      sum += matrix[row * cols + col];
    }
    out[col] = sum;
  }
}
