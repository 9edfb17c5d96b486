//! Operations: as vector instructions where SIMD128 has them, and otherwise lane by lane.

mod collective;
mod vector;

use crate::emitter::{Emitter, Home};
use ir::Scalar::{Bool, F32};
use ir::{Op, Reg, Scalar};
use vector::{shift_opcode, vector_opcode};
use wasm::Scalars;
use wasm_encoder::InstructionSink;

/// Where a scalar comes from.
#[derive(Clone, Copy)]
pub enum Operand {
    /// A register, in this lane of the chunk.
    Lane(Reg, u32),
    Local(u32, Scalar),
}

impl Emitter<'_> {
    pub fn compute(&mut self, to: Reg, op: Op, args: [Reg; 3]) {
        let ty = self.kernel.ty(args[0]);
        let result_ty = self.kernel.ty(to);
        let fits_vectors = matches!(self.home(to), Home::Vectors(_)) && ty.size() != 8;
        if fits_vectors && self.try_with_vectors(to, op, args) {
            return;
        }
        self.define_lanes(to, |emitter, lane| {
            emitter.push_computed(op, result_ty, args.map(|arg| Operand::Lane(arg, lane)));
        });
    }

    /// Emits nothing, and returns false, if SIMD128 lacks the operation.
    fn try_with_vectors(&mut self, to: Reg, op: Op, args: [Reg; 3]) -> bool {
        let [left, right, _] = args;
        let ty = self.kernel.ty(left);
        let result_ty = self.kernel.ty(to);
        if let Some(opcode) = vector_opcode(op, ty, result_ty) {
            self.define_vectors(to, |emitter, vector| {
                emitter.push_vectors(&args[..op.arity()], vector);
                opcode(&mut emitter.code());
            });
        } else if let Some(opcode) = shift_opcode(op, ty)
            && self.is_uniform(right)
        {
            self.define_vectors(to, |emitter, vector| {
                emitter.push_vector(left, vector);
                emitter.push_lane(right, 0);
                opcode(&mut emitter.code());
            });
        } else if op == Op::Convert && result_ty == Bool {
            self.define_vectors(to, |emitter, vector| emitter.push_is_nonzero(left, vector));
        } else if matches!(op, Op::Min | Op::Max) && ty == F32 {
            self.define_vectors(to, |emitter, vector| {
                emitter.push_float_extreme(op, left, right, vector);
            });
        } else {
            return false;
        }
        true
    }

    fn push_vectors(&mut self, regs: &[Reg], vector: u32) {
        for &reg in regs {
            self.push_vector(reg, vector);
        }
    }

    fn push_is_nonzero(&mut self, reg: Reg, vector: u32) {
        self.push_vector(reg, vector);
        if self.kernel.ty(reg) == F32 {
            self.code().v128_const(0).f32x4_ne();
        } else {
            self.code().v128_const(0).i32x4_ne();
        }
    }

    /// `pmin` and `pmax` give `left` if either is a NaN, so where `left` is one, `right` is chosen.
    fn push_float_extreme(&mut self, op: Op, left: Reg, right: Reg, vector: u32) {
        self.push_vectors(&[left, right], vector);
        if op == Op::Min {
            self.code().f32x4_pmin();
        } else {
            self.code().f32x4_pmax();
        }
        self.push_vectors(&[right, left, left], vector);
        self.code().f32x4_eq().v128_bitselect();
    }
}

impl Scalars for Emitter<'_> {
    type Operand = Operand;

    fn sink(&mut self) -> InstructionSink<'_> {
        self.code()
    }

    fn push_operand(&mut self, operand: Operand) {
        match operand {
            Operand::Lane(reg, lane) => self.push_lane(reg, lane),
            Operand::Local(local, _) => {
                self.code().local_get(local);
            }
        }
    }

    fn type_of(&self, operand: Operand) -> Scalar {
        match operand {
            Operand::Lane(reg, _) => self.kernel.ty(reg),
            Operand::Local(_, ty) => ty,
        }
    }

    fn constant_of(&self, operand: Operand) -> Option<u64> {
        match operand {
            Operand::Lane(reg, _) => self.kernel.constant(reg),
            Operand::Local(..) => None,
        }
    }
}
