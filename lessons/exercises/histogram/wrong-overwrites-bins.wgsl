// Fails: wrong-output
@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>>;
@group(0) @binding(2) var<uniform> n: u32;
var<workgroup> own: array<atomic<u32>, 10>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) lane: u32,
        @builtin(global_invocation_id) id: vec3u) {
  if id.x < n { atomicAdd(&own[values[id.x] / 10], 1u); }
  workgroupBarrier();
  if lane < 10 {
    atomicStore(&bins[lane], atomicLoad(&own[lane]));
  }
}
