//! Scalar types, and the layout of the source's aggregates in memory.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::Arc;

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
        ["bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "f32", "f64"][self as usize]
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
        [[U8, I8], [U16, I16], [U32, I32], [U64, I64]][size.ilog2() as usize][usize::from(signed)]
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
            F16 => bytes[..2].copy_from_slice(&half::f16::from_f32(f32::from_bits(bits as u32)).to_le_bytes()),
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

/// The shape of a variable or buffer. A matrix is an array of its columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Type {
    Scalar(Scalar),
    Vector(Scalar, u32),
    /// A `len` of 0 stands for as many elements as the buffer holds.
    Array {
        element: Arc<Type>,
        len: u32,
        stride: u32,
    },
    Struct(Arc<Record>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub name: String,
    pub fields: Vec<Field>,
    pub size: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub offset: u32,
}

/// Scalars that lie side by side and move in one access: a vector, or one alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Run {
    pub offset: u32,
    pub scalar: Scalar,
    pub len: u32,
}

/// The scalar of an aggregate that covers some byte.
#[derive(Clone, Debug, PartialEq)]
pub struct Leaf {
    /// Such as `[3].pos.x`.
    pub path: String,
    pub offset: i64,
    /// `None` for padding.
    pub scalar: Option<Scalar>,
}

impl Type {
    pub fn array(element: Type, len: u32, stride: u32) -> Type {
        Type::Array { element: Arc::new(element), len, stride }
    }

    /// A vector, or for one component the scalar itself.
    pub fn vector(scalar: Scalar, len: usize) -> Type {
        if len == 1 { Type::Scalar(scalar) } else { Type::Vector(scalar, len as u32) }
    }

    /// Bytes, counting nothing for an array of open length.
    pub fn size(&self) -> u64 {
        match self {
            Type::Scalar(scalar) => scalar.size().into(),
            Type::Vector(scalar, len) => (scalar.size() * len).into(),
            Type::Array { len, stride, .. } => u64::from(*len) * u64::from(*stride),
            Type::Struct(record) => self.open_array().map_or(record.size, |(offset, _)| offset).into(),
        }
    }

    /// The offset and stride of the array of open length that ends this type.
    pub fn open_array(&self) -> Option<(u32, u32)> {
        match self {
            Type::Array { len: 0, stride, .. } => Some((0, (*stride).max(1))),
            Type::Struct(record) => {
                let last = record.fields.last()?;
                last.ty.open_array().map(|(offset, stride)| (last.offset + offset, stride))
            }
            _ => None,
        }
    }

    /// The first scalar inside.
    pub fn scalar(&self) -> Scalar {
        match self {
            Type::Scalar(scalar) | Type::Vector(scalar, _) => *scalar,
            Type::Array { element, .. } => element.scalar(),
            Type::Struct(record) => record.fields.first().map_or(U8, |field| field.ty.scalar()),
        }
    }

    pub fn scalar_count(&self) -> u64 {
        match self {
            Type::Scalar(_) => 1,
            Type::Vector(_, len) => (*len).into(),
            Type::Array { element, len, .. } => element.scalar_count().saturating_mul((*len).into()),
            Type::Struct(record) => record.fields.iter().map(|field| field.ty.scalar_count()).sum(),
        }
    }

    /// How deep it goes, and how many members it has at all depths, counting one element of each array.
    pub fn intricacy(&self) -> (usize, usize) {
        let inner: Vec<&Type> = match self {
            Type::Array { element, .. } => vec![element],
            Type::Struct(record) => record.fields.iter().map(|field| &field.ty).collect(),
            _ => vec![],
        };
        inner
            .into_iter()
            .map(Type::intricacy)
            .fold((0, 0), |(depth, members), inner| (depth.max(inner.0 + 1), members + inner.1 + 1))
    }

    /// The element type, length and stride of an array or vector.
    pub fn elements(&self) -> Option<(Type, u32, u32)> {
        match self {
            Type::Vector(scalar, len) => Some((Type::Scalar(*scalar), *len, scalar.size())),
            Type::Array { element, len, stride } => Some(((**element).clone(), *len, *stride)),
            _ => None,
        }
    }

    /// Every scalar inside, in order, grouped by access.
    pub fn runs(&self) -> Vec<Run> {
        let shifted = |ty: &Type, by: u32| ty.runs().into_iter().map(move |run| Run { offset: run.offset + by, ..run });
        match self {
            Type::Scalar(scalar) => vec![Run { offset: 0, scalar: *scalar, len: 1 }],
            Type::Vector(scalar, len) => vec![Run { offset: 0, scalar: *scalar, len: *len }],
            Type::Array { element, len, stride } => (0..*len).flat_map(|i| shifted(element, i * stride)).collect(),
            Type::Struct(record) => record.fields.iter().flat_map(|field| shifted(&field.ty, field.offset)).collect(),
        }
    }

    /// The offset and type of every scalar inside, in order.
    pub fn scalars(&self) -> Vec<(u32, Scalar)> {
        let each = |run: Run| (0..run.len).map(move |i| (run.offset + i * run.scalar.size(), run.scalar));
        self.runs().into_iter().flat_map(each).collect()
    }

    /// The part at byte `offset`, which may lie outside an outermost array. A vector that an access of `bytes` bytes
    /// covers is named whole.
    pub fn leaf(&self, offset: i64, bytes: u32) -> Leaf {
        let inside = |ty: &Type, start: i64, step: String| {
            let leaf = ty.leaf(offset - start, bytes);
            Leaf { path: step + &leaf.path, offset: start + leaf.offset, scalar: leaf.scalar }
        };
        let padding = Leaf { path: String::new(), offset, scalar: None };
        match self {
            Type::Scalar(_) | Type::Vector(..) if !(0..self.size() as i64).contains(&offset) => padding,
            Type::Vector(scalar, len) if u64::from(bytes) < self.size() => {
                let i = offset / i64::from(scalar.size());
                let step = if *len <= 4 { format!(".{}", &"xyzw"[i as usize..][..1]) } else { format!(".s{i:x}") };
                inside(&Type::Scalar(*scalar), i * i64::from(scalar.size()), step)
            }
            Type::Scalar(scalar) | Type::Vector(scalar, _) => Leaf { offset: 0, scalar: Some(*scalar), ..padding },
            Type::Array { element, stride, .. } => {
                let i = offset.div_euclid(i64::from(*stride).max(1));
                inside(element, i * i64::from(*stride), format!("[{i}]"))
            }
            Type::Struct(record) => {
                let covers = |field: &&Field| {
                    let within = offset - i64::from(field.offset);
                    within >= 0 && (within < field.ty.size() as i64 || field.ty.open_array().is_some())
                };
                let field = record.fields.iter().find(covers);
                field.map_or(padding, |field| inside(&field.ty, field.offset.into(), format!(".{}", field.name)))
            }
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Scalar(scalar) => write!(f, "{scalar}"),
            Type::Vector(scalar, len) => write!(f, "vec{len}<{scalar}>"),
            Type::Array { element, len: 0, .. } => write!(f, "array<{element}>"),
            Type::Array { element, len, .. } => write!(f, "array<{element}, {len}>"),
            Type::Struct(record) => f.write_str(&record.name),
        }
    }
}
