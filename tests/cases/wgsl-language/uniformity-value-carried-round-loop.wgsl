@group(0) @binding(0) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    var older = 0u;
    var newer = 0u;
    for (var k = 0; k < 3; k++) {
        if older == 0 {
            workgroupBarrier();
        }
        older = newer;
        newer = i;
    }
    out[i] = older;
}
