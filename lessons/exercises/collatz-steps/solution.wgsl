@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
@group(0) @binding(2) var<uniform> n: u32;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = id.x;
  if i >= n { return; }
  var x = values[i];
  var steps = 0u;
  while x != 1 {
    if x % 2 == 0 { x /= 2; } else { x = 3 * x + 1; }
    steps++;
  }
  out[i] = steps;
}
