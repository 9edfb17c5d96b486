//! What each operation computes. The stepper, constant folding and the compilers' fallbacks all
//! come here, so this is the definition.
//!
//! Values are register bits, zero-extended to 64. Below, `a`, `b` and `c` are the operands' bits,
//! and `x`, `y` and `z` the numbers that they stand for.

use crate::Scalar::{self, Bool, F32, I64, U64};
use crate::{AtomicOp, Op};
use std::hint::select_unpredictable;

impl Op {
    /// Applies the operation. `ty` is the first operand's type and `to` the result's.
    #[inline(always)]
    pub fn eval(self, ty: Scalar, to: Scalar, [a, b, c]: [u64; 3]) -> u64 {
        match self {
            Op::Copy | Op::Bitcast => a,
            Op::Convert => convert(ty, to, a),
            Op::Select => select_unpredictable(c & 1 == 1, a, b),
            _ if ty.is_float() => self.on_floats(ty, [a, b, c]),
            _ => self.on_integers(ty, a, b),
        }
    }

    #[inline(always)]
    fn on_integers(self, ty: Scalar, a: u64, b: u64) -> u64 {
        let x = ty.signed(a);
        let y = ty.signed(b);
        let order = if ty.is_signed() { x.cmp(&y) } else { a.cmp(&b) };
        let count = b as u32 & (ty.bits() - 1);
        let spare_bits = 64 - ty.bits();
        let result = match self {
            Op::Neg => a.wrapping_neg(),
            Op::Not => !a,
            Op::Abs if ty.is_signed() => x.wrapping_abs() as u64,
            Op::Add => a.wrapping_add(b),
            Op::Sub => a.wrapping_sub(b),
            Op::Mul => a.wrapping_mul(b),
            Op::Div if ty.is_signed() => x.checked_div(y).unwrap_or(x) as u64,
            Op::Div => a.checked_div(b).unwrap_or(a),
            Op::Rem if ty.is_signed() => x.checked_rem(y).unwrap_or(0) as u64,
            Op::Rem => a.checked_rem(b).unwrap_or(0),
            Op::Min => select_unpredictable(order.is_gt(), b, a),
            Op::Max => select_unpredictable(order.is_lt(), b, a),
            Op::And => a & b,
            Op::Or => a | b,
            Op::Xor => a ^ b,
            Op::Shl => a << count,
            Op::Shr if ty.is_signed() => (x >> count) as u64,
            Op::Shr => a >> count,
            Op::Eq => (a == b).into(),
            Op::Ne => (a != b).into(),
            Op::Lt => order.is_lt().into(),
            Op::Le => order.is_le().into(),
            Op::Gt => order.is_gt().into(),
            Op::Ge => order.is_ge().into(),
            Op::Popcount => a.count_ones().into(),
            Op::LeadingZeros => (a.leading_zeros() - spare_bits).into(),
            Op::TrailingZeros => a.trailing_zeros().min(ty.bits()).into(),
            Op::ReverseBits => a.reverse_bits() >> spare_bits,
            Op::UnpackHalf => half::f16::from_bits(a as u16).to_f32().to_bits().into(),
            _ => a,
        };
        result & ty.mask()
    }

    /// `f32` goes through `f64`, which rounds arithmetic and square roots exactly as `f32` would.
    #[inline(always)]
    fn on_floats(self, ty: Scalar, [a, b, c]: [u64; 3]) -> u64 {
        let x = ty.to_f64(a);
        let y = ty.to_f64(b);
        let sign = 1 << (ty.bits() - 1);
        ty.encode(match self {
            Op::Neg => return a ^ sign,
            Op::Abs => return a & !sign,
            Op::Min => return select_unpredictable(y < x || x.is_nan(), b, a),
            Op::Max => return select_unpredictable(x < y || x.is_nan(), b, a),
            Op::Eq => return (x == y).into(),
            Op::Ne => return (x != y).into(),
            Op::Lt => return (x < y).into(),
            Op::Le => return (x <= y).into(),
            Op::Gt => return (x > y).into(),
            Op::Ge => return (x >= y).into(),
            Op::Add => x + y,
            Op::Sub => x - y,
            Op::Mul => x * y,
            Op::Div => x / y,
            _ => return self.on_floats_slowly(ty, [a, b, c]),
        })
    }

