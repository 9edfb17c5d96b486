//! naga's types as the IR's.

use super::lower::{Lowered, Lowerer};
use crate::finding::Finding;
use crate::ir::{Field, Record, Scalar, Type};
use naga::{ArraySize, Handle, ScalarKind, TypeInner};
use std::rc::Rc;

/// `None` for the types that only wgpu has.
pub fn scalar(scalar: naga::Scalar) -> Option<Scalar> {
    match (scalar.kind, scalar.width) {
        (ScalarKind::Bool, _) => Some(Scalar::Bool),
        (ScalarKind::Sint, 4) | (ScalarKind::AbstractInt, _) => Some(Scalar::I32),
        (ScalarKind::Uint, 4) => Some(Scalar::U32),
        (ScalarKind::Float, 4) | (ScalarKind::AbstractFloat, _) => Some(Scalar::F32),
        (ScalarKind::Float, 2) => Some(Scalar::F16),
        _ => None,
    }
}

pub fn matrix(scalar: Scalar, columns: usize, rows: usize) -> Type {
    Type::array(Type::vector(scalar, rows), columns as u32, scalar.size() * rows.next_power_of_two() as u32)
}

impl Lowerer<'_> {
    pub fn scalar(&self, naga_scalar: naga::Scalar) -> Lowered<Scalar> {
        let error =
            || Finding::error(self.builder.span, "WGSL's numbers are `i32`, `u32`, `f32` and `f16`; this one is not.");
        Ok(scalar(naga_scalar).ok_or_else(error)?)
    }

    pub fn ty(&mut self, handle: Handle<naga::Type>) -> Lowered<Type> {
        if let Some(known) = self.types.get(&handle) {
            return Ok(known.clone());
        }
        let ty = &self.unit.module.types[handle];
        let lowered = match ty.inner {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => Type::Scalar(self.scalar(scalar)?),
            TypeInner::Vector { size, scalar } => Type::Vector(self.scalar(scalar)?, size as u32),
            TypeInner::Matrix { columns, rows, scalar } => {
                matrix(self.scalar(scalar)?, columns as usize, rows as usize)
            }
            TypeInner::Array { base, size, stride } => {
                let len = match size {
                    ArraySize::Constant(len) => len.get(),
                    ArraySize::Pending(length) => {
                        let value = self.override_value(length)?;
                        self.positive(value, "An array's length")?
                    }
                    ArraySize::Dynamic => 0,
                };
                Type::array(self.ty(base)?, len, stride)
            }
            TypeInner::Struct { ref members, span } => {
                let field = |member: &naga::StructMember| {
                    Ok(Field {
                        name: member.name.clone().unwrap_or_default(),
                        ty: self.ty(member.ty)?,
                        offset: member.offset,
                    })
                };
                let fields = members.iter().map(field).collect::<Lowered<_>>()?;
                Type::Struct(Rc::new(Record { name: ty.name.clone().unwrap_or_default(), fields, size: span }))
            }
            _ => return Err(Finding::unsupported(self.builder.span, "textures and samplers").into()),
        };
        self.types.insert(handle, lowered.clone());
        Ok(lowered)
    }
}
