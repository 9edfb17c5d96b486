//! The commonest `f32` functions as arithmetic that runs four lanes at a time, within a few units
//! in the last place.
//!
//! Each takes from its argument a whole number of doublings or quarter turns, sums a short Taylor
//! series of the small rest, and puts the whole number back. That is only accurate over a range, so
//! a branch gives lanes with unusual arguments the exact function.

use ir::Scalar::{F32, I32};
use ir::{Builder, Inst, Op, Reg};
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, LN_2, LOG2_E};
use std::ops::RangeInclusive;

const FRACTION_BITS: u32 = 23;
const EXPONENT_BIAS: u32 = 127;

/// Each in parts whose products with a small whole number are exact.
const LN_2_PARTS: [f64; 2] = [355.0 / 512.0, LN_2 - 355.0 / 512.0];
const QUARTER_TURN_PARTS: [f64; 3] =
    [201.0 / 128.0, 2029.0 / 4_194_304.0, 7.549_789_954_891_882e-8];

struct Approximation {
    build: fn(&mut Builder, Reg) -> Reg,
    /// The arguments for which it is accurate.
    usual: RangeInclusive<f64>,
}

fn approximation(op: Op) -> Option<Approximation> {
    match op {
        Op::Exp => Some(Approximation { build: exp, usual: -86.0..=86.0 }),
        Op::Log => Some(Approximation { build: log, usual: 1e-37..=1e38 }),
        Op::Sin => Some(Approximation { build: sin, usual: -100.0..=100.0 }),
        Op::Cos => Some(Approximation { build: cos, usual: -100.0..=100.0 }),
        _ => None,
    }
}

pub fn expand(builder: &mut Builder) {
    let is_wanted = |builder: &Builder, inst: &Inst| match *inst {
        Inst::Compute { to, op, .. } => builder.ty(to) == F32 && approximation(op).is_some(),
        _ => false,
    };
    builder.rewrite(is_wanted, |builder, inst| {
        if let Inst::Compute { to, op, args: [argument, ..] } = inst
            && let Some(approximation) = approximation(op)
        {
            let value = approximate_if_usual(builder, op, &approximation, argument);
            builder.emit(Inst::copy(to, value));
        }
    });
}

fn approximate_if_usual(
    builder: &mut Builder,
    op: Op,
    Approximation { build, usual }: &Approximation,
    argument: Reg,
) -> Reg {
    let quick = build(builder, argument);
    let is_large_enough = builder.with(Op::Ge, argument, *usual.start());
    let is_small_enough = builder.with(Op::Le, argument, *usual.end());
    let result = builder.mutable(F32);
    // A NaN fails both tests.
    let is_usual = builder.binary(Op::And, is_large_enough, is_small_enough);
    builder.assign(result, quick);
    let exactly = builder.block(|builder| {
        let exact = builder.unary(op, argument);
        builder.assign(result, exact);
    });
    builder.branch(is_usual, vec![], exactly);
    builder.unary(Op::Copy, result)
}

/// By Horner's rule. `coefficients` has the lowest power first.
fn polynomial(
    builder: &mut Builder,
    argument: Reg,
    mut coefficients: impl DoubleEndedIterator<Item = f64>,
) -> Reg {
    let mut sum = builder.like(argument, coefficients.next_back().unwrap_or(0.0));
    for coefficient in coefficients.rev() {
        let scaled = builder.binary(Op::Mul, sum, argument);
        sum = builder.with(Op::Add, scaled, coefficient);
    }
    sum
}

fn inverse_factorial(number: i32) -> f64 {
    1.0 / (1..=number).map(f64::from).product::<f64>()
}

/// An argument as `periods * period + rest`.
struct Reduced {
    /// An `i32`.
    periods: Reg,
    /// At most half a period either way.
    rest: Reg,
}

fn reduce(builder: &mut Builder, argument: Reg, inverse: f64, period_parts: &[f64]) -> Reduced {
    let scaled = builder.with(Op::Mul, argument, inverse);
    let periods = builder.unary(Op::Round, scaled);
    let mut rest = argument;
    for &part in period_parts {
        let whole = builder.with(Op::Mul, periods, part);
        rest = builder.binary(Op::Sub, rest, whole);
    }
    Reduced { periods: builder.convert(periods, I32), rest }
}

/// `exp(n ln 2 + rest)` is `2^n exp(rest)`, and `2^n` is written straight into a float's bits.
fn exp(builder: &mut Builder, argument: Reg) -> Reg {
    let Reduced { periods: doublings, rest } = reduce(builder, argument, LOG2_E, &LN_2_PARTS);
    let near_one = polynomial(builder, rest, (0..8).map(inverse_factorial));
    let biased = builder.with(Op::Add, doublings, EXPONENT_BIAS);
    let fraction_bits = builder.u32(FRACTION_BITS);
    let bits = builder.binary(Op::Shl, biased, fraction_bits);
    let power = builder.bitcast(bits, F32);
    builder.binary(Op::Mul, near_one, power)
}

