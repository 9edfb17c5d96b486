@group(0) @binding(0) var<storage, read> above: array<u32>;
@group(0) @binding(1) var<storage, read_write> row: array<u32>;

@compute @workgroup_size(3)
fn main(@builtin(global_invocation_id) id: vec3u) {
    row[id.x] = above[id.x];
    if id.x > 0 {
        row[id.x] += above[id.x - 1];
    }
}
