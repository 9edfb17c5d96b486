@group(0) @binding(0) var<storage, read_write> out: array<u32>;

var<workgroup> slots: array<u32, 8>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    slots[i] = i;
    out[i] = workgroupUniformLoad(&slots[7 - i]);
}
