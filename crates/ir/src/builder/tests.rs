use crate::testing::start;
use crate::{Builder, Label, Op, Reg, Scalar, SiteKind, Stmt, print};
use base::source::Span;
use expect_test::{Expect, expect};

fn check(build: impl FnOnce(&mut Builder, Reg), expected: Expect) {
    let (mut builder, lane) = start();
    build(&mut builder, lane);
    let (memories, kernel) = builder.finish();
    expected.assert_eq(&print::body(&kernel, &memories));
}

#[test]
fn constants_fold_and_neutral_operands_vanish() {
    let build = |builder: &mut Builder, lane| {
        let two = builder.u32(2);
        let one = builder.with(Op::Shr, two, 1);
        let same = builder.binary(Op::Mul, lane, one);
        builder.output(same);
    };
    check(
        build,
        expect![[r#"
            %0: u32 = lane_index
            store.u32 @data[0u32], %0
        "#]],
    );
}

#[test]
fn a_narrow_value_stays_in_a_wide_register() {
    let build = |builder: &mut Builder, lane| {
        builder.convert(lane, Scalar::U8);
        builder.convert(lane, Scalar::I16);
    };
    check(
        build,
        expect![[r#"
            %0: u32 = lane_index
            %2: u32 = and %0, 255u32
            %3: i32 = convert %0
            %6: i32 = shl %3, 16u32
            %7: i32 = shr %6, 16u32
        "#]],
    );
}

#[test]
fn a_block_begins_at_its_first_exit() {
    let build = |builder: &mut Builder, lane| {
        let label = builder.label();
        let body = builder.block(|builder| {
            let is_first = builder.with(Op::Eq, lane, 0);
            builder.branch(is_first, vec![Stmt::Exit(label)], vec![]);
            builder.output(lane);
            builder.push(Stmt::Exit(label));
        });
        builder.labelled(label, body);
    };
    check(
        build,
        expect![[r#"
            %0: u32 = lane_index
            %2: bool = eq %0, 0u32
            block '1 {
                if %2 {
                    exit '1
                }
                store.u32 @data[0u32], %0
            }
        "#]],
    );
}

#[test]
fn finishing_drops_idle_resumptions_and_unreachable_code() {
    let build = |builder: &mut Builder, lane| {
        builder.step(Span::new(0, 9), SiteKind::Statement);
        let caller = builder.site;
        builder.step(Span::new(20, 29), SiteKind::Statement);
        builder.resume(caller);
        builder.step(Span::new(30, 39), SiteKind::Statement);
        builder.resume(caller);
        builder.push(Stmt::Exit(Label::KERNEL));
        builder.output(lane);
    };
    check(
        build,
        expect![[r#"
            %0: u32 = lane_index
            step 0..9
            step 20..29
            step 30..39
            step.resumed 0..9
            exit 'kernel
        "#]],
    );
}
