use super::{Among, Shape, Uniformity};
use crate::testing::start;
use crate::{Builder, Builtin, Label, Op, Reg, Stmt};

const CHUNK: Among = Among::Chunk(4);

/// What the analysis finds, and what `build` returned.
fn analyse<T>(among: Among, build: impl FnOnce(&mut Builder, Reg) -> T) -> (Uniformity, T) {
    let (mut builder, lane) = start();
    let built = build(&mut builder, lane);
    (Uniformity::new(&builder.kernel, &builder.memories, among), built)
}

#[track_caller]
fn check(among: Among, build: impl FnOnce(&mut Builder, Reg) -> Reg, expected: Shape) {
    let (found, reg) = analyse(among, build);
    assert_eq!(found.shapes[reg.index()], expected);
}

#[test]
fn strides_follow_arithmetic() {
    check(CHUNK, |builder, lane| builder.with(Op::Mul, lane, 12), Shape::Linear(12));
    check(CHUNK, |builder, lane| builder.with(Op::Shl, lane, 3), Shape::Linear(8));
    check(CHUNK, |builder, lane| builder.from(Op::Sub, 9.0, lane), Shape::Linear(-1));
    check(CHUNK, |builder, _| builder.global_id(0), Shape::Linear(1));
    check(CHUNK, |builder, lane| builder.binary(Op::Mul, lane, lane), Shape::Varying);
}

#[test]
fn a_chunk_differs_only_in_its_low_bits() {
    check(CHUNK, |builder, lane| builder.with(Op::And, lane, 7), Shape::Linear(1));
    check(CHUNK, |builder, lane| builder.with(Op::And, lane, 1), Shape::Varying);
    check(CHUNK, |builder, lane| builder.with(Op::Div, lane, 12), Shape::UNIFORM);
    check(CHUNK, |builder, lane| builder.with(Op::Shr, lane, 1), Shape::Varying);
}

#[test]
fn nothing_is_linear_in_a_workgroup_or_varies_in_one_lane() {
    check(Among::Workgroup, |_, lane| lane, Shape::Varying);
    check(Among::Workgroup, |builder, _| builder.builtin(Builtin::WorkgroupId(0)), Shape::UNIFORM);
    check(Among::Chunk(1), |builder, lane| builder.input(lane), Shape::UNIFORM);
}

#[test]
fn a_load_from_what_is_written_is_uniform_only_in_a_chunk() {
    let read = |builder: &mut Builder, _| {
        let zero = builder.u32(0);
        builder.input(zero)
    };
    let write_and_read = |builder: &mut Builder, lane| {
        builder.output(lane);
        read(builder, lane)
    };
    check(Among::Workgroup, read, Shape::UNIFORM);
    check(Among::Workgroup, write_and_read, Shape::Varying);
    check(CHUNK, write_and_read, Shape::UNIFORM);
}

#[test]
fn a_variable_varies_if_idle_lanes_will_read_it() {
    let assign_in_some_lanes = |builder: &mut Builder, lane| {
        let [zero, one] = [0, 1].map(|value| builder.u32(value));
        let variable = builder.variable(zero);
        let is_low = builder.with(Op::Lt, lane, 2);
        builder.when(is_low, |builder| builder.assign(variable, one));
        variable
    };
    let and_read_it = |builder: &mut Builder, lane| {
        let variable = assign_in_some_lanes(builder, lane);
        builder.unary(Op::Copy, variable)
    };
    check(CHUNK, assign_in_some_lanes, Shape::UNIFORM);
    check(CHUNK, and_read_it, Shape::Varying);
}

#[test]
fn a_loop_leaks_if_its_bound_varies() {
    let (found, label) = analyse(Among::Workgroup, |builder, lane| {
        builder.count_to(lane, |builder, _| builder.barrier())
    });
    assert!(found.leaky.contains(&label) && found.has_divergent_barrier);

    let (found, _) = analyse(Among::Workgroup, |builder, _| {
        let end = builder.builtin(Builtin::WorkgroupCount(0));
        builder.count_to(end, |builder, _| builder.barrier())
    });
    assert!(found.leaky.is_empty() && !found.has_divergent_barrier);
}

#[test]
fn lanes_meet_after_a_branch_unless_they_return() {
    for (then, diverges) in [(vec![], false), (vec![Stmt::Exit(Label::KERNEL)], true)] {
        let (found, ()) = analyse(Among::Workgroup, |builder, lane| {
            let is_low = builder.with(Op::Lt, lane, 2);
            builder.branch(is_low, then, vec![]);
            builder.barrier();
        });
        assert_eq!(found.has_divergent_barrier, diverges);
    }
}
