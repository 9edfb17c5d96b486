requires swizzle_assignment;

@group(0) @binding(0) var<storage, read_write> out: array<vec4i>;

@compute @workgroup_size(3)
fn main(@builtin(local_invocation_index) i: u32) {
    var v = out[i];
    v.xy = v.yx;
    v.wx += vec2(100, 200);
    out[i].zyx = v.xyw;
}
