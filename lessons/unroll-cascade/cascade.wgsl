@group(0) @binding(0) var<storage> lengths: array<i32>;
@group(0) @binding(1) var<storage> rows: array<i32>;
@group(0) @binding(2) var<storage, read_write> sums: array<i32>;

@compute @workgroup_size(21)
fn add(@builtin(local_invocation_index) lane: u32) {
  let n = lengths[lane];
  let row = 64 * i32(lane);
  var i = 0;
  var sum = 0;
  for (var width = 32; width > 0; width /= 2) {
    while i + width <= n {
      for (var k = 0; k < width; k++) {
        sum += rows[row + i + k];
      }
      i += width;
    }
  }
  sums[lane] = sum;
}
