@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
var<workgroup> tile: array<u32, 8>;

@compute @workgroup_size(8)
fn scan(@builtin(local_invocation_index) lane: u32) {
  tile[lane] = values[lane];
  workgroupBarrier();
  for (var stride = 1u; stride < 8; stride *= 2) {
    var left = 0u;
    if lane >= stride { left = tile[lane - stride]; }
    workgroupBarrier(); // all have read
    if lane >= stride { tile[lane] += left; }
    workgroupBarrier();
  }
  out[lane] = tile[lane];
}
