//! Choosing among a name's functions and templates.
//!
//! Each candidate deduces its template's parameters from the arguments, and then sums how far each
//! argument is from its parameter. The least sum wins. Ties go to the learner's function before the
//! library's, to a plain function before a template, and then to the more detailed template.

use super::convert::Operand;
use super::scope::{Env, Symbol};
use super::template::{Deduction, Given};
use super::{Analyser, Checked, Problem};
use crate::ast::{self, Function, TypeName};
use crate::types::{Kind, StructId, Type, common};
use base::language::Language;
use base::words;
use ir::Scalar;
use std::cmp::Reverse;
use std::rc::Rc;

#[derive(Clone)]
pub(super) struct Chosen {
    pub function: Rc<Function>,
    /// The struct that it is written in.
    pub owner: Option<StructId>,
    /// With its template's parameters bound.
    pub env: Env,
    pub given: Vec<Given>,
    pub parameters: Vec<Type>,
    /// For the arguments that are left out.
    pub defaults: Vec<Rc<ast::Expr>>,
    pub each: Option<Components>,
}

/// For a library function that is applied to each component of its arguments.
#[derive(Clone, Copy)]
pub(super) struct Components {
    /// What `gentype` stands for.
    pub scalar: Scalar,
    pub len: usize,
}

/// A call whose function is still to be chosen.
#[derive(Clone, Copy)]
pub(super) struct Use<'a> {
    pub name: &'a str,
    pub owner: Option<StructId>,
    pub explicit: &'a [Given],
    pub arguments: &'a [Operand],
    pub is_object_const: bool,
    /// False while choosing the constructor of a conversion, which cannot need another.
    pub may_construct: bool,
}

impl<'a> Use<'a> {
    pub fn new(name: &'a str, owner: Option<StructId>, arguments: &'a [Operand]) -> Self {
        Use { name, owner, explicit: &[], arguments, is_object_const: false, may_construct: true }
    }
}

/// Less is better, field by field.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    distance: u32,
    differs_in_const: bool,
    is_library: bool,
    is_template: bool,
    detail: Reverse<u32>,
}

/// The parameter types of library functions that work on each component.
#[derive(Clone, Copy, PartialEq)]
enum Generic {
    Number,
    Float,
    Integer,
}

const GENERIC: [(&str, Generic); 3] =
    [("gentype", Generic::Number), ("genfloat", Generic::Float), ("genint", Generic::Integer)];

fn generic_class(ty: &TypeName) -> Option<Generic> {
    GENERIC.into_iter().find(|(name, _)| ty.is_named(name)).map(|(_, class)| class)
}

/// How much a template's parameter says about its argument: `T *` says more than `T`.
fn detail(ty: &TypeName) -> u32 {
    match ty.referent().unqualified() {
        TypeName::Pointer(inner) | TypeName::Array { element: inner, .. } => 1 + detail(inner),
        TypeName::Named { arguments: None, .. } | TypeName::Auto => 0,
        _ => 1,
    }
}

impl Analyser {
    pub(super) fn choose(&mut self, call: Use, candidates: &[Rc<Function>]) -> Checked<Chosen> {
        let env = call.owner.map(|id| self.classes[id.0].env.clone()).unwrap_or_default();
        let mut best: Option<(Rank, Chosen)> = None;
        let mut refusals = vec![];
        for function in candidates {
            if function.body.is_none() || function.specialises.is_some() {
                continue;
            }
            let attempt = self.as_library(function.is_library, |this| {
                this.within(env.clone(), |this| this.attempt(call, function, candidates))
            });
            match attempt {
                Ok((distance, chosen)) => {
                    let details = function.parameters.iter().map(|parameter| detail(&parameter.ty));
                    let rank = Rank {
                        distance,
                        differs_in_const: function.is_const != call.is_object_const,
                        is_library: function.is_library,
                        is_template: !function.generics.is_empty(),
                        detail: Reverse(details.sum()),
                    };
                    if best.as_ref().is_none_or(|(other, _)| rank < *other) {
                        best = Some((rank, chosen));
                    }
                }
                Err(problem) => refusals.push((function, problem)),
            }
        }
        match (best, &refusals[..]) {
            (Some((_, chosen)), _) => Ok(chosen),
            (None, []) if let Some(error) = self.syntax.globals.why_unread(call.name) => {
                Err(error.clone().into())
            }
            (None, []) if !candidates.is_empty() => {
                self.body.needs_linking = true;
                self.error(format!("`{}` is declared, but has no body in this source.", call.name))
            }
            (None, [(only, problem)]) if !only.is_library => Err(problem.clone()),
            (None, _) => self.refuse(call.name, call.arguments),
        }
    }

