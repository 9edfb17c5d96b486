//! Calls and launches: finding the function, and passing the arguments.

use super::convert::{Operand, load};
use super::overload::{Chosen, Components, Use};
use super::scope::Symbol;
use super::template::Given;
use super::{Analyser, Checked, Problem};
use crate::ast::{self, Name, Qualifiers, TypeName};
use crate::tree::{Dispatch, Expr, ExprKind, FunctionId, Launch};
use crate::types::{Kind, StructId, Type};
use base::finding;
use base::language::Language;
use ir::{Op, Scalar};
use std::rc::Rc;

/// An instance, and its arguments as its parameters take them.
pub(super) struct Bound {
    pub function: FunctionId,
    pub arguments: Vec<Expr>,
}

impl Analyser {
    pub(super) fn call(&mut self, callee: &ast::Expr, arguments: &[ast::Expr]) -> Checked<Expr> {
        match &callee.kind {
            ast::ExprKind::Name { name, arguments: explicit }
                if self.variable_named(name)?.is_none() =>
            {
                let explicit = self.template_arguments(explicit.as_deref().unwrap_or_default())?;
                let arguments = self.expressions(arguments)?;
                let owner = self.env.iter().find_map(|(_, symbol)| match symbol {
                    Symbol::Members(id) if !self.methods(*id, name).is_empty() => Some(*id),
                    _ => None,
                });
                match owner {
                    Some(id) => {
                        self.call_member(id, self.own_object(id), name, &explicit, arguments)
                    }
                    None => self.call_function(name, &explicit, arguments),
                }
            }
            ast::ExprKind::Member { object, name, arguments: explicit } => {
                let object = self.expression(object)?;
                let explicit = self.template_arguments(explicit.as_deref().unwrap_or_default())?;
                let arguments = self.expressions(arguments)?;
                match object.ty.struct_id().filter(|&id| !self.methods(id, name).is_empty()) {
                    Some(id) => self.call_member(id, Some(object), name, &explicit, arguments),
                    None => {
                        let member = self.member(object, name)?;
                        self.call_value(member, arguments)
                    }
                }
            }
            ast::ExprKind::Scoped { owner, name } => {
                let Some(id) = self.resolve(owner)?.struct_id() else {
                    return self.error(format!("There is no function `{name}` in this type."));
                };
                let arguments = self.expressions(arguments)?;
                self.call_member(id, self.own_object(id), name, &[], arguments)
            }
            _ => {
                let callee = self.expression(callee)?;
                let arguments = self.expressions(arguments)?;
                self.call_value(callee, arguments)
            }
        }
    }

    pub(super) fn call_value(&mut self, callee: Expr, arguments: Vec<Expr>) -> Checked<Expr> {
        match callee.ty.struct_id() {
            Some(id) => self.call_member(id, Some(callee), ast::CALL, &[], arguments),
            None => self
                .error(format!("This is `{}`, which cannot be called.", self.name_of(&callee.ty))),
        }
    }

    pub(super) fn call_member(
        &mut self,
        id: StructId,
        object: Option<Expr>,
        name: &str,
        explicit: &[Given],
        arguments: Vec<Expr>,
    ) -> Checked<Expr> {
        let methods = self.methods(id, name);
        if methods.is_empty() {
            return self.lacks_member(id, name);
        }
        let operands = Operand::all(&arguments);
        let is_object_const = object.as_ref().is_some_and(|object| object.ty.qualifiers.is_const);
        let call = Use { explicit, is_object_const, ..Use::new(name, Some(id), &operands) };
        let chosen = self.choose(call, &methods)?;
        self.invoke(chosen, object, arguments)
    }

    /// Calls the conversion operator that gives a `to`, or else the first.
    pub(super) fn call_conversion(
        &mut self,
        id: StructId,
        object: Expr,
        to: &Type,
    ) -> Checked<Expr> {
        let methods = self.methods(id, ast::CONVERSION);
        let fitting = self.within(self.classes[id.0].env.clone(), |this| {
            methods
                .iter()
                .find(|method| this.resolve(&method.result).is_ok_and(|ty| ty.is_like(to)))
        });
        let method = Rc::clone(fitting.unwrap_or(&methods[0]));
        let chosen = self.choose(Use::new(ast::CONVERSION, Some(id), &[]), &[method])?;
        self.invoke(chosen, Some(object), vec![])
    }

    /// A function is also found in the namespace of a type that it is given.
    fn candidates(&self, name: &str) -> Vec<Rc<ast::Function>> {
        let mut named = self.functions_named(name);
        // A kernel's own `toupper` does not compete with the host's.
        if !self.body.is_host_code && named.iter().any(|own| own.specifiers.is_device) {
            named.retain(|function| !(function.is_library && function.specifiers.is_host));
        }
        if !named.is_empty() || self.is_in_library {
            return named;
        }
        let has_name = |function: &&Rc<ast::Function>| {
            function.name.rsplit_once("::").is_some_and(|(_, own)| own == name)
        };
        self.syntax.globals.functions().filter(has_name).cloned().collect()
    }

