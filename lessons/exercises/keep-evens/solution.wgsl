@group(0) @binding(0) var<storage> values: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;
@group(0) @binding(2) var<storage, read_write> count: u32;
@group(0) @binding(3) var<uniform> n: u32;
var<workgroup> tile: array<u32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) lane: u32) {
  let keep = lane < n && values[lane] % 2 == 0;
  tile[lane] = u32(keep);
  for (var reach = 1u; reach < 64; reach *= 2) {
    workgroupBarrier();
    var before = 0u;
    if lane >= reach { before = tile[lane - reach]; }
    workgroupBarrier();
    tile[lane] += before;
  }
  if keep { out[tile[lane] - 1] = values[lane]; }
  if lane == 63 { count = tile[63]; }
}
