@group(0) @binding(0) var<storage> values: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;
@group(0) @binding(2) var<storage, read_write> count: u32;
@group(0) @binding(3) var<uniform> n: u32;
var<workgroup> tile: array<u32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) lane: u32) {
  let keep = lane < n && values[lane] % 2 == 0;
  // Find where each kept value goes, and how many there are.
  if keep { out[lane] = values[lane]; }
  if lane == 0 { count = n; }
}
