//! The scalar types, and how their values lie in registers and in memory.

use serde::{Deserialize, Serialize};
use std::fmt;

/// A scalar as memory holds it. Registers hold only [`Scalar::widened`] types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

use Scalar::*;

impl Scalar {
    pub const ALL: [Scalar; 12] = [Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, F32, F64];

    pub fn name(self) -> &'static str {
        match self {
            Bool => "bool",
            I8 => "i8",
            U8 => "u8",
            I16 => "i16",
            U16 => "u16",
            I32 => "i32",
            U32 => "u32",
            I64 => "i64",
            U64 => "u64",
            F16 => "f16",
            F32 => "f32",
            F64 => "f64",
        }
    }

    #[inline(always)]
    pub fn size(self) -> u32 {
        match self {
            Bool | I8 | U8 => 1,
            I16 | U16 | F16 => 2,
            I32 | U32 | F32 => 4,
            I64 | U64 | F64 => 8,
        }
    }

    #[inline(always)]
    pub fn bits(self) -> u32 {
        self.size() * 8
    }

    #[inline(always)]
    pub fn is_float(self) -> bool {
        matches!(self, F16 | F32 | F64)
    }

    #[inline(always)]
    pub fn is_signed(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64)
    }

    pub fn is_integer(self) -> bool {
        !self.is_float() && self != Bool
    }

    /// The integer type of `size` bytes.
    pub fn integer(size: u32, signed: bool) -> Scalar {
        match (size, signed) {
            (1, true) => I8,
            (1, false) => U8,
            (2, true) => I16,
            (2, false) => U16,
            (4, true) => I32,
            (4, false) => U32,
            (_, true) => I64,
            (_, false) => U64,
        }
    }

    /// The type of the register that holds this scalar, exactly.
    pub fn widened(self) -> Scalar {
        match self {
            I8 | I16 => I32,
            U8 | U16 => U32,
            F16 => F32,
            wide => wide,
        }
    }

    /// All ones, as wide as this type.
    #[inline(always)]
    pub fn mask(self) -> u64 {
        if self == Bool { 1 } else { u64::MAX >> (64 - self.bits()) }
    }

    /// The integer that `bits` stand for.
    #[inline(always)]
    pub fn signed(self, bits: u64) -> i64 {
        let spare = 64 - self.bits();
        if self.is_signed() { ((bits << spare) as i64) >> spare } else { bits as i64 }
    }

    /// The least and greatest value of an integer type.
    pub fn range(self) -> (i128, i128) {
        let top = i128::from(self.mask());
        if self.is_signed() { (-(top / 2) - 1, top / 2) } else { (0, top) }
    }

    /// The number that register `bits` stand for, rounded where it has more than 53 digits.
    #[inline(always)]
    pub fn to_f64(self, bits: u64) -> f64 {
        match self {
            F16 | F32 => f64::from(f32::from_bits(bits as u32)),
            F64 => f64::from_bits(bits),
            U64 => bits as f64,
            _ => self.signed(bits) as f64,
        }
    }

    /// The register bits of `value`. Integers truncate and saturate, and take NaN as 0.
    #[inline(always)]
    pub fn encode(self, value: f64) -> u64 {
        match self.widened() {
            Bool => u64::from(value != 0.0),
            F32 => u64::from((value as f32).to_bits()),
            F64 => value.to_bits(),
            I32 => u64::from(value as i32 as u32),
            I64 => value as i64 as u64,
            U64 => value as u64,
            _ => u64::from(value as u32),
        }
    }

    /// Reads one scalar from the start of `bytes`, as register bits.
    #[inline(always)]
    pub fn read(self, bytes: &[u8]) -> u64 {
        match self {
            Bool => u64::from(bytes[0] != 0),
            U8 => u64::from(bytes[0]),
            I8 => u64::from(bytes[0] as i8 as u32),
            U16 => u64::from(u16::from_le_bytes([bytes[0], bytes[1]])),
            I16 => u64::from(i16::from_le_bytes([bytes[0], bytes[1]]) as u32),
            F16 => u64::from(half::f16::from_le_bytes([bytes[0], bytes[1]]).to_f32().to_bits()),
            I32 | U32 | F32 => u64::from(bytemuck::pod_read_unaligned::<u32>(&bytes[..4])),
            I64 | U64 | F64 => bytemuck::pod_read_unaligned(&bytes[..8]),
        }
    }

    /// Writes register `bits` to the start of `bytes`.
    #[inline(always)]
    pub fn write(self, bits: u64, bytes: &mut [u8]) {
        match self {
            Bool | I8 | U8 => bytes[0] = bits as u8,
            I16 | U16 => bytes[..2].copy_from_slice(&(bits as u16).to_le_bytes()),
            F16 => bytes[..2]
                .copy_from_slice(&half::f16::from_f32(f32::from_bits(bits as u32)).to_le_bytes()),
            I32 | U32 | F32 => bytes[..4].copy_from_slice(&(bits as u32).to_le_bytes()),
            I64 | U64 | F64 => bytes[..8].copy_from_slice(&bits.to_le_bytes()),
        }
    }

    /// Register `bits` in decimal, with the fewest digits that read back the same.
    pub fn show(self, bits: u64) -> String {
        match self {
            Bool => (bits != 0).to_string(),
            F16 | F32 => format!("{:?}", f32::from_bits(bits as u32)).to_lowercase(),
            F64 => format!("{:?}", f64::from_bits(bits)).to_lowercase(),
            U64 => bits.to_string(),
            _ => self.signed(bits & self.mask()).to_string(),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
