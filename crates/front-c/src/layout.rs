//! The structs of a source, and how each type lies in memory and is named.

use crate::ast::{self, AddressSpace, Name};
use crate::types::{Kind, StructId, Type, scalar_name};
use base::language::Language;
use ir::Scalar;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

pub struct Types {
    pub language: Language,
    pub structs: Vec<Struct>,
}

pub struct Struct {
    pub name: Name,
    pub kind: StructKind,
    pub is_library: bool,
    pub fields: Vec<Field>,
    pub alignment: u32,
    /// `None` while its members are being resolved.
    pub layout: Option<ir::Type>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum StructKind {
    Plain,
    Union,
    Closure,
}

#[derive(Clone)]
pub struct Field {
    pub name: Name,
    pub ty: Type,
    pub offset: u32,
    /// Its default member initialiser.
    pub default: Option<Rc<ast::Expr>>,
}

impl Index<StructId> for Types {
    type Output = Struct;

    fn index(&self, id: StructId) -> &Struct {
        &self.structs[id.0]
    }
}

impl IndexMut<StructId> for Types {
    fn index_mut(&mut self, id: StructId) -> &mut Struct {
        &mut self.structs[id.0]
    }
}

impl Types {
    /// Bytes, with the padding after it.
    pub fn stride(&self, ty: &Type) -> u32 {
        match &ty.kind {
            Kind::Array(element, len) => self.stride(element) * len,
            Kind::Pointer(_) => 8,
            _ => (self.layout(ty).size() as u32).next_multiple_of(self.alignment(ty)).max(1),
        }
    }

    pub fn alignment(&self, ty: &Type) -> u32 {
        let is_cuda = self.language == Language::Cuda;
        match &ty.kind {
            Kind::Void => 1,
            Kind::Scalar(scalar) => scalar.size(),
            Kind::Vector(scalar, 3) if is_cuda => scalar.size(),
            Kind::Vector(scalar, len) => {
                let most = if is_cuda { 16 } else { 128 };
                (scalar.size() * len.next_power_of_two()).min(most)
            }
            Kind::Pointer(_) => 8,
            Kind::Array(element, _) => self.alignment(element),
            Kind::Struct(id) => self[*id].alignment,
        }
    }

    pub fn layout(&self, ty: &Type) -> ir::Type {
        match &ty.kind {
            Kind::Scalar(scalar) => ir::Type::Scalar(*scalar),
            Kind::Vector(scalar, len) => ir::Type::Vector(*scalar, *len),
            Kind::Pointer(_) => words("pointer", &["offset", "memory"]),
            Kind::Array(element, len) => {
                ir::Type::array(self.layout(element), *len, self.stride(element))
            }
            Kind::Struct(id) if let Some(layout) = &self[*id].layout => layout.clone(),
            Kind::Struct(_) | Kind::Void => words("void", &[]),
        }
    }

    pub fn holds_pointer(&self, ty: &Type) -> bool {
        match &ty.kind {
            Kind::Pointer(_) => true,
            Kind::Array(element, _) => self.holds_pointer(element),
            Kind::Struct(id) => self[*id].fields.iter().any(|field| self.holds_pointer(&field.ty)),
            Kind::Void | Kind::Scalar(_) | Kind::Vector(..) => false,
        }
    }

    pub fn is_kind(&self, ty: &Type, kind: StructKind) -> bool {
        ty.struct_id().is_some_and(|id| self[id].kind == kind)
    }

    /// The name of the library's class, or class template, that `ty` is.
    pub fn library_class(&self, ty: &Type) -> Option<&str> {
        let own = &self[ty.struct_id()?];
        own.is_library.then_some(&own.name)
    }

    /// As the learner would write it.
    pub fn name_of(&self, ty: &Type) -> String {
        match &ty.kind {
            Kind::Void => "void".into(),
            Kind::Scalar(scalar) => scalar_name(*scalar, self.language).into(),
            Kind::Vector(scalar, len) if self.language == Language::Ispc => {
                format!("{}<{len}>", scalar_name(*scalar, self.language))
            }
            Kind::Vector(scalar, len) => format!("{}{len}", scalar_name(*scalar, Language::Opencl)),
            Kind::Pointer(target) => {
                let space = match target.qualifiers.space {
                    _ if self.language != Language::Opencl => "",
                    AddressSpace::Private => "",
                    AddressSpace::Global => "__global ",
                    AddressSpace::Constant => "__constant ",
                    AddressSpace::Local => "__local ",
                };
                let constness = if target.qualifiers.is_const { "const " } else { "" };
                let variability = if target.varies() { "varying " } else { "" };
                format!("{space}{constness}{variability}{} *", self.name_of(target))
            }
            Kind::Array(element, len) => format!("{}[{len}]", self.name_of(element)),
            Kind::Struct(id) => self[*id].name.to_string(),
        }
    }
}

/// A struct of `u32`s.
fn words(name: &str, fields: &[&str]) -> ir::Type {
    let field = |(offset, name): (u32, &&str)| ir::Field {
        name: (*name).into(),
        ty: ir::Type::Scalar(Scalar::U32),
        offset,
    };
    let record = ir::Record {
        name: name.into(),
        size: 4 * fields.len() as u32,
        fields: (0..).step_by(4).zip(fields).map(field).collect(),
    };
    ir::Type::Struct(record.into())
}
