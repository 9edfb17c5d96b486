//! The IR's operations as WGSL expressions.
//!
//! Where WGSL's own operator or function differs from the IR's, or there is none, a helper from
//! `shaders/` is called. The 64-bit types have only helpers, and to keep those few, some of their
//! operations are written in terms of others.

use super::expression::Expression;
use super::helpers;
use crate::Refusal;
use ir::{Op, Scalar};
use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;

#[derive(Clone, Copy)]
pub struct Operation<'a> {
    pub op: Op,
    /// The first operand's type.
    pub ty: Scalar,
    /// The result's type.
    pub to: Scalar,
    pub operands: &'a [Expression],
    /// The second operand's bits, if it is a constant.
    pub constant_right: Option<u64>,
}

impl Operation<'_> {
    pub fn expression(self) -> Result<Expression, Refusal> {
        match self.op {
            Op::Copy => Ok(self.first()),
            Op::Bitcast => Ok(self.first().bitcast(self.ty, self.to)),
            Op::Select => Ok(self.select()),
            Op::Convert => self.convert(),
            // Some drivers take `!=` to be false for a NaN.
            Op::Ne if self.ty.is_float() => self.negation_of(Op::Eq),
            _ if is_wide(self.ty) => self.on_pairs_of_words(),
            _ if self.has_own_helper() => self.own_helper(),
            _ => self.on_words(),
        }
    }

    fn select(self) -> Expression {
        // WGSL would read `a < b, c > d` as a template list.
        let guarded = |value: Expression| {
            if value.has_less_than() { value.into_operand() } else { value }
        };
        let if_true = guarded(self.first());
        let if_false = guarded(self.second());
        let condition = self.operands[2].clone();
        Expression::call("select", [if_false, if_true, condition])
    }

    fn convert(self) -> Result<Expression, Refusal> {
        let Operation { ty: from, to, .. } = self;
        if is_wide(from) && Op::Convert.is_move(from, to) {
            return Ok(self.first());
        }
        if from == Scalar::Bool && is_wide(to) {
            let word = Expression::call("u32", [self.first()]);
            return Operation { ty: Scalar::U32, operands: &[word], ..self }.convert();
        }
        if from.is_integer() && is_wide(from) && to.is_integer() {
            let low_word = self.first().member("x");
            return Ok(Expression::call(to.name(), [low_word]));
        }
        if from.is_integer() && to == Scalar::I64 {
            return Operation { to: Scalar::U64, ..self }.convert();
        }
        // WGSL saturates a float at the last integer that is also a float, short of the IR's limit.
        if is_wide(from) || is_wide(to) || (from.is_float() && to.is_integer()) {
            return self.helper(&format!("{from}_to_{to}"));
        }
        Ok(self.call(to.name()))
    }

    fn on_pairs_of_words(self) -> Result<Expression, Refusal> {
        let is_integer = !self.ty.is_float();
        match self.op {
            Op::Gt => self.mirrored_as(Op::Lt),
            Op::Ge => self.mirrored_as(Op::Le),
            Op::Ne => self.negation_of(Op::Eq),
            Op::Le if is_integer => self.negation_of(Op::Gt),
            Op::Min if is_integer => self.second_where(Op::Gt),
            Op::Max if is_integer => self.second_where(Op::Lt),
            // WGSL applies these to both words of a vector.
            Op::And | Op::Or | Op::Xor | Op::Not => self.on_words(),
            // It has a helper of its own only where the sign matters.
            _ if self.ty == Scalar::I64 && !self.has_own_helper() => {
                self.helper(&self.helper_name(Scalar::U64))
            }
            _ => self.own_helper(),
        }
    }

    fn on_words(self) -> Result<Expression, Refusal> {
        let Operation { op, ty, constant_right, .. } = self;
        let word = |value: u64| Expression::literal(Scalar::U32, value);
        if let Some(symbol) = op.symbol() {
            let right = match (op, constant_right) {
                // WGSL refuses these two when it can see them.
                (Op::Shl | Op::Shr, Some(count @ 32..)) => word(count % 32),
                (Op::Div | Op::Rem, Some(0)) if !ty.is_float() => {
                    Expression::call(ty.name(), [word(0).at_run_time()])
                }
                _ => self.second(),
            };
            let symbol = if op == Op::Xor && ty == Scalar::Bool { "!=" } else { symbol };
            return Ok(Expression::infix(self.first(), symbol, right));
        }
        Ok(match op {
            Op::Neg if ty == Scalar::U32 => Expression::infix(word(0), "-", self.first()),
            Op::Neg => Expression::prefix('-', self.first()),
            Op::Not if ty == Scalar::Bool => Expression::prefix('!', self.first()),
            Op::Not => Expression::prefix('~', self.first()),
            Op::Popcount => self.call("countOneBits"),
            Op::LeadingZeros => self.call("countLeadingZeros"),
            Op::TrailingZeros => self.call("countTrailingZeros"),
            Op::ReverseBits => self.call("reverseBits"),
            Op::UnpackHalf => self.call("unpack2x16float").member("x"),
            Op::Exponent => self.call("frexp").member("exp"),
            // The IR names its functions as WGSL does.
            _ if BUILTIN_IDENTIFIERS.contains(&&*op.name()) => self.call(&op.name()),
            _ => return Err(Refusal::MissingOperation { op, ty }),
        })
    }

    /// `second op first`.
    fn mirrored_as(self, op: Op) -> Result<Expression, Refusal> {
        let operands = &[self.second(), self.first()];
        Operation { op, operands, constant_right: None, ..self }.expression()
    }

    /// `!(first op second)`.
    fn negation_of(self, op: Op) -> Result<Expression, Refusal> {
        Ok(Expression::prefix('!', Operation { op, ..self }.expression()?))
    }

    /// The second operand where `first op second`, and otherwise the first.
    fn second_where(self, op: Op) -> Result<Expression, Refusal> {
        let condition = Operation { op, ..self }.expression()?;
        Ok(Expression::call("select", [self.first(), self.second(), condition]))
    }

    fn first(self) -> Expression {
        self.operands[0].clone()
    }

    fn second(self) -> Expression {
        self.operands[1].clone()
    }

    fn call(self, function: &str) -> Expression {
        Expression::call(function, self.operands)
    }

    fn helper_name(self, ty: Scalar) -> String {
        format!("{ty}_{}", self.op.name())
    }

    fn has_own_helper(self) -> bool {
        helpers::find(&self.helper_name(self.ty)).is_some()
    }

    fn own_helper(self) -> Result<Expression, Refusal> {
        self.helper(&self.helper_name(self.ty))
    }

    fn helper(self, name: &str) -> Result<Expression, Refusal> {
        match helpers::find(name) {
            Some(_) => Ok(self.call(name)),
            None => Err(Refusal::MissingOperation { op: self.op, ty: self.ty }),
        }
    }
}