    pub(super) fn call_function(
        &mut self,
        name: &str,
        explicit: &[Given],
        arguments: Vec<Expr>,
    ) -> Checked<Expr> {
        let candidates = self.candidates(name);
        if candidates.is_empty() {
            return self.intrinsic(name, arguments);
        }
        let operands = Operand::all(&arguments);
        let chosen =
            self.choose(Use { explicit, ..Use::new(name, None, &operands) }, &candidates)?;
        let specifiers = &chosen.function.specifiers;
        if specifiers.is_task || (specifiers.is_kernel && self.is(Language::Cuda)) {
            return self.error(format!("`{name}` has to be launched, and cannot be called."));
        }
        match chosen.each {
            Some(components @ Components { len: 2.., .. }) => {
                self.invoke_on_each(chosen, components, arguments)
            }
            _ => self.invoke(chosen, None, arguments),
        }
    }

    pub(super) fn invoke(
        &mut self,
        chosen: Chosen,
        object: Option<Expr>,
        arguments: Vec<Expr>,
    ) -> Checked<Expr> {
        let Bound { function, arguments } = self.bind_arguments(chosen, object, arguments)?;
        let is_literal = |argument: &Expr| self.is_literal(argument);
        let callee = self.module.function(function);
        let may_fold = callee.is_constexpr && arguments.iter().all(is_literal);
        let kind = ExprKind::Call { function, arguments };
        if callee.returns_reference {
            return Ok(Expr::place(kind, callee.result.clone(), false));
        }
        let call = Expr::value(kind, callee.result.plain(callee.result.varies()));
        Ok(match may_fold.then(|| self.evaluate(&call)).flatten() {
            Some(bytes) => Expr::value(ExprKind::Constant(bytes), call.ty),
            None => call,
        })
    }

    /// A constant that is not read from a variable, which a learner would want to see read.
    fn is_literal(&self, argument: &Expr) -> bool {
        let mut inner = argument.core();
        while let ExprKind::Convert(operand) = &inner.kind {
            inner = operand.core();
        }
        !inner.is_place()
            && !matches!(inner.kind, ExprKind::Load(_))
            && self.evaluate(argument).is_some()
    }

    fn invoke_on_each(
        &mut self,
        mut chosen: Chosen,
        Components { scalar, len }: Components,
        arguments: Vec<Expr>,
    ) -> Checked<Expr> {
        let function = self.instance_for(&mut chosen, false, &Operand::all(&arguments))?;
        let mut converted = vec![];
        for (argument, ty) in arguments.into_iter().zip(&chosen.parameters) {
            let whole = match (&argument.ty.kind, ty.scalar()) {
                (Kind::Vector(..), Some(component)) => Type::vector(component, len),
                _ if ty.is_pointer() => argument.ty.clone(),
                _ => ty.clone(),
            };
            let argument = self.loaded(argument)?;
            converted.push(if argument.ty.is_like(&whole) || whole.is_array() {
                argument
            } else {
                Expr::value(ExprKind::Convert(argument.into()), whole)
            });
        }
        let result = self.module.function(function).result.clone();
        let kind = ExprKind::CallEach { function, arguments: converted, len };
        let Some(own) = result.scalar() else { return Ok(Expr::value(kind, result)) };
        let call = Expr::value(kind, Type::vector(own, len).plain(result.varies()));
        Ok(if own == Scalar::Bool { self.truths(scalar, call) } else { call })
    }

    /// A library function's parameter is varying wherever its argument is, and an error inside it
    /// means that it does not take these arguments.
    fn instance_for(
        &mut self,
        chosen: &mut Chosen,
        has_object: bool,
        arguments: &[Operand],
    ) -> Checked<FunctionId> {
        if !chosen.function.is_library {
            return self.instance(chosen, has_object);
        }
        for (ty, argument) in chosen.parameters.iter_mut().zip(arguments) {
            let varying = argument.varies.then_some(true);
            *ty = ty.clone().qualified(Qualifiers { varying, ..Qualifiers::default() });
        }
        match self.instance(chosen, has_object) {
            Err(Problem::New(error))
                if error.kind == finding::Kind::CompileError
                    && error.labels[0].span == self.span
                    && error.help.is_none() =>
            {
                let decayed: Vec<Operand> =
                    arguments.iter().map(|own| own.with_type(own.type_as(false))).collect();
                self.refuse(chosen.function.name.trim_start_matches("operator "), &decayed)
            }
            outcome => outcome,
        }
    }

    pub(super) fn bind_arguments(
        &mut self,
        mut chosen: Chosen,
        object: Option<Expr>,
        mut arguments: Vec<Expr>,
    ) -> Checked<Bound> {
        let function =
            self.instance_for(&mut chosen, object.is_some(), &Operand::all(&arguments))?;
        for default in &chosen.defaults {
            arguments.push(self.in_scope_of(&chosen, |this| this.expression(default))?);
        }
        let mut bound: Vec<Expr> = object.into_iter().collect();
        let parameters = chosen.function.parameters.iter().zip(&chosen.parameters);
        for ((declared, ty), argument) in parameters.zip(arguments) {
            let is_library = self.is_in_library || chosen.function.is_library;
            bound.push(self.as_library(is_library, |this| this.initial(declared, ty, argument))?);
        }
        Ok(Bound { function, arguments: bound })
    }

