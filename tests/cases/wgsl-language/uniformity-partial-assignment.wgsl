@group(0) @binding(0) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    var range = vec2(i, i + 1);
    range.x = 0;
    range.y = 4;
    if range.x < range.y {
        workgroupBarrier();
    }
    out[i] = range.y;
}
