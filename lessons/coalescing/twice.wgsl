@group(0) @binding(0) var<storage> values: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;

@compute @workgroup_size(32)
fn twice(@builtin(local_invocation_index) lane: u32) {
  for (var turn = 0u; turn < 4; turn++) {
    let i = turn * 32 + lane;
    let value = values[i];
    out[i] = 2 * value;
  }
}
