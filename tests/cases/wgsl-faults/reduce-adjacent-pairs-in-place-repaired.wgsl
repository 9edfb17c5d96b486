@group(0) @binding(0) var<storage, read> values: array<u32, 32>;
@group(0) @binding(1) var<storage, read_write> total: u32;

var<workgroup> level: array<u32, 32>;

@compute @workgroup_size(32)
fn main(@builtin(local_invocation_index) lane: u32) {
    level[lane] = values[lane];
    workgroupBarrier();

    // 32 numbers become 16 sums, then 8, 4, 2 and 1.
    var sums = 16u;
    while sums > 0u {
        var pair = 0u;
        if lane < sums {
            pair = level[2u * lane] + level[2u * lane + 1u];
        }
        workgroupBarrier();
        if lane < sums {
            level[lane] = pair;
        }
        workgroupBarrier();
        sums /= 2u;
    }

    if lane == 0u {
        total = level[0];
    }
}