/// The exponent comes off, which leaves an `m` between √½ and √2. Its logarithm is twice the
/// inverse hyperbolic tangent of `(m - 1) / (m + 1)`.
fn log(builder: &mut Builder, argument: Reg) -> Reg {
    let bits = builder.bitcast(argument, I32);
    let fraction_bits = builder.u32(FRACTION_BITS);
    let centred = builder.with(Op::Sub, bits, (FRAC_1_SQRT_2 as f32).to_bits());
    let doublings = builder.binary(Op::Shr, centred, fraction_bits);
    let exponent = builder.binary(Op::Shl, doublings, fraction_bits);
    let without_exponent = builder.binary(Op::Sub, bits, exponent);
    let near_one = builder.bitcast(without_exponent, F32);
    let doublings = builder.convert(doublings, F32);

    let less = builder.with(Op::Sub, near_one, 1);
    let more = builder.with(Op::Add, near_one, 1);
    let ratio = builder.binary(Op::Div, less, more);
    let square = builder.binary(Op::Mul, ratio, ratio);
    let series = polynomial(builder, square, (0..5).map(|term| 2.0 / f64::from(2 * term + 1)));

    let mut sum = builder.binary(Op::Mul, series, ratio);
    for &part in LN_2_PARTS.iter().rev() {
        let whole = builder.with(Op::Mul, doublings, part);
        sum = builder.binary(Op::Add, sum, whole);
    }
    sum
}

fn sin(builder: &mut Builder, angle: Reg) -> Reg {
    turned_sine(builder, angle, 0)
}

fn cos(builder: &mut Builder, angle: Reg) -> Reg {
    turned_sine(builder, angle, 1)
}

/// The sine of `angle` plus some quarter turns. In successive quarters that is the sine of the
/// rest, its cosine, and then their negatives.
fn turned_sine(builder: &mut Builder, angle: Reg, extra_quarters: u8) -> Reg {
    let Reduced { periods, rest } = reduce(builder, angle, FRAC_2_PI, &QUARTER_TURN_PARTS);
    let quarters = builder.with(Op::Add, periods, extra_quarters);
    let square = builder.binary(Op::Mul, rest, rest);
    let alternating_from = |lowest_power: i32| {
        (0..6).map(move |term| (-1f64).powi(term) * inverse_factorial(2 * term + lowest_power))
    };
    let cosine = polynomial(builder, square, alternating_from(0));
    let sine_over_rest = polynomial(builder, square, alternating_from(1));
    let is_swapped = has_bit(builder, quarters, 1);
    let is_negated = has_bit(builder, quarters, 2);
    let sine = builder.binary(Op::Mul, sine_over_rest, rest);
    let unsigned = builder.select(is_swapped, cosine, sine);
    let negated = builder.unary(Op::Neg, unsigned);
    builder.select(is_negated, negated, unsigned)
}

fn has_bit(builder: &mut Builder, value: Reg, bit: u32) -> Reg {
    let masked = builder.with(Op::And, value, bit);
    builder.with(Op::Ne, masked, 0)
}

#[cfg(test)]
mod tests {
    use super::{F32, approximation};
    use ir::{Builder, Op};

    /// The builder folds constants, so building for a constant argument evaluates the arithmetic.
    #[track_caller]
    fn check(op: Op, arguments: &[f64]) {
        let approximation = approximation(op).unwrap();
        for &value in
            arguments.iter().chain([approximation.usual.start(), approximation.usual.end()])
        {
            let mut builder = Builder::default();
            let argument = builder.constant(F32, F32.encode(value));
            let quick = (approximation.build)(&mut builder, argument);
            let exact = builder.unary(op, argument);
            let [quick, exact] = [quick, exact].map(|reg| builder.known(reg).unwrap());
            let units_in_the_last_place = quick.abs_diff(exact);
            assert!(units_in_the_last_place <= 3, "{value}: {units_in_the_last_place}");
        }
    }

    #[test]
    fn approximations_are_close_over_their_range() {
        check(Op::Exp, &[-20.5, -0.3, 0.0, 0.35, 1.0, 42.0]);
        check(Op::Log, &[0.001, 0.7, 1.0, 1.01, 1.42, 1e9]);
        check(Op::Sin, &[-3.0, 0.0, 0.001, 0.79, 2.0, 4.0, 5.5]);
        check(Op::Cos, &[-3.0, 0.0, 0.79, 1.57, 4.0, 5.5]);
    }
}
