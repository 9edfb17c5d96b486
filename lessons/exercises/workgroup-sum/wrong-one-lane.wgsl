// Fails: over-budget
@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
var<workgroup> tile: array<u32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) lane: u32,
        @builtin(workgroup_id) group: vec3u) {
  if lane == 0 {
    for (var i = 0u; i < 64; i++) { out[group.x] += values[group.x * 64 + i]; }
  }
}
