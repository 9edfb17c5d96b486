@group(0) @binding(0) var<storage, read_write> out: array<u32>;

var<workgroup> ring: array<u32, 10>;

fn smallest_factor(n: u32) -> u32 {
    if n < 4 {
        return n;
    } else if n % 2 == 0 {
        return 2;
    }
    for (var d = 3u; d * d <= n; d += 2) {
        if n % d == 0 {
            return d;
        }
    }
    return n;
}

fn from_neighbour(i: u32, value: u32, places: u32) -> u32 {
    ring[i] = value;
    workgroupBarrier();
    let theirs = ring[(i + places) % 10];
    workgroupBarrier();
    return theirs;
}

@compute @workgroup_size(10)
fn main(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) group: vec3u) {
    var value = group.x * 40 + i;
    for (var turn = 0u; turn <= group.x + 1; turn++) {
        value += from_neighbour(i, smallest_factor(value), turn + 1);
    }
    if i == 7 {
        return;
    }
    out[group.x * 10 + i] = value;
}
