@group(0) @binding(0) var<storage, read> ts: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<array<vec4f, 4>>;

@compute @workgroup_size(6)
fn main(@builtin(local_invocation_index) i: u32) {
    let t = ts[i];
    out[i][0] = vec4(saturate(t), clamp(t, 0.25, 0.75), min(t, 0.5), max(t, 0.5));
    out[i][1] = vec4(step(0.5, t), smoothstep(0, 1, t), mix(10, 20, t), fma(t, 4, 1));
    out[i][2] = vec4(mix(vec2f(0, 8), vec2f(4, 0), t), mix(vec2f(1), vec2f(3), vec2(t, 1 - t)));
    out[i][3] = vec4(smoothstep(vec2f(0, -1), vec2f(2, 1), vec2(t)), step(vec2f(0, 1), vec2(t)));
}
