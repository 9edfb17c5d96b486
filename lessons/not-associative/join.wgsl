@group(0) @binding(0) var<storage> digits: array<u32>;
@group(0) @binding(1) var<storage, read_write> number: u32;
var<workgroup> tile: array<u32, 8>;
var<workgroup> scale: array<u32, 8>;

@compute @workgroup_size(8)
fn join(@builtin(local_invocation_index) lane: u32) {
  tile[lane] = digits[lane];
  scale[lane] = 10;
  workgroupBarrier();
  for (var stride = 1u; stride < 8; stride *= 2) {
    if lane % (2 * stride) == 0 {
      let right = lane + stride;
      tile[lane] = tile[lane] * scale[right] + tile[right];
      scale[lane] *= scale[right];
    }
    workgroupBarrier();
  }
  if lane == 0 { number = tile[0]; }
}