    /// The rarer operations, kept apart so that what is inlined stays small.
    fn on_floats_slowly(self, ty: Scalar, [a, b, c]: [u64; 3]) -> u64 {
        let [x, y, z] = [a, b, c].map(|bits| ty.to_f64(bits));
        ty.encode(match self {
            Op::PackHalf => return half::f16::from_f32(x as f32).to_bits().into(),
            Op::Exponent => return (libm::frexp(x).1 as u32).into(),
            Op::Fma if ty == F32 => libm::fmaf(x as f32, y as f32, z as f32).into(),
            Op::Fma => libm::fma(x, y, z),
            Op::Ldexp => libm::scalbn(x, b as i32),
            Op::Rem => libm::fmod(x, y),
            Op::Floor => x.floor(),
            Op::Ceil => x.ceil(),
            Op::Trunc => x.trunc(),
            Op::Round => x.round_ties_even(),
            Op::Sqrt => x.sqrt(),
            Op::Pow => libm::pow(x, y),
            Op::Atan2 => libm::atan2(x, y),
            Op::Sin => libm::sin(x),
            Op::Cos => libm::cos(x),
            Op::Tan => libm::tan(x),
            Op::Asin => libm::asin(x),
            Op::Acos => libm::acos(x),
            Op::Atan => libm::atan(x),
            Op::Sinh => libm::sinh(x),
            Op::Cosh => libm::cosh(x),
            Op::Tanh => libm::tanh(x),
            Op::Asinh => libm::asinh(x),
            Op::Acosh => libm::acosh(x),
            Op::Atanh => libm::atanh(x),
            Op::Exp => libm::exp(x),
            Op::Exp2 => libm::exp2(x),
            Op::Expm1 => libm::expm1(x),
            Op::Log => libm::log(x),
            Op::Log2 => libm::log2(x),
            Op::Log1p => libm::log1p(x),
            Op::Cbrt => libm::cbrt(x),
            Op::Erf => libm::erf(x),
            Op::Erfc => libm::erfc(x),
            Op::Lgamma => libm::lgamma(x),
            Op::Tgamma => libm::tgamma(x),
            _ => x,
        })
    }
}

#[inline(always)]
fn convert(from: Scalar, to: Scalar, bits: u64) -> u64 {
    match (from, to) {
        // Through `f64` these would round twice.
        (I64, F32) => (bits as i64 as f32).to_bits().into(),
        (U64, F32) => (bits as f32).to_bits().into(),
        _ if from.is_float() || to.is_float() || to == Bool => to.encode(from.to_f64(bits)),
        _ => from.signed(bits) as u64 & to.mask(),
    }
}

impl AtomicOp {
    /// What the cell holds afterwards, if it held `old`.
    #[inline]
    pub fn eval(self, ty: Scalar, old: u64, value: u64, expected: u64) -> u64 {
        match self {
            AtomicOp::Load => old,
            AtomicOp::CompareExchange if old != expected => old,
            AtomicOp::Store | AtomicOp::Exchange | AtomicOp::CompareExchange => value,
            AtomicOp::Update(op) => op.eval(ty, ty, [old, value, 0]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scalar::{I32, U32};

    #[track_caller]
    fn check(op: Op, ty: Scalar, [left, right]: [f64; 2], expected: &str) {
        let operands = [left, right, left].map(|value| ty.encode(value));
        assert_eq!(ty.show(op.eval(ty, ty, operands)), expected);
    }

    #[test]
    fn division_is_total() {
        check(Op::Div, U32, [7.0, 0.0], "7");
        check(Op::Rem, U32, [7.0, 0.0], "0");
        check(Op::Div, I32, [i32::MIN.into(), -1.0], "-2147483648");
        check(Op::Rem, I32, [-7.0, 2.0], "-1");
    }

    #[test]
    fn shifts_take_their_count_modulo_the_width() {
        check(Op::Shl, U32, [1.0, 33.0], "2");
        check(Op::Shr, I32, [-8.0, 1.0], "-4");
    }

    #[test]
    fn min_and_max_pass_over_a_nan() {
        check(Op::Min, F32, [f64::NAN, 2.0], "2.0");
        check(Op::Max, F32, [2.0, f64::NAN], "2.0");
        check(Op::Min, I32, [-1.0, 2.0], "-1");
        check(Op::Max, I32, [-1.0, 2.0], "2");
    }
}
