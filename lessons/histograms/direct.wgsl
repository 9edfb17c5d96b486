@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>>;

@compute @workgroup_size(16)
fn histogram(@builtin(global_invocation_id) id: vec3u) {
  let bin = values[id.x] / 10;
  atomicAdd(&bins[bin], 1);
}
