//! From types as written to types, with their names and their layout in memory.

use super::*;
use crate::types::scalar_name;

const POINTER: &str = "pointer";

impl Lowerer<'_> {
    /// A reference resolves to what it refers to.
    pub(super) fn resolve(&mut self, name: &TypeName) -> Found<Type> {
        Ok(match name {
            TypeName::Void => Kind::Void.into(),
            TypeName::Auto => return self.error("`auto` needs a value to take its type from."),
            TypeName::Scalar(scalar) => (*scalar).into(),
            TypeName::Vector(scalar, len) => Kind::Vector(*scalar, *len).into(),
            TypeName::Named(name, arguments, span) => {
                self.at(*span, |this| this.named_type(name, arguments.as_deref()))?
            }
            TypeName::Member(owner, name) => match self.static_member(owner, name)? {
                Symbol::Type(ty) => ty,
                _ => return self.error(format!("`{name}` is not a type.")),
            },
            TypeName::Of(expr) => {
                let mut ty = self.scratch(false, |this| this.expression(expr))?.ty;
                ty.qualifiers.space = AddressSpace::Private;
                ty
            }
            TypeName::Pointer(inner) => self.resolve(inner)?.qualified(self.uniform()).pointer(),
            TypeName::Reference(inner) => self.resolve(inner)?,
            TypeName::Array(element, len) => {
                let (element, len) = (
                    self.resolve(element)?,
                    len.as_ref().map(|len| self.array_length(len)).transpose()?,
                );
                self.array_of(element, len.unwrap_or(0))?
            }
            TypeName::Qualified(inner, qualifiers) => {
                let mut ty = self.resolve(inner)?.qualified(*qualifiers);
                ty.qualifiers.varying = qualifiers.varying.or(ty.qualifiers.varying);
                ty
            }
        })
    }

    /// Where ISPC's source does not say, what a pointer points to is uniform and all else is varying.
    pub(super) fn uniform(&self) -> Qualifiers {
        Qualifiers { varying: self.is(Language::Ispc).then_some(false), ..Qualifiers::default() }
    }

    pub(super) fn resolve_declared(&mut self, name: &TypeName) -> Found<Type> {
        let varying = (self.is(Language::Ispc) && !self.frame.is_library).then_some(true);
        Ok(self.resolve(name)?.qualified(Qualifiers { varying, ..Qualifiers::default() }))
    }

    /// An array parameter is a pointer.
    pub(super) fn resolve_parameter(&mut self, name: &TypeName) -> Found<Type> {
        let ty = self.resolve_declared(name)?;
        Ok(ty
            .element()
            .filter(|_| ty.is_array() && !name.referent().1)
            .map_or(ty, |element| element.pointer().qualified(self.uniform())))
    }

    fn array_length(&mut self, len: &Expr) -> Found<u32> {
        let help = "Use a macro, a constant or a template parameter. Shared memory that is sized at launch is `extern __shared__` in CUDA, and a `__local` pointer parameter in OpenCL.";
        let count = self.constant_integer(len).map_err(|error| {
            if error.message.contains("constant") { error.help(help).into() } else { error }
        })?;
        u32::try_from(count).ok().filter(|&count| count > 0).ok_or_else(|| {
            Finding::error(len.span, format!("An array cannot have {count} elements."))
        })
    }

    pub(super) fn array_of(&mut self, element: Type, len: u32) -> Found<Type> {
        if self.size_of(&element)? * u64::from(len) > limits::BUFFER_BYTES {
            return self.error(format!(
                "This array is larger than the limit of {} MiB.",
                limits::BUFFER_BYTES >> 20
            ));
        }
        let array = Type {
            qualifiers: element.qualifiers,
            kind: Kind::Array(element.plain(false).into(), len),
        };
        front::check_type(self.layout(&array).intricacy(), self.b.span).map(|()| array)
    }

    fn named_type(&mut self, name: &Name, arguments: Option<&[ast::Argument]>) -> Found<Type> {
        let local = self.env.iter().find_map(|(own, symbol)| {
            if let (true, Symbol::Type(ty)) = (own == name, symbol) {
                Some(ty.clone())
            } else {
                None
            }
        });
        if let Some(ty) = local.filter(|_| arguments.is_none()) {
            return Ok(ty);
        }
        let arguments = self.template_arguments(arguments.unwrap_or_default())?;
        let declarations: Vec<_> = self.declarations(name).collect();
        let structs: Vec<_> = declarations
            .iter()
            .filter_map(|it| if let Declaration::Struct(it) = it { Some(it) } else { None })
            .collect();
        match declarations.iter().find(|it| matches!(it, Declaration::Alias(..))) {
            Some(Declaration::Alias(_, generics, ty)) if structs.iter().all(|it| it.is_library) => {
                let env = self.bind_generics(name, generics, arguments, Env::default())?;
                self.within(env, |this| this.resolve(ty))
            }
            _ if !structs.is_empty() => self.instantiate(&structs, arguments, Env::default()),
            _ if let [Declaration::Unread(_, error), ..] = declarations[..] => {
                Err(Finding::clone(error).into())
            }
            _ => Err(missing::or_error(
                name,
                self.b.span,
                format!("The type `{name}` has no definition that a kernel can use."),
            )),
        }
    }

    pub(super) fn size_of(&self, ty: &Type) -> Found<u64> {
        match &ty.kind {
            Kind::Void => self.error("`void` has no size."),
            Kind::Struct(id) if self.structs[*id].layout.is_none() => {
                self.error(format!("`{}` cannot contain itself.", self.name_of(ty)))
            }
            _ => Ok(self.stride(ty).into()),
        }
    }

    /// Bytes, with the padding after it.
    pub(super) fn stride(&self, ty: &Type) -> u32 {
        match &ty.kind {
            Kind::Array(element, len) => self.stride(element) * len,
            _ => (self.layout(ty).size() as u32).next_multiple_of(self.alignment(ty)).max(1),
        }
    }

    pub(super) fn alignment(&self, ty: &Type) -> u32 {
        match &ty.kind {
            Kind::Scalar(scalar) | Kind::Vector(scalar, 3)
                if !ty.is_vector() || self.is(Language::Cuda) =>
            {
                scalar.size()
            }
            Kind::Vector(scalar, len) => (scalar.size() * len.next_power_of_two())
                .min(if self.is(Language::Cuda) { 16 } else { 128 }),
            Kind::Pointer(_) => 8,
            Kind::Array(element, _) => self.alignment(element),
            Kind::Struct(id) => self.structs[*id].alignment,
            _ => 1,
        }
    }

    pub(super) fn layout(&self, ty: &Type) -> ir::Type {
        let record = |name: &str, fields: Vec<ir::Field>| {
            ir::Type::Struct(
                ir::Record { name: name.into(), size: 4 * fields.len() as u32, fields }.into(),
            )
        };
        let word = |name: &str, offset| ir::Field {
            name: name.into(),
            ty: ir::Type::Scalar(Scalar::U32),
            offset,
        };
        match &ty.kind {
            Kind::Scalar(scalar) => ir::Type::Scalar(*scalar),
            Kind::Vector(scalar, len) => ir::Type::Vector(*scalar, *len),
            Kind::Pointer(_) => record(POINTER, vec![word("offset", 0), word("memory", 4)]),
            Kind::Array(element, len) => {
                ir::Type::array(self.layout(element), *len, self.stride(element))
            }
            Kind::Struct(id) if let Some(layout) = &self.structs[*id].layout => layout.clone(),
            _ => record("void", vec![]),
        }
    }

    pub(super) fn holds_pointer(&self, ty: &Type) -> bool {
        match &ty.kind {
            Kind::Pointer(_) => true,
            Kind::Array(element, _) => self.holds_pointer(element),
            Kind::Struct(id) => {
                self.structs[*id].fields.iter().any(|field| self.holds_pointer(&field.ty))
            }
            _ => false,
        }
    }

    /// As the learner would write it.
    pub(super) fn name_of(&self, ty: &Type) -> String {
        let scalar = |scalar| scalar_name(scalar, self.language);
        match &ty.kind {
            Kind::Void => "void".into(),
            Kind::Scalar(own) => scalar(*own).into(),
            Kind::Vector(own, len) if self.is(Language::Ispc) => format!("{}<{len}>", scalar(*own)),
            Kind::Vector(own, len) => format!("{}{len}", scalar_name(*own, Language::Opencl)),
            Kind::Pointer(inner) => {
                let Qualifiers { is_const, space, .. } = inner.qualifiers;
                let space = if self.is(Language::Opencl) {
                    ["", "__global ", "__constant ", "__local "][space as usize]
                } else {
                    ""
                };
                format!(
                    "{space}{}{}{} *",
                    if is_const { "const " } else { "" },
                    if inner.varies() { "varying " } else { "" },
                    self.name_of(inner)
                )
            }
            Kind::Array(element, len) => format!("{}[{len}]", self.name_of(element)),
            Kind::Struct(id) => {
                self.structs[*id].declaration.name.split(' ').next().unwrap_or_default().into()
            }
            Kind::Closure(_) => "lambda".into(),
        }
    }
}
