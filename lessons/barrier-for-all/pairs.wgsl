@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;
@group(0) @binding(2) var<uniform> n: u32;
var<workgroup> tile: array<u32, 8>;

// n is at most 8.
@compute @workgroup_size(8)
fn pairs(@builtin(local_invocation_index) lane: u32) {
  if lane < n {
    tile[lane] = values[lane];
  }
  workgroupBarrier();
  if lane < n {
    sums[lane] = tile[lane] + tile[(lane + 1) % n];
  }
}
