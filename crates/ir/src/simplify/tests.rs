use super::{Aim, simplify};
use crate::testing::{WORD, start};
use crate::{Builder, Contents, Op, Place, Reg, Scalar, SiteKind, Type, print};
use base::source::Span;
use expect_test::{Expect, expect};

fn check(aim: Aim, build: impl FnOnce(&mut Builder, Reg), expected: Expect) {
    let (mut builder, lane) = start();
    build(&mut builder, lane);
    let (memories, kernel) = builder.finish();
    let (mut builder, body) = Builder::reopen(memories, kernel);
    simplify(&mut builder, body, aim);
    expected.assert_eq(&print::body(&builder.kernel, &builder.memories));
}

#[test]
fn what_only_the_stepper_needs_is_dropped() {
    let build = |builder: &mut Builder, lane| {
        builder.step(Span::new(0, 9), SiteKind::Statement);
        let is_positive = builder.with(Op::Gt, lane, 0);
        builder.require(is_positive, "It is zero.");
        let value = builder.input(lane);
        builder.note(&[value], false);
        builder.output(value);
    };
    check(
        Aim::Legibility,
        build,
        expect![[r#"
            %0: u32 = lane_index
            %7: u32 = mul %0, 4u32
            %5: u32 = load.u32 @data[%7]
            store.u32 @data[0u32], %5
        "#]],
    );
}

#[test]
fn a_vector_moves_one_scalar_at_a_time() {
    let build = |builder: &mut Builder, lane| {
        let pair = Place { ty: Type::Vector(Scalar::U32, 2), ..builder.element(lane) };
        let values = builder.load(&pair);
        builder.store(&pair, &[values[1], values[0]]);
    };
    check(
        Aim::Legibility,
        build,
        expect![[r#"
            %0: u32 = lane_index
            %6: u32 = mul %0, 4u32
            %4: u32 = load.u32 @data[%6]
            %7: u32 = add %6, 4u32
            %5: u32 = load.u32 @data[%7]
            store.u32 @data[%6], %5
            store.u32 @data[%7], %4
        "#]],
    );
}

#[test]
fn a_forwarded_constant_decides_a_branch() {
    let build = |builder: &mut Builder, lane| {
        let three = builder.u32(3);
        let variable = builder.variable(three);
        let value = builder.unary(Op::Copy, variable);
        let is_small = builder.with(Op::Lt, value, 4);
        let then = builder.block(|builder| builder.output(value));
        let otherwise = builder.block(|builder| builder.output(lane));
        builder.branch(is_small, then, otherwise);
    };
    check(
        Aim::Legibility,
        build,
        expect![[r#"
            store.u32 @data[0u32], 3u32
        "#]],
    );
}

#[test]
fn operations_are_shared_up_to_a_barrier() {
    let build = |builder: &mut Builder, lane| {
        let output_square = |builder: &mut Builder| {
            let square = builder.binary(Op::Mul, lane, lane);
            builder.output(square);
        };
        output_square(builder);
        output_square(builder);
        builder.barrier();
        output_square(builder);
    };
    check(
        Aim::Legibility,
        build,
        expect![[r#"
            %0: u32 = lane_index
            %5: u32 = mul %0, %0
            store.u32 @data[0u32], %5
            store.u32 @data[0u32], %5
            barrier workgroup
            %6: u32 = mul %0, %0
            store.u32 @data[0u32], %6
        "#]],
    );
}

#[test]
fn only_unsigned_division_becomes_a_shift_or_mask() {
    let build = |builder: &mut Builder, lane| {
        let signed = builder.convert(lane, Scalar::I32);
        for (op, dividend) in [(Op::Div, lane), (Op::Rem, lane), (Op::Div, signed)] {
            let result = builder.with(op, dividend, 8);
            builder.output(result);
        }
    };
    check(
        Aim::Legibility,
        build,
        expect![[r#"
            %0: u32 = lane_index
            %8: i32 = convert %0
            %10: u32 = shr %0, 3u32
            store.u32 @data[0u32], %10
            %12: u32 = and %0, 7u32
            store.u32 @data[0u32], %12
            %13: i32 = div %8, 8i32
            store.i32 @data[0u32], %13
        "#]],
    );
}

#[test]
fn wide_indices_are_computed_and_compared_in_32_bits() {
    let build = |builder: &mut Builder, lane| {
        let wide = builder.convert(lane, Scalar::U64);
        let is_inside = builder.with(Op::Lt, wide, 9);
        let next = builder.with(Op::Add, wide, 1);
        let narrow = builder.convert(next, Scalar::U32);
        builder.when(is_inside, |builder| builder.output(narrow));
    };
    check(
        Aim::Legibility,
        build,
        expect![[r#"
            %0: u32 = lane_index
            %10: bool = lt %0, 9u32
            %13: u32 = add %0, 1u32
            if %10 {
                store.u32 @data[0u32], %13
            }
        "#]],
    );
}

#[test]
fn a_reset_becomes_a_loop() {
    let build = |builder: &mut Builder, lane| {
        let array = builder.local("array", &Type::array(WORD, 16, 4), Contents::Zeros);
        let address = builder.indexed(&array.address, lane, 4, 16);
        let value = builder.load(&Place { address, ty: WORD })[0];
        builder.output(value);
    };
    check(
        Aim::Legibility,
        build,
        expect![[r#"
            %0: u32 = lane_index
            $5: u32 = copy 0u32
            loop '1 {
                %6: u32 = copy $5
                store.u32 @array[%6], 0u32
                %7: u32 = add %6, 4u32
                $5: u32 = copy %7
                %9: bool = ge %7, 64u32
                if %9 {
                    exit '1
                }
            }
            %10: u32 = mul %0, 4u32
            %4: u32 = load.u32 @array[%10]
            store.u32 @data[0u32], %4
        "#]],
    );
}

fn output_each_below(end: u32) -> impl FnOnce(&mut Builder, Reg) {
    move |builder, _| {
        let end = builder.u32(end);
        builder.count_to(end, |builder, index| builder.output(index));
    }
}

#[test]
fn legibility_keeps_a_short_loop() {
    check(
        Aim::Legibility,
        output_each_below(3),
        expect![[r#"
            $3: u32 = copy 0u32
            loop '1 {
                %4: u32 = copy $3
                %8: bool = ge %4, 3u32
                if %8 {
                    exit '1
                }
                store.u32 @data[0u32], %4
                %9: u32 = add %4, 1u32
                $3: u32 = copy %9
            }
        "#]],
    );
}

#[test]
fn speed_unrolls_a_short_loop() {
    check(
        Aim::Speed,
        output_each_below(3),
        expect![[r#"
            store.u32 @data[0u32], 0u32
            store.u32 @data[0u32], 1u32
            store.u32 @data[0u32], 2u32
        "#]],
    );
}

#[test]
fn speed_keeps_a_loop_of_more_than_sixteen_passes() {
    check(
        Aim::Speed,
        output_each_below(17),
        expect![[r#"
            $3: u32 = copy 0u32
            loop '2 {
                %76: u32 = copy $3
                %78: bool = ge %76, 17u32
                if %78 {
                    exit '2
                }
                store.u32 @data[0u32], %76
                %80: u32 = add %76, 1u32
                $3: u32 = copy %80
            }
        "#]],
    );
}

#[test]
fn speed_selects_instead_of_branching() {
    let build = |builder: &mut Builder, lane| {
        let variable = builder.variable(lane);
        let is_low = builder.with(Op::Lt, lane, 4);
        builder.when(is_low, |builder| {
            let square = builder.binary(Op::Mul, lane, lane);
            builder.assign(variable, square);
        });
        let value = builder.unary(Op::Copy, variable);
        builder.output(value);
    };
    check(
        Aim::Speed,
        build,
        expect![[r#"
            %7: u32 = lane_index
            %9: bool = lt %7, 4u32
            %11: u32 = mul %7, %7
            %12: u32 = select %11, %7, %9
            store.u32 @data[0u32], %12
        "#]],
    );
}

#[test]
fn speed_gives_neighbouring_accesses_one_base() {
    let build = |builder: &mut Builder, lane| {
        for distance in [1, 2] {
            let index = builder.with(Op::Add, lane, distance);
            let value = builder.input(index);
            builder.output(value);
        }
    };
    check(
        Aim::Speed,
        build,
        expect![[r#"
            %11: u32 = lane_index
            %15: u32 = mul %11, 4u32
            %16: u32 = add %15, 4u32
            %17: u32 = load.u32 @data[%16]
            store.u32 @data[0u32], %17
            %22: u32 = add %15, 8u32
            %23: u32 = load.u32 @data[%22]
            store.u32 @data[0u32], %23
        "#]],
    );
}
