enable subgroups;
@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
var<workgroup> total: atomic<u32>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) lane: u32,
        @builtin(workgroup_id) group: vec3u,
        @builtin(subgroup_invocation_id) member: u32,
        @builtin(subgroup_size) width: u32) {
  var sum = values[group.x * 64 + lane];
  // Sum each subgroup, then add the sums to total.
  if lane == 0 { out[group.x] = atomicLoad(&total); }
}
