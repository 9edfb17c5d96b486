@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;
var<workgroup> tile: array<u32, 8>;

@compute @workgroup_size(8)
fn pairs(@builtin(local_invocation_index) lane: u32) {
  tile[lane] = values[lane];
  workgroupBarrier(); // All have written.
  let right = tile[(lane + 1) % 8];
  workgroupBarrier(); // All have read.
  tile[lane] += right;
  sums[lane] = tile[lane];
}
