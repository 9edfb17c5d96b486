//! Binding a template's parameters: from its arguments, or by deduction from types.

use super::*;
use ast::{Argument, Generic};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Given {
    Type(Type),
    Value(i64),
}

pub(super) struct Deduction<'a> {
    pub generics: &'a [Generic],
    pub given: Vec<Option<Given>>,
    /// How many were written out, and so are not deduced.
    pub explicit: usize,
    /// Why it has failed.
    pub conflict: Option<String>,
}

impl<'a> Deduction<'a> {
    pub fn new(generics: &'a [Generic], explicit: &[Given]) -> Self {
        let given = (0..generics.len()).map(|index| explicit.get(index).cloned()).collect();
        Deduction { generics, given, explicit: explicit.len(), conflict: None }
    }
}

impl Lowerer<'_> {
    pub(super) fn template_arguments(&mut self, arguments: &[Argument]) -> Found<Vec<Given>> {
        let given = |argument: &Argument| match argument {
            Argument::Type(ty) => self.resolve(ty).map(Given::Type),
            Argument::Value(expr) => self.constant_integer(expr).map(Given::Value),
        };
        arguments.iter().map(given).collect()
    }

    pub(super) fn bind_generics(
        &mut self,
        name: &str,
        generics: &[Generic],
        arguments: Vec<Given>,
        env: Env,
    ) -> Found<Env> {
        Ok(self.complete(name, Deduction::new(generics, &arguments), env)?.0)
    }

    /// `env` with every parameter bound, defaults filling in, and what each is bound to.
    pub(super) fn complete(
        &mut self,
        name: &str,
        deduction: Deduction,
        env: Env,
    ) -> Found<(Env, Vec<Given>)> {
        if deduction.explicit > deduction.generics.len() {
            return self.error(format!(
                "`{name}` takes {}.",
                words::count(deduction.generics.len(), "template argument")
            ));
        }
        if let Some(conflict) = deduction.conflict {
            return self.error_with(
                conflict,
                format!("Convert one argument, or name the type: `{name}<…>(…)`."),
            );
        }
        self.within(env, |this| {
            let mut all = vec![];
            for (generic, given) in deduction.generics.iter().zip(deduction.given) {
                let given = match (given, &generic.default) {
                    (Some(given), _) => given,
                    (None, Some(default)) => {
                        this.template_arguments(std::slice::from_ref(default))?.remove(0)
                    }
                    (None, None) => {
                        return this.error_with(
                            format!("Nothing says what `{}` is in `{name}`.", generic.name),
                            format!("Write it out: `{name}<…>`."),
                        );
                    }
                };
                let symbol = match (&given, &generic.ty) {
                    (Given::Type(ty), None) => Symbol::Type(ty.clone()),
                    (Given::Value(value), Some(ty)) => {
                        let ty = if matches!(ty, TypeName::Auto) {
                            Scalar::I32.into()
                        } else {
                            this.resolve(ty)?
                        };
                        Symbol::Constant(ty, [*value as u64].into())
                    }
                    (_, wanted) => {
                        return this.error(format!(
                            "`{}` in `{name}` stands for a {}.",
                            generic.name,
                            if wanted.is_some() { "value" } else { "type" }
                        ));
                    }
                };
                this.env.bind(&generic.name, symbol);
                all.push(given);
            }
            Ok((this.env.clone(), all))
        })
    }

    fn learn(&self, deduction: &mut Deduction, name: &str, found: Given) {
        let Some(index) = deduction
            .generics
            .iter()
            .position(|generic| *generic.name == *name)
            .filter(|&index| index >= deduction.explicit)
        else {
            return;
        };
        let show = |given: &Given| match given {
            Given::Type(ty) => self.name_of(ty),
            Given::Value(value) => value.to_string(),
        };
        let known = deduction.given[index].get_or_insert(found.clone());
        if show(known) != show(&found) {
            deduction.conflict = Some(format!(
                "`{name}` would have to be both `{}` and `{}`.",
                show(known),
                show(&found)
            ));
        }
    }

    /// Learns what it can from `pattern` standing for `ty`. Whether they then match is for the caller to check.
    pub(super) fn deduce(&self, deduction: &mut Deduction, pattern: &TypeName, ty: &Type) {
        match (pattern, &ty.kind) {
            (TypeName::Named(name, None, _), _) => {
                let qualifiers = Qualifiers {
                    space: if self.language.is_cpp() {
                        AddressSpace::Private
                    } else {
                        ty.qualifiers.space
                    },
                    ..ty.qualifiers
                };
                self.learn(deduction, name, Given::Type(Type { qualifiers, ..ty.clone() }))
            }
            (TypeName::Named(_, Some(patterns), _), Kind::Struct(id)) => {
                self.deduce_each(deduction, patterns, &self.structs[*id].arguments)
            }
            (TypeName::Qualified(inner, qualifiers), _) => {
                let mut ty = ty.clone();
                ty.qualifiers.is_const &= !qualifiers.is_const;
                self.deduce(deduction, inner, &ty);
            }
            (TypeName::Reference(inner), _) => self.deduce(deduction, inner, ty),
            (TypeName::Pointer(inner) | TypeName::Array(inner, _), _)
                if let Some(element) = ty.element() =>
            {
                if let (TypeName::Array(_, Some(len)), Kind::Array(_, count)) = (pattern, &ty.kind)
                {
                    self.deduce_each(
                        deduction,
                        &[Argument::Value(Rc::clone(len))],
                        &[Given::Value((*count).into())],
                    );
                }
                self.deduce(deduction, inner, &element);
            }
            _ => {}
        }
    }

    pub(super) fn deduce_each(
        &self,
        deduction: &mut Deduction,
        patterns: &[Argument],
        arguments: &[Given],
    ) {
        for (pattern, given) in patterns.iter().zip(arguments) {
            match (pattern, given) {
                (Argument::Type(pattern), Given::Type(ty)) => self.deduce(deduction, pattern, ty),
                (Argument::Value(expr), _) if let ExprKind::Name(name, _) = &expr.kind => {
                    self.learn(deduction, name, given.clone())
                }
                _ => {}
            }
        }
    }

    /// The environment of a specialisation, if it is the one for `arguments`.
    pub(super) fn specialisation(
        &mut self,
        generics: &[Generic],
        patterns: &[Argument],
        arguments: &[Given],
        env: Env,
    ) -> Option<Env> {
        let mut deduction = Deduction::new(generics, &[]);
        self.deduce_each(&mut deduction, patterns, arguments);
        let env = self.complete("", deduction, env).ok()?.0;
        arguments
            .starts_with(&self.within(env.clone(), |this| this.template_arguments(patterns)).ok()?)
            .then_some(env)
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
