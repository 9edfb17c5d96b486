//! WGSL's uniformity rules, which browsers enforce and naga does not.
//!
//! Every lane of a workgroup must reach a barrier together, and every lane of a subgroup a subgroup
//! operation. WGSL refuses a kernel for which it cannot prove that. Its rules are coarser than the
//! truth: a vector is as varying as its most varying component, and all writable memory varies. A
//! kernel must pass them all the same, so this reads naga's module and not the lane IR.
//!
//! The analysis is an abstract interpretation of the entry point.
//!
//! - In place of a value there is a [`Taint`](taint::Taint): among which lanes the value may
//!   differ, and the chain of reasons why. A result is as varying as its most varying operand.
//! - A [`State`](flow::State) has a taint for each local variable, and one for *control*: among
//!   which lanes it may differ whether they are here at all. A branch joins its condition's taint
//!   to control, and an assignment joins control's to the variable.
//! - A statement turns a state into [`Exits`](flow::Exits), which has a state for each way out of
//!   it. If the only way out is its end, the lanes meet again there, and control is as it was
//!   before. After a `break`, `continue` or `return` that only some take, it stays tainted.
//! - A call is interpreted afresh each time, since WGSL has no recursion. A loop is interpreted
//!   until the state at its head stops changing. That ends, since taints only rise.
//!
//! A barrier under tainted control is an error, and the chain of reasons becomes its labels.

mod checker;
mod flow;
mod taint;
mod values;

pub use checker::check;

#[cfg(test)]
mod tests {
    use crate::testing::{self, kernel};
    use expect_test::{Expect, expect};

    const DECLARATIONS: &str = "enable subgroups; var<workgroup> flag: u32; \
        fn wait() { workgroupBarrier(); } fn put(p: ptr<function, u32>, x: u32) { *p = x; }";

    fn check(body: &str, expected: Expect) {
        testing::check(&kernel(DECLARATIONS, body), expected);
    }

    /// The kernel must be refused, and its repaired twin accepted.
    fn check_twins(faulty: &str, repaired: &str, expected: Expect) {
        check(faulty, expected);
        check(repaired, expect!["ok"]);
    }

