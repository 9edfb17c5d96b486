@group(0) @binding(0) var<storage> flags: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
@group(0) @binding(2) var<uniform> n: u32;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = id.x;
  if i >= n { return; }
  var bits = 0u;
  // Gather eight flags here.
  out[i] = bits;
}
