@group(0) @binding(0) var<storage, read_write> out: array<u32>;

var<workgroup> tile: array<u32, 8>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    for (var k = 0u; k < i; k++) {
        if k == 1 { continue; }
        if tile[i] > 8 { break; }
        tile[i] += k;
    }
    workgroupBarrier();
    out[i] = tile[7 - i];
}
