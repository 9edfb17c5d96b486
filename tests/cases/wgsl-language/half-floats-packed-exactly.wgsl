@group(0) @binding(0) var<storage, read> pairs: array<vec2f>;
@group(0) @binding(1) var<storage, read_write> words: array<u32>;
@group(0) @binding(2) var<storage, read_write> back: array<vec4f>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
    words[i] = pack2x16float(pairs[i]);
    back[i] = vec4(unpack2x16float(words[i]), quantizeToF16(pairs[i].yx));
}
