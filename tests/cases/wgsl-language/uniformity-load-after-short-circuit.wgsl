@group(0) @binding(0) var<storage, read_write> out: array<u32>;

var<workgroup> limit: u32;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    let wanted = i > 2 && workgroupUniformLoad(&limit) == 0;
    out[i] = u32(wanted);
}
