@group(0) @binding(0) var<storage> values: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;

fn fetch(i: i32) -> i32 {
  if i < 0 || i >= 16 { return 0; }
  return values[i];
}

@compute @workgroup_size(8)
fn smear(@builtin(global_invocation_id) id: vec3u) {
  let i = i32(id.x);
  let sum = fetch(i - 1) + values[i] + fetch(i + 1);
  out[i] = sum;
}
