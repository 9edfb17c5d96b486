//! Turns each private memory into a workgroup memory with room for every lane.
//!
//! A memory of words is interleaved, so that lanes at one index are contiguous and move as a
//! vector. Any other lies lane after lane.

use ir::{Builder, Builtin, Contents, Inst, MemoryId, Op, Space, any_inst};

/// An access moves to `offset * offset_scale + lane * lane_scale`.
struct Spread {
    offset_scale: u32,
    lane_scale: u32,
}

pub(super) fn spread_private_memories(builder: &mut Builder, chunk: u32) {
    // The idle lanes of the last chunk get room too.
    let lanes = builder.kernel.lanes().next_multiple_of(chunk);
    for id in builder.kernel.memories() {
        if builder.memories[id.index()].space == Space::Private {
            spread(builder, id, lanes);
        }
    }
}

fn spread(builder: &mut Builder, id: MemoryId, lanes: u32) {
    let bytes_per_lane = builder.memories[id.index()].size.next_multiple_of(8);
    let touches = |inst: &Inst| inst.memory() == Some(id);
    let spread = if any_inst(&builder.kernel.body, |inst| touches(inst) && !moves_a_word(inst)) {
        Spread { offset_scale: 1, lane_scale: bytes_per_lane }
    } else {
        Spread { offset_scale: lanes, lane_scale: 4 }
    };
    builder.rewrite(
        |_, inst| touches(inst),
        |builder, mut inst| {
            if let Some(address) = inst.address_mut() {
                let lane = builder.builtin(Builtin::LaneIndex);
                let lane_scale = builder.u32(spread.lane_scale);
                let scaled = builder.with(Op::Mul, address.offset, spread.offset_scale);
                address.offset = builder.multiply_add(lane, lane_scale, scaled);
            }
            builder.emit(inst);
        },
    );
    let memory = &mut builder.memories[id.index()];
    memory.space = Space::Workgroup;
    memory.size = bytes_per_lane * lanes;
    // Simplifying left code that clears it where that is needed.
    memory.contents = Contents::Unwritten;
}

fn moves_a_word(inst: &Inst) -> bool {
    matches!(inst, Inst::Load { scalar, .. } | Inst::Store { scalar, .. } if scalar.size() == 4)
}
