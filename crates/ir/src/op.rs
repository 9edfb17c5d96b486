//! The operations on scalars, and what each one means.
//!
//! Every operation is total. Where a language leaves a case undefined, its front end adds an
//! [`Inst::Require`](super::Inst::Require) beside the operation.

use super::Scalar::{self, *};

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident/$arity:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op { $($(#[$doc])* $name,)* }

        impl Op {
            pub const ALL: &[Op] = &[$(Op::$name),*];

            pub fn arity(self) -> usize {
                match self { $(Op::$name => $arity,)* }
            }
        }
    };
}

operations! {
    Copy/1,
    /// To the result's type, by value. Floats truncate and saturate on the way to integers; integers wrap.
    Convert/1,
    /// The same bits, as another type of that size.
    Bitcast/1,
    Neg/1,
    Not/1,
    Abs/1,
    Add/2,
    Sub/2,
    Mul/2,
    /// Integer division by zero, or one that overflows, gives the dividend.
    Div/2,
    /// Has the dividend's sign. Where integer division gives the dividend, this gives zero.
    Rem/2,
    /// With one NaN, the other operand.
    Min/2,
    Max/2,
    And/2,
    Or/2,
    Xor/2,
    /// The count is a `u32`, taken modulo the width.
    Shl/2,
    /// Copies the sign of a signed type.
    Shr/2,
    Eq/2,
    Ne/2,
    Lt/2,
    Le/2,
    Gt/2,
    Ge/2,
    /// The first operand where the third is true, otherwise the second.
    Select/3,
    Popcount/1,
    LeadingZeros/1,
    TrailingZeros/1,
    ReverseBits/1,
    /// The nearest `f16` to an `f32`, as 16 bits of a `u32`.
    PackHalf/1,
    UnpackHalf/1,
    Floor/1,
    Ceil/1,
    Trunc/1,
    /// Ties go to the even neighbour.
    Round/1,
    Sqrt/1,
    /// Rounded once.
    Fma/3,
    /// The first operand times two to the second, an `i32`.
    Ldexp/2,
    /// The power of two, an `i32`, that scales a fraction in [0.5, 1) to the operand.
    Exponent/1,
    Pow/2,
    Atan2/2,
    Sin/1,
    Cos/1,
    Tan/1,
    Asin/1,
    Acos/1,
    Atan/1,
    Sinh/1,
    Cosh/1,
    Tanh/1,
    Asinh/1,
    Acosh/1,
    Atanh/1,
    Exp/1,
    Exp2/1,
    Expm1/1,
    Log/1,
    Log2/1,
    Log1p/1,
    Cbrt/1,
    Erf/1,
    Erfc/1,
    Lgamma/1,
    Tgamma/1,
}

impl Op {
    pub fn is_comparison(self) -> bool {
        matches!(self, Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge)
    }

    /// Whether the result is its operand's bits unchanged, so that hardware would issue nothing.
    pub fn is_move(self, from: Scalar, to: Scalar) -> bool {
        let same_integer = from.is_integer() && to.is_integer() && from.size() == to.size();
        matches!(self, Op::Copy | Op::Bitcast) || (self == Op::Convert && same_integer)
    }

    /// The infix operator that C and WGSL both write.
    pub fn symbol(self) -> Option<&'static str> {
        Some(match self {
            Op::Add => "+",
            Op::Sub => "-",
            Op::Mul => "*",
            Op::Div => "/",
            Op::Rem => "%",
            Op::And => "&",
            Op::Or => "|",
            Op::Xor => "^",
            Op::Shl => "<<",
            Op::Shr => ">>",
            Op::Eq => "==",
            Op::Ne => "!=",
            Op::Lt => "<",
            Op::Le => "<=",
            Op::Gt => ">",
            Op::Ge => ">=",
            _ => return None,
        })
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Applies the operation. `ty` is the first operand's type and `to` the result's. Values are register bits:
    /// zero-extended to 64.
    #[inline(always)]
    pub fn eval(self, ty: Scalar, to: Scalar, [a, b, c]: [u64; 3]) -> u64 {
        match self {
            Op::Copy | Op::Bitcast => a,
            Op::Convert => convert(ty, to, a),
            Op::Select => [b, a][(c & 1) as usize],
            _ if ty.is_float() => self.on_floats(ty, [a, b, c]),
            _ => self.on_integers(ty, a, b),
        }
    }

    #[inline(always)]
    fn on_integers(self, ty: Scalar, a: u64, b: u64) -> u64 {
        let (x, y) = (ty.signed(a), ty.signed(b));
        let order = if ty.is_signed() { x.cmp(&y) } else { a.cmp(&b) };
        let (count, spare) = (b as u32 & (ty.bits() - 1), 64 - ty.bits());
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
            Op::Min => [a, b][usize::from(order.is_gt())],
            Op::Max => [a, b][usize::from(order.is_lt())],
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
            Op::LeadingZeros => (a.leading_zeros() - spare).into(),
            Op::TrailingZeros => a.trailing_zeros().min(ty.bits()).into(),
            Op::ReverseBits => a.reverse_bits() >> spare,
            Op::UnpackHalf => half::f16::from_bits(a as u16).to_f32().to_bits().into(),
            _ => a,
        };
        result & ty.mask()
    }

    /// `f32` goes through `f64`, which rounds arithmetic and square roots exactly as `f32` would.
    #[inline(always)]
    fn on_floats(self, ty: Scalar, [a, b, c]: [u64; 3]) -> u64 {
        let (x, y) = (ty.to_f64(a), ty.to_f64(b));
        let sign = 1 << (ty.bits() - 1);
        ty.encode(match self {
            Op::Neg => return a ^ sign,
            Op::Abs => return a & !sign,
            Op::Min => return [a, b][usize::from(y < x || x.is_nan())],
            Op::Max => return [a, b][usize::from(x < y || x.is_nan())],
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

    /// The value that leaves the other operand unchanged, for the operations that reduce.
    pub fn identity(self, ty: Scalar) -> u64 {
        match self {
            Op::Mul => ty.encode(1.0),
            Op::And => ty.mask(),
            Op::Min => ty.encode(f64::INFINITY),
            Op::Max => ty.encode(f64::NEG_INFINITY),
            _ => 0,
        }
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

/// What an atomic access leaves in memory. Each gives the value that was there before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    Load,
    /// An exchange whose result nothing reads.
    Store,
    Exchange,
    /// Stores the value if the old bits are those expected.
    CompareExchange,
    Update(Op),
}

impl AtomicOp {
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

/// An operation over the active lanes of each subgroup. Values combine in lane order, starting from the identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collective {
    Reduce(Op),
    InclusiveScan(Op),
    ExclusiveScan(Op),
    /// The value of the lane that the second operand names, modulo the width. From an inactive lane it is undefined.
    Shuffle,
    /// The value of the lowest active lane.
    First,
}
