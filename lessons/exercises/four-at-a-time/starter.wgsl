@group(0) @binding(0) var<storage> values: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<uniform> n: u32;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = id.x;
  if i >= n / 4 { return; }
  // Replace this loop with one read and one write.
  for (var k = 4 * i; k < 4 * i + 4; k++) {
    out[k] = 0.5 * values[k];
  }
}
