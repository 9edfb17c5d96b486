@group(0) @binding(0) var<storage, read_write> state: array<u32>;

const TAPS = 0x80200003u;

// One step of a linear feedback shift register, without a branch.
fn advance(x: u32) -> u32 {
    let low = x & 1u;
    let mask = 0u - low;
    return (x >> 1u) ^ (TAPS & mask);
}

@compute @workgroup_size(16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    state[id.x] = advance(state[id.x]);
}
