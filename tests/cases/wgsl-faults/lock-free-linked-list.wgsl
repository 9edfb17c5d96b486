@group(0) @binding(0) var<storage, read> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> totals: array<vec2u>;

// Nodes are numbered from 1, so 0 ends the list.
var<workgroup> head: atomic<u32>;
var<workgroup> links: array<u32, 12>;

@compute @workgroup_size(12)
fn main(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) group: vec3u) {
    let base = group.x * 12;
    if values[base + i] % 2 == 1 {
        links[i] = atomicExchange(&head, i + 1);
    }
    workgroupBarrier();
    if i == 0 {
        for (var node = atomicLoad(&head); node != 0; node = links[node - 1]) {
            totals[group.x] += vec2(1, values[base + node - 1]);
        }
    }
}
