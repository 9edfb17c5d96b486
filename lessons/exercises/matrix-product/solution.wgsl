@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;
@group(0) @binding(3) var<uniform> rows: u32;
@group(0) @binding(4) var<uniform> inner: u32;
@group(0) @binding(5) var<uniform> cols: u32;
var<workgroup> tile_a: array<array<f32, 8>, 8>;
var<workgroup> tile_b: array<array<f32, 8>, 8>;

@compute @workgroup_size(8, 8)
fn main(@builtin(local_invocation_id) local: vec3u,
        @builtin(global_invocation_id) id: vec3u) {
  let x = local.x;
  let y = local.y;
  let row = id.y;
  let col = id.x;
  // A copy, so that loops do not read the uniform again.
  var sum = 0.0;
  for (var start = 0u; start < inner; start += 8) {
    tile_a[y][x] = 0;
    tile_b[y][x] = 0;
    if row < rows && start + x < inner {
      tile_a[y][x] = a[row * inner + start + x];
    }
    if start + y < inner && col < cols {
      tile_b[y][x] = b[(start + y) * cols + col];
    }
    workgroupBarrier();
    for (var k = 0u; k < 8; k++) {
      sum += tile_a[y][k] * tile_b[k][x];
    }
    workgroupBarrier();
  }
  if row < rows && col < cols {
    out[row * cols + col] = sum;
  }
}
