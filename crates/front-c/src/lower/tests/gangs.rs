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
    let body = "int n = 7; extent<1> all(out[0]); \
                parallel_for_each(all, [=](index<1>) restrict(amp) { n; });";
    let program = testing::compile(&testing::kernel(Amp, "", body)).unwrap();
    let listing = ir::print::kernel(&program.kernels[0], &program.memories);
    let mut names = listing.lines().filter_map(|line| line.trim().strip_prefix("name "));
    let register = names.find_map(|name| name.strip_suffix(" = n")).unwrap();
    let (before_the_guard, _) = listing.split_once("if %").unwrap();
    assert!(before_the_guard.contains(&format!("{register}: i32 = copy 7i32")), "{listing}");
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
