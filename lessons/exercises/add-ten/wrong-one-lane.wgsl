// Fails: over-budget
@group(0) @binding(0) var<storage> values: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
  if i == 0 {
    for (var k = 0u; k < 8; k++) { out[k] = values[k] + 10; }
  }
}
