@group(0) @binding(0) var<storage, read_write> out: array<u32>;

var<workgroup> tile: array<u32, 8>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    if i < 3 {
        tile[i] = 10;
    } else if i < 6 {
        tile[i] = 20;
    }
    switch i % 3 {
        case 0 { break; }
        default { tile[i] += i; }
    }
    workgroupBarrier();
    out[i] = tile[7 - i];
}
