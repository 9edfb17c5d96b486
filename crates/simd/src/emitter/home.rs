//! Where each register lives for a chunk, and how it is read and written there.
//!
//! Any register can be read one lane at a time, and any of up to 32 bits one vector at a time,
//! whatever its home. So an instruction need only choose which of the two suits it.

use super::{Emitter, MASK};
use ir::uniformity::Shape;
use ir::{Reg, Scalar};
use wasm::scalar::{self, value_type};
use wasm_encoder::ValType;

pub const LANES_PER_VECTOR: u32 = 4;

#[derive(Clone, Copy)]
pub enum Home {
    Constant(u64),
    /// The first lane's value is in `local`, and each further lane adds `stride`.
    Linear {
        local: u32,
        stride: i32,
    },
    /// From this local on, a `v128` for every four lanes. Truth is all ones.
    Vectors(u32),
    /// From this local on, a scalar for each lane. It is for 64-bit types.
    Lanes(u32),
}

/// The vector whose four lanes have these values.
pub fn lanes_constant(value_in: impl Fn(u32) -> u32) -> i128 {
    (0..LANES_PER_VECTOR).fold(0, |bits, lane| bits | i128::from(value_in(lane)) << (32 * lane))
}

/// Where a lane of the chunk lies in its vector.
fn within_vector(lane: u32) -> u8 {
    (lane % LANES_PER_VECTOR) as u8
}

impl Emitter<'_> {
    /// A register gets its locals when it is first asked for.
    pub fn home(&mut self, reg: Reg) -> Home {
        if let Some(&home) = self.homes.get(&reg) {
            return home;
        }
        let ty = self.kernel.ty(reg);
        let home = if let Some(bits) = self.kernel.constant(reg) {
            Home::Constant(bits)
        } else if let Shape::Linear(stride) = self.prepared.in_chunk.shapes[reg.index()] {
            Home::Linear { local: self.new_locals(value_type(ty), 1), stride }
        } else if ty.size() == 8 {
            Home::Lanes(self.new_locals(value_type(ty), self.lanes))
        } else {
            Home::Vectors(self.new_locals(ValType::V128, self.vectors))
        };
        self.homes.insert(reg, home);
        home
    }

    /// Whether the active lanes of a chunk agree on `reg`.
    pub fn is_uniform(&self, reg: Reg) -> bool {
        self.prepared.in_chunk.is_uniform(reg)
    }

    /// Pushes one lane's value, as a scalar.
    pub fn push_lane(&mut self, reg: Reg, lane: u32) {
        let ty = self.kernel.ty(reg);
        match self.home(reg) {
            Home::Constant(bits) => scalar::constant(&mut self.code(), ty, bits),
            Home::Linear { local, stride } => {
                self.code().local_get(local);
                if stride != 0 && lane != 0 {
                    self.code().i32_const(stride.wrapping_mul(lane as i32)).i32_add();
                }
            }
            Home::Lanes(first) => {
                self.code().local_get(first + lane);
            }
            Home::Vectors(first) => {
                let within = within_vector(lane);
                let mut code = self.code();
                code.local_get(first + lane / LANES_PER_VECTOR);
                match ty {
                    Scalar::F32 => code.f32x4_extract_lane(within),
                    Scalar::Bool => code.i32x4_extract_lane(within).i32_const(1).i32_and(),
                    _ => code.i32x4_extract_lane(within),
                };
            }
        }
    }

    /// Pushes four lanes of a register that is not 64 bits wide.
    pub fn push_vector(&mut self, reg: Reg, vector: u32) {
        let home = self.home(reg);
        let ty = self.kernel.ty(reg);
        let mut code = self.code();
        match (home, ty) {
            (Home::Constant(bits), Scalar::Bool) => code.v128_const(-i128::from(bits)),
            (Home::Constant(bits), _) => code.v128_const(lanes_constant(|_| bits as u32)),
            (Home::Linear { local, .. }, Scalar::Bool) => {
                code.i32_const(0).local_get(local).i32_sub().i32x4_splat()
            }
            (Home::Linear { local, .. }, Scalar::F32) => code.local_get(local).f32x4_splat(),
            (Home::Linear { local, stride: 0 }, _) => code.local_get(local).i32x4_splat(),
            (Home::Linear { local, stride }, _) => {
                let first_lane = vector * LANES_PER_VECTOR;
                let steps = lanes_constant(|lane| (stride as u32).wrapping_mul(first_lane + lane));
                code.local_get(local).i32x4_splat().v128_const(steps).i32x4_add()
            }
            (Home::Vectors(first) | Home::Lanes(first), _) => code.local_get(first + vector),
        };
    }

    /// Pushes an `i32` that is zero if `lane` is idle.
    pub fn push_is_active(&mut self, lane: u32) {
        let mask = MASK + lane / LANES_PER_VECTOR;
        self.code().local_get(mask).i32x4_extract_lane(within_vector(lane));
    }

    /// Most registers may be overwritten in idle lanes, since those never read them.
    fn keeps_idle_lanes(&self, to: Reg) -> bool {
        !self.is_full && self.prepared.in_chunk.partly_assigned.contains(&to)
    }

    /// Sets a register that lives in vectors from what `push` leaves on the stack for each.
    pub fn define_vectors(&mut self, to: Reg, mut push: impl FnMut(&mut Self, u32)) {
        let Home::Vectors(first) = self.home(to) else { unreachable!("the caller has looked") };
        for vector in 0..self.vectors {
            push(self, vector);
            if self.keeps_idle_lanes(to) {
                self.code().local_get(first + vector).local_get(MASK + vector).v128_bitselect();
            }
            self.code().local_set(first + vector);
        }
    }

    /// Sets any register from the scalars that `push` leaves on the stack, in lane order. For a
    /// linear register it asks only for the first lane.
    pub fn define_lanes(&mut self, to: Reg, mut push: impl FnMut(&mut Self, u32)) {
        let ty = self.kernel.ty(to);
        match self.home(to) {
            Home::Constant(_) => {}
            Home::Linear { local, .. } => {
                push(self, 0);
                self.code().local_set(local);
            }
            Home::Lanes(first) => {
                for lane in 0..self.lanes {
                    push(self, lane);
                    if self.keeps_idle_lanes(to) {
                        self.code().local_get(first + lane);
                        self.push_is_active(lane);
                        self.code().select();
                    }
                    self.code().local_set(first + lane);
                }
            }
            Home::Vectors(_) => self.define_vectors(to, |emitter, vector| {
                for lane in vector * LANES_PER_VECTOR..(vector + 1) * LANES_PER_VECTOR {
                    push(emitter, lane);
                    match (ty, within_vector(lane)) {
                        (Scalar::F32, 0) => emitter.code().f32x4_splat(),
                        (Scalar::F32, within) => emitter.code().f32x4_replace_lane(within),
                        (_, 0) => emitter.code().i32x4_splat(),
                        (_, within) => emitter.code().i32x4_replace_lane(within),
                    };
                }
                if ty == Scalar::Bool {
                    // From 1 to all ones.
                    emitter.code().i32x4_neg();
                }
            }),
        }
    }
}
