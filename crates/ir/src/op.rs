//! The operations on scalars. [`Op::eval`] defines what each one computes.
//!
//! Every operation is total. Where a language leaves a case undefined, its front end adds an
//! [`Inst::Require`](crate::Inst::Require) beside the operation.

use crate::Scalar;

/// Declares [`Op`] from rows of `Name/arity`.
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
    /// To the result's type, by value. Floats truncate and saturate on the way to integers;
    /// integers wrap.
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

/// An operation over the active lanes of each subgroup. Values combine in lane order, starting
/// from the identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collective {
    Reduce(Op),
    InclusiveScan(Op),
    ExclusiveScan(Op),
    /// The value of the lane that the second operand names, modulo the width. From an inactive
    /// lane it is undefined.
    Shuffle,
    /// The value of the lowest active lane.
    First,
}
