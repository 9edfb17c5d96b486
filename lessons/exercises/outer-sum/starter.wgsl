@group(0) @binding(0) var<storage> a: array<i32>;
@group(0) @binding(1) var<storage> b: array<i32>;
@group(0) @binding(2) var<storage, read_write> out: array<i32>;
@group(0) @binding(3) var<uniform> rows: u32;
@group(0) @binding(4) var<uniform> cols: u32;

@compute @workgroup_size(8, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let col = id.x;
  // This fills the first row alone. Fill them all.
  if id.y == 0 && col < cols { out[col] = a[0] + b[col]; }
}
