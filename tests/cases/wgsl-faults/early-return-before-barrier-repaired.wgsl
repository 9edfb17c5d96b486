@group(0) @binding(0) var<storage, read> values: array<f32>;
@group(0) @binding(1) var<storage, read_write> largest: array<f32>;

var<workgroup> seen: array<f32, 32>;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) gid: vec3u,
        @builtin(local_invocation_id) lid: vec3u) {
    if (gid.x < arrayLength(&values)) {
        seen[lid.x] = values[gid.x];
    }
    workgroupBarrier();

    if (lid.x == 0u) {
        var best = seen[0];
        for (var i = 1u; i < 32u; i++) {
            best = max(best, seen[i]);
        }
        largest[gid.x / 32u] = best;
    }
}
