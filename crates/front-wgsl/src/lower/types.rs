//! naga's types as the IR's, with WGSL's layout.

use super::Lowerer;
use front::{Failure, check_type};
use ir::{Field, Record, Scalar, Type};
use naga::{ArraySize, Handle, ScalarKind, StructMember, TypeInner};
use std::sync::Arc;

/// `None` for the types that only wgpu has.
pub fn ir_scalar(scalar: naga::Scalar) -> Option<Scalar> {
    match (scalar.kind, scalar.width) {
        (ScalarKind::Bool, _) => Some(Scalar::Bool),
        (ScalarKind::Sint, 4) | (ScalarKind::AbstractInt, _) => Some(Scalar::I32),
        (ScalarKind::Uint, 4) => Some(Scalar::U32),
        (ScalarKind::Float, 4) | (ScalarKind::AbstractFloat, _) => Some(Scalar::F32),
        (ScalarKind::Float, 2) => Some(Scalar::F16),
        _ => None,
    }
}

/// A matrix is an array of columns. One of three rows takes the room of four.
pub fn matrix(scalar: Scalar, columns: usize, rows: usize) -> Type {
    let stride = scalar.size() * rows.next_power_of_two() as u32;
    Type::array(Type::vector(scalar, rows), columns as u32, stride)
}

impl Lowerer<'_> {
    pub(super) fn scalar(&self, scalar: naga::Scalar) -> Result<Scalar, Failure> {
        let message = "WGSL's numbers are `i32`, `u32`, `f32` and `f16`; this one is not.";
        ir_scalar(scalar).ok_or_else(|| self.error(message))
    }

    pub(super) fn ty(&mut self, handle: Handle<naga::Type>) -> Result<Type, Failure> {
        if let Some(known) = self.types.get(&handle) {
            return Ok(known.clone());
        }
        let lowered = match self.unit.module.types[handle].inner {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => {
                Type::Scalar(self.scalar(scalar)?)
            }
            TypeInner::Vector { size, scalar } => Type::Vector(self.scalar(scalar)?, size as u32),
            TypeInner::Matrix { columns, rows, scalar } => {
                matrix(self.scalar(scalar)?, columns as usize, rows as usize)
            }
            TypeInner::Array { base, size, stride } => self.array(base, size, stride)?,
            TypeInner::Struct { ref members, span: size } => self.record(handle, members, size)?,
            _ => return Err(self.unsupported("textures and samplers")),
        };
        check_type(lowered.intricacy(), self.builder.span)?;
        self.types.insert(handle, lowered.clone());
        Ok(lowered)
    }

    // naga's strides, offsets and sizes are right unless `@align` lies further in, and then they
    // are too small. So each is the larger of naga's and the one worked out here.

    fn array(
        &mut self,
        element: Handle<naga::Type>,
        size: ArraySize,
        naga_stride: u32,
    ) -> Result<Type, Failure> {
        let len = match size {
            ArraySize::Constant(len) => len.get(),
            ArraySize::Pending(length) => {
                let value = self.override_value(length)?;
                self.positive(&value, "An array's length")?
            }
            ArraySize::Dynamic => 0,
        };
        let element_type = self.ty(element)?;
        let stride = (element_type.size() as u32).next_multiple_of(self.alignment(element));
        Ok(Type::array(element_type, len, stride.max(naga_stride)))
    }

    fn record(
        &mut self,
        handle: Handle<naga::Type>,
        members: &[StructMember],
        naga_size: u32,
    ) -> Result<Type, Failure> {
        let owner = &self.unit.module.types[handle];
        let mut fields = vec![];
        let mut end = 0u32;
        for member in members {
            let ty = self.ty(member.ty)?;
            let alignment = self.member_alignment(owner, member);
            let offset = end.next_multiple_of(alignment).max(member.offset);
            let size = self.unit.attributes.of(owner, member).size.unwrap_or(ty.size() as u32);
            end = offset + size;
            fields.push(Field { name: member.name.clone().unwrap_or_default(), ty, offset });
        }
        let name = owner.name.clone().unwrap_or_default();
        let size = end.next_multiple_of(self.alignment(handle)).max(naga_size);
        Ok(Type::Struct(Arc::new(Record { name, fields, size })))
    }

    fn alignment(&self, handle: Handle<naga::Type>) -> u32 {
        let ty = &self.unit.module.types[handle];
        match ty.inner {
            TypeInner::Vector { size, scalar } | TypeInner::Matrix { rows: size, scalar, .. } => {
                (size as u32).next_power_of_two() * u32::from(scalar.width)
            }
            TypeInner::Array { base, .. } => self.alignment(base),
            TypeInner::Struct { ref members, .. } => {
                members.iter().map(|member| self.member_alignment(ty, member)).max().unwrap_or(1)
            }
            ref other => other.scalar().map_or(4, |scalar| scalar.width.into()),
        }
    }

    fn member_alignment(&self, owner: &naga::Type, member: &StructMember) -> u32 {
        let written = self.unit.attributes.of(owner, member).align;
        written.unwrap_or_else(|| self.alignment(member.ty))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{compile, kernel};
    use base::source::Source;
    use expect_test::{Expect, expect};

    /// Shows the offset of each scalar of the type called `T`, and its size.
    fn check(declarations: &str, expected: Expect) {
        let text = kernel(&format!("{declarations} var<workgroup> w: T;"), "let copy = w;");
        let program = compile(&Source::new(&text)).unwrap();
        let ty = &program.memories.iter().find(|memory| memory.name == "w").unwrap().ty;
        let offsets: Vec<u32> = ty.scalars().into_iter().map(|(offset, _)| offset).collect();
        expected.assert_eq(&format!("{offsets:?} in {}", ty.size()));
    }

    #[test]
    fn three_components_are_aligned_as_four() {
        check("struct T { a: u32, b: vec3f, c: u32 }", expect!["[0, 16, 20, 24, 28] in 32"]);
        check("alias T = mat2x3f;", expect!["[0, 4, 8, 16, 20, 24] in 32"]);
    }

    #[test]
    fn an_inner_structs_alignment_reaches_the_outer() {
        check("struct S { @align(16) a: u32 } struct T { a: u32, b: S }", expect!["[0, 16] in 32"]);
        check(
            "const N = 8u; struct S { @align(N) a: u32 } struct T { a: u32, b: S }",
            expect!["[0, 8] in 16"],
        );
        check("struct S { @size(12) a: u32 } alias T = array<S, 2>;", expect!["[0, 12] in 24"]);
    }
}
