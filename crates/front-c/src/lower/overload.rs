//! Choosing among a name's functions and templates.

use super::template::{Deduction, Given};
use super::*;
use crate::types::common;

/// Parameter types of library functions that work on each component: any number, a float, or an integer.
const GENERIC: [&str; 3] = ["gentype", "genfloat", "genint"];

#[derive(Clone)]
pub(super) struct Chosen {
    pub function: Rc<Function>,
    /// With its template's parameters bound.
    pub env: Env,
    pub parameters: Vec<Type>,
    /// For the arguments that are left out.
    pub defaults: Vec<Rc<Expr>>,
    /// For a function that is applied to each component: what `gentype` stands for, and how many there are.
    pub each: Option<(Scalar, usize)>,
}

fn generic_class(ty: &TypeName) -> Option<&str> {
    if let TypeName::Named(name, ..) = ty.unqualified() {
        GENERIC.into_iter().find(|own| **own == **name)
    } else {
        None
    }
}

/// How much a template's parameter says about its argument: `T *` says more than `T`.
fn detail(ty: &TypeName) -> u32 {
    match ty.referent().0.unqualified() {
        TypeName::Pointer(inner) | TypeName::Array(inner, _) => 1 + detail(inner),
        TypeName::Named(_, None, _) | TypeName::Auto => 0,
        _ => 1,
    }
}

