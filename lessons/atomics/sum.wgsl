@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> total: atomic<u32>;

@compute @workgroup_size(8)
fn sum(@builtin(local_invocation_index) lane: u32) {
  let own = values[lane];
  let before = atomicAdd(&total, own);
}
