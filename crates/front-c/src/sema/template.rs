//! Binding a template's parameters: from its arguments, or by deduction from types.

use super::scope::{Env, Symbol};
use super::{Analyser, Checked};
use crate::ast::{AddressSpace, Argument, ExprKind, Generic, Qualifiers, TypeName};
use crate::types::{Kind, Type};
use base::words;
use ir::Scalar;
use std::rc::Rc;

/// What a template's parameter stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Given {
    Type(Type),
    Value(i64),
    /// Marks an instance that has an error, so that its next use finds the error again.
    Failed,
}

pub(super) struct Deduction<'a> {
    generics: &'a [Generic],
    given: Vec<Option<Given>>,
    /// How many were written out, and so are not deduced.
    explicit: usize,
    conflict: Option<Conflict>,
}

/// Two arguments disagree on what one parameter is.
struct Conflict {
    parameter: String,
    first: String,
    second: String,
}

impl<'a> Deduction<'a> {
    pub fn new(generics: &'a [Generic], explicit: &[Given]) -> Self {
        let given = (0..generics.len()).map(|index| explicit.get(index).cloned()).collect();
        Deduction { generics, given, explicit: explicit.len(), conflict: None }
    }
}

impl Analyser {
    pub(super) fn spell(&self, given: &Given) -> String {
        match given {
            Given::Type(ty) => self.name_of(ty),
            Given::Value(value) => value.to_string(),
            Given::Failed => "?".into(),
        }
    }

    fn template_argument(&mut self, argument: &Argument) -> Checked<Given> {
        match argument {
            Argument::Type(ty) => self.resolve(ty).map(Given::Type),
            Argument::Value(expr) => self.constant_integer(expr).map(Given::Value),
        }
    }

    pub(super) fn template_arguments(&mut self, arguments: &[Argument]) -> Checked<Vec<Given>> {
        arguments.iter().map(|argument| self.template_argument(argument)).collect()
    }

    pub(super) fn bind_generics(
        &mut self,
        name: &str,
        generics: &[Generic],
        arguments: &[Given],
        env: Env,
    ) -> Checked<Env> {
        Ok(self.complete(name, Deduction::new(generics, arguments), env)?.0)
    }

    /// `env` with every parameter bound, defaults filling in, and what each is bound to.
    pub(super) fn complete(
        &mut self,
        name: &str,
        deduction: Deduction,
        env: Env,
    ) -> Checked<(Env, Vec<Given>)> {
        if deduction.explicit > deduction.generics.len() {
            let wanted = words::count(deduction.generics.len(), "template argument");
            return self.error(format!("`{name}` takes {wanted}."));
        }
        if let Some(Conflict { parameter, first, second }) = deduction.conflict {
            return self.error_with(
                format!("`{parameter}` would have to be both `{first}` and `{second}`."),
                format!("Convert one argument, or name the type: `{name}<…>(…)`."),
            );
        }
        self.within(env, |this| {
            let mut all = vec![];
            for (generic, given) in deduction.generics.iter().zip(deduction.given) {
                let given = match (given, &generic.default) {
                    (Some(given), _) => given,
                    (None, Some(default)) => this.template_argument(default)?,
                    (None, None) => {
                        return this.error_with(
                            format!("Nothing says what `{}` is in `{name}`.", generic.name),
                            format!("Write it out: `{name}<…>`."),
                        );
                    }
                };
                let symbol = this.symbol_for(name, generic, &given)?;
                this.env.bind(&generic.name, symbol);
                all.push(given);
            }
            Ok((this.env.clone(), all))
        })
    }

    fn symbol_for(&mut self, template: &str, generic: &Generic, given: &Given) -> Checked<Symbol> {
        match (given, &generic.ty) {
            (Given::Type(ty), None) => Ok(Symbol::Type(ty.clone())),
            (Given::Value(value), Some(written)) => {
                let ty = match written {
                    TypeName::Auto => Scalar::I32.into(),
                    _ => self.resolve(written)?,
                };
                match ty.scalar().filter(|scalar| !scalar.is_float()) {
                    Some(scalar) => {
                        let bytes = &value.to_le_bytes()[..scalar.size() as usize];
                        Ok(Symbol::Constant(ty, bytes.into()))
                    }
                    None => self.unsupported("template parameters that are not whole numbers"),
                }
            }
            (_, wanted) => {
                let kind = if wanted.is_some() { "value" } else { "type" };
                self.error(format!("`{}` in `{template}` stands for a {kind}.", generic.name))
            }
        }
    }

