struct Query {
    centre: vec3f,
    count: u32,
}

@group(0) @binding(0) var<uniform> query: Query;
@group(0) @binding(1) var<storage, read> points: array<f32>;   // count * 3 floats
@group(0) @binding(2) var<storage, read_write> distances: array<f32>;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= query.count {
        return;
    }
    let p = vec3f(points[3u * id.x], points[3u * id.x + 1u], points[3u * id.x + 2u]);
    distances[id.x] = distance(p, query.centre);
}
