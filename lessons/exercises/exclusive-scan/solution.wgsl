@group(0) @binding(0) var<storage> values: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;
@group(0) @binding(2) var<uniform> n: u32;
var<workgroup> tile: array<i32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) lane: u32) {
  // Lane 0 holds 0, and each other lane the value before.
  if lane > 0 && lane < n { tile[lane] = values[lane - 1]; }
  for (var reach = 1u; reach < 64; reach *= 2) {
    workgroupBarrier();
    var before = 0;
    if lane >= reach { before = tile[lane - reach]; }
    workgroupBarrier();
    tile[lane] += before;
  }
  if lane < n { out[lane] = tile[lane]; }
}
