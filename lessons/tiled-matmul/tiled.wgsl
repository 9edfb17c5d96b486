@group(0) @binding(0) var<storage> a: array<i32>;
@group(0) @binding(1) var<storage> b: array<i32>;
@group(0) @binding(2) var<storage, read_write> c: array<i32>;
override T: u32;
var<workgroup> tileA: array<i32, T * T>;
var<workgroup> tileB: array<i32, T * T>;

@compute @workgroup_size(T, T)
fn multiply(@builtin(global_invocation_id) id: vec3u,
            @builtin(local_invocation_id) own: vec3u) {
  let x = own.x;
  let y = own.y;
  var sum = 0;
  for (var base = 0u; base < 8; base += T) {
    tileA[y * T + x] = a[id.y * 8 + base + x];
    tileB[y * T + x] = b[(base + y) * 8 + id.x];
    workgroupBarrier();
    for (var k = 0u; k < T; k++) {
      sum += tileA[y * T + k] * tileB[k * T + x];
    }
    workgroupBarrier();
  }
  c[id.y * 8 + id.x] = sum;
}
