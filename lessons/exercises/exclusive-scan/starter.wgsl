@group(0) @binding(0) var<storage> values: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;
@group(0) @binding(2) var<uniform> n: u32;
var<workgroup> tile: array<i32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) lane: u32) {
  if lane < n { tile[lane] = values[lane]; }
  // Scan the tile here.
  if lane < n { out[lane] = tile[lane]; }
}