    fn learn(&self, deduction: &mut Deduction, name: &str, found: Given) {
        let position = deduction.generics.iter().position(|generic| *generic.name == *name);
        let Some(index) = position.filter(|&index| index >= deduction.explicit) else { return };
        let second = self.spell(&found);
        let first = self.spell(deduction.given[index].get_or_insert(found));
        if first != second {
            deduction.conflict = Some(Conflict { parameter: name.into(), first, second });
        }
    }

    /// Learns what it can from `pattern` standing for `ty`. Whether they then match is for the
    /// caller to check.
    pub(super) fn deduce(&self, deduction: &mut Deduction, pattern: &TypeName, ty: &Type) {
        match (pattern, &ty.kind) {
            (TypeName::Named { name, arguments: None, .. }, _) => {
                let space = if self.language.is_cpp() {
                    AddressSpace::Private
                } else {
                    ty.qualifiers.space
                };
                let qualifiers = Qualifiers { space, ..ty.qualifiers };
                self.learn(deduction, name, Given::Type(Type { qualifiers, ..ty.clone() }));
            }
            (TypeName::Named { arguments: Some(patterns), .. }, Kind::Struct(id)) => {
                self.deduce_each(deduction, patterns, &self.classes[id.0].arguments);
            }
            (TypeName::Qualified(inner, qualifiers), _) => {
                let mut ty = ty.clone();
                ty.qualifiers.is_const &= !qualifiers.is_const;
                self.deduce(deduction, inner, &ty);
            }
            (TypeName::Reference(inner), _) => self.deduce(deduction, inner, ty),
            (TypeName::Pointer(inner) | TypeName::Array { element: inner, .. }, _)
                if let Some(element) = ty.element() =>
            {
                if let (TypeName::Array { len: Some(len), .. }, Kind::Array(_, count)) =
                    (pattern, &ty.kind)
                {
                    let pattern = Argument::Value(Rc::clone(len));
                    self.deduce_each(deduction, &[pattern], &[Given::Value((*count).into())]);
                }
                self.deduce(deduction, inner, &element);
            }
            _ => {}
        }
    }

    fn deduce_each(&self, deduction: &mut Deduction, patterns: &[Argument], arguments: &[Given]) {
        for (pattern, given) in patterns.iter().zip(arguments) {
            match (pattern, given) {
                (Argument::Type(pattern), Given::Type(ty)) => self.deduce(deduction, pattern, ty),
                (Argument::Value(expr), _) if let ExprKind::Name { name, .. } = &expr.kind => {
                    self.learn(deduction, name, given.clone());
                }
                _ => {}
            }
        }
    }

    /// The scope of a specialisation, if it is the one for `arguments`.
    pub(super) fn specialisation(
        &mut self,
        generics: &[Generic],
        patterns: &[Argument],
        arguments: &[Given],
        env: Env,
    ) -> Option<Env> {
        let mut deduction = Deduction::new(generics, &[]);
        self.deduce_each(&mut deduction, patterns, arguments);
        let (env, _) = self.complete("", deduction, env).ok()?;
        let own = self.within(env.clone(), |this| this.template_arguments(patterns)).ok()?;
        arguments.starts_with(&own).then_some(env)
    }
}

/// The type that `auto` in `pattern` gives to a value of type `ty`, if it has an `auto`.
pub(super) fn automatic(pattern: &TypeName, ty: &Type) -> Option<Type> {
    match pattern {
        TypeName::Auto => Some(ty.clone()),
        TypeName::Qualified(inner, qualifiers) => {
            Some(automatic(inner, ty)?.qualified(*qualifiers))
        }
        TypeName::Reference(inner) => automatic(inner, ty),
        TypeName::Pointer(inner) => {
            Some(automatic(inner, &ty.element().unwrap_or(Kind::Void.into()))?.pointer())
        }
        _ => None,
    }
}

pub(super) fn has_auto(pattern: &TypeName) -> bool {
    automatic(pattern, &Kind::Void.into()).is_some()
}