    pub(super) fn refuse<T>(&self, name: &str, arguments: &[Operand]) -> Checked<T> {
        let types: Vec<String> =
            arguments.iter().map(|argument| self.name_of(&argument.ty)).collect();
        let message = format!("No `{name}` takes `({})`.", types.join(", "));
        let lacks_address = arguments.first().is_some_and(|first| first.ty.element().is_none());
        if name.starts_with("atom") && lacks_address {
            let help = "An atomic takes the address of what it updates: put `&` before it.";
            return self.error_with(message, help);
        }
        self.error(message)
    }

    fn attempt(
        &mut self,
        call: Use,
        function: &Rc<Function>,
        candidates: &[Rc<Function>],
    ) -> Checked<(u32, Chosen)> {
        let outer = self.env.clone();
        let defaults = self.defaults(function, candidates, call.arguments.len())?;
        let mut deduction = Deduction::new(&function.generics, call.explicit);
        for (parameter, argument) in function.parameters.iter().zip(call.arguments) {
            let ty = argument.type_as(parameter.ty.is_reference());
            self.deduce(&mut deduction, &parameter.ty, &ty);
        }
        let (env, given) = self.complete(&function.name, deduction, outer.clone())?;
        self.env = env;
        let each = self.components(function, call.arguments)?;
        if let Some(Components { scalar, .. }) = each {
            for (name, _) in GENERIC {
                self.env.bind(&name.into(), Symbol::Type(scalar.into()));
            }
        }
        let mut parameters = vec![];
        let mut total = 0;
        for (index, parameter) in function.parameters.iter().enumerate() {
            let argument = call.arguments.get(index).map(|argument| match each {
                Some(_) => argument.with_type(component_type(&argument.ty)),
                None => argument.clone(),
            });
            let ty = match argument.as_ref().and_then(|argument| argument.deduced(&parameter.ty)) {
                Some(ty) => ty,
                None => self.resolve_parameter(&parameter.ty)?,
            };
            if let Some(argument) = argument {
                total += self.fit(call, function, index, &argument, &ty)?;
            }
            parameters.push(ty);
        }
        let chosen = Chosen {
            function: Rc::clone(function),
            owner: call.owner,
            env: self.env.clone(),
            given,
            parameters,
            defaults,
            each,
        };
        Ok((total, self.specialised(chosen, candidates, &outer)))
    }

    /// The values of the parameters after the first `given`, which a prototype may state.
    fn defaults(
        &self,
        function: &Rc<Function>,
        candidates: &[Rc<Function>],
        given: usize,
    ) -> Checked<Vec<Rc<ast::Expr>>> {
        let wanted = function.parameters.len();
        let is_prototype =
            |other: &&Rc<Function>| other.body.is_none() && other.parameters.len() == wanted;
        let default = |index: usize| {
            let mut all = [function].into_iter().chain(candidates.iter().filter(is_prototype));
            all.find_map(|declaration| declaration.parameters[index].value.clone())
        };
        match (given..wanted).map(default).collect() {
            Some(defaults) if given <= wanted => Ok(defaults),
            _ => self.error(format!(
                "`{}` takes {}, but is given {given}.",
                function.name,
                words::count(wanted, "argument")
            )),
        }
    }

