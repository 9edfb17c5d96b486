//! The errors of naga's validator, which speak of its module and not of the learner's text.

use super::{sentence, within, wording};
use crate::lower::ir_scalar;
use crate::token::{Token, covering};
use base::finding::Finding;
use base::source::{Source, Span};
use naga::valid::{EntryPointError, ExpressionError, FunctionError, ValidationError};
use naga::{BinaryOperator, TypeInner, WithSpan};
use std::error::Error;

pub fn validation_error(
    error: &WithSpan<ValidationError>,
    source: &Source,
    tokens: &[Token],
) -> Box<Finding> {
    if let ValidationError::Type { .. } = error.as_inner()
        && let Some(place) = float_atomic(tokens)
    {
        let help = "Scale the values to integers, or keep the float's bits in an `atomic<u32>` and \
                    retry with `atomicCompareExchangeWeak`.";
        return with_help(place, "WGSL has atomics only for `i32` and `u32`.", help);
    }

    let place = place_of(error, source);
    let text = source.quote(place);
    let cause = innermost_cause(error.as_inner());
    if let Some(ExpressionError::InvalidBinaryOperandTypes { op, lhs_type, rhs_type, .. }) =
        cause.downcast_ref()
    {
        return mismatched_operands(place, &text, *op, lhs_type, rhs_type);
    }
    match function_error(error.as_inner()) {
        Some(FunctionError::InvalidStoreTypes { .. }) => with_help(
            place,
            &format!("`{text}` is not of the type that it is assigned to."),
            "WGSL never converts by itself: write `u32(…)`, `i32(…)` or `f32(…)` round it.",
        ),
        Some(FunctionError::InvalidStorePointer(_)) => with_help(
            place,
            &format!("`{text}` cannot be written to."),
            "A buffer that the kernel writes needs `var<storage, read_write>`.",
        ),
        Some(FunctionError::InvalidIfType(_)) => with_help(
            place,
            &format!("The condition `{text}` is not a `bool`."),
            "Compare it: `x != 0`. For a vector, use `any(…)` or `all(…)`.",
        ),
        _ => Finding::error(place, sentence(&wording::without_handles(&cause.to_string()))),
    }
}

fn with_help(place: Span, message: &str, help: &str) -> Box<Finding> {
    Box::new(Finding::error(place, message).help(help))
}

/// naga's first span is the whole function or type, and its second, if it has one, the fault.
fn place_of(error: &WithSpan<ValidationError>, source: &Source) -> Span {
    let spans = error.spans().map(|(span, _)| within(source, *span));
    let mut spans = spans.filter(|span| !span.is_empty());
    let whole = spans.next().unwrap_or_default();
    spans.next().unwrap_or(whole)
}

