use crate::Scalar::{Bool, F32, F64, U8, U32};
use crate::testing::{DATA, WORD, start};
use crate::{Address, AtomicOp, Builder, Builtin, Collective, Form, Inst, KernelId, Label};
use crate::{MemoryId, Op, Place, Reg, Scalar, SiteId, SiteKind, Stmt, Type, VariableId};
use base::source::Span;
use expect_test::{Expect, expect};

/// What `build` returns is ignored. Register 0 is the lane's index.
fn check<T>(build: impl FnOnce(&mut Builder, Reg) -> T, expected: Expect) {
    let (mut builder, lane) = start();
    build(&mut builder, lane);
    match super::check(&builder.kernel, &builder.memories) {
        Ok(()) => expected.assert_eq("valid"),
        Err(error) => expected.assert_eq(&error.to_string()),
    }
}

/// The verdict on the same code in each form.
fn check_forms<T>(build: impl FnOnce(&mut Builder, Reg) -> T, expected: Expect) {
    let (mut builder, lane) = start();
    build(&mut builder, lane);
    let mut verdicts = String::new();
    for form in [Form::Lowered, Form::Simplified, Form::Converged] {
        builder.kernel.form = form;
        verdicts += &match super::check(&builder.kernel, &builder.memories) {
            Ok(()) => format!("{form:?}: valid\n"),
            Err(error) => format!("{form:?}: {error}\n"),
        };
    }
    expected.assert_eq(&verdicts);
}

/// Applies `op` to registers 1, 2 and so on, of these types.
fn check_operation(op: Op, operands: &[Scalar], result: Scalar, expected: Expect) {
    let build = |builder: &mut Builder, lane| {
        let mut args = vec![];
        for &ty in operands {
            let to = builder.temporary(ty);
            builder.emit(Inst::Compute { to, op: Op::Convert, args: [lane; 3] });
            args.push(to);
        }
        builder.compute(op, result, &args);
    };
    check(build, expected);
}

fn store(value: Reg, scalar: Scalar, memory: MemoryId, offset: Reg) -> Inst {
    Inst::Store { values: vec![value], scalar, address: Address::new(memory, offset) }
}

fn empty_block(label: Label) -> Stmt {
    Stmt::Block { label, body: vec![] }
}

#[test]
fn what_is_named_exists() {
    check(|builder, lane| builder.emit(store(lane, U32, DATA, lane)), expect!["valid"]);
    check(
        |builder, lane| builder.emit(store(Reg(9), U32, DATA, lane)),
        expect!["register 9 does not exist"],
    );
    check(|builder, lane| builder.assign(Reg(9), lane), expect!["register 9 does not exist"]);
    check(
        |builder, lane| builder.emit(store(lane, U32, MemoryId(9), lane)),
        expect!["memory 9 does not exist"],
    );
    check(|builder, _| builder.reveal("name", MemoryId(9)), expect!["memory 9 does not exist"]);
    check(|builder, _| builder.emit(Inst::Step(SiteId(9))), expect!["site 9 does not exist"]);
    check(
        |builder, _| builder.push(empty_block(Label(9))),
        expect!["label '9 was never given out"],
    );
    check(|builder, _| builder.builtin(Builtin::WorkgroupId(3)), expect!["axis 3 does not exist"]);
}

#[test]
fn scopes_lead_to_earlier_variables() {
    let site_without_variable = |builder: &mut Builder, _| {
        builder.step(Span::default(), SiteKind::Statement).scope = Some(VariableId(0));
    };
    check(site_without_variable, expect!["a scope names source variable 0 before it is declared"]);
    let variable_inside_itself = |builder: &mut Builder, _| {
        builder.scope = Some(VariableId(0));
        builder.reveal("name", DATA);
    };
    check(variable_inside_itself, expect!["a scope names source variable 0 before it is declared"]);
}

#[test]
fn registers_are_wide_and_constants_constant() {
    check(
        |builder, _| builder.kernel.registers[0].ty = U8,
        expect!["register 0 has the narrow type u8"],
    );
    check(
        |builder, _| builder.kernel.registers[0].constant = Some(1 << 32),
        expect!["constant 0 is a variable too, or does not fit its type"],
    );
    check(
        |builder, _| builder.kernel.registers[0].constant = Some(1),
        expect!["constant 0 is written"],
    );
}

