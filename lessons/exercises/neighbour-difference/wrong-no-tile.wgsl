// Fails: data-race
@group(0) @binding(0) var<storage, read_write> values: array<i32>;
@group(0) @binding(1) var<uniform> n: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u,
        @builtin(local_invocation_index) lane: u32) {
  let i = id.x;
  if i < n && lane > 0 { values[i] -= values[i - 1]; }
}
