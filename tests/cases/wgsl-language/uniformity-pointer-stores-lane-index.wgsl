@group(0) @binding(0) var<storage, read_write> out: array<u32>;

fn assign(to: ptr<function, u32>, value: u32) {
    *to = value;
}

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    var count = 1u;
    assign(&count, i);
    if count > 0 {
        workgroupBarrier();
    }
    out[i] = count;
}
