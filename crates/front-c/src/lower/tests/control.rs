//! Branches, loops and jumps.

use super::check;
use base::language::Language::{Cuda, Opencl};
use expect_test::expect;

#[test]
fn a_choice_is_a_select_unless_an_arm_could_do_harm() {
    check(
        Opencl,
        "",
        "int n = out[0]; n = n ? n : 1;",
        expect![[r#"
        %4: i32 = load.i32 @out[0u32]
        $12: i32 = copy %4
        %5: i32 = copy $12
        %6: bool = ne %5, 0i32
        %7: i32 = copy $12
        %9: i32 = select %7, 1i32, %6
        $12: i32 = copy %9"#]],
    );
    check(
        Opencl,
        "",
        "int n = out[0]; n = n && out[1];",
        expect![[r#"
        %4: i32 = load.i32 @out[0u32]
        $16: i32 = copy %4
        %5: i32 = copy $16
        %6: bool = ne %5, 0i32
        if %6 {
            %10: i32 = load.i32 @out[4u32]
            %11: bool = ne %10, 0i32
            $17: bool = copy %11
        } else {
            $17: bool = copy false
        }
        %12: bool = copy $17
        %13: i32 = convert %12
        $16: i32 = copy %13"#]],
    );
}

#[test]
fn continue_leaves_the_body_and_break_the_loop() {
    check(
        Opencl,
        "",
        "for (int i = 0; i < 4; i++) { if (out[0]) continue; break; }",
        expect![[r#"
        $14: i32 = copy 0i32
        loop '1 {
            %4: i32 = copy $14
            %6: bool = lt %4, 4i32
            if %6 {
            } else {
                exit '1
            }
            %7: i32 = load.i32 @out[0u32]
            %8: bool = ne %7, 0i32
            block '2 {
                if %8 {
                    exit '2
                }
                exit '1
            }
            %9: i32 = copy $14
            %11: i32 = add %9, 1i32
            $14: i32 = copy %11
        }"#]],
    );
}

#[test]
fn each_case_ends_a_block() {
    check(
        Opencl,
        "",
        "switch (out[0]) { case 1: out[1] = 1; default: out[2] = 2; }",
        expect![[r#"
        %4: i32 = load.i32 @out[0u32]
        %6: bool = eq %4, 1i32
        block '3 {
            block '2 {
                if %6 {
                    exit '2
                }
                exit '3
            }
            store.i32 @out[4u32], 1i32
        }
        store.i32 @out[8u32], 2i32"#]],
    );
}

#[test]
fn a_goto_leaves_a_block_that_ends_at_its_label() {
    check(
        Opencl,
        "",
        "if (out[0]) goto end; out[1] = 1; end: out[2] = 2;",
        expect![[r#"
        %4: i32 = load.i32 @out[0u32]
        %5: bool = ne %4, 0i32
        block '1 {
            if %5 {
                exit '1
            }
            store.i32 @out[4u32], 1i32
        }
        store.i32 @out[8u32], 2i32"#]],
    );
}

#[test]
fn a_range_for_counts_its_own_passes() {
    check(
        Cuda,
        "",
        "__shared__ int a[2]; for (int &n : a) n = 1;",
        expect![[r#"
        loop '1 {
            %5: u32 = copy $4
            %6: bool = ge %5, 2u32
            if %6 {
                exit '1
            }
            %8: u32 = add %5, 1u32
            $4: u32 = copy %8
            %9: u32 = mul %5, 4u32
            store.i32 @a[%9] (index %5 < 2), 1i32
        }"#]],
    );
}
