//! Instances of functions, and checking their bodies.
//!
//! A call needs only the function's result type, so most bodies wait in a queue. That is what lets
//! functions call themselves. A body is checked at once where the caller needs more: for an `auto`
//! result, for a `constexpr` function that may be evaluated, and for the library, whose errors are
//! the caller's.

use super::overload::Chosen;
use super::scope::THIS;
use super::statement::Jumps;
use super::template::{Given, has_auto};
use super::{Analyser, Checked, Problem};
use crate::ast::{self, Name};
use crate::tree::{Expr, Function, FunctionId, Local, Side, Statement, StatementKind, Storage};
use crate::types::{Kind, StructId, Type};
use base::finding::{self, Finding};
use base::language::Language;
use base::source::Span;
use base::{limits, words};
use std::rc::Rc;

/// The number of the body that a global variable's initialiser is checked in.
pub(super) const OUTSIDE_FUNCTIONS: usize = usize::MAX;
/// More would only repeat the first.
const MOST_ERRORS: usize = 20;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct InstanceKey {
    declaration: *const ast::Function,
    owner: Option<StructId>,
    has_object: bool,
    given: Vec<Given>,
    parameters: Vec<Type>,
}

pub(super) struct Pending {
    id: FunctionId,
    chosen: Chosen,
    has_object: bool,
    template_depth: usize,
}

/// The function being checked.
#[derive(Default)]
pub(super) struct Body {
    /// Tells its locals from those of a function that it is written in.
    pub number: usize,
    pub name: Name,
    pub is_kernel: bool,
    pub is_host_code: bool,
    pub is_built_in: bool,
    /// Inside `sizeof` or `decltype`.
    pub is_unevaluated: bool,
    pub locals: Vec<Local>,
    pub result: Returned,
    pub jumps: Jumps,
    pub callees: Vec<FunctionId>,
    pub dispatches: bool,
    pub needs_linking: bool,
    pub errors: Vec<Finding>,
    pub advice: Vec<Finding>,
    pub shared: Vec<crate::tree::GlobalId>,
    /// How many instances of templates have led to this one.
    template_depth: usize,
}

#[derive(Default)]
pub(super) struct Returned {
    /// `None` until a `return` has given an `auto` function its type.
    pub ty: Option<Type>,
    pub is_reference: bool,
    /// Whether the first `return` gives a varying value.
    pub varies: Option<bool>,
    pub has_failed: bool,
}

impl Analyser {
    pub(super) fn report(&mut self, problem: Problem) {
        let errors = &mut self.body.errors;
        // What follows something unsupported is likely to be its consequence.
        let has_given_up = errors.len() >= MOST_ERRORS
            || errors.iter().any(|error| error.kind == finding::Kind::Unsupported);
        if let Problem::New(error) = problem
            && !has_given_up
            && !errors.contains(&error)
        {
            errors.push(*error);
        }
    }

