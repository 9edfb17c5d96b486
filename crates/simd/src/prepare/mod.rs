//! Brings a kernel into the form that the emitter takes, and chooses how many lanes run at once.
//!
//! In that form all lanes reach each barrier together, and no memory is private.

mod cuts;
mod private;
#[cfg(test)]
mod tests;

use crate::emitter::LANES_PER_VECTOR;
use crate::offsets::Offsets;
use crate::{Mode, maths};
use base::limits;
use ir::converge::converge;
use ir::simplify::{Aim, simplify};
use ir::uniformity::{Among, Shape, Uniformity};
use ir::{Builder, Inst, Kernel, Memory, Program, Reg, Space, any_inst, validate};

pub struct Prepared {
    pub kernel: Kernel,
    /// Private memories have become workgroup memories, with room for every lane.
    pub memories: Vec<Memory>,
    /// Lanes in a chunk: 1, or a multiple of 4.
    pub chunk: u32,
    /// Whether its workgroups run on several threads.
    pub is_threaded: bool,
    pub in_chunk: Uniformity,
    pub in_workgroup: Uniformity,
    pub offsets: Offsets,
}

impl Prepared {
    /// What each lane of a chunk adds to the one before, if that is constant.
    pub fn stride(&self, reg: Reg) -> Option<i32> {
        match self.in_chunk.shapes[reg.index()] {
            Shape::Linear(stride) => Some(stride),
            Shape::Unknown | Shape::Varying => None,
        }
    }

    /// Whether the whole workgroup has one value of `reg`.
    pub fn is_shared(&self, reg: Reg) -> bool {
        self.in_workgroup.is_uniform(reg)
    }
}

pub fn prepare(program: &Program, kernel: &Kernel, mode: Mode) -> Prepared {
    let (mut builder, body) = Builder::reopen(program.memories.clone(), kernel.clone());
    simplify(&mut builder, body, Aim::Speed);
    maths::expand(&mut builder);
    validate::after("expanding maths", &builder.kernel, &builder.memories);

    let chunk = if mode.one_lane { 1 } else { chunk_size(&builder.kernel, program.subgroup_size) };
    let is_threaded = mode.threads > 1 && !is_mostly_atomics(&builder);

    cuts::cut_between_rows(&mut builder, chunk);
    validate::after("cutting between rows", &builder.kernel, &builder.memories);
    cuts::wrap_tails(&mut builder);
    validate::after("wrapping tails", &builder.kernel, &builder.memories);
    if cuts::lanes_part_at_a_cut(&builder) {
        converge(&mut builder, &[]);
    }
    private::spread_private_memories(&mut builder, chunk);
    validate::after("spreading private memories", &builder.kernel, &builder.memories);

    let Builder { kernel, memories, .. } = builder;
    Prepared {
        in_chunk: Uniformity::new(&kernel, &memories, Among::Chunk(chunk)),
        in_workgroup: Uniformity::new(&kernel, &memories, Among::Workgroup),
        offsets: Offsets::new(&kernel, chunk),
        kernel,
        memories,
        chunk,
        is_threaded,
    }
}

/// Between threads an atomic costs more than a second thread gains, unless lanes first combine
/// their values.
fn is_mostly_atomics(builder: &Builder) -> bool {
    let body = &builder.kernel.body;
    let combines = |inst: &Inst| matches!(inst, Inst::Barrier(_) | Inst::Collective { .. });
    let is_buffer_atomic = |inst: &Inst| match inst {
        Inst::Atomic { address, .. } => {
            builder.memories[address.memory.index()].space == Space::Buffer
        }
        _ => false,
    };
    any_inst(body, is_buffer_atomic) && !any_inst(body, combines)
}

fn chunk_size(kernel: &Kernel, subgroup_size: u32) -> u32 {
    /// Four vectors in flight hide the latency of arithmetic; more would spill.
    const BEST: u32 = 16;
    let whole_workgroup = kernel.lanes().next_power_of_two().max(LANES_PER_VECTOR);
    if kernel.lock_step || kernel.uses_subgroups() {
        return subgroup_size.min(whole_workgroup);
    }
    // Each vector in flight takes a local for every register.
    if kernel.registers.len() as u64 > limits::SIMD_LOCALS / 8 {
        return LANES_PER_VECTOR;
    }
    let chunk = BEST.min(whole_workgroup);
    // In a chunk that stays within a row, `x` is linear and `y` uniform.
    let row = kernel.workgroup_size[0];
    if row < kernel.lanes() && row.is_multiple_of(LANES_PER_VECTOR) {
        return chunk.min(1 << row.trailing_zeros());
    }
    chunk
}
