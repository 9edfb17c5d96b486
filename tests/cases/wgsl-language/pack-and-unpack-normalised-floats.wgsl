@group(0) @binding(0) var<storage, read> colours: array<vec4f>;
@group(0) @binding(1) var<storage, read> words: array<u32>;
@group(0) @binding(2) var<storage, read_write> packed: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> unpacked: array<array<vec4f, 3>>;

@compute @workgroup_size(3)
fn main(@builtin(local_invocation_index) i: u32) {
    let c = colours[i];
    packed[i] = vec4(pack4x8unorm(c), pack4x8snorm(c), pack2x16unorm(c.xy), pack2x16snorm(c.zw));

    let w = words[i];
    unpacked[i] = array(unpack4x8unorm(w), unpack4x8snorm(w), vec4(unpack2x16unorm(w), unpack2x16snorm(w)));
}
