//! Carries registers from one stretch to another.
//!
//! A spilled register has a slot for every lane of the workgroup, at the end of the thread's area.

use super::Regions;
use super::crossings::Mentions;
use crate::emitter::{Emitter, FIRST_LANE, Home};
use ir::{Reg, Scalar};
use rustc_hash::FxHashSet;
use wasm::scalar::at;

const VECTOR_BYTES: u32 = 16;

#[derive(Clone, Copy)]
enum Direction {
    Spill,
    Reload,
}

impl Regions<'_> {
    /// At the start of a chunk, brings back what earlier stretches gave it. That includes a
    /// variable that this one only writes, since it may do so in only some lanes.
    pub(super) fn restore(&self, emitter: &mut Emitter, mentions: &Mentions) {
        let mut recomputed = FxHashSet::default();
        for reg in mentions.all() {
            if let Some(&address) = self.spilled.get(&reg) {
                transfer(emitter, reg, address, Direction::Reload);
            } else if !mentions.written.contains(&reg) && self.crossings.follows_from_lane(reg) {
                self.recompute(emitter, reg, &mut recomputed);
            }
        }
    }

    fn recompute(&self, emitter: &mut Emitter, reg: Reg, done: &mut FxHashSet<Reg>) {
        if emitter.prepared.is_shared(reg) || !done.insert(reg) {
            return;
        }
        let inst = self.crossings.definition(reg).expect("it follows from the lane index");
        for operand in inst.operands() {
            self.recompute(emitter, operand, done);
        }
        emitter.inst(inst);
    }

    /// At the end of a chunk, saves what other stretches will need.
    pub(super) fn spill(&mut self, emitter: &mut Emitter, mentions: &Mentions) {
        for &reg in &mentions.written {
            if self.crossings.needs_spill(reg) {
                let address = *self.spilled.entry(reg).or_insert_with(|| allot(emitter, reg));
                transfer(emitter, reg, address, Direction::Spill);
            }
        }
    }
}

/// A `bool` takes a whole word, as it does in a vector.
fn slot_bytes(ty: Scalar) -> u32 {
    ty.size().max(4)
}

/// Returns the address of new slots for `reg`.
fn allot(emitter: &mut Emitter, reg: Reg) -> u32 {
    let slots = emitter.kernel.lanes().next_multiple_of(emitter.lanes);
    let address = emitter.top;
    emitter.top += slots * slot_bytes(emitter.kernel.ty(reg));
    address
}

/// Moves the chunk's part of a register between its locals and its slots.
fn transfer(emitter: &mut Emitter, reg: Reg, address: u32, direction: Direction) {
    let ty = emitter.kernel.ty(reg);
    let home = emitter.home(reg);
    let locals = match home {
        Home::Constant(_) => return,
        Home::Linear { local, .. } => local..local + 1,
        Home::Lanes(first) => first..first + emitter.lanes,
        Home::Vectors(first) => first..first + emitter.vectors,
    };
    let is_vector = matches!(home, Home::Vectors(_));
    let local_bytes = if is_vector { VECTOR_BYTES } else { slot_bytes(ty) };
    for (index, local) in (0..).zip(locals) {
        let place = at(address + index * local_bytes);
        emitter.code().local_get(FIRST_LANE).i32_const(slot_bytes(ty).ilog2() as i32).i32_shl();
        emitter.add_area();
        match direction {
            Direction::Spill if is_vector => {
                emitter.code().local_get(local).v128_store(place);
            }
            Direction::Spill => {
                emitter.code().local_get(local);
                emitter.store_scalar(ty, place);
            }
            Direction::Reload if is_vector => {
                emitter.code().v128_load(place).local_set(local);
            }
            Direction::Reload => {
                emitter.load_scalar(ty, place);
                emitter.code().local_set(local);
            }
        }
    }
}
