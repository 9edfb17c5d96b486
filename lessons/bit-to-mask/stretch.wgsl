@group(0) @binding(0) var<storage> flags: array<u32>;
@group(0) @binding(1)
var<storage, read_write> masks: array<u32>;

@compute @workgroup_size(8)
fn stretch(@builtin(local_invocation_index) i: u32) {
  let flag = flags[i];
  let product = flag * 0xFFFFFFFF;
  let negated = 0u - flag;
  var chosen = 0u;
  if flag != 0 { chosen = ~0u; }
  let selected = select(0u, ~0u, flag != 0);
  // All ones only if all four are.
  masks[i] = product & negated & chosen & selected;
}
