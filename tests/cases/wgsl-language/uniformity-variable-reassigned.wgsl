@group(0) @binding(0) var<storage, read_write> out: array<u32>;

var<workgroup> tile: array<u32, 8>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    var n = i;
    tile[i] = n * n;
    n = 3;
    if n > 0 {
        workgroupBarrier();
        out[i] = tile[(i + n) % 8];
    }
}