/// The outer errors say only which function or expression is invalid.
fn innermost_cause(error: &ValidationError) -> &(dyn Error + 'static) {
    let mut cause: &(dyn Error + 'static) = error;
    while let Some(inner) = cause.source() {
        cause = inner;
    }
    cause
}

fn function_error(error: &ValidationError) -> Option<&FunctionError> {
    match error {
        ValidationError::Function { source, .. }
        | ValidationError::EntryPoint { source: EntryPointError::Function(source), .. } => {
            Some(source)
        }
        _ => None,
    }
}

/// Where the source says `atomic<f32>`.
fn float_atomic(tokens: &[Token]) -> Option<Span> {
    let is_float_atomic =
        |[name, _, scalar, _]: &&[Token; 4]| name.text == "atomic" && scalar.text.starts_with('f');
    Some(covering(tokens.array_windows().find(is_float_atomic)?))
}

fn mismatched_operands(
    place: Span,
    text: &str,
    operator: BinaryOperator,
    left_type: &TypeInner,
    right_type: &TypeInner,
) -> Box<Finding> {
    let left = type_name(left_type);
    let right = type_name(right_type);
    let message =
        format!("In `{text}`, the left side is `{left}` and the right side is `{right}`.");
    let help = if matches!(operator, BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight) {
        "Shift an integer, by a count of type `u32`.".to_owned()
    } else if left_type.scalar() != right_type.scalar() {
        format!(
            "WGSL never converts by itself. \
             Write `{left}(…)` round the right side, or `{right}(…)` round the left."
        )
    } else {
        "Check that this operator takes these types.".to_owned()
    };
    with_help(place, &message, &help)
}

fn type_name(ty: &TypeInner) -> String {
    let scalar = ty.scalar().and_then(ir_scalar).map_or("value", |scalar| scalar.name());
    match *ty {
        TypeInner::Vector { size, .. } => format!("vec{}<{scalar}>", size as u8),
        TypeInner::Matrix { columns, rows, .. } => {
            format!("mat{}x{}<{scalar}>", columns as u8, rows as u8)
        }
        TypeInner::Atomic(_) => format!("atomic<{scalar}>"),
        _ => scalar.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{self, kernel};
    use expect_test::{Expect, expect};

    fn check(declarations: &str, body: &str, expected: Expect) {
        testing::check(&kernel(declarations, body), expected);
    }

    #[test]
    fn operands_that_do_not_match() {
        check(
            "",
            "let x = lane * f32(lane);",
            expect![[r#"
            Compile error: In `lane * f32(lane)`, the left side is `u32` and the right side
              is `f32`.
            - line 2, `lane * f32(lane)`
            Help: WGSL never converts by itself. Write `u32(…)` round the right side, or
              `f32(…)` round the left."#]],
        );
        check(
            "",
            "let x = f32(lane) << lane;",
            expect![[r#"
                Compile error: In `f32(lane) << lane`, the left side is `f32` and the right side
                  is `u32`.
                - line 2, `f32(lane) << lane`
                Help: Shift an integer, by a count of type `u32`."#]],
        );
        check(
            "",
            "let x = vec2(lane) * vec3(lane);",
            expect![[r#"
            Compile error: In `vec2(lane) * vec3(lane)`, the left side is `vec2<u32>` and
              the right side is `vec3<u32>`.
            - line 2, `vec2(lane) * vec3(lane)`
            Help: Check that this operator takes these types."#]],
        );
    }

    #[test]
    fn stores() {
        check(
            "",
            "var v = vec2(0u); v = lane + 1;",
            expect![[r#"
                Compile error: `lane + 1` is not of the type that it is assigned to.
                - line 2, `lane + 1`
                Help: WGSL never converts by itself: write `u32(…)`, `i32(…)` or `f32(…)`
                  round it."#]],
        );
        check(
            "@group(0) @binding(0) var<storage> data: u32;",
            "data = 1;",
            expect![[r#"
            Compile error: `data` cannot be written to.
            - line 2, `data`
            Help: A buffer that the kernel writes needs `var<storage, read_write>`."#]],
        );
    }

    #[test]
    fn a_condition_in_a_kernel_or_a_function() {
        check(
            "",
            "if lane + 1 {}",
            expect![[r#"
            Compile error: The condition `lane + 1` is not a `bool`.
            - line 2, `lane + 1`
            Help: Compare it: `x != 0`. For a vector, use `any(…)` or `all(…)`."#]],
        );
        check(
            "fn f(x: u32) { if x + 1 {} }",
            "",
            expect![[r#"
            Compile error: The condition `x + 1` is not a `bool`.
            - line 1, `x + 1`
            Help: Compare it: `x != 0`. For a vector, use `any(…)` or `all(…)`."#]],
        );
    }

    #[test]
    fn an_atomic_float() {
        check(
            "var<workgroup> sum: atomic<f32>;",
            "",
            expect![[r#"
                Compile error: WGSL has atomics only for `i32` and `u32`.
                - line 1, `atomic<f32>`
                Help: Scale the values to integers, or keep the float's bits in an `atomic<u32>`
                  and retry with `atomicCompareExchangeWeak`."#]],
        );
    }

    #[test]
    fn other_errors_keep_nagas_words_without_its_handles() {
        check(
            "",
            "let x = !vec2(lane > 0)[f32(lane)];",
            expect![[r#"
            Compile error: Accessing with index can't be done.
            - line 2, `vec2(lane > 0)[f32(lane)]`"#]],
        );
    }

    #[test]
    fn an_alias_is_not_taken_for_a_float() {
        check(
            "alias flag = u32; var<workgroup> done: atomic<flag>;",
            "if lane + 1 {}",
            expect![[r#"
                Compile error: The condition `lane + 1` is not a `bool`.
                - line 2, `lane + 1`
                Help: Compare it: `x != 0`. For a vector, use `any(…)` or `all(…)`."#]],
        );
    }
}
