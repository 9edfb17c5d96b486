@group(0) @binding(0) var<storage, read> rounds: array<u32>;
@group(0) @binding(1) var<uniform> extra: u32;
@group(0) @binding(2) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) group: vec3u,
        @builtin(num_workgroups) groups: vec3u) {
    let base = group.x * 4;
    if base >= arrayLength(&out) || groups.y > 1 {
        return;
    }
    for (var k = 0u; k < rounds[group.x] + extra; k++) {
        let next = out[base + (i + 1) % 4];
        storageBarrier();
        out[base + i] += next;
        storageBarrier();
    }
}
