//! Variables, operators and calls.

use super::check;
use crate::testing;
use base::language::Language::{Cuda, Opencl};
use expect_test::{Expect, expect};
use experiment::Experiment;
use ir::{Memory, Space};

#[test]
fn a_const_is_folded_and_a_variable_is_read() {
    check(
        Cuda,
        "",
        "const int a = 2; int b = 3; out[0] = a * a + b;",
        expect![[r#"
        $11: i32 = copy 2i32
        $12: i32 = copy 3i32
        %6: i32 = copy $12
        %7: i32 = add 4i32, %6
        store.i32 @out[0u32], %7"#]],
    );
}

#[test]
fn a_compound_assignment_finds_its_target_once() {
    check(
        Cuda,
        "",
        "int i = 0; out[i++] += 1;",
        expect![[r#"
        $13: i32 = copy 0i32
        %5: i32 = copy $13
        %6: i32 = add %5, 1i32
        $13: i32 = copy %6
        %7: u32 = convert %5
        %8: u32 = mul %7, 4u32
        %9: i32 = load.i32 @out[%8] (index %5)
        %10: i32 = add %9, 1i32
        store.i32 @out[%8] (index %5), %10"#]],
    );
}

#[test]
fn structs_and_vectors_are_taken_apart() {
    check(
        Opencl,
        "",
        "int2 v = (int2)(out[0], 1); v.yx = -v;",
        expect![[r#"
        %4: i32 = load.i32 @out[0u32]
        $12: i32 = copy %4
        $13: i32 = copy 1i32
        %6: i32 = copy $12
        %7: i32 = copy $13
        %8: i32 = neg %6
        %9: i32 = neg %7
        $13: i32 = copy %8
        $12: i32 = copy %9"#]],
    );
}

#[test]
fn an_array_that_is_indexed_stays_in_memory() {
    check(
        Cuda,
        "",
        "int a[2] = {}; a[out[0]] = 1;",
        expect![[r#"
        store.i32 @a[0u32], 0i32
        store.i32 @a[4u32], 0i32
        %5: i32 = load.i32 @out[0u32]
        %6: u32 = convert %5
        %7: u32 = mul %6, 4u32
        store.i32 @a[%7] (index %5 < 2), 1i32"#]],
    );
}

#[test]
fn what_is_undefined_is_required_not_to_happen() {
    check(
        Cuda,
        "",
        "out[0] = 1 / out[1] << out[2];",
        expect![[r#"
        %5: i32 = load.i32 @out[4u32]
        %7: bool = ne %5, 0i32
        require %7 else "divides by zero"
        %8: i32 = div 1i32, %5
        %12: i32 = load.i32 @out[8u32]
        %13: u32 = convert %12
        %15: bool = lt %13, 32u32
        require %15 else "shifts a 32-bit value by a count outside 0 to 31"
        %16: i32 = shl %8, %13
        store.i32 @out[0u32], %16"#]],
    );
    check(
        Opencl,
        "",
        "out[0] = 1 << out[2];",
        expect![[r#"
        %7: i32 = load.i32 @out[8u32]
        %8: u32 = convert %7
        %9: i32 = shl 1i32, %8
        store.i32 @out[0u32], %9"#]],
    );
}

#[test]
fn a_call_is_inlined() {
    check(
        Cuda,
        "__device__ void bump(int &n, int by) { n += by; }",
        "bump(out[1], 2);",
        expect![[r#"
            $11: i32 = copy 2i32
            %6: i32 = copy $11
            %7: i32 = load.i32 @out[4u32]
            %8: i32 = add %7, %6
            store.i32 @out[4u32], %8"#]],
    );
    check(
        Opencl,
        "int sign(int n) { if (n < 0) return -1; return 1; }",
        "out[0] = sign(out[1]);",
        expect![[r#"
            %5: i32 = load.i32 @out[4u32]
            $14: i32 = forget @sign(…)
            $13: i32 = copy %5
            %6: i32 = copy $13
            %8: bool = lt %6, 0i32
            block '1 {
                if %8 {
                    $14: i32 = copy -1i32
                    exit '1
                }
                $14: i32 = copy 1i32
            }
            %10: i32 = copy $14
            store.i32 @out[0u32], %10"#]],
    );
}

#[test]
fn what_cannot_be_inlined_is_refused() {
    check(
        Opencl,
        "void f() { if (1) f(); }",
        "f();",
        expect!["1 «f()» unsupported: Lanelab does not run recursion, or calls more than 48 deep."],
    );
    check(Opencl, "int f() {}", "f();", expect!["2 «f()» `f` never returns a value."]);
}

#[test]
fn each_instance_and_each_use_of_the_library_has_its_own_shared_memory() {
    let check = |experiment: Experiment, expected: Expect| {
        let program = testing::compile(&experiment).unwrap();
        let show = |(_, memory): (_, &Memory)| format!("{}: {}", memory.name, memory.ty);
        let shared: Vec<String> = program.memories_in(Space::Workgroup).map(show).collect();
        expected.assert_eq(&shared.join(", "));
    };
    let template = "template <int N> __device__ void f() { __shared__ int s; s = N; }";
    check(testing::kernel(Cuda, template, "f<1>(); f<2>(); f<1>();"), expect!["s: i32, s: i32"]);
    // Eight lanes are two sub-groups.
    let sums = "work_group_reduce_add(1); work_group_reduce_add(2);";
    check(
        testing::kernel(Opencl, "", sums),
        expect!["totals: array<i32, 2>, totals: array<i32, 2>"],
    );
}
