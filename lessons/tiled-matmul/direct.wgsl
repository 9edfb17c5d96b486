@group(0) @binding(0) var<storage> a: array<i32>;
@group(0) @binding(1) var<storage> b: array<i32>;
@group(0) @binding(2) var<storage, read_write> c: array<i32>;
override T: u32;

@compute @workgroup_size(T, T)
fn multiply(@builtin(global_invocation_id) id: vec3u) {
  var sum = 0;
  for (var k = 0u; k < 8; k++) {
    sum += a[id.y * 8 + k] * b[k * 8 + id.x];
  }
  c[id.y * 8 + id.x] = sum;
}
