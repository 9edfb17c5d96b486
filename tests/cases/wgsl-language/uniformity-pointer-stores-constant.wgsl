@group(0) @binding(0) var<storage, read_write> out: array<u32>;

var<workgroup> tile: array<u32, 8>;

fn assign(to: ptr<function, u32>, value: u32) {
    *to = value;
}

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    var count = i;
    tile[i] = count;
    assign(&count, 2);
    if count > 0 {
        workgroupBarrier();
        out[i] = tile[(i + count) % 8];
    }
}