#[test]
fn a_temporary_is_defined_once_and_read_in_scope() {
    check(|builder, lane| builder.assign(lane, lane), expect!["%0 is defined twice"]);
    let undefined = |builder: &mut Builder, _| {
        let temporary = builder.temporary(U32);
        builder.assign(temporary, temporary);
    };
    check(undefined, expect!["%1 is read before it is defined"]);
    let from_the_other_arm = |builder: &mut Builder, lane| {
        let condition = builder.convert(lane, Bool);
        builder.open();
        let square = builder.binary(Op::Mul, lane, lane);
        let then = builder.close();
        let otherwise = builder.block(|builder| builder.output(square));
        builder.branch(condition, then, otherwise);
    };
    check(from_the_other_arm, expect!["%2 is read outside the block that defines it"]);
}

#[test]
fn variables_are_only_copied_until_convergence() {
    let as_operand = |builder: &mut Builder, lane| {
        let variable = builder.variable(lane);
        builder.unary(Op::Not, variable)
    };
    check_forms(
        as_operand,
        expect![[r#"
            Lowered: $1 is read by something other than a copy to a temporary
            Simplified: $1 is read by something other than a copy to a temporary
            Converged: valid
        "#]],
    );
    let between_variables = |builder: &mut Builder, lane| {
        let variable = builder.variable(lane);
        builder.variable(variable)
    };
    check(between_variables, expect!["$1 is read by something other than a copy to a temporary"]);
    check_forms(
        |builder, _| builder.kernel.registers[0].is_variable = true,
        expect![[r#"
            Lowered: $0 is written by something other than a copy
            Simplified: $0 is written by something other than a copy
            Converged: valid
        "#]],
    );
}

#[test]
fn only_a_lanes_own_variables_come_into_scope() {
    check(
        |builder, _| builder.emit(Inst::Reset(DATA)),
        expect!["memory 0 is reset, but is not private"],
    );
    let forget_temporary = |builder: &mut Builder, _| {
        let to = builder.temporary(U32);
        builder.emit(Inst::Forget { to, variable: DATA });
    };
    check(forget_temporary, expect!["register 1 should be a variable"]);
    let live_in_temporary = |builder: &mut Builder, lane| {
        builder.reveal("name", DATA);
        builder.kernel.variables[0].registers = Some(vec![(0, lane)]);
    };
    check(live_in_temporary, expect!["register 0 should be a variable"]);
}

#[test]
fn operations_have_their_types() {
    check_operation(Op::Add, &[F32, F32], F32, expect!["valid"]);
    check_operation(Op::Add, &[F32, U32], F32, expect!["register 2 is u32 where f32 is expected"]);
    check_operation(Op::Add, &[F32, F32], F64, expect!["register 3 is f64 where f32 is expected"]);
    check_operation(
        Op::Add,
        &[Bool, Bool],
        Bool,
        expect!["register 3 comes from `add`, which does not take bool"],
    );
    check_operation(
        Op::Xor,
        &[F32, F32],
        F32,
        expect!["register 3 comes from `xor`, which does not take f32"],
    );
    check_operation(
        Op::Sqrt,
        &[U32],
        U32,
        expect!["register 2 comes from `sqrt`, which does not take u32"],
    );
    check_operation(Op::Lt, &[U32, U32], U32, expect!["register 3 is u32 where bool is expected"]);
    check_operation(
        Op::Shl,
        &[Scalar::U64, Scalar::U64],
        Scalar::U64,
        expect!["register 2 is u64 where u32 is expected"],
    );
    check_operation(
        Op::Ldexp,
        &[F32, F32],
        F32,
        expect!["register 2 is f32 where i32 is expected"],
    );
    check_operation(
        Op::Select,
        &[U32, U32, U32],
        U32,
        expect!["register 3 is u32 where bool is expected"],
    );
    check_operation(Op::PackHalf, &[F32], F32, expect!["register 2 is f32 where u32 is expected"]);
    check_operation(
        Op::Bitcast,
        &[U32],
        F64,
        expect!["register 2 is a bitcast from u32 to f64, which differ in size"],
    );
    check_operation(
        Op::Neg,
        &[F32, F32],
        F32,
        expect!["the spare operands for register 3 do not repeat the first"],
    );
}

#[test]
fn instructions_have_their_types() {
    check(
        |builder, lane| builder.branch(lane, vec![], vec![]),
        expect!["register 0 is u32 where bool is expected"],
    );
    check(
        |builder, lane| builder.require(lane, "No."),
        expect!["register 0 is u32 where bool is expected"],
    );
    check(
        |builder, lane| builder.emit(store(lane, F32, DATA, lane)),
        expect!["register 0 is u32 where f32 is expected"],
    );
    check(
        |builder, lane| builder.collective(Collective::Reduce(Op::Lt), lane, None),
        expect!["register 1 combines values by `lt`, which cannot"],
    );

    let with_float = |inst: fn(Reg, Reg) -> Inst| {
        move |builder: &mut Builder, lane| {
            let float = builder.convert(lane, F32);
            builder.emit(inst(lane, float));
        }
    };
    check(
        with_float(|lane, float| store(lane, U32, DATA, float)),
        expect!["register 1 is f32 where u32 is expected"],
    );
    check(
        with_float(|_, party| Inst::SubgroupBarrier { party }),
        expect!["register 1 is f32 where an integer is expected"],
    );
    let launch = |_, float| Inst::Launch { kernel: KernelId(0), workgroups: [float; 3] };
    check(with_float(launch), expect!["register 1 is f32 where u32 is expected"]);

    let atomic_or_of_floats = |builder: &mut Builder, lane| {
        let float = builder.convert(lane, F32);
        builder.atomic(AtomicOp::Update(Op::Or), &Address::new(DATA, lane), float, None)
    };
    check(atomic_or_of_floats, expect!["register 2 comes from `or`, which does not take f32"]);
    let shuffle_by_float = |builder: &mut Builder, lane| {
        let float = builder.convert(lane, F32);
        builder.collective(Collective::Shuffle, lane, Some(float))
    };
    check(shuffle_by_float, expect!["register 1 is f32 where u32 is expected"]);
}

#[test]
fn exits_end_their_block_and_lead_outwards() {
    let exit_after_the_block = |builder: &mut Builder, _| {
        let label = builder.label();
        builder.push(empty_block(label));
        builder.push(Stmt::Exit(label));
    };
    check(exit_after_the_block, expect!["an exit leads to '1, which does not enclose it"]);
    let code_after_exit = |builder: &mut Builder, _| {
        builder.push(Stmt::Exit(Label::KERNEL));
        builder.barrier();
    };
    check(code_after_exit, expect!["code follows an exit to 'kernel"]);
    let same_label_twice = |builder: &mut Builder, _| {
        let label = builder.label();
        builder.push(empty_block(label));
        builder.push(empty_block(label));
    };
    check(same_label_twice, expect!["label '1 is borne twice"]);
}

#[test]
fn a_simplified_kernel_has_nothing_for_the_stepper() {
    let step = |builder: &mut Builder, _| {
        builder.step(Span::default(), SiteKind::Statement);
    };
    check_forms(
        step,
        expect![[r#"
            Lowered: valid
            Simplified: an instruction for the stepper is left: Step(SiteId(0))
            Converged: an instruction for the stepper is left: Step(SiteId(0))
        "#]],
    );
    check_forms(
        |builder, lane| builder.input(lane),
        expect![[r#"
            Lowered: valid
            Simplified: an access to memory 0 still has subscripts
            Converged: valid
        "#]],
    );
}

#[test]
fn an_access_moves_something_and_once_simplified_one_scalar() {
    let load_pair = |builder: &mut Builder, _| {
        let pair = builder.whole(DATA, &Type::Vector(U32, 2));
        builder.load(&pair)
    };
    check_forms(
        load_pair,
        expect![[r#"
            Lowered: valid
            Simplified: an access to memory 0 moves 2 scalars
            Converged: an access to memory 0 moves 2 scalars
        "#]],
    );
    let store_nothing = |builder: &mut Builder, lane| {
        builder.store(&Place { address: Address::new(DATA, lane), ty: WORD }, &[]);
    };
    check(store_nothing, expect!["an access to memory 0 moves 0 scalars"]);
}

#[test]
#[cfg(debug_assertions)]
#[should_panic = "invalid IR after a pass: %0 is defined twice\nkernel test, 16x1x1 lanes {"]
fn a_failure_names_the_pass_and_shows_the_kernel() {
    let (mut builder, lane) = start();
    builder.assign(lane, lane);
    super::after("a pass", &builder.kernel, &builder.memories);
}
