@group(0) @binding(0) var<storage, read> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;

var<workgroup> tile: array<u32, 8>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    for (var base = 0u; base < arrayLength(&values); base += 8) {
        tile[i] = values[base + i];
        workgroupBarrier();
        sums[i] += tile[7 - i];
        workgroupBarrier();
    }
}
