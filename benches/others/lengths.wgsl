// Scales each vector to length 1.
@group(0) @binding(0) var<storage> values: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(64)
fn run(@builtin(global_invocation_id) id: vec3u) {
  out[id.x] = normalize(values[id.x] + 1);
}
