//! The types of the C family, once names and templates are resolved.

use crate::ast::{AddressSpace, Qualifiers, TypeName};
use base::language::Language;
use ir::Scalar;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub kind: Kind,
    /// An array's are those of its elements.
    pub qualifiers: Qualifiers,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Void,
    Scalar(Scalar),
    Vector(Scalar, u32),
    Pointer(Rc<Type>),
    /// A length of 0 is one that was left out.
    Array(Rc<Type>, u32),
    /// A struct, a union, or the captures of a lambda.
    Struct(StructId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StructId(pub usize);

impl From<Kind> for Type {
    fn from(kind: Kind) -> Type {
        Type { kind, qualifiers: Qualifiers::default() }
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Type {
        Kind::Scalar(scalar).into()
    }
}

impl Type {
    /// A vector, or for one component the scalar itself.
    pub fn vector(scalar: Scalar, len: usize) -> Type {
        if len == 1 { scalar.into() } else { Kind::Vector(scalar, len as u32).into() }
    }

    pub fn pointer(self) -> Type {
        Kind::Pointer(self.into()).into()
    }

    /// Adds `outer`'s qualifiers. A variability of its own stays.
    pub fn qualified(mut self, outer: Qualifiers) -> Type {
        self.qualifiers.is_const |= outer.is_const;
        self.qualifiers.varying = self.qualifiers.varying.or(outer.varying);
        if outer.space != AddressSpace::Private {
            self.qualifiers.space = outer.space;
        }
        self
    }

    /// As the type of a value that is not in memory.
    pub fn plain(&self, varies: bool) -> Type {
        Type {
            kind: self.kind.clone(),
            qualifiers: Qualifiers { varying: varies.then_some(true), ..Qualifiers::default() },
        }
    }

    pub fn varies(&self) -> bool {
        self.qualifiers.varying == Some(true)
    }

    /// The scalar and the number of components of a number or vector.
    pub fn numeric(&self) -> Option<(Scalar, usize)> {
        match self.kind {
            Kind::Scalar(scalar) => Some((scalar, 1)),
            Kind::Vector(scalar, len) => Some((scalar, len as usize)),
            _ => None,
        }
    }

    pub fn scalar(&self) -> Option<Scalar> {
        if let Kind::Scalar(scalar) = self.kind { Some(scalar) } else { None }
    }

    /// What a pointer points to, or an array holds.
    pub fn element(&self) -> Option<Type> {
        match &self.kind {
            Kind::Pointer(element) => Some(Type::clone(element)),
            Kind::Array(element, _) => Some(Type::clone(element).qualified(self.qualifiers)),
            _ => None,
        }
    }

    pub fn struct_id(&self) -> Option<StructId> {
        if let Kind::Struct(id) = self.kind { Some(id) } else { None }
    }

    pub fn constant(self) -> Type {
        self.qualified(Qualifiers { is_const: true, ..Qualifiers::default() })
    }

    pub fn is_void(&self) -> bool {
        self.kind == Kind::Void
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.kind, Kind::Pointer(_))
    }

    pub fn is_array(&self) -> bool {
        matches!(self.kind, Kind::Array(..))
    }

    /// Whether it is an array whose length was left out.
    pub fn is_open_array(&self) -> bool {
        matches!(self.kind, Kind::Array(_, 0))
    }

    pub fn is_vector(&self) -> bool {
        matches!(self.kind, Kind::Vector(..))
    }

    /// Whether the two differ in qualifiers at most.
    pub fn is_like(&self, other: &Type) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::Pointer(target), Kind::Pointer(other)) => target.is_like(other),
            (Kind::Array(element, len), Kind::Array(other, other_len)) => {
                len == other_len && element.is_like(other)
            }
            (kind, other) => kind == other,
        }
    }
}

/// ISPC has no integer promotion.
pub fn promoted(scalar: Scalar, language: Language) -> Scalar {
    match scalar {
        Scalar::F16 => Scalar::F32,
        _ if language == Language::Ispc => scalar,
        _ => scalar.max(Scalar::I32),
    }
}

