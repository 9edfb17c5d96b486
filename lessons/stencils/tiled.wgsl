@group(0) @binding(0) var<storage> values: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;
var<workgroup> tile: array<i32, 10>;

fn fetch(i: i32) -> i32 {
  if i < 0 || i >= 16 { return 0; }
  return values[i];
}

@compute @workgroup_size(8)
fn smear(@builtin(global_invocation_id) id: vec3u,
         @builtin(local_invocation_index) lane: u32) {
  let i = i32(id.x);
  tile[lane + 1] = values[i];
  if lane == 0 { tile[0] = fetch(i - 1); }
  if lane == 7 { tile[9] = fetch(i + 1); }
  workgroupBarrier();
  out[i] = tile[lane] + tile[lane + 1] + tile[lane + 2];
}
