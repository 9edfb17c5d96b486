struct Plan {
    rounds: u32,
    gain: u32,
}

@group(0) @binding(0) var<storage, read_write> out: array<u32>;

var<workgroup> plan: Plan;
var<workgroup> votes: atomic<u32>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    if i == 5 { plan = Plan(2, 10); }
    let agreed = workgroupUniformLoad(&plan);
    if i == 0 { plan.gain = 0; }
    for (var k = 0u; k < agreed.rounds; k++) {
        atomicAdd(&votes, i % 2);
        if workgroupUniformLoad(&votes) > 4 {
            workgroupBarrier();
            out[i] = agreed.gain + i;
        }
    }
}