impl Lowerer<'_> {
    pub(super) fn choose(
        &mut self,
        name: &str,
        candidates: &[Rc<Function>],
        env: &Env,
        explicit: &[Given],
        arguments: &[Value],
        may_construct: bool,
    ) -> Found<Chosen> {
        let (mut best, mut refusals): (Option<(_, Chosen)>, _) = (None, vec![]);
        for function in candidates.iter().filter(|it| it.body.is_some() && it.specialises.is_none())
        {
            let attempt = self.as_library(function.is_library, |this| {
                this.within(env.clone(), |this| {
                    this.attempt(function, candidates, explicit, arguments, may_construct)
                })
            });
            match attempt {
                Ok((distance, chosen)) => {
                    let rank = (
                        distance,
                        function.is_library,
                        !function.generics.is_empty(),
                        std::cmp::Reverse(
                            function.parameters.iter().map(|it| detail(&it.ty)).sum::<u32>(),
                        ),
                    );
                    best = best.filter(|(other, _)| *other <= rank).or(Some((rank, chosen)));
                }
                Err(error) => refusals.push((function.is_library, error)),
            }
        }
        if let Some((_, chosen)) = best {
            return Ok(chosen);
        }
        match (refusals.len(), refusals.pop()) {
            (0, _) if !candidates.is_empty() => {
                self.error(format!("`{name}` is declared, but has no body in this source."))
            }
            (1, Some((false, error))) => Err(error),
            _ => self.refuse(name, arguments),
        }
    }

    pub(super) fn refuse<T>(&self, name: &str, arguments: &[Value]) -> Found<T> {
        let types: Vec<String> =
            arguments.iter().map(|argument| self.name_of(&argument.ty)).collect();
        let message = format!("No `{name}` takes `({})`.", types.join(", "));
        if name.starts_with("atom")
            && arguments.first().is_some_and(|first| first.ty.element().is_none())
        {
            return self.error_with(
                message,
                "An atomic takes the address of what it updates: put `&` before it.",
            );
        }
        self.error(message)
    }

    fn attempt(
        &mut self,
        function: &Rc<Function>,
        candidates: &[Rc<Function>],
        explicit: &[Given],
        arguments: &[Value],
        may_construct: bool,
    ) -> Found<(u32, Chosen)> {
        let (declared, outer) = (&function.parameters, self.env.clone());
        let prototypes = || {
            [function].into_iter().chain(
                candidates
                    .iter()
                    .filter(|it| it.body.is_none() && it.parameters.len() == declared.len()),
            )
        };
        let defaults: Option<Vec<_>> = (arguments.len()..declared.len())
            .map(|index| prototypes().find_map(|it| it.parameters[index].value.clone()))
            .collect();
        let Some(defaults) = defaults.filter(|_| arguments.len() <= declared.len()) else {
            return self.error(format!(
                "`{}` takes {}, but is given {}.",
                function.name,
                words::count(declared.len(), "argument"),
                arguments.len()
            ));
        };
        let mut deduction = Deduction::new(&function.generics, explicit);
        for (parameter, argument) in declared.iter().zip(arguments) {
            let ty = self.deduced(
                &if parameter.ty.referent().1 {
                    TypeName::Reference(TypeName::Auto.into())
                } else {
                    TypeName::Auto
                },
                argument,
            );
            ty.inspect(|ty| self.deduce(&mut deduction, &parameter.ty, ty));
        }
        let given;
        (self.env, given) = self.complete(&function.name, deduction, outer.clone())?;
        let each = self.components(function, arguments)?;
        each.into_iter().for_each(|(scalar, _)| {
            GENERIC
                .into_iter()
                .for_each(|name| self.env.bind(&name.into(), Symbol::Type(scalar.into())))
        });
        let (mut parameters, mut total) = (vec![], 0);
        for (index, parameter) in declared.iter().enumerate() {
            let argument = arguments.get(index).map(|argument| {
                if each.is_some() {
                    Value { ty: component_type(&argument.ty), ..argument.clone() }
                } else {
                    argument.clone()
                }
            });
            let ty = argument
                .as_ref()
                .and_then(|argument| self.deduced(&parameter.ty, argument))
                .map_or_else(|| self.resolve_parameter(&parameter.ty), Ok)?;
            if let Some(argument) = argument {
                let is_exact = parameter.ty.referent().1 && !ty.qualifiers.is_const;
                match self
                    .distance(&argument, &ty, may_construct)
                    .filter(|_| !is_exact || argument.ty.is_like(&ty))
                {
                    Some(distance) => total += distance,
                    None if may_construct && !function.is_library => {
                        self.scratch(false, |this| this.convert(argument, &ty)).map_err(
                            |mut error| {
                                error.message = format!(
                                    "Argument {} of `{}` does not fit. {}",
                                    index + 1,
                                    function.name,
                                    error.message
                                );
                                error
                            },
                        )?;
                        return self.refuse(&function.name, arguments);
                    }
                    None => return self.refuse(&function.name, arguments),
                }
            }
            parameters.push(ty);
        }
        let mut chosen = Chosen {
            function: Rc::clone(function),
            env: self.env.clone(),
            parameters,
            defaults,
            each,
        };
        for special in candidates.iter().filter(|it| {
            !function.generics.is_empty()
                && it.body.is_some()
                && it.parameters.len() == declared.len()
        }) {
            let env = special
                .specialises
                .as_ref()
                .and_then(|patterns| self.specialisation(&[], patterns, &given, outer.clone()));
            let mut pairs = special.parameters.iter().zip(&chosen.parameters);
            if let Some(env) = env.filter(|_| {
                pairs.all(|(own, ty)| {
                    self.resolve_parameter(&own.ty).is_ok_and(|own| own.is_like(ty))
                })
            }) {
                (chosen.function, chosen.env) = (Rc::clone(special), env);
            }
        }
        Ok((total, chosen))
    }

    /// What a library function's generic parameters stand for, if it has any.
    fn components(
        &self,
        function: &Function,
        arguments: &[Value],
    ) -> Found<Option<(Scalar, usize)>> {
        let generic = || {
            function.parameters.iter().zip(arguments).filter_map(|(parameter, argument)| {
                Some((generic_class(&parameter.ty)?, &argument.ty))
            })
        };
        let Some((class, _)) = generic().next().filter(|_| function.is_library) else {
            return Ok(None);
        };
        let widest = |a: Scalar, b: Scalar| if a == b { a } else { common(a, b, self.language) };
        let vectors: Vec<_> =
            generic().filter(|(_, ty)| ty.is_vector()).filter_map(|(_, ty)| ty.numeric()).collect();
        let (scalar, len) = vectors
            .first()
            .copied()
            .or_else(|| Some((generic().filter_map(|(_, ty)| ty.scalar()).reduce(widest)?, 1)))
            .unwrap_or((Scalar::I32, 1));
        let scalar = match (class, self.language) {
            ("genfloat", Language::Cuda) if !scalar.is_float() => Scalar::F64,
            ("genfloat", Language::Amp | Language::Ispc) if !scalar.is_float() => Scalar::F32,
            _ if matches!(scalar, Scalar::Bool | Scalar::F16) => scalar.widened().max(Scalar::I32),
            _ => scalar,
        };
        let lengths_agree = arguments
            .iter()
            .all(|it| !it.ty.is_vector() || it.ty.numeric().is_some_and(|(_, own)| own == len));
        let fits = lengths_agree
            && vectors.iter().all(|&(own, _)| own == scalar)
            && (class == "gentype" || (class == "genfloat") == scalar.is_float());
        if fits && (len == 1 || !self.is(Language::Cuda)) {
            Ok(Some((scalar, len)))
        } else {
            self.refuse(&function.name, arguments)
        }
    }
}

/// That of one component of a vector, or of a pointer to one.
pub(super) fn component_type(ty: &Type) -> Type {
    let kind = match &ty.kind {
        Kind::Vector(scalar, _) => Kind::Scalar(*scalar),
        Kind::Pointer(inner) => Kind::Pointer(component_type(inner).into()),
        other => other.clone(),
    };
    Type { kind, ..ty.clone() }
}
