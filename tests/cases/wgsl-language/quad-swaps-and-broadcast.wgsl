enable subgroups;

@group(0) @binding(0) var<storage, read> pixels: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<array<f32, 6>>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    let p = pixels[i];
    let corner = quadBroadcast(vec2(p, f32(i)), 3);
    out[i] = array(quadSwapX(p), quadSwapY(p), quadSwapDiagonal(p), quadBroadcast(p, 0u), corner.x, corner.y);
}
