//! The layout of the source's arrays, vectors and structs in memory.

use crate::scalar::Scalar;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::Arc;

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
            Type::Struct(record) => {
                self.open_array().map_or(record.size, |(offset, _)| offset).into()
            }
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
            Type::Struct(record) => {
                record.fields.first().map_or(Scalar::U8, |field| field.ty.scalar())
            }
        }
    }

    pub fn scalar_count(&self) -> u64 {
        match self {
            Type::Scalar(_) => 1,
            Type::Vector(_, len) => (*len).into(),
            Type::Array { element, len, .. } => {
                element.scalar_count().saturating_mul((*len).into())
            }
            Type::Struct(record) => record.fields.iter().map(|field| field.ty.scalar_count()).sum(),
        }
    }

    /// How many arrays and structs lie inside one another in it.
    pub fn depth(&self) -> usize {
        self.parts().map(|part| part.depth() + 1).max().unwrap_or(0)
    }

    /// Its members at all depths, counting one element of each array.
    pub fn member_count(&self) -> usize {
        self.parts().map(|part| part.member_count() + 1).sum()
    }

    /// Its depth and its number of members.
    pub fn intricacy(&self) -> (usize, usize) {
        (self.depth(), self.member_count())
    }

    /// An array's element, or a struct's fields.
    fn parts(&self) -> impl Iterator<Item = &Type> {
        let (element, fields) = match self {
            Type::Array { element, .. } => (Some(&**element), &[][..]),
            Type::Struct(record) => (None, &record.fields[..]),
            Type::Scalar(_) | Type::Vector(..) => (None, &[][..]),
        };
        element.into_iter().chain(fields.iter().map(|field| &field.ty))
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
        let shifted = |ty: &Type, by: u32| {
            ty.runs().into_iter().map(move |run| Run { offset: run.offset + by, ..run })
        };
        match self {
            Type::Scalar(scalar) => vec![Run { offset: 0, scalar: *scalar, len: 1 }],
            Type::Vector(scalar, len) => vec![Run { offset: 0, scalar: *scalar, len: *len }],
            Type::Array { element, len, stride } => {
                (0..*len).flat_map(|i| shifted(element, i * stride)).collect()
            }
            Type::Struct(record) => {
                record.fields.iter().flat_map(|field| shifted(&field.ty, field.offset)).collect()
            }
        }
    }

    /// The offset and type of every scalar inside, in order.
    pub fn scalars(&self) -> Vec<(u32, Scalar)> {
        let each =
            |run: Run| (0..run.len).map(move |i| (run.offset + i * run.scalar.size(), run.scalar));
        self.runs().into_iter().flat_map(each).collect()
    }

    /// The part at byte `offset`, which may lie outside an outermost array. A vector that an access
    /// of `bytes` bytes covers is named whole.
    pub fn leaf(&self, offset: i64, bytes: u32) -> Leaf {
        let inside = |ty: &Type, start: i64, step: String| {
            let leaf = ty.leaf(offset - start, bytes);
            Leaf { path: step + &leaf.path, offset: start + leaf.offset, scalar: leaf.scalar }
        };
        let padding = Leaf { path: String::new(), offset, scalar: None };
        match self {
            Type::Scalar(_) | Type::Vector(..) if !(0..self.size() as i64).contains(&offset) => {
                padding
            }
            Type::Vector(scalar, len) if u64::from(bytes) < self.size() => {
                let i = offset / i64::from(scalar.size());
                let step = if *len <= 4 {
                    format!(".{}", &"xyzw"[i as usize..][..1])
                } else {
                    format!(".s{i:x}")
                };
                inside(&Type::Scalar(*scalar), i * i64::from(scalar.size()), step)
            }
            Type::Scalar(scalar) | Type::Vector(scalar, _) => {
                Leaf { offset: 0, scalar: Some(*scalar), ..padding }
            }
            Type::Array { element, stride, .. } => {
                let i = offset.div_euclid(i64::from(*stride).max(1));
                inside(element, i * i64::from(*stride), format!("[{i}]"))
            }
            Type::Struct(record) => {
                let covers = |field: &&Field| {
                    let within = offset - i64::from(field.offset);
                    within >= 0
                        && (within < field.ty.size() as i64 || field.ty.open_array().is_some())
                };
                let field = record.fields.iter().find(covers);
                field.map_or(padding, |field| {
                    inside(&field.ty, field.offset.into(), format!(".{}", field.name))
                })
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
