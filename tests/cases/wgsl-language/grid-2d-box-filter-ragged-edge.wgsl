@group(0) @binding(0) var<uniform> size: vec2i;
@group(0) @binding(1) var<storage, read> image: array<i32>;
@group(0) @binding(2) var<storage, read_write> sums: array<i32>;

@compute @workgroup_size(3, 3)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = vec2i(id.xy);
    if any(at >= size) {
        return;
    }
    var sum = 0;
    for (var dy = -1; dy <= 1; dy++) {
        for (var dx = -1; dx <= 1; dx++) {
            let p = clamp(at + vec2(dx, dy), vec2(0), size - 1);
            sum += image[p.y * size.x + p.x];
        }
    }
    sums[at.y * size.x + at.x] = sum;
}
