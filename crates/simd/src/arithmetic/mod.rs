//! Operations, in the first of these ways that works: as vector instructions, as scalar ones for
//! each lane, or as a call for each lane to the stepper's own [`Op::eval`].

mod collective;
mod vector;

use crate::emitter::{Emitter, Home};
use crate::operation_code;
use crate::scalar::{self, Opcode, scalar_opcode, trapping_division_opcode};
use ir::Scalar::{Bool, F32, I32, U32};
use ir::{Op, Reg, Scalar};
use vector::{shift_opcode, vector_opcode};

/// The index of the imported function that evaluates any operation.
const EVALUATE: u32 = 0;

/// Where a scalar comes from.
#[derive(Clone, Copy)]
pub enum Operand {
    /// A register, in this lane of the chunk.
    Lane(Reg, u32),
    Local(u32),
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
            emitter.push_computed(op, ty, result_ty, args.map(|arg| Operand::Lane(arg, lane)));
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

    pub fn push_operands(&mut self, operands: &[Operand]) {
        for &operand in operands {
            match operand {
                Operand::Lane(reg, lane) => self.push_lane(reg, lane),
                Operand::Local(local) => {
                    self.code().local_get(local);
                }
            }
        }
    }

    /// Pushes the result of `op` on scalars. `ty` is the first one's type, and `to` the result's.
    pub fn push_computed(&mut self, op: Op, ty: Scalar, to: Scalar, operands: [Operand; 3]) {
        let [left, right, _] = operands;
        if let Some(opcode) = scalar_opcode(op, ty, to) {
            self.push_operands(&operands[..op.arity()]);
            opcode(&mut self.code());
        } else if matches!(op, Op::Min | Op::Max) && !ty.is_float() {
            let prefers_left = if op == Op::Min { Op::Lt } else { Op::Gt };
            self.push_operands(&[left, right]);
            self.push_computed(prefers_left, ty, Bool, operands);
            self.code().select();
        } else if matches!(op, Op::Neg | Op::Not) && matches!(ty, I32 | U32) {
            // `-x` is `0 - x`, and `!x` is `-1 - x`.
            self.code().i32_const(if op == Op::Neg { 0 } else { -1 });
            self.push_operands(&[left]);
            self.code().i32_sub();
        } else if let Some(opcode) = trapping_division_opcode(op, ty) {
            self.push_divided(opcode, ty, left, right);
        } else {
            self.push_evaluated(op, ty, to, operands);
        }
    }

    /// Where wasm would trap, dividing by 1 instead gives the IR's answer.
    fn push_divided(&mut self, opcode: Opcode, ty: Scalar, dividend: Operand, divisor: Operand) {
        let known_divisor = match divisor {
            Operand::Lane(reg, _) => self.kernel.constant(reg),
            Operand::Local(_) => None,
        };
        let may_trap = known_divisor.is_none_or(|bits| bits == 0 || bits == U32.mask());
        self.push_operands(&[dividend, divisor]);
        if may_trap {
            self.code().i32_const(1);
            self.push_can_divide(ty, dividend, divisor);
            self.code().select();
        }
        opcode(&mut self.code());
    }

    /// Pushes zero for a zero divisor and for `i32::MIN / -1`, and otherwise something else.
    fn push_can_divide(&mut self, ty: Scalar, dividend: Operand, divisor: Operand) {
        self.push_operands(&[divisor]);
        if ty == I32 {
            self.code().i32_const(0);
            self.push_operands(&[dividend]);
            self.code().i32_const(i32::MIN).i32_xor();
            self.push_operands(&[divisor]);
            self.code().i32_const(-1).i32_xor().i32_or().select();
        }
    }

    /// Calls out of the module for the result.
    pub fn push_evaluated(&mut self, op: Op, ty: Scalar, to: Scalar, operands: [Operand; 3]) {
        self.code().i32_const(operation_code(op, ty, to));
        for operand in operands {
            let operand_ty = match operand {
                Operand::Lane(reg, _) => self.kernel.ty(reg),
                Operand::Local(_) => ty,
            };
            self.push_operands(&[operand]);
            scalar::to_bits(&mut self.code(), operand_ty);
        }
        self.code().call(EVALUATE);
        scalar::from_bits(&mut self.code(), to);
    }
}
