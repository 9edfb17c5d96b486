@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> doubled: array<u32>;
@group(0) @binding(2) var<uniform> n: u32;

@compute @workgroup_size(8)
fn twice(@builtin(workgroup_id) group: vec3u,
         @builtin(local_invocation_index) lane: u32) {
  let i = group.x * 8 + lane;
  if i < n {
    doubled[i] = 2 * values[i];
  }
}
