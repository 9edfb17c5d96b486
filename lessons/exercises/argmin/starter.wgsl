@group(0) @binding(0) var<storage> values: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
@group(0) @binding(2) var<uniform> n: u32;
var<workgroup> tile: array<u32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) lane: u32,
        @builtin(workgroup_id) group: vec3u,
        @builtin(global_invocation_id) id: vec3u) {
  tile[lane] = id.x;
  // Bring the index of the least value to tile[0] here.
  if lane == 0 { out[group.x] = tile[0]; }
}