    /// CUDA's `kernel<<<grid, block, shared_bytes, stream>>>(arguments)`.
    pub(super) fn launch_kernel(
        &mut self,
        kernel: &ast::Expr,
        configuration: &[ast::Expr],
        arguments: &[ast::Expr],
    ) -> Checked<Expr> {
        let ast::ExprKind::Name { name, arguments: explicit } = &kernel.kind else {
            return self.unsupported("function pointers (a launch through one)");
        };
        let [grid, block, rest @ ..] = configuration else {
            return self.error("A launch needs a grid and a block: `<<<blocks, threads>>>`.");
        };
        if rest.len() > 2 {
            return self
                .error("A launch takes a grid, a block, shared bytes and a stream at most.");
        }
        let candidates = self.candidates(name);
        if candidates.is_empty() {
            self.at(kernel.span, |this| this.named(name))?;
            return self.unsupported("function pointers (a launch through one)");
        }
        let dim3 = self.resolve(&TypeName::named("dim3".into(), Default::default()))?;
        let grid = self.expression_as(grid, &dim3)?;
        let block = self.expression_as(block, &dim3)?;
        let shared_bytes =
            rest.first().map(|bytes| self.expression_as(bytes, &Scalar::U64.into())).transpose()?;
        let stream = rest.get(1).map(|stream| self.expression(stream)).transpose()?;
        let explicit = self.template_arguments(explicit.as_deref().unwrap_or_default())?;
        let arguments = self.expressions(arguments)?;
        let operands = Operand::all(&arguments);
        let call = Use { explicit: &explicit, ..Use::new(name, None, &operands) };
        let chosen = self.choose(call, &candidates)?;
        if !chosen.function.specifiers.is_kernel {
            let message = format!("`{name}` is not a kernel, so it cannot be launched.");
            return self.error_with(message, "Put `__global__` before it.");
        }
        let Bound { function, arguments } = self.bind_arguments(chosen, None, arguments)?;
        let launch = Launch { kernel: function, grid, block, shared_bytes, stream, arguments };
        Ok(Expr::value(ExprKind::Launch(launch.into()), Kind::Void))
    }

    /// ISPC's `launch[counts] task(arguments)`.
    pub(super) fn launch_tasks(
        &mut self,
        name: &Name,
        counts: &[ast::Expr],
        arguments: &[ast::Expr],
    ) -> Checked<Expr> {
        let mut tasks = self.functions_named(name);
        tasks.retain(|function| function.specifiers.is_task);
        if tasks.is_empty() || counts.len() > 3 {
            return self.error(format!(
                "`launch` takes up to three counts and a function marked `task`, which `{name}` is \
                 not."
            ));
        }
        let whole = Type::from(Scalar::I32).qualified(self.uniform());
        let number = |value: u32| Expr::number(Scalar::I32, value.into());
        let mut workgroups = vec![number(1); 3];
        for (count, written) in workgroups.iter_mut().zip(counts) {
            let left = self.expression_as(written, &whole)?.into();
            let kind = ExprKind::Binary { op: Op::Max, left, right: number(0).into() };
            *count = Expr::value(kind, Scalar::I32);
        }
        let arguments = self.expressions(arguments)?;
        let operands = Operand::all(&arguments);
        let chosen = self.choose(Use::new(name, None, &operands), &tasks)?;
        if operands.iter().any(|operand| operand.type_as(false).varies() && !operand.ty.is_array())
        {
            return self.unsupported("varying arguments to a task");
        }
        let bound = self.bind_arguments(chosen, None, arguments)?;
        Ok(self.dispatch(vec![number(self.syntax.width), number(1), number(1)], workgroups, bound))
    }

    /// The library's `__launch(size x, y, z, workgroups x, y, z, lambda)`.
    pub(super) fn launch_lambda(&mut self, mut arguments: Vec<Expr>) -> Checked<Expr> {
        let lambda = arguments.pop().ok_or(Problem::Reported)?;
        let id = lambda.ty.struct_id().ok_or(Problem::Reported)?;
        self.check_launched_lambda(id)?;
        let methods = self.methods(id, ast::CALL);
        let chosen = self.choose(Use::new(ast::CALL, Some(id), &[]), &methods)?;
        let bound = self.bind_arguments(chosen, Some(load(lambda)), vec![])?;
        let workgroups = arguments.split_off(3);
        Ok(self.dispatch(arguments, workgroups, bound))
    }

    fn dispatch(&mut self, size: Vec<Expr>, workgroups: Vec<Expr>, bound: Bound) -> Expr {
        self.body.dispatches = true;
        let Bound { function, arguments } = bound;
        let dispatch = Dispatch { size, workgroups, function, arguments };
        Expr::value(ExprKind::Dispatch(dispatch.into()), Kind::Void)
    }
}
