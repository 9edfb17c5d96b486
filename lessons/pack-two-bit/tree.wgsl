@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1)
var<storage, read_write> words: array<u32>;
var<workgroup> part: array<u32, 16>;

@compute @workgroup_size(16)
fn pack(@builtin(local_invocation_index) lane: u32,
        @builtin(workgroup_id) group: vec3u,
        @builtin(num_workgroups) grid: vec3u) {
  let word = group.y * grid.x + group.x;
  let i = word * 16 + lane;
  var placed = 0u;
  if i < arrayLength(&values) {
    placed = values[i] << (2 * lane);
  }
  part[lane] = placed;
  workgroupBarrier();
  for (var stride = 8u; stride > 0; stride /= 2) {
    if lane < stride { part[lane] |= part[lane + stride]; }
    workgroupBarrier();
  }
  if lane == 0 && word < arrayLength(&words) {
    words[word] = part[0];
  }
}
