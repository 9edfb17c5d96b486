@group(0) @binding(0) var<storage> matrix: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;

@compute @workgroup_size(32)
fn flip(@builtin(local_invocation_index) lane: u32) {
  for (var row = 0u; row < 32; row++) {
    out[row * 32 + lane] = matrix[lane * 32 + row];
  }
}
