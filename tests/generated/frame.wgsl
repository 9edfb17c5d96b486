alias U = u32;
alias S = i32;
alias F = f32;
@group(0) @binding(0) var<storage> data: array<U>;
@group(0) @binding(1) var<storage, read_write> out: array<U>;
@group(0) @binding(2) var<storage, read_write> total: array<atomic<U>>;
var<workgroup> tile: array<U, LANES>;

fn ones(x: U) -> U { return countOneBits(x); }
fn zeros(x: U) -> U { return countLeadingZeros(x); }
fn signed_shift(x: U, by: U) -> U { return U(S(x) >> by); }
fn count(at: U, x: U) { atomicAdd(&total[at], x); }
fn bump(to: ptr<function, U>, x: U) { *to = *to * 3u + x; }
fn turn(v: ptr<function, vec4u>, x: U) { *v = (*v).yzwx + vec4(x); }
fn wait() { workgroupBarrier(); }
fn search(x: U, y: U) -> U {
  for (var k = 0u; k < 4u; k++) { if (((x >> k) & 3u) == (y & 3u)) { return k; } }
  return x;
}

@compute @workgroup_size(LANES)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: U) {
  let i = id.x;
  var p = array(i, 1u, 2u, 3u);
  var v = vec4(5u, i, 6u, 7u);
  BODY
}
