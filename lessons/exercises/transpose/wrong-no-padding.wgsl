// Fails: over-budget
@group(0) @binding(0) var<storage> matrix: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
@group(0) @binding(2) var<uniform> rows: u32;
@group(0) @binding(3) var<uniform> cols: u32;
var<workgroup> tile: array<array<u32, 16>, 16>;

@compute @workgroup_size(16, 16)
fn main(@builtin(local_invocation_id) local: vec3u,
        @builtin(workgroup_id) group: vec3u) {
  let x = local.x;
  let y = local.y;
  let left = group.x * 16;
  let top = group.y * 16;
  if top + y < rows && left + x < cols {
    tile[y][x] = matrix[(top + y) * cols + left + x];
  }
  workgroupBarrier();
  if left + y < cols && top + x < rows {
    out[(left + y) * rows + top + x] = tile[x][y];
  }
}
