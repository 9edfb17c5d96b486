// Fails: wrong-output
@group(0) @binding(0) var<storage> values: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;
@group(0) @binding(2) var<uniform> low: i32;
@group(0) @binding(3) var<uniform> high: i32;
@group(0) @binding(4) var<uniform> n: u32;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = id.x;
  if i >= n { return; }
  let x = values[i];
  if x < low {
    out[i] = low;
  } else if x > high {
    out[i] = high;
  }
}
