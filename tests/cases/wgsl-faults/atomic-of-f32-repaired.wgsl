struct Totals {
    count: atomic<u32>,
    half_units: atomic<u32>,
}

@group(0) @binding(0) var<storage, read> masses: array<f32>;
@group(0) @binding(1) var<storage, read_write> totals: Totals;

@compute @workgroup_size(16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    atomicAdd(&totals.count, 1u);
    atomicAdd(&totals.half_units, u32(masses[id.x] * 2.0));
}
