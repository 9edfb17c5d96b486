@group(0) @binding(0) var<storage, read_write> out: array<u32>;

var<workgroup> tile: array<u32, 8>;

fn fill(i: u32) {
    if i >= 5 {
        return;
    }
    tile[i] = i + 1;
}

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    fill(i);
    workgroupBarrier();
    out[i] = tile[7 - i];
}
