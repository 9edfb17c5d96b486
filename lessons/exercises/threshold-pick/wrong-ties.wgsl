// Fails: wrong-output
@group(0) @binding(0) var<storage> keys: array<i32>;
@group(0) @binding(1) var<storage> a: array<i32>;
@group(0) @binding(2) var<storage> b: array<i32>;
@group(0) @binding(3) var<storage, read_write> out: array<i32>;
@group(0) @binding(4) var<uniform> limit: i32;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = id.x;
  out[i] = select(b[i], a[i], keys[i] >= limit);
}
