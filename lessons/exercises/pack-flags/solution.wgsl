@group(0) @binding(0) var<storage> flags: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
@group(0) @binding(2) var<uniform> n: u32;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = id.x;
  if i >= n { return; }
  var bits = 0u;
  for (var k = 0u; k < 8; k++) {
    bits |= u32(flags[8 * i + k] != 0) << k;
  }
  out[i] = bits;
}
