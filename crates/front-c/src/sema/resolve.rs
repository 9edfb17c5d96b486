//! From types as they are written to types.

use super::scope::{Env, Symbol};
use super::{Analyser, Checked, NOT_CONSTANT};
use crate::ast::{self, AddressSpace, Declaration, Name, Qualifiers, TypeName};
use crate::missing::{Role, Undeclared};
use crate::types::{Kind, Type};
use base::finding::Finding;
use base::language::Language;
use base::limits;
use base::words::Suggestion;

impl Analyser {
    /// A reference resolves to what it refers to.
    pub(super) fn resolve(&mut self, name: &TypeName) -> Checked<Type> {
        Ok(match name {
            TypeName::Void => Kind::Void.into(),
            TypeName::Auto => return self.error("`auto` needs a value to take its type from."),
            TypeName::Scalar(scalar) => (*scalar).into(),
            TypeName::Vector(scalar, len) => Kind::Vector(*scalar, *len).into(),
            TypeName::Named { name, arguments, span } => {
                self.at(*span, |this| this.named_type(name, arguments.as_deref()))?
            }
            TypeName::Member { owner, name } => match self.static_member(owner, name)? {
                Symbol::Type(ty) => ty,
                _ => return self.error(format!("`{name}` is not a type.")),
            },
            TypeName::Of(expr) => {
                let mut ty = self.unevaluated(|this| this.expression(expr))?.ty;
                ty.qualifiers.space = AddressSpace::Private;
                ty
            }
            TypeName::Pointer(target) => self.resolve(target)?.qualified(self.uniform()).pointer(),
            TypeName::Reference(target) => self.resolve(target)?,
            TypeName::Array { element, len } => {
                let element = self.resolve(element)?;
                let len = len.as_ref().map(|len| self.array_length(len)).transpose()?;
                self.array_of(element, len.unwrap_or(0))?
            }
            TypeName::Qualified(inner, qualifiers) => {
                let mut ty = self.resolve(inner)?.qualified(*qualifiers);
                ty.qualifiers.varying = qualifiers.varying.or(ty.qualifiers.varying);
                ty
            }
        })
    }

    /// What an ISPC learner declares is varying unless it says otherwise.
    pub(super) fn resolve_declared(&mut self, name: &TypeName) -> Checked<Type> {
        let varying = (self.is(Language::Ispc) && !self.is_in_library).then_some(true);
        Ok(self.resolve(name)?.qualified(Qualifiers { varying, ..Qualifiers::default() }))
    }

    /// An array parameter is a pointer.
    pub(super) fn resolve_parameter(&mut self, name: &TypeName) -> Checked<Type> {
        let ty = self.resolve_declared(name)?;
        Ok(match ty.element() {
            Some(element) if ty.is_array() && !name.is_reference() => {
                element.pointer().qualified(self.uniform())
            }
            _ => ty,
        })
    }

    fn array_length(&mut self, len: &ast::Expr) -> Checked<u32> {
        let Some(count) = self.integer_if_constant(len)? else {
            if self.body.is_host_code && self.is(Language::Cuda) {
                let what = "arrays whose length is not a constant; use `malloc`";
                return Err(Finding::unsupported(len.span, what).into());
            }
            let help = "Use a macro, a constant or a template parameter. Shared memory that is \
                        sized at launch is `extern __shared__` in CUDA, and a `__local` pointer \
                        parameter in OpenCL.";
            return self.at(len.span, |this| this.error_with(NOT_CONSTANT, help));
        };
        match u32::try_from(count) {
            Ok(count @ 1..) => Ok(count),
            _ => self
                .at(len.span, |this| this.error(format!("An array cannot have {count} elements."))),
        }
    }

    pub(super) fn array_of(&self, element: Type, len: u32) -> Checked<Type> {
        if u64::from(self.size_of(&element)?) * u64::from(len) > limits::BUFFER_BYTES {
            return Err(crate::too_large("array", self.span).into());
        }
        let kind = Kind::Array(element.plain(false).into(), len);
        let array = Type { qualifiers: element.qualifiers, kind };
        front::check_type(self.types().layout(&array).intricacy(), self.span)?;
        Ok(array)
    }

    fn named_type(&mut self, name: &Name, arguments: Option<&[ast::Argument]>) -> Checked<Type> {
        let in_scope = self.env.iter().find_map(|(own, symbol)| match symbol {
            Symbol::Type(ty) if own == name && arguments.is_none() => Some(ty.clone()),
            _ => None,
        });
        if let Some(ty) = in_scope {
            return Ok(ty);
        }
        let arguments = self.template_arguments(arguments.unwrap_or_default())?;
        let mut structs = vec![];
        let mut alias = None;
        for declaration in self.declarations(name) {
            match declaration {
                Declaration::Struct(definition) => structs.push(definition),
                Declaration::Alias { generics, ty, .. } => alias = alias.or(Some((generics, ty))),
                _ => {}
            }
        }
        if let Some((generics, ty)) = alias
            && structs.iter().all(|definition| definition.is_library)
            && !ty.is_named(name)
        {
            let env = self.bind_generics(name, &generics, &arguments, Env::default())?;
            return self.within(env, |this| this.resolve(&ty));
        }
        if !structs.is_empty() {
            return self.instantiate(&structs, arguments, Env::default());
        }
        if let Some(error) = self.syntax.globals.why_unread(name) {
            return Err(error.clone().into());
        }
        let message = format!("The type `{name}` has no definition that a kernel can use.");
        let used = Undeclared { name, role: Role::Type, span: self.span };
        Err(self.syntax.imports.or_error(used, message, &Suggestion::default()).into())
    }

    pub(super) fn size_of(&self, ty: &Type) -> Checked<u32> {
        match &ty.kind {
            Kind::Void => self.error("`void` has no size."),
            Kind::Struct(id) if self.types()[*id].layout.is_none() => {
                self.error(format!("`{}` cannot contain itself.", self.name_of(ty)))
            }
            _ => Ok(self.types().stride(ty)),
        }
    }
}
