// Fails: wrong-output
@group(0) @binding(0) var<storage> c: array<i32>;
@group(0) @binding(1) var<storage> xs: array<i32>;
@group(0) @binding(2) var<storage, read_write> out: array<i32>;
@group(0) @binding(3) var<uniform> terms: u32;
@group(0) @binding(4) var<uniform> n: u32;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = id.x;
  if i >= n { return; }
  let x = xs[i];
  var sum = 0;
  for (var k = 0u; k < terms; k++) { sum = sum * x + c[k]; }
  out[i] = sum;
}
