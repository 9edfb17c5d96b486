@group(0) @binding(0) var<storage> keys: array<vec4i>;
@group(0) @binding(1) var<storage> first: array<vec4i>;
@group(0) @binding(2) var<storage> second: array<vec4i>;
@group(0) @binding(3)
var<storage, read_write> out: array<vec4i>;

@compute @workgroup_size(4)
fn pick(@builtin(local_invocation_index) i: u32) {
  let v = keys[i];
  let test = v > vec4i(5);
  let some = any(test);
  let every = all(test);
  let picked = select(first[i], second[i], test);
  out[i] = picked;
}
