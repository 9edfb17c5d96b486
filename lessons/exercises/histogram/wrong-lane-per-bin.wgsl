// Fails: over-budget
@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>>;
@group(0) @binding(2) var<uniform> n: u32;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= 10 { return; }
  for (var i = 0u; i < n; i++) {
    if values[i] / 10 == id.x { atomicAdd(&bins[id.x], 1u); }
  }
}
