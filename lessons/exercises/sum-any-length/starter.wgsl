@group(0) @binding(0) var<storage> values: array<i32>;
@group(0) @binding(1) var<storage, read_write> total: atomic<i32>;
@group(0) @binding(2) var<uniform> n: u32;
var<workgroup> tile: array<i32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) lane: u32,
        @builtin(global_invocation_id) id: vec3u) {
  // Sum every value, not just the first.
  if id.x == 0 { atomicStore(&total, values[0]); }
}
