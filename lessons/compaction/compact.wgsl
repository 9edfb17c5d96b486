@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
@group(0) @binding(2) var<storage, read_write> kept: u32;
var<workgroup> tile: array<u32, 8>;

@compute @workgroup_size(8)
fn compact(@builtin(local_invocation_index) lane: u32) {
  let value = values[lane];
  let keep = u32(value > 50);
  tile[lane] = keep;
  workgroupBarrier();
  for (var stride = 1u; stride < 8; stride *= 2) {
    var left = 0u;
    if lane >= stride { left = tile[lane - stride]; }
    workgroupBarrier();
    tile[lane] += left;
    workgroupBarrier();
  }
  let slot = tile[lane] - keep;
  if keep == 1 { out[slot] = value; }
  if lane >= tile[7] { out[lane] = 0; }
  if lane == 7 { kept = tile[7]; }
}
