//! naga's types as the IR's.

use super::lower::{Lowered, Lowerer};
use super::token::{Token, find};
use base::finding::Finding;
use ir::{Field, Record, Scalar, Type};
use naga::{ArraySize, Handle, ScalarKind, TypeInner};
use std::sync::Arc;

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
    Type::array(
        Type::vector(scalar, rows),
        columns as u32,
        scalar.size() * rows.next_power_of_two() as u32,
    )
}

/// The values of `@align` and `@size`, by struct, member and attribute.
pub type MemberAttributes = rustc_hash::FxHashMap<[String; 3], u32>;

pub fn member_attributes(tokens: &[Token], module: &naga::Module) -> MemberAttributes {
    let value = |token: &Token| {
        let constant = module
            .constants
            .iter()
            .find(|(_, constant)| constant.name.as_deref() == Some(token.text));
        let named =
            constant.and_then(|(_, constant)| match module.global_expressions[constant.init] {
                naga::Expression::Literal(literal) => u32::try_from(literal).ok(),
                _ => None,
            });
        named.or(experiment::parse(Scalar::U32, token.text).ok().map(|bits| bits as u32))
    };
    let attribute = |at: usize| {
        let [sign, name, _, argument, close] = tokens.get(at..at + 5)? else { return None };
        (sign.text == "@" && matches!(name.text, "align" | "size") && close.text == ")")
            .then_some(())?;
        let owner = tokens[tokens[..at].iter().rposition(|token| token.text == "struct")? + 1];
        let member = tokens[find(tokens, at, &[":"]) - 1];
        Some(([owner.text, member.text, name.text].map(str::to_owned), value(argument)?))
    };
    (0..tokens.len()).filter_map(attribute).collect()
}

/// naga walks a struct once for every use of it inside another, so one too intricate must not reach it.
pub fn check_structs(tokens: &[Token]) -> Result<(), Box<Finding>> {
    let starts = (0..tokens.len().saturating_sub(2))
        .filter(|&at| matches!(tokens[at].text, "struct" | "alias"));
    let declarations: Vec<_> = starts
        .map(|at| {
            (tokens[at + 1], &tokens[at + 2..find(tokens, at + 3, &["}", ";", "struct", "alias"])])
        })
        .collect();
    let mut known = rustc_hash::FxHashMap::<&str, (usize, usize)>::default();
    // Each round settles one more level, in whatever order they are declared.
    for (name, body) in
        declarations.iter().cycle().take(declarations.len() * (base::limits::TYPE_DEPTH + 1))
    {
        let used = body
            .windows(2)
            .filter(|pair| pair[0].text != "{" && pair[0].text != ",")
            .filter_map(|pair| known.get(pair[1].text));
        let intricacy = used
            .fold((1, 1), |(depth, members), inner| (depth.max(inner.0 + 1), members + inner.1));
        front::check_type(intricacy, name.span)?;
        known.insert(name.text, intricacy);
    }
    Ok(())
}

impl Lowerer<'_> {
    fn attribute(
        &self,
        owner: &naga::Type,
        member: &naga::StructMember,
        name: &str,
    ) -> Option<u32> {
        self.unit
            .attributes
            .get(&[owner.name.clone()?, member.name.clone()?, name.to_owned()])
            .copied()
    }

    fn alignment(&self, handle: Handle<naga::Type>) -> u32 {
        let ty = &self.unit.module.types[handle];
        match ty.inner {
            TypeInner::Vector { size, scalar } | TypeInner::Matrix { rows: size, scalar, .. } => {
                (size as u32).next_power_of_two() * u32::from(scalar.width)
            }
            TypeInner::Array { base, .. } => self.alignment(base),
            TypeInner::Struct { ref members, .. } => members
                .iter()
                .map(|member| {
                    self.attribute(ty, member, "align").unwrap_or_else(|| self.alignment(member.ty))
                })
                .max()
                .unwrap_or(1),
            ref other => other.scalar().map_or(4, |scalar| scalar.width.into()),
        }
    }

    pub fn scalar(&self, naga_scalar: naga::Scalar) -> Lowered<Scalar> {
        let error = || {
            Finding::error(
                self.builder.span,
                "WGSL's numbers are `i32`, `u32`, `f32` and `f16`; this one is not.",
            )
        };
        Ok(scalar(naga_scalar).ok_or_else(error)?)
    }

    pub fn ty(&mut self, handle: Handle<naga::Type>) -> Lowered<Type> {
        if let Some(known) = self.types.get(&handle) {
            return Ok(known.clone());
        }
        let ty = &self.unit.module.types[handle];
        let lowered = match ty.inner {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => {
                Type::Scalar(self.scalar(scalar)?)
            }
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
                let element = self.ty(base)?;
                let stride =
                    stride.max((element.size() as u32).next_multiple_of(self.alignment(base)));
                Type::array(element, len, stride)
            }
            TypeInner::Struct { ref members, span } => {
                // naga's offsets are never too large, and are right unless `@align` lies further in.
                let (mut fields, mut end) = (vec![], 0u32);
                for member in members {
                    let alignment = self
                        .attribute(ty, member, "align")
                        .unwrap_or_else(|| self.alignment(member.ty));
                    let (member_ty, offset) =
                        (self.ty(member.ty)?, member.offset.max(end.next_multiple_of(alignment)));
                    end = offset
                        + self.attribute(ty, member, "size").unwrap_or(member_ty.size() as u32);
                    fields.push(Field {
                        name: member.name.clone().unwrap_or_default(),
                        ty: member_ty,
                        offset,
                    });
                }
                let size = span.max(end.next_multiple_of(self.alignment(handle)));
                Type::Struct(Arc::new(Record {
                    name: ty.name.clone().unwrap_or_default(),
                    fields,
                    size,
                }))
            }
            _ => {
                return Err(Finding::unsupported(self.builder.span, "textures and samplers").into());
            }
        };
        front::check_type(lowered.intricacy(), self.builder.span)?;
        self.types.insert(handle, lowered.clone());
        Ok(lowered)
    }
}