fn is_wide(ty: Scalar) -> bool {
    ty.size() == 8
}

#[cfg(test)]
mod tests {
    use super::{Expression, Operation};
    use expect_test::{Expect, expect};
    use ir::Scalar::{Bool, F32, F64, I32, I64, U32, U64};
    use ir::{Op, Scalar};

    fn check_operation(operation: Operation, expected: Expect) {
        match operation.expression() {
            Ok(expression) => expected.assert_eq(&expression.to_string()),
            Err(refusal) => expected.assert_eq(&refusal.to_string()),
        }
    }

    /// Applies `op` to as many of `a`, `b` and `c` as it takes.
    fn check(op: Op, ty: Scalar, to: Scalar, expected: Expect) {
        let names = ["a", "b", "c"].map(Expression::atom);
        let operands = &names[..op.arity()];
        check_operation(Operation { op, ty, to, operands, constant_right: None }, expected);
    }

    fn check_with_constant(op: Op, ty: Scalar, bits: u64, expected: Expect) {
        let operands = &[Expression::atom("a"), Expression::literal(ty, bits)];
        let operation = Operation { op, ty, to: ty, operands, constant_right: Some(bits) };
        check_operation(operation, expected);
    }

    #[test]
    fn words() {
        check(Op::Add, I32, I32, expect!["a + b"]);
        check(Op::Neg, U32, U32, expect!["0u - a"]);
        check(Op::Xor, Bool, Bool, expect!["a != b"]);
        check(Op::Ne, F32, Bool, expect!["!(a == b)"]);
        check(Op::Select, U32, U32, expect!["select(b, a, c)"]);
        check(Op::Sqrt, F32, F32, expect!["sqrt(a)"]);
        check(Op::Pow, F32, F32, expect!["f32_pow(a, b)"]);
        check(Op::Exponent, F32, I32, expect!["frexp(a).exp"]);
    }

    #[test]
    fn pairs_of_words() {
        check(Op::And, U64, U64, expect!["a & b"]);
        check(Op::Add, I64, I64, expect!["u64_add(a, b)"]);
        check(Op::Shr, I64, I64, expect!["i64_shr(a, b)"]);
        check(Op::Ge, I64, Bool, expect!["!i64_lt(a, b)"]);
        check(Op::Ge, F64, Bool, expect!["f64_le(b, a)"]);
        check(Op::Min, U64, U64, expect!["select(a, b, u64_lt(b, a))"]);
    }

    #[test]
    fn conversions() {
        check(Op::Convert, I32, U32, expect!["u32(a)"]);
        check(Op::Convert, I64, U64, expect!["a"]);
        check(Op::Convert, U64, I32, expect!["i32(a.x)"]);
        check(Op::Convert, Bool, I64, expect!["u32_to_u64(u32(a))"]);
        check(Op::Convert, F32, I32, expect!["f32_to_i32(a)"]);
        check(Op::Bitcast, F32, U32, expect!["bitcast<u32>(a)"]);
    }

    #[test]
    fn constants_that_wgsl_would_refuse() {
        check_with_constant(Op::Shl, U32, 33, expect!["a << 1u"]);
        check_with_constant(Op::Rem, I32, 0, expect!["a % i32(at_run_time(0u))"]);
    }

    #[test]
    fn comparisons_in_a_select_are_not_a_template_list() {
        let [a, b, c] = ["a", "b", "c"].map(Expression::atom);
        let less = Expression::infix(a.clone(), "<", b.clone());
        let greater = Expression::infix(a, ">", b);
        let operands = &[greater, less, c];
        let select =
            Operation { op: Op::Select, ty: Bool, to: Bool, operands, constant_right: None };
        check_operation(select, expect!["select((a < b), a > b, c)"]);
    }

    #[test]
    fn missing_operations() {
        check(Op::Sin, F64, F64, expect!["WebGPU has no `sin` for f64"]);
        check(Op::Lgamma, F32, F32, expect!["WebGPU has no `lgamma` for f32"]);
    }
}
