struct Stats {
    sum: atomic<i32>,
    debt: atomic<i32>,
    lowest: atomic<i32>,
    highest: atomic<i32>,
    absent: atomic<u32>,
    present: atomic<u32>,
    parity: atomic<u32>,
    thirds: array<atomic<u32>, 3>,
}

@group(0) @binding(0) var<storage, read> values: array<i32>;
@group(0) @binding(1) var<storage, read_write> stats: Stats;

@compute @workgroup_size(15)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let v = values[id.x] - 500;
    let bit = 1u << u32(abs(v) % 32);
    atomicAdd(&stats.sum, v);
    atomicSub(&stats.debt, v);
    atomicMin(&stats.lowest, v);
    atomicMax(&stats.highest, v);
    atomicAnd(&stats.absent, ~bit);
    atomicOr(&stats.present, bit);
    atomicXor(&stats.parity, bit);
    atomicAdd(&stats.thirds[abs(v) % 3], 1u);
}
