//! Carries out one instruction for all the active lanes.

mod collective;
mod compute;
mod memory;

pub use collective::{shuffle_source, subgroups};

use crate::{Buffers, Workgroup};
use base::grid::coordinates;
use ir::{Builtin, Inst, Kernel, Program, Reg};
use std::ops::Range;

pub(crate) fn execute(
    inst: &Inst,
    group: &mut Workgroup,
    buffers: &mut Buffers,
    program: &Program,
) {
    let kernel = program.kernel(group.kernel);
    match *inst {
        Inst::Compute { to, op, args } => compute::compute(group, kernel, to, op, args),
        Inst::Builtin { to, builtin } => read_builtin(group, kernel, to, builtin),
        Inst::Forget { to, .. } => {
            for &lane in &group.active {
                group.registers[to.index()][usize::from(lane)] = 0;
            }
        }
        Inst::Reset(memory) => {
            let size = program.memory(memory).size as usize;
            for &lane in &group.active {
                group.memories[memory.index()][usize::from(lane) * size..][..size].fill(0);
            }
        }
        Inst::Load { ref to, scalar, ref address } => {
            memory::load(group, buffers, program, to, scalar, address);
        }
        Inst::Store { ref values, scalar, ref address } => {
            memory::store(group, buffers, program, values, scalar, address);
        }
        Inst::Atomic { to, op, value, expected, ref address } => {
            let atomic = memory::Atomic { to, op, value, expected };
            memory::update(group, buffers, program, atomic, address);
        }
        Inst::Collective { to, op, value, lane } => {
            collective::exchange(group, program, to, op, value, lane);
        }
        // These are for observers, or for the schedule.
        Inst::Barrier(_)
        | Inst::SubgroupBarrier { .. }
        | Inst::Fence { .. }
        | Inst::Require { .. }
        | Inst::Print { .. }
        | Inst::Launch { .. }
        | Inst::Step(_)
        | Inst::Note { .. } => {}
        Inst::Call { .. } => unreachable!("host code is never stepped"),
    }
}

/// The lanes for which temporaries are computed. Idle ones in between come along, since they cannot
/// be holding an older value of the same temporary.
fn computing_lanes(group: &Workgroup, kernel: &Kernel) -> Range<usize> {
    match group.active[..] {
        _ if kernel.lock_step => 0..group.pcs.len(),
        [first, .., last] | [first @ last] => first.into()..usize::from(last) + 1,
        [] => 0..0,
    }
}

fn read_builtin(group: &mut Workgroup, kernel: &Kernel, to: Reg, builtin: Builtin) {
    let lanes = computing_lanes(group, kernel);
    let id = group.id();
    let values = &mut group.registers[to.index()][lanes.clone()];
    match builtin {
        Builtin::LaneIndex => {
            for (value, lane) in values.iter_mut().zip(lanes) {
                *value = lane as u64;
            }
        }
        Builtin::LaneId(axis) => {
            for (value, lane) in values.iter_mut().zip(lanes) {
                *value = coordinates(lane as u32, kernel.workgroup_size)[axis].into();
            }
        }
        Builtin::WorkgroupId(axis) => values.fill(id[axis].into()),
        Builtin::WorkgroupCount(axis) => values.fill(group.grid[axis].into()),
        Builtin::NumberOf(_) => unreachable!("host code is never stepped"),
    }
}
