@group(0) @binding(0) var<storage> values: array<f32>;
@group(0) @binding(1) var<storage, read_write> least: f32;
@group(0) @binding(2) var<uniform> n: u32;
var<workgroup> tile: array<f32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) lane: u32) {
  // Put the least of this lane's values in the tile.
  tile[lane] = 0;
  // Bring the least of the tile to tile[0] here.
  if lane == 0 { least = tile[0]; }
}
