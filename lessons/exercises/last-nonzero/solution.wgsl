@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> last: u32;
@group(0) @binding(2) var<uniform> n: u32;
var<workgroup> tile: array<u32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) lane: u32) {
  if lane < n { tile[lane] = values[lane]; }
  for (var stride = 1u; stride < 64; stride *= 2) {
    workgroupBarrier();
    let left = 2 * stride * lane;
    if left < 64 && tile[left + stride] != 0 {
      tile[left] = tile[left + stride];
    }
  }
  if lane == 0 { last = tile[0]; }
}
