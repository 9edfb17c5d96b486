@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;
@group(0) @binding(2) var<uniform> n: u32;

@compute @workgroup_size(8)
fn partial_sums(@builtin(local_invocation_index) lane: u32) {
  var sum = 0u;
  for (var i = lane; i < n; i += 8) {
    sum += values[i];
  }
  sums[lane] = sum;
}
