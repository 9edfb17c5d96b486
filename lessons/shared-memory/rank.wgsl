@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> ranks: array<u32>;
var<workgroup> tile: array<u32, 8>;

@compute @workgroup_size(8)
fn rank(@builtin(workgroup_id) group: vec3u,
        @builtin(local_invocation_index) lane: u32) {
  let first = group.x * 8;
  let own = values[first + lane];
  tile[lane] = own;
  workgroupBarrier();
  var smaller = 0u;
  for (var k = 0u; k < 8; k++) {
    smaller += u32(tile[k] < own);
  }
  ranks[first + lane] = smaller;
}
