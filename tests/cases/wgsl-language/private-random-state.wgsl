@group(0) @binding(0) var<storage, read_write> out: array<array<u32, 3>>;

var<private> state: u32 = 2463534242;
var<private> draws: u32;
var<private> tally = vec2u(100, 200);

fn next() -> u32 {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    draws++;
    return state;
}

@compute @workgroup_size(5)
fn main(@builtin(global_invocation_id) id: vec3u) {
    state += id.x;
    while next() % 4 != 0 {
        tally[state & 1] += 1;
    }
    _ = next();
    out[id.x] = array(state, draws, tally.x * 1000 + tally.y);
}
