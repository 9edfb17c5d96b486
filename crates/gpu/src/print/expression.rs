//! WGSL expressions, which know where they need parentheses.
//!
//! WGSL gives many pairs of operators no precedence, so every operand that has an operator of its
//! own is put in parentheses.

use ir::Scalar;
use std::fmt;

#[derive(Clone, Debug)]
pub enum Expression {
    /// A name, or a literal without a sign.
    Atom(String),
    Call {
        function: String,
        arguments: Vec<Expression>,
    },
    Prefix {
        operator: char,
        operand: Box<Expression>,
    },
    Infix {
        left: Box<Expression>,
        operator: &'static str,
        right: Box<Expression>,
    },
    Member {
        whole: Box<Expression>,
        member: &'static str,
    },
    Element {
        array: String,
        index: Box<Expression>,
    },
    Parenthesised(Box<Expression>),
}

/// 64-bit values are pairs of words, low first.
pub fn type_name(ty: Scalar) -> &'static str {
    if ty.size() == 8 { "vec2<u32>" } else { ty.name() }
}

impl Expression {
    pub fn atom(text: impl Into<String>) -> Expression {
        Expression::Atom(text.into())
    }

    pub fn literal(ty: Scalar, bits: u64) -> Expression {
        let hexadecimal = |word: u64| Expression::atom(format!("{word:#x}u"));
        match ty {
            Scalar::Bool => Expression::atom(ty.show(bits)),
            Scalar::U32 => Expression::atom(format!("{bits}u")),
            // The least `i32` is not the negation of any `i32` literal.
            Scalar::I32 if ty.signed(bits) < 0 => {
                Expression::call("i32", [Expression::atom(ty.show(bits))])
            }
            Scalar::I32 => Expression::atom(format!("{bits}i")),
            // WGSL refuses a constant that is infinite or not a number.
            Scalar::F32 if !ty.to_f64(bits).is_finite() => {
                hexadecimal(bits).at_run_time().bitcast(Scalar::U32, ty)
            }
            Scalar::F32 if ty.to_f64(bits).is_sign_negative() => {
                let magnitude = ty.encode(-ty.to_f64(bits));
                Expression::prefix('-', Expression::literal(ty, magnitude))
            }
            Scalar::F32 => Expression::atom(format!("{}f", ty.show(bits))),
            _ => {
                let low = hexadecimal(bits & u64::from(u32::MAX));
                let high = hexadecimal(bits >> 32);
                Expression::call("vec2", [low, high])
            }
        }
    }

    pub fn call(function: &str, arguments: impl Into<Vec<Expression>>) -> Expression {
        Expression::Call { function: function.to_owned(), arguments: arguments.into() }
    }

    pub fn prefix(operator: char, operand: Expression) -> Expression {
        Expression::Prefix { operator, operand: Box::new(operand.into_operand()) }
    }

    pub fn infix(left: Expression, operator: &'static str, right: Expression) -> Expression {
        Expression::Infix {
            left: Box::new(left.into_operand()),
            operator,
            right: Box::new(right.into_operand()),
        }
    }

    pub fn member(self, member: &'static str) -> Expression {
        Expression::Member { whole: Box::new(self.into_operand()), member }
    }

    pub fn bitcast(self, from: Scalar, to: Scalar) -> Expression {
        if type_name(from) == type_name(to) {
            return self;
        }
        Expression::call(&format!("bitcast<{to}>"), [self])
    }

    /// Hides a constant `u32` from the compiler, which would refuse what follows from it.
    pub fn at_run_time(self) -> Expression {
        Expression::call("at_run_time", [self])
    }

    /// The same value, in parentheses if it has an operator.
    pub fn into_operand(self) -> Expression {
        match self {
            Expression::Prefix { .. } | Expression::Infix { .. } => {
                Expression::Parenthesised(Box::new(self))
            }
            _ => self,
        }
    }

    pub fn has_less_than(&self) -> bool {
        let mut found = false;
        self.for_each_part(&mut |part| {
            found |= matches!(part, Expression::Infix { operator: "<", .. });
        });
        found
    }

    /// Visits this expression and all those inside it.
    pub fn for_each_part(&self, visit: &mut dyn FnMut(&Expression)) {
        visit(self);
        match self {
            Expression::Atom(_) => {}
            Expression::Call { arguments, .. } => {
                for argument in arguments {
                    argument.for_each_part(visit);
                }
            }
            Expression::Infix { left, right, .. } => {
                left.for_each_part(visit);
                right.for_each_part(visit);
            }
            Expression::Prefix { operand: inner, .. }
            | Expression::Member { whole: inner, .. }
            | Expression::Element { index: inner, .. }
            | Expression::Parenthesised(inner) => inner.for_each_part(visit),
        }
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Expression::Atom(text) => formatter.write_str(text),
            Expression::Call { function, arguments } => {
                let arguments: Vec<String> = arguments.iter().map(Expression::to_string).collect();
                write!(formatter, "{function}({})", arguments.join(", "))
            }
            Expression::Prefix { operator, operand } => write!(formatter, "{operator}{operand}"),
            Expression::Infix { left, operator, right } => {
                write!(formatter, "{left} {operator} {right}")
            }
            Expression::Member { whole, member } => write!(formatter, "{whole}.{member}"),
            Expression::Element { array, index } => write!(formatter, "{array}[{index}]"),
            Expression::Parenthesised(inner) => write!(formatter, "({inner})"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Expression;
    use expect_test::{Expect, expect};
    use ir::Scalar;

    fn check(expression: Expression, expected: Expect) {
        expected.assert_eq(&expression.to_string());
    }

    fn number(ty: Scalar, value: f64) -> Expression {
        Expression::literal(ty, ty.encode(value))
    }

    #[test]
    fn literals() {
        check(number(Scalar::Bool, 1.0), expect!["true"]);
        check(number(Scalar::U32, 7.0), expect!["7u"]);
        check(number(Scalar::I32, 7.0), expect!["7i"]);
        check(number(Scalar::I32, i32::MIN.into()), expect!["i32(-2147483648)"]);
        check(number(Scalar::F32, 0.5), expect!["0.5f"]);
        check(number(Scalar::F32, -0.0), expect!["-0.0f"]);
        check(
            number(Scalar::F32, f64::INFINITY),
            expect!["bitcast<f32>(at_run_time(0x7f800000u))"],
        );
        check(number(Scalar::F64, 1.0), expect!["vec2(0x0u, 0x3ff00000u)"]);
    }

    #[test]
    fn only_an_operand_with_an_operator_gets_parentheses() {
        let sum = Expression::infix(Expression::atom("a"), "+", number(Scalar::F32, -1.0));
        let root = Expression::call("sqrt", [sum.clone()]);
        check(Expression::infix(sum, "*", root), expect!["(a + (-1.0f)) * sqrt(a + (-1.0f))"]);
    }
}
