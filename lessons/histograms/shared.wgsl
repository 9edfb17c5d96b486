@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>>;
var<workgroup> tally: array<atomic<u32>, 4>; // Starts at 0.

@compute @workgroup_size(16)
fn histogram(@builtin(global_invocation_id) id: vec3u,
             @builtin(local_invocation_index) lane: u32) {
  let bin = values[id.x] / 10;
  atomicAdd(&tally[bin], 1);
  workgroupBarrier();
  if lane < 4 {
    atomicAdd(&bins[lane], atomicLoad(&tally[lane]));
  }
}
