@group(0) @binding(0) var<storage, read> words: array<vec2i>;
@group(0) @binding(1) var<storage, read> fields: array<vec2u>;   // offset and count
@group(0) @binding(2) var<storage, read_write> out: array<array<vec2i, 10>>;

@compute @workgroup_size(5)
fn main(@builtin(local_invocation_index) i: u32) {
    let w = words[i];
    let offset = fields[i].x;
    let count = fields[i].y;
    out[i] = array(
        countOneBits(w), countLeadingZeros(w), countTrailingZeros(w), reverseBits(w),
        firstLeadingBit(w), vec2i(firstLeadingBit(vec2u(w))), firstTrailingBit(w),
        extractBits(w, offset, count), vec2i(extractBits(vec2u(w), offset, count)),
        insertBits(w, vec2(0x5A5A5A5A), offset, count),
    );
}
