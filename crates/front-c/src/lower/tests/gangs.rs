//! ISPC's gangs, and the routines that launch kernels.

use super::check;
use crate::testing;
use base::language::Language::{Amp, Ispc};
use expect_test::expect;
use ir::Stmt;

#[test]
fn a_uniform_variable_is_shared_once_only_some_lanes_assign_it() {
    check(
        Ispc,
        "",
        "uniform int n = 0; n = 1;",
        expect![[r#"
        $7: i32 = copy 0i32
        $7: i32 = copy 1i32"#]],
    );
    check(
        Ispc,
        "",
        "uniform int n = 0; if (programIndex > 1) n = 1;",
        expect![[r#"
        store.i32 uniform @n[0u32], 0i32
        %4: u32 = lane_index
        %5: i32 = convert %4
        %7: bool = gt %5, 1i32
        if %7 {
            store.i32 uniform @n[0u32], 1i32
        }"#]],
    );
}

#[test]
fn foreach_takes_a_gang_of_indices_in_each_pass() {
    check(
        Ispc,
        "",
        "foreach (i = 0 ... 6) {}",
        expect![[r#"
        $5: i32 = copy 0i32
        loop '1 {
            %6: i32 = copy $5
            %7: bool = ge %6, 6i32
            if %7 {
                exit '1
            }
            %9: i32 = add %6, 4i32
            $5: i32 = copy %9
            %10: u32 = lane_index
            %11: i32 = convert %10
            %12: i32 = add %6, %11
            $17: i32 = copy %12
            %14: bool = lt %12, 6i32
            if %14 {
            }
        }"#]],
    );
}

#[test]
fn a_task_gets_what_is_not_constant_through_a_buffer() {
    check(
        Ispc,
        "task void t(uniform int a, uniform int b) {}",
        "launch[2] t(out[0], 7);",
        expect![[r#"
            %1: i32 = load.i32 @passed to the kernel[0u32]
            $3: i32 = copy %1
            $4: i32 = copy 7i32
            --
            %9: i32 = load.i32 uniform @out[0u32]
            store.i32 uniform @passed to the kernel[0u32], %9
            launch #0 (2u32, 1u32, 1u32)"#]],
    );
}

#[test]
fn every_lane_of_an_amp_kernel_has_the_captures() {
    check(
        Amp,
        "",
        "int n = 7; parallel_for_each(extent<1>(out[0]), [=](index<1>) restrict(amp) { n; });",
        expect![[r#"
            %1: i32 = load.i32 @passed to the kernel[0u32]
            %3: i32 = load.i32 @passed to the kernel[8u32]
            $22: i32 = copy 4i32
            $23: i32 = copy %1
            $24: i32 = copy %3
            $25: i32 = copy 7i32
            $26: i32 = copy 7i32
            %9: u32 = workgroup_id.0
            %10: u32 = mul %9, 4u32
            %11: u32 = lane_index
            %12: u32 = add %10, %11
            %13: i32 = convert %12
            %14: i32 = copy $23
            %15: bool = lt %13, %14
            if %15 {
                $27: i32 = forget @.12
                $28: i32 = copy 0i32
                $27: i32 = copy 0i32
                $28: i32 = copy 1i32
                $29: i32 = copy %13
                $30: i32 = copy 0i32
                %19: i32 = copy $29
                $27: i32 = copy %19
                $30: i32 = copy 1i32
                %21: i32 = copy $27
                $31: i32 = copy %21
            }
            --
            $25: i32 = copy 7i32
            $26: i32 = forget @.3
            %7: i32 = load.i32 @out[0u32]
            $27: i32 = copy 0i32
            $26: i32 = copy %7
            $27: i32 = copy 1i32
            %11: i32 = copy $26
            $28: i32 = copy %11
            $29: i32 = copy 7i32
            $30: i32 = copy 1i32
            $31: i32 = copy 0i32
            %12: i32 = copy $28
            $30: i32 = copy %12
            $31: i32 = copy 1i32
            %13: i32 = copy $30
            %14: u32 = convert %13
            %15: i32 = convert %14
            %16: i32 = add %15, 4i32
            %17: i32 = sub %16, 1i32
            %18: i32 = div %17, 4i32
            %19: u32 = convert %18
            %21: i32 = copy $28
            store.i32 uniform @passed to the kernel[0u32], %15
            store.i32 uniform @passed to the kernel[8u32], %21
            launch #0 (%19, 1u32, 1u32)"#]],
    );
}

#[test]
fn lanes_wait_in_a_foreach_because_of_its_range() {
    let experiment = testing::kernel(Ispc, "", "foreach (i = 0 ... 6) out[i] = 1;");
    let program = testing::compile(&experiment).unwrap();
    let mut conditions = vec![];
    let mut body = program.kernels[0].body.clone();
    ir::for_each_block_mut(&mut body, &mut |block| {
        if let Some(Stmt::If { span, .. }) = block.last() {
            conditions.push(program.source.quote(*span));
        }
    });
    assert_eq!(conditions, ["i = 0 ... 6"]);
}
