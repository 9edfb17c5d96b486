requires packed_4x8_integer_dot_product;

@group(0) @binding(0) var<storage, read> quads: array<vec4i>;
@group(0) @binding(1) var<storage, read_write> unsigned: array<array<vec4u, 3>>;
@group(0) @binding(2) var<storage, read_write> signed: array<array<vec4i, 2>>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
    let q = quads[i];
    let word = pack4xI8(q);
    unsigned[i][0] = vec4(word, pack4xI8Clamp(q), pack4xU8(vec4u(q)), pack4xU8Clamp(vec4u(q)));
    unsigned[i][1] = unpack4xU8(word);
    unsigned[i][2].x = dot4U8Packed(word, 0xFF80017Fu);
    signed[i][0] = unpack4xI8(word);
    signed[i][1].x = dot4I8Packed(word, 0xFF80017Fu);
}
