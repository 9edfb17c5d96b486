//! An operation on scalars, in the first of these ways that works: as wasm's own instruction, as a
//! few of them, or as a call to the stepper's [`Op::eval`].

use crate::code::{EVALUATE, operation_code};
use crate::scalar::{self, Opcode, scalar_opcode, trapping_division_opcode};
use ir::{Op, Scalar};
use wasm_encoder::InstructionSink;

/// A compiler that can push its operands. Each `push_…` leaves one value on wasm's stack.
pub trait Scalars {
    /// Where a scalar comes from. Pushing it twice must be cheap, and have no effect.
    type Operand: Copy;

    fn sink(&mut self) -> InstructionSink<'_>;
    fn push_operand(&mut self, operand: Self::Operand);
    fn type_of(&self, operand: Self::Operand) -> Scalar;
    fn constant_of(&self, operand: Self::Operand) -> Option<u64>;

    fn push_operands(&mut self, operands: &[Self::Operand]) {
        for &operand in operands {
            self.push_operand(operand);
        }
    }

    /// Pushes the result of `op`, which has the type `to`.
    fn push_computed(&mut self, op: Op, to: Scalar, operands: [Self::Operand; 3]) {
        let [left, right, _] = operands;
        let ty = self.type_of(left);
        if let Some(opcode) = scalar_opcode(op, ty, to) {
            self.push_operands(&operands[..op.arity()]);
            opcode(&mut self.sink());
        } else if matches!(op, Op::Min | Op::Max) && !ty.is_float() {
            let prefers_left = if op == Op::Min { Op::Lt } else { Op::Gt };
            self.push_operands(&[left, right]);
            self.push_computed(prefers_left, Scalar::Bool, operands);
            self.sink().select();
        } else if matches!(op, Op::Neg | Op::Not) && ty.is_integer() {
            // `-x` is `0 - x`, and `!x` is `-1 - x`.
            scalar::constant(&mut self.sink(), ty, if op == Op::Neg { 0 } else { u64::MAX });
            self.push_operand(left);
            apply(self, Op::Sub, ty);
        } else if let Some(opcode) = trapping_division_opcode(op, ty) {
            push_divided(self, opcode, left, right);
        } else {
            self.push_evaluated(op, to, operands);
        }
    }

    /// Calls out of the module for the result.
    fn push_evaluated(&mut self, op: Op, to: Scalar, operands: [Self::Operand; 3]) {
        let code = operation_code(op, self.type_of(operands[0]), to);
        self.sink().i32_const(code);
        for operand in operands {
            let ty = self.type_of(operand);
            self.push_operand(operand);
            scalar::to_bits(&mut self.sink(), ty);
        }
        self.sink().call(EVALUATE);
        scalar::from_bits(&mut self.sink(), to);
    }
}

/// Applies an integer operation that wasm has to what is on the stack.
fn apply<Compiler: Scalars + ?Sized>(compiler: &mut Compiler, op: Op, ty: Scalar) {
    let opcode = scalar_opcode(op, ty, ty).expect("wasm has this operation");
    opcode(&mut compiler.sink());
}

/// Where wasm would trap, dividing by 1 instead gives the IR's answer.
fn push_divided<Compiler: Scalars + ?Sized>(
    compiler: &mut Compiler,
    opcode: Opcode,
    dividend: Compiler::Operand,
    divisor: Compiler::Operand,
) {
    let ty = compiler.type_of(dividend);
    let push_is_not = |compiler: &mut Compiler, operand, bits| {
        compiler.push_operand(operand);
        scalar::constant(&mut compiler.sink(), ty, bits);
        apply(compiler, Op::Ne, ty);
    };
    compiler.push_operands(&[dividend, divisor]);
    let may_trap = compiler.constant_of(divisor).is_none_or(|bits| bits == 0 || bits == ty.mask());
    if may_trap {
        scalar::constant(&mut compiler.sink(), ty, 1);
        push_is_not(compiler, divisor, 0);
        if ty.is_signed() {
            // The least number over -1 overflows.
            push_is_not(compiler, dividend, 1 << (ty.bits() - 1));
            push_is_not(compiler, divisor, ty.mask());
            compiler.sink().i32_or().i32_and();
        }
        compiler.sink().select();
    }
    opcode(&mut compiler.sink());
}
