@group(0) @binding(0) var<storage, read_write> cells: array<u32>;
@group(0) @binding(1) var<uniform> width: u32;
@group(0) @binding(2) var<uniform> height: u32;

@compute @workgroup_size(4, 2)
fn label(@builtin(global_invocation_id) id: vec3u) {
  let x = id.x;
  let y = id.y;
  if x < width && y < height {
    let i = y * width + x;
    cells[i] = 10 * y + x;
  }
}
