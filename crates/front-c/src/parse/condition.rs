//! The expression after `#if`, which is arithmetic on 64-bit integers.

use super::Parser;
use crate::Found;
use crate::ast::{Expr, ExprKind, Unary};
use crate::token::Token;
use base::finding::Finding;
use base::language::Language;
use base::source::Span;
use ir::{Op, Scalar};

/// Whether it holds. The preprocessor has turned every name among `tokens` into a number.
pub fn condition(tokens: Vec<Token>, directive: Span) -> Found<bool> {
    let mut parser = Parser::new(tokens, Language::Opencl, None);
    if parser.is_at_end() {
        parser.tokens[0].span = directive;
    }
    match value(&parser.conditional()?) {
        Some(value) if parser.is_at_end() => Ok(value != 0),
        _ => Err(Finding::error(directive, "This condition must be arithmetic on whole numbers.")),
    }
}

fn value(expr: &Expr) -> Option<u64> {
    let apply = |op: Op, left, right| op.eval(Scalar::I64, Scalar::I64, [left, right, 0]);
    let holds = |expr| Some(value(expr)? != 0);
    Some(match &expr.kind {
        ExprKind::Literal(scalar, bits) if !scalar.is_float() => scalar.signed(*bits) as u64,
        ExprKind::Unary(Unary::Plus, operand) => value(operand)?,
        ExprKind::Unary(Unary::Minus, operand) => value(operand)?.wrapping_neg(),
        ExprKind::Unary(Unary::Complement, operand) => !value(operand)?,
        ExprKind::Unary(Unary::Not, operand) => u64::from(!holds(operand)?),
        ExprKind::Binary { op, left, right } => apply(*op, value(left)?, value(right)?),
        ExprKind::Logical { op, left, right } => {
            apply(*op, holds(left)?.into(), holds(right)?.into())
        }
        ExprKind::Conditional { condition, then, otherwise } => {
            value(if holds(condition)? { then } else { otherwise })?
        }
        _ => return None,
    })
}
