//! Operations across a subgroup. In any kernel that has these, a chunk is one subgroup.
//!
//! Reductions and scans go lane by lane, so that floats round as they do in the stepper.

use super::Operand;
use crate::emitter::{Emitter, LANES_PER_VECTOR, Scratch};
use ir::{Collective, Op, Reg};
use wasm::Scalars;
use wasm::scalar::{self, at, value_type};

impl Emitter<'_> {
    /// `source` is the lane that a shuffle reads.
    pub fn collective(&mut self, to: Reg, op: Collective, value: Reg, source: Reg) {
        let total = self.scratch(value_type(self.kernel.ty(to)), Scratch::Result);
        let push_total = |emitter: &mut Self, _lane| {
            emitter.code().local_get(total);
        };
        match op {
            Collective::First => {
                self.find_first(total, value);
                self.define_lanes(to, push_total);
            }
            Collective::Reduce(combiner) => {
                self.start_total(total, combiner, value);
                for lane in 0..self.lanes {
                    self.accumulate(total, combiner, value, lane);
                }
                self.define_lanes(to, push_total);
            }
            Collective::InclusiveScan(combiner) => {
                self.start_total(total, combiner, value);
                self.define_lanes(to, |emitter, lane| {
                    emitter.accumulate(total, combiner, value, lane);
                    push_total(emitter, lane);
                });
            }
            Collective::ExclusiveScan(combiner) => {
                self.start_total(total, combiner, value);
                self.define_lanes(to, |emitter, lane| {
                    push_total(emitter, lane);
                    emitter.accumulate(total, combiner, value, lane);
                });
            }
            Collective::Shuffle => self.shuffle(to, value, source),
        }
    }

    fn start_total(&mut self, total: u32, combiner: Op, value: Reg) {
        let ty = self.kernel.ty(value);
        scalar::constant(&mut self.code(), ty, combiner.identity(ty));
        self.code().local_set(total);
    }

    fn accumulate(&mut self, total: u32, combiner: Op, value: Reg, lane: u32) {
        let ty = self.kernel.ty(value);
        let so_far = Operand::Local(total, ty);
        self.push_computed(combiner, ty, [so_far, Operand::Lane(value, lane), so_far]);
        self.set_if_active(total, lane);
    }

    /// Sets `first` to the value of the lowest active lane.
    fn find_first(&mut self, first: u32, value: Reg) {
        if self.is_full || self.is_uniform(value) {
            self.push_lane(value, 0);
            self.code().local_set(first);
            return;
        }
        for lane in (0..self.lanes).rev() {
            self.push_lane(value, lane);
            self.set_if_active(first, lane);
        }
    }

    /// Pops a scalar, and puts it in `local` if `lane` is active.
    fn set_if_active(&mut self, local: u32, lane: u32) {
        if !self.is_full {
            self.code().local_get(local);
            self.push_is_active(lane);
            self.code().select();
        }
        self.code().local_set(local);
    }

    /// wasm cannot index its locals, so the values go through memory.
    fn shuffle(&mut self, to: Reg, value: Reg, source: Reg) {
        let ty = self.kernel.ty(to);
        let slot_bytes = ty.size().max(4);
        let by_vectors = ty.size() == 4;
        let lanes_at_once = if by_vectors { LANES_PER_VECTOR } else { 1 };
        for lane in (0..self.lanes).step_by(lanes_at_once as usize) {
            let place = at(lane * slot_bytes);
            self.code().i32_const(0);
            self.add_area();
            if by_vectors {
                self.push_vector(value, lane / LANES_PER_VECTOR);
                self.code().v128_store(place);
            } else {
                self.push_lane(value, lane);
                self.store_scalar(ty, place);
            }
        }
        let last_lane = self.lanes as i32 - 1;
        self.define_lanes(to, |emitter, lane| {
            emitter.push_lane(source, lane);
            emitter.code().i32_const(last_lane).i32_and();
            emitter.code().i32_const(slot_bytes.ilog2() as i32).i32_shl();
            emitter.add_area();
            emitter.load_scalar(ty, at(0));
        });
    }
}
