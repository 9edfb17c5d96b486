@group(0) @binding(0) var<storage, read> rolls: array<u32>;
@group(0) @binding(1) var<storage, read_write> faces: array<atomic<u32>, 6>;

// One invocation per workgroup, one workgroup per roll of the die.
@compute @workgroup_size(1)
fn count(@builtin(global_invocation_id) id: vec3u) {
  let face = rolls[id.x];
  atomicAdd(&faces[face], 1u);
}
