@group(0) @binding(0) var<storage, read_write> out: array<u32>;

var<workgroup> tile: array<u32, 8>;

fn twice(n: u32) -> u32 {
    return 2 * n;
}

fn first(a: u32, b: u32) -> u32 {
    return a;
}

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    tile[i] = twice(i);
    if first(twice(2), i) == 4 {
        workgroupBarrier();
        out[i] = tile[7 - i];
    }
}
