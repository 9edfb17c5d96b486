//! Shares repeated computations, and rewrites integer arithmetic into cheaper arithmetic.
//!
//! Each rewrite looks at how the operands were defined, and builds its result through
//! [`Simplifier::compute`] again, so that rewrites apply to each other's results. What they bypass
//! is left for the removal of dead code.

use super::{Aim, Known, Simplifier};
use crate::{Op, Reg, Scalar};

/// An operation on particular registers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Computation {
    pub op: Op,
    /// The type of the result.
    pub ty: Scalar,
    pub args: [Reg; 3],
}

impl Simplifier<'_> {
    /// The register that holds the result, appending what that takes.
    pub(super) fn compute(&mut self, computation: Computation, known: &mut Known) -> Reg {
        let Computation { op, ty, args } = computation;
        if op == Op::Copy {
            return args[0];
        }
        let rewritten = self
            .divide_by_power_of_two(computation, known)
            .or_else(|| self.add_constant_last(computation, known))
            .or_else(|| self.compare_before_widening(computation, known))
            .or_else(|| self.narrow_early(computation, known));
        if let Some(result) = rewritten {
            return result;
        }

        let earlier = known.computed.entry(computation);
        let result = *earlier.or_insert_with(|| self.builder.compute(op, ty, &args));
        let is_folded = args.contains(&result) || self.builder.known(result).is_some();
        if !is_folded {
            self.definitions.insert(result, computation);
        }
        result
    }

    fn unary(&mut self, op: Op, ty: Scalar, operand: Reg, known: &mut Known) -> Reg {
        self.compute(Computation { op, ty, args: [operand; 3] }, known)
    }

    pub(super) fn binary(
        &mut self,
        op: Op,
        ty: Scalar,
        left: Reg,
        right: Reg,
        known: &mut Known,
    ) -> Reg {
        self.compute(Computation { op, ty, args: [left, right, left] }, known)
    }

    /// Unsigned `x / 8` is `x >> 3`, and `x % 8` is `x & 7`.
    fn divide_by_power_of_two(
        &mut self,
        Computation { op, ty, args: [dividend, divisor, _] }: Computation,
        known: &mut Known,
    ) -> Option<Reg> {
        let divisor = self.builder.known(divisor)?;
        if !divisor.is_power_of_two() || !matches!(ty, Scalar::U32 | Scalar::U64) {
            return None;
        }
        match op {
            Op::Div => {
                let count = self.builder.u32(divisor.ilog2());
                Some(self.binary(Op::Shr, ty, dividend, count, known))
            }
            Op::Rem => {
                let mask = self.builder.constant(ty, divisor - 1);
                Some(self.binary(Op::And, ty, dividend, mask, known))
            }
            _ => None,
        }
    }

    /// Two values that were widened from `u32` compare as they did before.
    fn compare_before_widening(
        &mut self,
        Computation { op, ty, args: [left, right, _] }: Computation,
        known: &mut Known,
    ) -> Option<Reg> {
        if !op.is_comparison() {
            return None;
        }
        let left = self.before_widening(left)?;
        let right = self.before_widening(right)?;
        Some(self.binary(op, ty, left, right, known))
    }

    /// The `u32` that a `u64` is known to equal.
    fn before_widening(&mut self, wide: Reg) -> Option<Reg> {
        if self.builder.ty(wide) != Scalar::U64 {
            return None;
        }
        if let Some(bits) = self.builder.known(wide) {
            return Some(self.builder.u32(bits.try_into().ok()?));
        }
        let Computation { op, args: [narrow, ..], .. } = *self.definitions.get(&wide)?;
        (op == Op::Convert && self.builder.ty(narrow) == Scalar::U32).then_some(narrow)
    }

    /// `size_t` arithmetic that only ends in an address needs 32 bits. So a narrowing conversion
    /// moves to the operands, where the result's low bits depend only on theirs.
    fn narrow_early(
        &mut self,
        Computation { op, ty, args: [wide, ..] }: Computation,
        known: &mut Known,
    ) -> Option<Reg> {
        let from = self.builder.ty(wide);
        let narrows = from.is_integer() && ty.is_integer() && from.size() > ty.size();
        if op != Op::Convert || !narrows {
            return None;
        }
        let Computation { op: inner, args: [left, right, _], .. } = *self.definitions.get(&wide)?;
        match inner {
            Op::Convert if !self.builder.ty(left).is_float() => {
                Some(self.unary(Op::Convert, ty, left, known))
            }
            Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor => {
                let left = self.unary(Op::Convert, ty, left, known);
                let right = self.unary(Op::Convert, ty, right, known);
                Some(self.binary(inner, ty, left, right, known))
            }
            _ => None,
        }
    }

    /// For speed, 32-bit integer arithmetic adds its constant term last: `(i + 1) * 4` becomes
    /// `i * 4 + 4`. Neighbouring accesses then share one base, and can be seen to be neighbours.
    fn add_constant_last(
        &mut self,
        Computation { op, ty, args: [left, right, _] }: Computation,
        known: &mut Known,
    ) -> Option<Reg> {
        let is_word = |ty: Scalar| matches!(ty, Scalar::I32 | Scalar::U32);
        if self.aim != Aim::Speed || !is_word(ty) || !is_word(self.builder.ty(left)) {
            return None;
        }
        let is_left_constant = self.builder.known(left).is_some();
        let is_right_constant = self.builder.known(right).is_some();
        if matches!(op, Op::Add | Op::Mul) && is_left_constant && !is_right_constant {
            return Some(self.binary(op, ty, right, left, known));
        }
        let sum = match (op, self.as_sum(left), self.as_sum(right)) {
            (Op::Add, Some(sum), _) if is_right_constant => {
                Sum { constant: self.binary(op, ty, sum.constant, right, known), ..sum }
            }
            (Op::Add, Some(sum), _) => {
                Sum { rest: self.binary(op, ty, sum.rest, right, known), ..sum }
            }
            (Op::Add, None, Some(sum)) => {
                Sum { rest: self.binary(op, ty, left, sum.rest, known), ..sum }
            }
            (Op::Mul, Some(sum), _) if is_right_constant => Sum {
                rest: self.binary(op, ty, sum.rest, right, known),
                constant: self.binary(op, ty, sum.constant, right, known),
            },
            (Op::Convert | Op::Bitcast, Some(sum), _) => Sum {
                rest: self.unary(op, ty, sum.rest, known),
                constant: self.unary(op, ty, sum.constant, known),
            },
            _ => return None,
        };
        Some(self.binary(Op::Add, ty, sum.rest, sum.constant, known))
    }

    fn as_sum(&self, reg: Reg) -> Option<Sum> {
        let Computation { op, args: [rest, constant, _], .. } = *self.definitions.get(&reg)?;
        (op == Op::Add && self.builder.known(constant).is_some()).then_some(Sum { rest, constant })
    }
}

/// `rest + constant`.
#[derive(Clone, Copy)]
struct Sum {
    rest: Reg,
    constant: Reg,
}