/// The type in which an operator works on these two.
pub fn common(first: Scalar, second: Scalar, language: Language) -> Scalar {
    let lower = promoted(first, language).min(promoted(second, language));
    let higher = promoted(first, language).max(promoted(second, language));
    // ISPC ranks the 64-bit integers above `float`.
    let outranks_float = language == Language::Ispc && higher == Scalar::F32 && lower.size() == 8;
    if outranks_float { lower } else { higher }
}

pub fn scalar_name(scalar: Scalar, language: Language) -> &'static str {
    match (scalar, language) {
        (Scalar::Bool, _) => "bool",
        (Scalar::I8, Language::Ispc) => "int8",
        (Scalar::I8, _) => "char",
        (Scalar::U8, Language::Ispc) => "uint8",
        (Scalar::U8, Language::Opencl) => "uchar",
        (Scalar::U8, _) => "unsigned char",
        (Scalar::I16, Language::Ispc) => "int16",
        (Scalar::I16, _) => "short",
        (Scalar::U16, Language::Ispc) => "uint16",
        (Scalar::U16, Language::Opencl) => "ushort",
        (Scalar::U16, _) => "unsigned short",
        (Scalar::I32, _) => "int",
        (Scalar::U32, Language::Ispc | Language::Opencl) => "uint",
        (Scalar::U32, _) => "unsigned",
        (Scalar::I64, Language::Ispc) => "int64",
        (Scalar::I64, Language::Opencl) => "long",
        (Scalar::I64, _) => "long long",
        (Scalar::U64, Language::Ispc) => "uint64",
        (Scalar::U64, Language::Opencl) => "ulong",
        (Scalar::U64, _) => "unsigned long long",
        (Scalar::F16, _) => "half",
        (Scalar::F32, _) => "float",
        (Scalar::F64, _) => "double",
    }
}

/// How the names of the built-in vector types start.
const COMPONENTS: [(&str, Scalar); 12] = [
    ("char", Scalar::I8),
    ("uchar", Scalar::U8),
    ("short", Scalar::I16),
    ("ushort", Scalar::U16),
    ("int", Scalar::I32),
    ("uint", Scalar::U32),
    ("long", Scalar::I64),
    ("ulong", Scalar::U64),
    ("longlong", Scalar::I64),
    ("ulonglong", Scalar::U64),
    ("float", Scalar::F32),
    ("double", Scalar::F64),
];

fn vector_lengths(language: Language) -> &'static [u32] {
    match language {
        Language::Opencl => &[2, 3, 4, 8, 16],
        Language::Cuda => &[1, 2, 3, 4],
        Language::Ispc | Language::Amp | Language::Wgsl => &[],
    }
}

pub fn component_named(name: &str) -> Option<Scalar> {
    COMPONENTS.into_iter().find(|(own, _)| *own == name).map(|(_, scalar)| scalar)
}

/// The component and the length of the built-in vector type of this name, such as `float4`.
pub fn vector_named(name: &str, language: Language) -> Option<(Scalar, u32)> {
    let first_digit = name.find(|character: char| character.is_ascii_digit())?;
    let (stem, digits) = name.split_at(first_digit);
    let len = vector_lengths(language).iter().find(|len| len.to_string() == digits)?;
    Some((component_named(stem)?, *len))
}

/// The types that have a name but no keyword, and that the library cannot define itself.
pub fn predeclared(language: Language) -> Vec<(String, TypeName)> {
    let mut types = vec![];
    for (stem, scalar) in COMPONENTS {
        for &len in vector_lengths(language) {
            types.push((format!("{stem}{len}"), TypeName::Vector(scalar, len)));
        }
    }
    let half = if language == Language::Opencl { "half" } else { "__f16" };
    types.push((half.to_owned(), TypeName::Scalar(Scalar::F16)));
    types
}