    /// The distance of one argument from its parameter, whose type is `ty`.
    fn fit(
        &mut self,
        call: Use,
        function: &Function,
        index: usize,
        argument: &Operand,
        ty: &Type,
    ) -> Checked<u32> {
        let must_be_alike = function.parameters[index].ty.is_reference() && !ty.qualifiers.is_const;
        match self.distance(argument, ty, call.may_construct) {
            Some(distance) if !must_be_alike || argument.ty.is_like(ty) => Ok(distance),
            None if call.may_construct && !function.is_library => {
                self.mismatch(argument, ty).map_err(|mut problem| {
                    if let Problem::New(error) = &mut problem {
                        let name = &function.name;
                        let start = format!("Argument {} of `{name}` does not fit. ", index + 1);
                        error.message.insert_str(0, &start);
                    }
                    problem
                })
            }
            _ => self.refuse(&function.name, call.arguments),
        }
    }

    /// The explicit specialisation that replaces a template for these arguments, if there is one.
    pub(super) fn specialised(
        &mut self,
        mut chosen: Chosen,
        candidates: &[Rc<Function>],
        outer: &Env,
    ) -> Chosen {
        if chosen.function.generics.is_empty() {
            return chosen;
        }
        for special in candidates {
            let mut pairs = special.parameters.iter().zip(&chosen.parameters);
            if let (Some(patterns), Some(_)) = (&special.specialises, &special.body)
                && special.parameters.len() == chosen.parameters.len()
                && let Some(env) = self.specialisation(&[], patterns, &chosen.given, outer.clone())
                && pairs.all(|(parameter, ty)| {
                    self.resolve_parameter(&parameter.ty).is_ok_and(|own| own.is_like(ty))
                })
            {
                chosen.function = Rc::clone(special);
                chosen.env = env;
            }
        }
        chosen
    }

    /// What a library function's generic parameters stand for, if it has any.
    fn components(
        &self,
        function: &Function,
        arguments: &[Operand],
    ) -> Checked<Option<Components>> {
        let pairs = function.parameters.iter().zip(arguments);
        let generic: Vec<(Generic, &Type)> = pairs
            .filter_map(|(parameter, argument)| Some((generic_class(&parameter.ty)?, &argument.ty)))
            .collect();
        let Some(&(class, _)) = generic.first().filter(|_| function.is_library) else {
            return Ok(None);
        };
        let types = || generic.iter().map(|(_, ty)| ty);
        let vectors: Vec<(Scalar, usize)> =
            types().filter(|ty| ty.is_vector()).filter_map(|ty| ty.numeric()).collect();
        let wider = |a: Scalar, b: Scalar| if a == b { a } else { common(a, b, self.language) };
        let widest = types().filter_map(|ty| ty.scalar()).reduce(wider).unwrap_or(Scalar::I32);
        let (scalar, len) = vectors.first().copied().unwrap_or((widest, 1));
        let needs_float = class == Generic::Float && !scalar.is_float();
        let scalar = match self.language {
            Language::Cuda if needs_float => Scalar::F64,
            Language::Amp | Language::Ispc if needs_float => Scalar::F32,
            _ if matches!(scalar, Scalar::Bool | Scalar::F16) => scalar.widened().max(Scalar::I32),
            _ => scalar,
        };
        let has_other_length = |argument: &Operand| match argument.ty.kind {
            Kind::Vector(_, own) => own as usize != len,
            _ => false,
        };
        let fits = !arguments.iter().any(has_other_length)
            && vectors.iter().all(|&(own, _)| own == scalar)
            && (class == Generic::Number || (class == Generic::Float) == scalar.is_float())
            && (len == 1 || !self.is(Language::Cuda));
        if fits {
            Ok(Some(Components { scalar, len }))
        } else {
            self.refuse(&function.name, arguments)
        }
    }
}

/// That of one component of a vector, or of a pointer to one.
fn component_type(ty: &Type) -> Type {
    let kind = match &ty.kind {
        Kind::Vector(scalar, _) => Kind::Scalar(*scalar),
        Kind::Pointer(target) => Kind::Pointer(component_type(target).into()),
        other => other.clone(),
    };
    Type { kind, ..ty.clone() }
}
