// Fails: over-budget
@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;

fn grow(value: u32) -> u32 {
  var x = value;
  for (var k = 0; k < 8; k++) { x = 3 * x + 1; }
  return x;
}

fn scramble(value: u32) -> u32 {
  var x = value;
  for (var k = 0; k < 8; k++) { x ^= x * 6; }
  return x;
}

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) lane: u32,
        @builtin(workgroup_id) group: vec3u) {
  let i = group.x * 64 + lane;
  let x = values[i];
  out[i] = select(scramble(x), grow(x), i % 2 == 0);
}
