//! Conversions and operators, with the cases that each dialect leaves undefined.

use super::{Lowered, Lowerer, Role};
use crate::ast::Unary;
use crate::tree::Expr;
use crate::types::Type;
use base::language::Language;
use ir::{Op, Reg, Scalar};

fn scalar_of(ty: &Type) -> Scalar {
    ty.numeric().map_or(Scalar::U64, |(scalar, _)| scalar)
}

impl Lowerer<'_> {
    pub(super) fn convert_scalar(&mut self, reg: Reg, to: Scalar) -> Reg {
        if to == Scalar::Bool && self.builder.ty(reg) != to {
            self.builder.with(Op::Ne, reg, 0)
        } else {
            self.builder.convert(reg, to)
        }
    }

    pub(super) fn convert(&mut self, operand: &Expr, to: &Type) -> Lowered<Vec<Reg>> {
        let mut registers = self.registers(operand)?;
        let scalar = scalar_of(to);
        if operand.ty.is_pointer() && scalar == Scalar::Bool {
            return Ok(vec![self.builder.with(Op::Ne, registers[1], 0)]);
        }
        if (operand.ty.is_pointer() || to.is_pointer()) && self.role != Role::Host {
            return self.unsupported("casts between pointers and integers");
        }
        if operand.ty.is_pointer() {
            registers = self.builder.reinterpret(&registers, Scalar::U32, Scalar::U64);
        }
        let converted: Vec<Reg> =
            registers.into_iter().map(|reg| self.convert_scalar(reg, scalar)).collect();
        Ok(match to.numeric() {
            Some((_, len)) => converted.into_iter().cycle().take(len).collect(),
            None => self.builder.reinterpret(&converted, Scalar::U64, Scalar::U32),
        })
    }

    pub(super) fn unary(&mut self, unary: Unary, operand: &Expr) -> Lowered<Vec<Reg>> {
        let op = if unary == Unary::Minus { Op::Neg } else { Op::Not };
        let registers = self.registers(operand)?;
        let apply = |reg: Reg| {
            let result = self.builder.unary(op, reg);
            self.builder.convert(result, scalar_of(&operand.ty))
        };
        Ok(registers.into_iter().map(apply).collect())
    }

    pub(super) fn binary(&mut self, op: Op, left: &Expr, right: &Expr) -> Lowered<Vec<Reg>> {
        let firsts = self.registers(left)?;
        let seconds = self.registers(right)?;
        let scalar = scalar_of(&left.ty);
        let apply = |(first, &second): (Reg, &Reg)| {
            let second = self.second_operand(op, scalar, second);
            let result = self.builder.binary(op, first, second);
            if op.is_comparison() { result } else { self.builder.convert(result, scalar) }
        };
        Ok(firsts.into_iter().zip(seconds.iter().cycle()).map(apply).collect())
    }

    /// Checks a divisor or the count of a shift, which OpenCL takes modulo the width instead.
    fn second_operand(&mut self, op: Op, scalar: Scalar, operand: Reg) -> Reg {
        let bits = scalar.bits();
        match op {
            Op::Div | Op::Rem if !scalar.is_float() && !self.is_in_library() => {
                let is_nonzero = self.builder.with(Op::Ne, operand, 0);
                self.builder.require(is_nonzero, "divides by zero");
                operand
            }
            Op::Shl | Op::Shr => {
                let count = self.builder.convert(operand, Scalar::U32);
                if self.is(Language::Opencl) && bits < 32 {
                    return self.builder.with(Op::And, count, bits - 1);
                }
                if !self.is(Language::Opencl) && !self.is_in_library() {
                    let fits = self.builder.with(Op::Lt, count, bits);
                    let otherwise =
                        format!("shifts a {bits}-bit value by a count outside 0 to {}", bits - 1);
                    self.builder.require(fits, &otherwise);
                }
                count
            }
            _ => operand,
        }
    }

    fn element_size(&self, pointer: &Expr) -> u32 {
        pointer.ty.element().map_or(1, |element| self.types().stride(&element))
    }

    pub(super) fn step_pointer(
        &mut self,
        op: Op,
        pointer: &Expr,
        count: &Expr,
    ) -> Lowered<Vec<Reg>> {
        let registers = self.registers(pointer)?;
        let count = self.register(count)?;
        let count = self.builder.convert(count, Scalar::U32);
        let bytes = self.builder.with(Op::Mul, count, self.element_size(pointer));
        Ok(vec![self.builder.binary(op, registers[0], bytes), registers[1]])
    }

    pub(super) fn relate_pointers(
        &mut self,
        op: Op,
        left: &Expr,
        right: &Expr,
        ty: &Type,
    ) -> Lowered<Vec<Reg>> {
        let first = self.registers(left)?;
        let second = self.registers(right)?;
        // A pointer may lie just before its memory.
        let [from, to] =
            [first[0], second[0]].map(|offset| self.builder.convert(offset, Scalar::I32));
        let offsets = self.builder.binary(op, from, to);
        Ok(vec![match op {
            Op::Sub => {
                let count = self.builder.with(Op::Div, offsets, self.element_size(left));
                self.builder.convert(count, scalar_of(ty))
            }
            Op::Eq | Op::Ne => {
                let memories = self.builder.binary(op, first[1], second[1]);
                self.builder.binary(if op == Op::Eq { Op::And } else { Op::Or }, offsets, memories)
            }
            _ => offsets,
        }])
    }
}
