@group(0) @binding(0) var<storage, read_write> out: array<u32>;

fn wait_if(needed: bool) {
    if needed {
        workgroupBarrier();
    }
}

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    wait_if(true);
    wait_if(i > 0);
    out[i] = i;
}
