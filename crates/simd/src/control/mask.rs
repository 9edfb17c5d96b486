//! Sets of a chunk's lanes. A mask is a local for each vector, all ones in the lanes that belong.

use crate::emitter::{Emitter, MASK};
use ir::Reg;
use wasm_encoder::ValType;

/// The first of a mask's locals.
#[derive(Clone, Copy)]
pub struct Mask(u32);

pub(super) const ACTIVE: Mask = Mask(MASK);

/// Which of a mask's lanes to take.
#[derive(Clone, Copy)]
pub(super) enum Lanes {
    All,
    Where(Reg),
    Unless(Reg),
}

impl Emitter<'_> {
    /// A new mask of these active lanes.
    pub(super) fn save_active(&mut self, lanes: Lanes) -> Mask {
        let saved = Mask(self.new_locals(ValType::V128, self.vectors));
        self.copy_mask(saved, ACTIVE, lanes);
        saved
    }

    /// Turns the other lanes off.
    pub(super) fn keep_active(&mut self, lanes: Lanes) {
        self.copy_mask(ACTIVE, ACTIVE, lanes);
    }

    pub(super) fn set_active(&mut self, mask: Mask) {
        self.copy_mask(ACTIVE, mask, Lanes::All);
    }

    fn copy_mask(&mut self, Mask(to): Mask, Mask(from): Mask, lanes: Lanes) {
        for vector in 0..self.vectors {
            self.code().local_get(from + vector);
            match lanes {
                Lanes::All => {}
                Lanes::Where(condition) => {
                    self.push_vector(condition, vector);
                    self.code().v128_and();
                }
                Lanes::Unless(condition) => {
                    self.push_vector(condition, vector);
                    self.code().v128_andnot();
                }
            }
            self.code().local_set(to + vector);
        }
    }

    pub(super) fn add_to_mask(&mut self, Mask(to): Mask, Mask(added): Mask) {
        for vector in 0..self.vectors {
            self.code().local_get(to + vector).local_get(added + vector).v128_or();
            self.code().local_set(to + vector);
        }
    }

    pub(super) fn clear_mask(&mut self, Mask(mask): Mask) {
        for vector in 0..self.vectors {
            self.code().v128_const(0).local_set(mask + vector);
        }
    }

    pub(super) fn jump_if_all_idle(&mut self, depth: u32) {
        self.code().local_get(MASK);
        for vector in 1..self.vectors {
            self.code().local_get(MASK + vector).v128_or();
        }
        self.code().v128_any_true().i32_eqz();
        self.jump_if(depth);
    }
}
