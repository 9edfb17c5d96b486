//! The types of the C family, once names and templates are resolved.

use super::ast::{AddressSpace, Qualifiers, TypeName};
use experiment::Language;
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

    pub fn is_vector(&self) -> bool {
        matches!(self.kind, Kind::Vector(..))
    }

    /// Whether the two differ in qualifiers at most.
    pub fn is_like(&self, other: &Type) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::Pointer(a), Kind::Pointer(b)) => a.is_like(b),
            (Kind::Array(a, len), Kind::Array(b, other_len)) => len == other_len && a.is_like(b),
            (a, b) => a == b,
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
pub fn common(a: Scalar, b: Scalar, language: Language) -> Scalar {
    let [a, b] = [a, b].map(|scalar| promoted(scalar, language));
    let outranks_float =
        language == Language::Ispc && a.max(b) == Scalar::F32 && a.min(b).size() == 8;
    if outranks_float { a.min(b) } else { a.max(b) }
}

pub fn scalar_name(scalar: Scalar, language: Language) -> &'static str {
    let (ispc, opencl, cpp) = match scalar {
        Scalar::Bool => return "bool",
        Scalar::F16 => return "half",
        Scalar::F32 => return "float",
        Scalar::F64 => return "double",
        Scalar::I8 => ("int8", "char", "char"),
        Scalar::U8 => ("uint8", "uchar", "unsigned char"),
        Scalar::I16 => ("int16", "short", "short"),
        Scalar::U16 => ("uint16", "ushort", "unsigned short"),
        Scalar::I32 => ("int", "int", "int"),
        Scalar::U32 => ("uint", "uint", "unsigned"),
        Scalar::I64 => ("int64", "long", "long long"),
        Scalar::U64 => ("uint64", "ulong", "unsigned long long"),
    };
    match language {
        Language::Ispc => ispc,
        Language::Opencl => opencl,
        _ => cpp,
    }
}

/// The built-in vector type of this name, such as `float4`.
pub fn vector_named(name: &str, language: Language) -> Option<(Scalar, u32)> {
    let (stem, digits) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
    let lengths: &[&str] = match language {
        Language::Opencl => &["2", "3", "4", "8", "16"],
        Language::Cuda => &["1", "2", "3", "4"],
        _ => &[],
    };
    Some((component_named(stem).filter(|_| lengths.contains(&digits))?, digits.parse().ok()?))
}

/// The types that have a name but no keyword.
pub fn predeclared(language: Language) -> Vec<(String, TypeName)> {
    let stems = Scalar::ALL
        .map(|scalar| scalar_name(scalar, Language::Opencl))
        .into_iter()
        .chain(["longlong", "ulonglong"]);
    let names = stems.flat_map(|stem| [1, 2, 3, 4, 8, 16].map(|len| format!("{stem}{len}")));
    let vectors = names.filter_map(|name| {
        vector_named(&name, language).map(|(scalar, len)| (name, TypeName::Vector(scalar, len)))
    });
    vectors
        .chain([(
            if language == Language::Opencl { "half" } else { "__f16" }.into(),
            TypeName::Scalar(Scalar::F16),
        )])
        .collect()
}

pub fn component_named(name: &str) -> Option<Scalar> {
    let name = name.strip_suffix("long").filter(|stem| stem.ends_with("long")).unwrap_or(name);
    Scalar::ALL[1..]
        .iter()
        .copied()
        .find(|&scalar| scalar != Scalar::F16 && scalar_name(scalar, Language::Opencl) == name)
}
