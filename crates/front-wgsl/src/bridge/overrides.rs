//! Has naga check the types in expressions of overrides.
//!
//! naga leaves those until a pipeline gives the overrides their values, and Lanelab builds none. It
//! does check every expression of a function, so they are copied into one.

use naga::{Function, Module, Range, Span, Statement};

/// `module` with one more function, which works out all of the module's own expressions.
pub fn with_overrides_in_a_function(mut module: Module) -> Module {
    let mut function =
        Function { expressions: module.global_expressions.clone(), ..Function::default() };
    for (handle, expression) in module.global_expressions.iter() {
        if !expression.needs_pre_emit() {
            let only = Range::new_from_bounds(handle, handle);
            function.body.push(Statement::Emit(only), Span::UNDEFINED);
        }
    }
    module.functions.append(function, Span::UNDEFINED);
    module
}

#[cfg(test)]
mod tests {
    use crate::testing::{self, kernel};
    use expect_test::{Expect, expect};

    fn check(declaration: &str, expected: Expect) {
        let declarations = format!("override gain: f32 = 2; override bias = -3; {declaration}");
        testing::check(&kernel(&declarations, "let x = offset;"), expected);
    }

    #[test]
    fn an_ill_typed_expression_is_refused() {
        check(
            "override offset = u32(max(bias, -2)) * gain;",
            expect![[r#"
            Compile error: In `u32(max(bias, -2)) * gain`, the left side is `u32` and the
              right side is `f32`.
            - line 1, `u32(max(bias, -2)) * gain`
            Help: WGSL never converts by itself. Write `u32(…)` round the right side, or
              `f32(…)` round the left."#]],
        );
        check(
            "override offset = sqrt(bias);",
            expect![[r#"
            Compile error: Wrong type passed as argument #1 to `sqrt`.
            - line 1, `sqrt`
            - line 1, `bias` argument #1 has type `i32`
            Help: `sqrt` accepts the following types for argument #1:; allowed type:
              {AbstractFloat}; allowed type: f32; allowed type: f16; allowed type: f64;
              allowed type: vec2<{AbstractFloat}>; allowed type: vec2<f32>; allowed type:
              vec2<f16>; allowed type: vec2<f64>; allowed type: vec3<{AbstractFloat}>;
              allowed type: vec3<f32>; allowed type: vec3<f16>; allowed type: vec3<f64>;
              allowed type: vec4<{AbstractFloat}>; allowed type: vec4<f32>; allowed type:
              vec4<f16>; allowed type: vec4<f64>."#]],
        );
        check(
            "override offset = !gain;",
            expect![[r#"
            Compile error: Unary operator `!` is not defined for operand type `f32`.
            - line 1, `!gain` invalid operand type for this operator"#]],
        );
        check(
            "var<private> offset = gain + bias;",
            expect![[r#"
            Compile error: In `gain + bias`, the left side is `f32` and the right side is
              `i32`.
            - line 1, `gain + bias`
            Help: WGSL never converts by itself. Write `f32(…)` round the right side, or
              `i32(…)` round the left."#]],
        );
        check(
            "var<workgroup> offset: array<u32, bias * gain>;",
            expect![[r#"
            Compile error: Must be a const-expression that resolves to a concrete integer
              scalar (`u32` or `i32`).
            - line 1, `bias * gain` must resolve to `u32` or `i32`"#]],
        );
    }

    #[test]
    fn a_well_typed_one_is_accepted() {
        check("override offset = f32(max(bias, -2)) * gain;", expect!["ok"]);
        check("const two = vec2(1, 2); override offset = (two * bias).y << 1;", expect!["ok"]);
        check("override offset = select(1, bias, gain > 1 && bias < 0);", expect!["ok"]);
        check("var<private> offset = array(gain, -gain);", expect!["ok"]);
    }
}
