@group(0) @binding(0) var<storage, read_write> values: array<i32>;
var<workgroup> tile: array<i32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u,
        @builtin(local_invocation_index) lane: u32) {
  let i = id.x;
  tile[lane] = values[i];
  // This puts each value back where it was. Reverse them.
  values[i] = tile[lane];
}
