@group(0) @binding(0) var<storage> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> next: array<u32>;

@compute @workgroup_size(16)
fn collatz(@builtin(local_invocation_index) lane: u32) {
  let own = values[lane];
  if own % 2 == 0 {
    next[lane] = own / 2;
  } else {
    next[lane] = 3 * own + 1;
  }
}
