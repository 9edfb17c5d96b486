struct Ramp {
    start: f32,
    step: f32,
}

@group(0) @binding(0) var<uniform> ramp: Ramp;
@group(0) @binding(1) var<storage, read_write> samples: array<f32>;

// Dispatched with ceil(count / 32) workgroups.
@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arrayLength(&samples) {
        return;
    }
    let value = ramp.start + ramp.step * f32(id.x);
    samples[id.x] = value;
}