    /// Checks code that is never run, so what it calls is not reached.
    pub(super) fn unevaluated<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let callees = self.body.callees.len();
        let was_unevaluated = std::mem::replace(&mut self.body.is_unevaluated, true);
        let result = check(self);
        self.body.is_unevaluated = was_unevaluated;
        self.body.callees.truncate(callees);
        result
    }

    /// The instance that a call of `chosen` runs, with its result type known.
    pub(super) fn instance(&mut self, chosen: &Chosen, has_object: bool) -> Checked<FunctionId> {
        let key = InstanceKey {
            declaration: Rc::as_ptr(&chosen.function),
            owner: chosen.owner,
            has_object,
            given: chosen.given.clone(),
            parameters: chosen.parameters.clone(),
        };
        let id = match self.instances.get(&key) {
            Some(&id) => id,
            None => self.new_instance(&key, chosen).inspect_err(|_| {
                self.instances.remove(&key);
            })?,
        };
        if has_auto(&chosen.function.result) && self.module.function(id).body.is_none() {
            return self.unsupported("recursion in a lambda, or in a function that returns `auto`");
        }
        if !self.body.callees.contains(&id) {
            self.body.callees.push(id);
        }
        Ok(id)
    }

    fn new_instance(&mut self, key: &InstanceKey, chosen: &Chosen) -> Checked<FunctionId> {
        let declaration = &chosen.function;
        let is_template = !chosen.given.is_empty() || chosen.owner.is_some();
        let template_depth = self.body.template_depth + usize::from(is_template);
        if template_depth > limits::CALL_DEPTH {
            return self
                .unsupported(format!("recursion, or calls more than {} deep", limits::CALL_DEPTH));
        }
        if self.module.functions.len() > limits::FUNCTIONS {
            let most = words::count(limits::FUNCTIONS, "function");
            return self.unsupported(format!("more than {most}, counting templates' instances"));
        }
        let result = match has_auto(&declaration.result) {
            true => Kind::Void.into(),
            false => self.in_scope_of(chosen, |this| this.resolve_declared(&declaration.result))?,
        };
        let id = self.add_function(Function {
            template_arguments: chosen.given.iter().map(|given| self.spell(given)).collect(),
            side: self.side_of(declaration),
            has_object: key.has_object,
            is_library: declaration.is_library,
            is_kernel: declaration.specifiers.is_kernel,
            is_constexpr: declaration.specifiers.is_constexpr,
            result,
            returns_reference: declaration.result.is_reference(),
            ..empty_function(declaration.name.clone(), declaration.span)
        });
        self.instances.insert(key.clone(), id);
        let pending =
            Pending { id, chosen: chosen.clone(), has_object: key.has_object, template_depth };
        let is_needed_now = declaration.is_library
            || declaration.specifiers.is_constexpr
            || has_auto(&declaration.result);
        if is_needed_now {
            self.check_body(pending)?;
        } else {
            self.pending.push_back(pending);
        }
        Ok(id)
    }

    fn add_function(&mut self, function: Function) -> FunctionId {
        self.module.functions.push(function);
        FunctionId(self.module.functions.len() - 1)
    }

    /// Checks something that is written in the declaration of `chosen`.
    pub(super) fn in_scope_of<T>(
        &mut self,
        chosen: &Chosen,
        check: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        self.as_library(chosen.function.is_library, |this| {
            this.within(chosen.env.clone(), |this| this.at(chosen.function.span, check))
        })
    }

    pub(super) fn side_of(&self, function: &ast::Function) -> Side {
        let ast::Specifiers { is_host, is_device, is_kernel, is_constexpr, .. } =
            function.specifiers;
        let does_nothing = function.mentions.is_empty() && *function.name == *ast::CONSTRUCTOR;
        if function.is_library {
            if is_host { Side::Host } else { Side::Both }
        } else if !self.language.is_cpp() || is_kernel {
            Side::Device
        } else if is_constexpr || does_nothing || *function.name == *ast::LAMBDA {
            Side::Both
        } else if !is_device {
            Side::Host
        } else if is_host || self.is(Language::Amp) {
            Side::Both
        } else {
            Side::Device
        }
    }

    /// Checks every body that has been asked for.
    pub(super) fn check_pending(&mut self) {
        while let Some(pending) = self.pending.pop_front() {
            // The errors of a learner's function are kept with it.
            _ = self.check_body(pending);
        }
    }

    /// Fails if the caller cannot go on: for the library, or for an `auto` result that is unknown.
    fn check_body(&mut self, pending: Pending) -> Checked<()> {
        let Pending { id, chosen, has_object, template_depth } = pending;
        let declaration = Rc::clone(&chosen.function);
        let function = self.module.function(id);
        let is_automatic = has_auto(&declaration.result);
        let body = Body {
            number: id.0 + 1,
            name: function.name.clone(),
            is_kernel: function.is_kernel,
            is_host_code: function.side == Side::Host,
            is_built_in: function.is_built_in(),
            result: Returned {
                ty: (!is_automatic).then(|| function.result.clone()),
                is_reference: function.returns_reference,
                ..Returned::default()
            },
            template_depth,
            ..Body::default()
        };
        let caller = std::mem::replace(&mut self.body, body);
        let outcome = self.in_scope_of(&chosen, |this| this.contents(id, &chosen, has_object));
        let statements = match outcome {
            Ok(statements) => Ok(statements),
            Err(problem) if declaration.is_library => Err(problem),
            Err(problem) => {
                self.report(problem);
                Ok(vec![])
            }
        };
        let mut body = std::mem::replace(&mut self.body, caller);
        if !declaration.errors.is_empty() {
            // Statements are missing, so other errors may be false, in its lambdas too. Its
            // launches still say how the kernels are meant to be run.
            body.errors.clone_from(&declaration.errors);
            body.callees.retain(|&callee| self.module.function(callee).is_kernel);
        }
        let is_result_unknown = body.result.ty.is_none() && body.result.has_failed;
        let first_error = body.errors.first().filter(|_| is_result_unknown).cloned();
        self.finish_function(id, body, statements?);
        first_error.map_or(Ok(()), |error| Err(error.into()))
    }

    fn finish_function(&mut self, id: FunctionId, body: Body, statements: Vec<Statement>) {
        let function = &mut self.module.functions[id.0];
        let Returned { ty, is_reference, varies, .. } = body.result;
        function.result = ty.unwrap_or(Kind::Void.into());
        if !is_reference {
            function.result = function.result.plain(varies.unwrap_or(function.result.varies()));
        }
        function.locals = body.locals;
        function.body = Some(statements);
        function.errors = body.errors;
        function.advice = body.advice;
        function.shared = body.shared;
        function.callees = body.callees;
        function.dispatches = body.dispatches;
        function.needs_linking = body.needs_linking;
    }

    /// Declares the parameters, and checks the statements.
    fn contents(
        &mut self,
        id: FunctionId,
        chosen: &Chosen,
        has_object: bool,
    ) -> Checked<Vec<Statement>> {
        let declaration = &chosen.function;
        let object = chosen.owner.filter(|_| has_object).map(|owner| {
            let ty = Kind::Struct(owner).into();
            let storage = Storage::Reference;
            (owner, Local { name: THIS.into(), span: Span::default(), ty, storage, constant: None })
        });
        self.body.locals.extend(object.iter().map(|(_, local)| local.clone()));
        for (parameter, ty) in declaration.parameters.iter().zip(&chosen.parameters) {
            self.add_local(self.parameter(parameter, ty));
        }
        let parameter_count = self.body.locals.len();
        self.module.functions[id.0].parameter_count = parameter_count;
        // A lambda's object is its captures, which the parameters may hide. `this` is not it.
        let captures = object.as_ref().and_then(|(owner, _)| self.bind_captures(*owner));
        for index in usize::from(captures.is_some())..parameter_count {
            self.reveal_local(index);
        }
        self.module.functions[id.0].captures = captures;
        let mut statements = vec![];
        if let (Some((owner, _)), ast::CONSTRUCTOR) = (object, &*declaration.name) {
            let object = self.use_of(crate::tree::LocalId(0));
            let setup = self.initialise_members(&object, owner, &declaration.initialisers)?;
            statements.push(unseen(Expr::effects(setup)));
        }
        statements.extend(self.statements(declaration.body.as_deref().unwrap_or_default())?);
        Ok(statements)
    }

    /// A built-in's numbers and pointers are plain values, so that constants among them fold.
    pub(super) fn parameter_storage(
        ty: &Type,
        written: &ast::TypeName,
        is_built_in: bool,
    ) -> Storage {
        if written.is_reference() {
            Storage::Reference
        } else if is_built_in && ty.struct_id().is_none() {
            Storage::Value
        } else {
            Storage::Variable
        }
    }

    fn parameter(&self, declared: &ast::Variable, ty: &Type) -> Local {
        Local {
            name: declared.name.clone(),
            span: declared.span,
            ty: ty.clone(),
            storage: Self::parameter_storage(ty, &declared.ty, self.body.is_built_in),
            constant: None,
        }
    }

    /// Runs `check` as the body of a function of its own, which is kept if it gives code to run.
    pub(super) fn as_initialiser<T>(
        &mut self,
        name: &Name,
        check: impl FnOnce(&mut Self) -> Checked<(T, Option<Expr>)>,
    ) -> Checked<T> {
        let body = Body { number: OUTSIDE_FUNCTIONS, ..Body::default() };
        let outer = std::mem::replace(&mut self.body, body);
        let outcome = check(self);
        let body = std::mem::replace(&mut self.body, outer);
        let (result, code) = outcome?;
        if let Some(code) = code {
            let id = self.add_function(empty_function(name.clone(), self.span));
            self.finish_function(id, body, vec![unseen(code)]);
            self.initialisers.push(id);
        }
        Ok(result)
    }
}

fn empty_function(name: Name, span: Span) -> Function {
    Function {
        name,
        template_arguments: vec![],
        span,
        side: Side::Host,
        is_library: false,
        is_kernel: false,
        is_constexpr: false,
        result: Kind::Void.into(),
        returns_reference: false,
        parameter_count: 0,
        has_object: false,
        locals: vec![],
        captures: None,
        body: None,
        errors: vec![],
        advice: vec![],
        shared: vec![],
        callees: vec![],
        dispatches: false,
        needs_linking: false,
    }
}

/// A statement that the learner did not write.
pub(super) fn unseen(expr: Expr) -> Statement {
    let kind = StatementKind::Expr(expr);
    Statement { kind, span: Span::default(), expansion: None, is_step: false }
}
