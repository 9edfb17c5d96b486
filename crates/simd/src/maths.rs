//! The commonest `f32` functions as arithmetic that runs four lanes at a time, within a few units in the last place.
//! Unusual arguments still get the exact function.

use ir::Scalar::{F32, I32};
use ir::{Builder, Inst, Op, Reg, Stmt, for_each_block_mut};
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, LN_2, LOG2_E};

/// Each in parts whose products with a small whole number are exact.
const LN_2_PARTS: [f64; 2] = [355.0 / 512.0, LN_2 - 355.0 / 512.0];
const QUARTER_TURN_PARTS: [f64; 3] =
    [201.0 / 128.0, 2029.0 / 4_194_304.0, 7.549_789_954_891_882e-8];

pub fn expand(b: &mut Builder) {
    let mut body = std::mem::take(&mut b.kernel.body);
    for_each_block_mut(&mut body, &mut |block| {
        b.open();
        for stmt in block.drain(..) {
            match stmt {
                Stmt::Inst(
                    Inst::Compute {
                        to,
                        op: op @ (Op::Exp | Op::Log | Op::Sin | Op::Cos),
                        args: [x, ..],
                    },
                    span,
                ) if b.ty(to) == F32 => {
                    b.span = span;
                    let value = approximate(b, op, x);
                    b.emit(Inst::Compute { to, op: Op::Copy, args: [value; 3] });
                }
                other => b.push(other),
            }
        }
        *block = b.close();
    });
    b.kernel.body = body;
}

fn approximate(b: &mut Builder, op: Op, x: Reg) -> Reg {
    let (quick, least, greatest) = match op {
        Op::Exp => (exp(b, x), -86.0, 86.0),
        Op::Log => (log(b, x), 1e-37, 1e38),
        _ => (sine(b, x, op == Op::Cos), -100.0, 100.0),
    };
    let (above, below, result) =
        (b.with(Op::Ge, x, least), b.with(Op::Le, x, greatest), b.mutable(F32));
    let is_usual = b.binary(Op::And, above, below);
    b.assign(result, quick);
    let exactly = b.block(|b| {
        let exact = b.unary(op, x);
        b.assign(result, exact);
    });
    b.branch(is_usual, vec![], exactly);
    b.unary(Op::Copy, result)
}

/// `terms` are the coefficients, lowest power first.
fn polynomial(b: &mut Builder, x: Reg, terms: impl DoubleEndedIterator<Item = f64>) -> Reg {
    let mut terms = terms.rev();
    let highest = b.like(x, terms.next().unwrap_or(0.0));
    terms.fold(highest, |sum, term| {
        let scaled = b.binary(Op::Mul, sum, x);
        b.with(Op::Add, scaled, term)
    })
}

fn inverse_factorial(n: i32) -> f64 {
    1.0 / (1..=n).map(f64::from).product::<f64>()
}

/// `x` as a whole number of periods, and what is left.
fn reduce(b: &mut Builder, x: Reg, inverse: f64, period: &[f64]) -> (Reg, Reg) {
    let scaled = b.with(Op::Mul, x, inverse);
    let count = b.unary(Op::Round, scaled);
    let rest = period.iter().fold(x, |rest, &part| {
        let whole = b.with(Op::Mul, count, part);
        b.binary(Op::Sub, rest, whole)
    });
    (b.convert(count, I32), rest)
}

fn exp(b: &mut Builder, x: Reg) -> Reg {
    let (doublings, rest) = reduce(b, x, LOG2_E, &LN_2_PARTS);
    let (near_one, biased, place) = (
        polynomial(b, rest, (0..8).map(inverse_factorial)),
        b.with(Op::Add, doublings, 127),
        b.u32(23),
    );
    let bits = b.binary(Op::Shl, biased, place);
    let power = b.bitcast(bits, F32);
    b.binary(Op::Mul, near_one, power)
}

/// The exponent comes off, and the rest is twice an inverse hyperbolic tangent.
fn log(b: &mut Builder, x: Reg) -> Reg {
    let (bits, place) = (b.bitcast(x, I32), b.u32(23));
    let centred = b.with(Op::Sub, bits, (FRAC_1_SQRT_2 as f32).to_bits());
    let doublings = b.binary(Op::Shr, centred, place);
    let exponent = b.binary(Op::Shl, doublings, place);
    let fraction = b.binary(Op::Sub, bits, exponent);
    let (near_one, doublings) = (b.bitcast(fraction, F32), b.convert(doublings, F32));
    let [less, more] = [Op::Sub, Op::Add].map(|op| b.with(op, near_one, 1));
    let ratio = b.binary(Op::Div, less, more);
    let square = b.binary(Op::Mul, ratio, ratio);
    let series = polynomial(b, square, (0..5).map(|k| 2.0 / f64::from(2 * k + 1)));
    let rest = b.binary(Op::Mul, series, ratio);
    LN_2_PARTS.iter().rev().fold(rest, |sum, &part| {
        let whole = b.with(Op::Mul, doublings, part);
        b.binary(Op::Add, sum, whole)
    })
}

fn sine(b: &mut Builder, x: Reg, is_cosine: bool) -> Reg {
    let (quarters, rest) = reduce(b, x, FRAC_2_PI, &QUARTER_TURN_PARTS);
    let (quarters, square) =
        (b.with(Op::Add, quarters, u8::from(is_cosine)), b.binary(Op::Mul, rest, rest));
    let [even, odd] = [0, 1].map(|first| {
        polynomial(b, square, (0..6).map(|k| (-1f64).powi(k) * inverse_factorial(2 * k + first)))
    });
    let [is_swapped, is_negated] = [1, 2].map(|bit| {
        let masked = b.with(Op::And, quarters, bit);
        b.with(Op::Ne, masked, 0)
    });
    let odd = b.binary(Op::Mul, odd, rest);
    let size = b.select(is_swapped, even, odd);
    let negated = b.unary(Op::Neg, size);
    b.select(is_negated, negated, size)
}
