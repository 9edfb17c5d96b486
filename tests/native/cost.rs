use crate::{small, step, wgsl};
use check::Cost;
use serde_json::json;

fn cost(body: &str) -> Cost {
    step(&small(32, body)).cost.unwrap()
}

/// Of one warp that runs `statement` on a buffer `out` of 1,024 words, whose elements have `ty`.
fn cost_on_buffer(ty: &str, statement: &str) -> Cost {
    let source = format!(
        "@group(0) @binding(0) var<storage, read_write> out: array<{ty}>;
         @compute @workgroup_size(32)
         fn main(@builtin(local_invocation_index) i: u32) {{ {statement} }}"
    );
    let fields = json!({ "args": { "out": { "u32": { "len": 1024 } } } });
    step(&wgsl(&source, fields)).cost.unwrap()
}

#[test]
fn sectors_follow_the_stride() {
    for (ty, index, sectors) in [
        ("u32", "i", 4),
        ("u32", "i + 1", 5),
        ("u32", "i * 2", 8),
        ("u32", "i * 32", 32),
        ("vec4f", "i", 16),
    ] {
        let cost = cost_on_buffer(ty, &format!("out[{index}] = {ty}();"));
        assert_eq!(cost.global_sectors, sectors, "{ty} at {index}");
    }
}

#[test]
fn bank_conflicts_follow_the_stride() {
    for (index, conflicts) in
        [("i", 0), ("0", 0), ("i * 2", 1), ("i * 32", 31), ("i * 33", 0), ("i / 2 * 32", 15)]
    {
        assert_eq!(cost(&format!("out[i] = tile[{index}];")).bank_conflicts, conflicts, "{index}");
    }
}

#[test]
fn only_a_branch_that_splits_a_warp_diverges() {
    let split = |condition: &str| {
        step(&small(64, &format!("if {condition} {{ out[i] = input[i] * 3; }}"))).cost.unwrap()
    };
    let by_warp = split("(i & 32) == 0");
    assert_eq!(by_warp.divergent_branches, 0);
    assert_eq!(by_warp.utilisation, 1.0);
    let by_lane = split("(i & 1) == 0");
    assert_eq!(by_lane.divergent_branches, 2);
    assert_eq!(by_lane.lane_instructions, by_warp.lane_instructions);
    assert!(by_lane.warp_instructions > by_warp.warp_instructions);
    assert!(by_lane.utilisation < 0.8);
}

#[test]
fn atomics_on_one_address_contend() {
    for (index, waits) in [("i", 0), ("i % 4", 28), ("0", 31)] {
        let cost = cost_on_buffer("atomic<u32>", &format!("atomicAdd(&out[{index}], 1);"));
        assert_eq!(cost.atomic_contention, waits, "{index}");
    }
}

#[test]
fn barriers_are_counted_each_time() {
    assert_eq!(cost("for (var k = 0; k < 5; k++) { workgroupBarrier(); } out[i] = 1;").barriers, 5);
}