    #[test]
    fn lanes_meet_again_after_a_branch() {
        check_twins(
            "let half = lane / 2; if half == 0 { wait(); }",
            "let half = lane / 2; if half == 0 { flag = 1; } wait();",
            expect![[r#"
                Compile error: Every lane of the workgroup must reach `workgroupBarrier`
                  together, and WGSL cannot be sure that they do.
                - line 1, `workgroupBarrier`
                - line 2, `lane` 1. `lane` differs from lane to lane
                - line 2, `lane / 2` 2. `half` is computed from that
                - line 2, `half == 0` 3. so lanes may disagree about `half == 0`
                Help: Guard the work, not the barrier: move the barrier out of the branch or
                  loop, and do not return before it."#]],
        );
    }

    #[test]
    fn lanes_that_return_never_come_back() {
        check_twins(
            "if lane > 3 { return; } wait();",
            "wait(); if lane > 3 { return; }",
            expect![[r#"
                Compile error: Every lane of the workgroup must reach `workgroupBarrier`
                  together, and WGSL cannot be sure that they do.
                - line 1, `workgroupBarrier`
                - line 2, `lane` 1. `lane` differs from lane to lane
                - line 2, `lane > 3` 2. so lanes may disagree about `lane > 3`
                Help: Guard the work, not the barrier: move the barrier out of the branch or
                  loop, and do not return before it."#]],
        );
    }

    #[test]
    fn a_taint_goes_round_a_loop() {
        check_twins(
            "var n = 4u; for (var i = 0u; i < n; i++) { wait(); n = lane; }",
            "var n = 4u; for (var i = 0u; i < n; i++) { n = lane; } wait();",
            expect![[r#"
                Compile error: Every lane of the workgroup must reach `workgroupBarrier`
                  together, and WGSL cannot be sure that they do.
                - line 1, `workgroupBarrier`
                - line 2, `lane` 1. `lane` differs from lane to lane
                - line 2, `n = lane` 2. which this assignment depends on
                - line 2, `i < n` 3. so lanes may disagree about `i < n`
                Help: Guard the work, not the barrier: move the barrier out of the branch or
                  loop, and do not return before it."#]],
        );
    }

    #[test]
    fn only_a_whole_assignment_clears_a_taint() {
        check_twins(
            "var v = vec2(lane); v.x = 0; if v.x == 0 { wait(); }",
            "var v = vec2(lane); v = vec2(0); if v.x == 0 { wait(); }",
            expect![[r#"
                Compile error: Every lane of the workgroup must reach `workgroupBarrier`
                  together, and WGSL cannot be sure that they do.
                - line 1, `workgroupBarrier`
                - line 2, `lane` 1. `lane` differs from lane to lane
                - line 2, `var v = vec2(lane)` 2. which this assignment depends on
                - line 2, `v.x == 0` 3. so lanes may disagree about `v.x == 0`
                Help: Guard the work, not the barrier: move the barrier out of the branch or
                  loop, and do not return before it."#]],
        );
    }

    #[test]
    fn a_taint_passes_through_a_pointer() {
        check_twins(
            "var x: u32; put(&x, lane); if x == 0 { wait(); }",
            "var x: u32; put(&x, 1); if x == 0 { wait(); }",
            expect![[r#"
                Compile error: Every lane of the workgroup must reach `workgroupBarrier`
                  together, and WGSL cannot be sure that they do.
                - line 1, `workgroupBarrier`
                - line 2, `lane` 1. `lane` differs from lane to lane
                - line 1, `*p = x` 2. which this assignment depends on
                - line 2, `x == 0` 3. so lanes may disagree about `x == 0`
                Help: Guard the work, not the barrier: move the barrier out of the branch or
                  loop, and do not return before it."#]],
        );
    }

    #[test]
    fn writable_memory_varies() {
        check_twins(
            "if flag == 0 { wait(); }",
            "if workgroupUniformLoad(&flag) == 0 { wait(); }",
            expect![[r#"
                Compile error: Every lane of the workgroup must reach `workgroupBarrier`
                  together, and WGSL cannot be sure that they do.
                - line 1, `workgroupBarrier`
                - line 2, `flag` 1. `flag` can be written, so WGSL assumes that lanes read
                  different values (`workgroupUniformLoad` gives all the same one)
                - line 2, `flag == 0` 2. so lanes may disagree about `flag == 0`
                Help: Guard the work, not the barrier: move the barrier out of the branch or
                  loop, and do not return before it."#]],
        );
    }

    #[test]
    fn a_reduction_is_uniform_only_within_its_subgroup() {
        check_twins(
            "if subgroupAdd(1u) == 4 { wait(); }",
            "if subgroupAdd(1u) == 4 { _ = subgroupMax(lane); }",
            expect![[r#"
                Compile error: Every lane of the workgroup must reach `workgroupBarrier`
                  together, and WGSL cannot be sure that they do.
                - line 1, `workgroupBarrier`
                - line 2, `subgroupAdd` 1. this may differ between subgroups
                - line 2, `subgroupAdd(1u) == 4` 2. so lanes may disagree about `subgroupAdd(1u)
                  == 4`
                Help: Guard the work, not the barrier: move the barrier out of the branch or
                  loop, and do not return before it."#]],
        );
    }

    #[test]
    fn a_diagnostic_excuses_a_subgroup_operation() {
        check_twins(
            "if lane > 0 { _ = subgroupElect(); }",
            "@diagnostic(off, subgroup_uniformity) if lane > 0 { _ = subgroupElect(); }",
            expect![[r#"
                Compile error: Every lane of the subgroup must reach `subgroupElect` together,
                  and WGSL cannot be sure that they do.
                - line 2, `subgroupElect()`
                - line 2, `lane` 1. `lane` differs from lane to lane
                - line 2, `lane > 0` 2. so lanes may disagree about `lane > 0`
                Help: Call it outside the branch, with a neutral value in the lanes that have
                  nothing to add."#]],
        );
    }
}
