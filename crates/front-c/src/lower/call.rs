//! Calls, each inlined where it is made.

use super::overload::{Chosen, component_type};
use super::template::Given;
use super::*;

impl Lowerer<'_> {
    pub(super) fn call(&mut self, callee: &Expr, arguments: &[Expr]) -> Found<Value> {
        match &callee.kind {
            ExprKind::Name(name, explicit) if self.lookup(name)?.is_none() => {
                let explicit = self.template_arguments(explicit.as_deref().unwrap_or_default())?;
                let arguments = self.expressions(arguments)?;
                let owner = self.env.iter().find_map(|(_, symbol)| match symbol {
                    Symbol::Members(id, object) if !self.methods(*id, name).is_empty() => {
                        Some((*id, object.clone()))
                    }
                    _ => None,
                });
                match owner {
                    Some((id, object)) => self.call_member(id, object, name, &explicit, arguments),
                    None => self.call_function(name, &explicit, arguments),
                }
            }
            ExprKind::Member(object, name, explicit) => {
                let (object, explicit) = (
                    self.expression(object)?,
                    self.template_arguments(explicit.as_deref().unwrap_or_default())?,
                );
                let arguments = self.expressions(arguments)?;
                match object.ty.kind {
                    Kind::Struct(id) if !self.methods(id, name).is_empty() => {
                        self.call_member(id, Some(object), name, &explicit, arguments)
                    }
                    _ => self
                        .member(object, name)
                        .and_then(|member| self.call_value(member, arguments)),
                }
            }
            ExprKind::Scoped(owner, name) => match self.resolve(owner)?.kind {
                Kind::Struct(id) => self
                    .expressions(arguments)
                    .and_then(|arguments| self.call_member(id, None, name, &[], arguments)),
                _ => self.error(format!("There is no function `{name}` in this type.")),
            },
            _ => {
                let (callee, arguments) = (self.expression(callee)?, self.expressions(arguments)?);
                self.call_value(callee, arguments)
            }
        }
    }

    pub(super) fn call_value(&mut self, callee: Value, arguments: Vec<Value>) -> Found<Value> {
        match callee.ty.kind {
            Kind::Closure(id) => {
                let (function, env) = self.closures[id].entry();
                self.choose("lambda", &[function], &env, &[], &arguments, true)
                    .and_then(|chosen| self.inline(chosen, None, arguments))
            }
            Kind::Struct(id) => self.call_member(id, Some(callee), "operator()", &[], arguments),
            _ => self
                .error(format!("This is `{}`, which cannot be called.", self.name_of(&callee.ty))),
        }
    }

    fn call_member(
        &mut self,
        id: usize,
        object: Option<Value>,
        name: &str,
        explicit: &[Given],
        arguments: Vec<Value>,
    ) -> Found<Value> {
        let methods = self.methods(id, name);
        if methods.is_empty() {
            return self.lacks_member(id, name, "");
        }
        let chosen =
            self.choose(name, &methods, &self.structs[id].env.clone(), explicit, &arguments, true)?;
        self.inline(chosen, object, arguments)
    }

    pub(super) fn call_method(
        &mut self,
        object: Value,
        name: &str,
        methods: &[Rc<Function>],
        explicit: &[Given],
        arguments: Vec<Value>,
    ) -> Found<Value> {
        let env = if let Kind::Struct(id) = object.ty.kind {
            self.structs[id].env.clone()
        } else {
            Env::default()
        };
        self.choose(name, methods, &env, explicit, &arguments, true)
            .and_then(|chosen| self.inline(chosen, Some(object), arguments))
    }

    pub(super) fn call_function(
        &mut self,
        name: &str,
        explicit: &[Given],
        arguments: Vec<Value>,
    ) -> Found<Value> {
        let mut candidates: Vec<_> =
            self.declarations(name).filter_map(Declaration::function).cloned().collect();
        // A function is also found in the namespace of a type that it is given.
        if candidates.is_empty() {
            candidates.extend(
                self.unit
                    .globals
                    .functions()
                    .filter(|it| it.name.rsplit_once("::").is_some_and(|(_, own)| own == name))
                    .cloned(),
            );
        }
        if candidates.is_empty() {
            return self.intrinsic(name, arguments);
        }
        let chosen = self.choose(name, &candidates, &Env::default(), explicit, &arguments, true)?;
        if chosen.function.specifiers.is_task
            || (chosen.function.specifiers.is_kernel && self.is(Language::Cuda))
        {
            return self.error(format!("`{name}` has to be launched, and cannot be called."));
        }
        let Some((scalar, len @ 2..)) = chosen.each else {
            return self.inline(chosen, None, arguments);
        };
        let arguments = arguments
            .into_iter()
            .map(|argument| self.loaded(argument))
            .collect::<Found<Vec<_>>>()?;
        let (mut registers, mut result) = (vec![], Value::void());
        for index in 0..len {
            let components = arguments
                .iter()
                .map(|argument| self.component(argument, index))
                .collect::<Found<_>>()?;
            result = self.inline(chosen.clone(), None, components)?;
            registers.extend(self.read(&result)?);
        }
        Ok(match result.ty.scalar() {
            Some(Scalar::Bool) => self.truths(scalar, registers),
            Some(own) => Value::new(Type::vector(own, len).plain(result.varies()), registers),
            None => result,
        })
    }

    fn component(&mut self, argument: &Value, index: usize) -> Found<Value> {
        let mut registers = self.read(argument)?;
        match (&argument.ty.kind, argument.ty.element().map(|element| element.kind)) {
            (Kind::Vector(..), _) => registers = vec![registers[index]],
            (_, Some(Kind::Vector(scalar, _))) => {
                registers[0] = self.b.with(Op::Add, registers[0], index as u32 * scalar.size())
            }
            _ => {}
        }
        Ok(Value::new(component_type(&argument.ty), registers))
    }

    pub(super) fn inline(
        &mut self,
        chosen: Chosen,
        object: Option<Value>,
        arguments: Vec<Value>,
    ) -> Found<Value> {
        let function = Rc::clone(&chosen.function);
        let ast::Specifiers { is_device, is_constexpr, is_kernel, .. } = function.specifiers;
        let is_host_only = !(is_device
            || is_constexpr
            || is_kernel
            || function.is_library
            || *function.name == *"lambda"
            || function.mentions.is_empty());
        if is_host_only && self.language.is_cpp() && !self.is_host && !self.is_folding {
            let help = if self.is(Language::Cuda) {
                "Put `__device__` before it."
            } else {
                "Put `restrict(amp)` after its parameters."
            };
            return self.error_with(
                format!("`{}` is a host function, which a kernel cannot call.", function.name),
                help,
            );
        }
        if let Some(error) = function.errors.first() {
            return Err(error.clone().into());
        }
        let is_constant = |value: &Value| matches!(&value.at, At::Registers(registers) if registers.iter().all(|&reg| self.b.known(reg).is_some()));
        if is_constexpr
            && !self.is_folding
            && object.is_none()
            && arguments.iter().all(is_constant)
            && let Ok((ty, bits)) =
                self.fold(|this| this.inline(chosen.clone(), None, arguments.clone()))
        {
            return Ok(self.constant(&ty, &bits));
        }
        let exit = self.b.label();
        let frame = Frame {
            exit,
            is_library: function.is_library,
            epoch: self.epoch,
            masks: self.masks,
            is_kernel,
            ..Frame::default()
        };
        // The arguments are read as part of the caller's statement.
        let read = |(argument, parameter): (Value, &ast::Variable)| {
            if parameter.ty.referent().1 {
                Ok(argument)
            } else {
                self.copied(argument).and_then(|copy| self.loaded(copy))
            }
        };
        let given =
            arguments.into_iter().zip(&function.parameters).map(read).collect::<Found<Vec<_>>>()?;
        let (span, site, is_expanded, caller) =
            (self.b.span, self.b.site, self.is_expanded, std::mem::replace(&mut self.frame, frame));
        let calls = self.b.calls.len();
        self.b.calls.extend(self.is_shown().then(|| function.name.clone()));
        self.b.open();
        let outcome =
            self.within(chosen.env.clone(), |this| this.run(&chosen, object, given.clone()));
        let mut body = self.b.close();
        // Lanes that reach the end without a `return` find nothing in the result.
        if let Some(memory) = self
            .frame
            .result
            .as_ref()
            .and_then(Value::place)
            .map(|place| place.address.memory)
            .filter(|it| self.locals.contains_key(it))
        {
            self.b.memories[memory.index()].name = format!("{}(…)", function.name);
            body.insert(0, Stmt::Inst(Inst::Reset(memory), span));
        }
        self.b.labelled(exit, body);
        self.b.calls.truncate(calls);
        let callee = std::mem::replace(&mut self.frame, caller);
        (self.epoch, self.masks, self.leaving, self.is_expanded) =
            (callee.epoch, callee.masks, None, is_expanded);
        self.b.resume(site);
        self.b.span = span;
        match (outcome, callee.result, callee.result_type) {
            (Err(error), ..)
                if function.is_library
                    && error.kind == base::finding::Kind::CompileError
                    && error.labels[0].span == span
                    && error.help.is_none()
                    && !error.message.is_empty()
                    && !self.is_folding =>
            {
                self.refuse(function.name.trim_start_matches("operator "), &given)
            }
            (Err(error), ..) => Err(error),
            (_, Some(result), _) if callee.returns_reference && result.ty.is_pointer() => {
                self.dereference(result)
            }
            (_, Some(result), _) => self.loaded(result),
            (_, None, Some(ty)) if ty.kind != Kind::Void && self.errors.is_empty() => {
                self.error(format!("`{}` never returns a value.", function.name))
            }
            (_, None, ty)
                if self.errors.is_empty()
                    || ty.as_ref().is_some_and(|ty| ty.kind == Kind::Void) =>
            {
                Ok(Value::void())
            }
            _ => self.silent_error(),
        }
    }

    /// Binds the parameters and lowers the body, in the function's own frame.
    pub(super) fn run(
        &mut self,
        chosen: &Chosen,
        object: Option<Value>,
        mut arguments: Vec<Value>,
    ) -> Found<()> {
        let (function, call) = (&chosen.function, self.b.span);
        if self.is_shown() && *function.name != *"lambda" {
            self.b.scope = None;
        }
        for default in &chosen.defaults {
            arguments.push(self.expression(default)?);
        }
        let object = object
            .map(|object| {
                Ok::<_, Box<Finding>>(Value {
                    ty: object.ty.clone(),
                    at: At::Place(self.in_memory(object)?),
                })
            })
            .transpose()?;
        if let Some(object @ Value { ty: Type { kind: Kind::Struct(id), .. }, .. }) = &object {
            let this = self.address_of(object.clone())?;
            self.env.bind(&"this".into(), Symbol::Value(this));
            self.env.bind(&Name::default(), Symbol::Members(*id, Some(object.clone())));
        }
        for ((parameter, ty), argument) in
            function.parameters.iter().zip(&chosen.parameters).zip(arguments)
        {
            let value = self.bound(parameter, ty, argument, call)?;
            self.env.bind(&parameter.name, Symbol::Value(value));
        }
        if let (
            Some(object @ Value { ty: Type { kind: Kind::Struct(id), .. }, .. }),
            ast::CONSTRUCTOR,
        ) = (&object, &*function.name)
        {
            self.initialise_members(object, *id, &function.initialisers)?;
        }
        self.body(function)
    }

    pub(super) fn body(&mut self, function: &Function) -> Found<()> {
        self.frame.returns_reference = function.result.referent().1;
        if super::template::automatic(&function.result, &Kind::Void.into()).is_none() {
            self.frame.result_type =
                Some(self.at(function.span, |this| this.resolve_declared(&function.result))?);
        }
        self.statements(function.body.as_deref().unwrap_or_default())
    }

    pub(super) fn give_back(&mut self, value: Value) -> Found<()> {
        let ty = match self.frame.result_type.clone() {
            Some(ty) => ty,
            None => self
                .frame
                .result_type
                .insert(self.deduced(&TypeName::Auto, &value).unwrap_or(Kind::Void.into()))
                .clone(),
        };
        let varies = value.varies() || ty.varies();
        let result = match ty.kind {
            Kind::Void if value.ty.kind == Kind::Void => return Ok(()),
            Kind::Void => return self.error("A `void` function cannot return a value."),
            _ if self.frame.returns_reference => {
                self.address_of(Value { ty: value.ty.clone().qualified(ty.qualifiers), ..value })?
            }
            _ => Value::new(ty.plain(varies), self.convert(value, &ty)?),
        };
        // A function that can only end here needs no variable for its result.
        if self.frame.result.is_none() && self.epoch == self.frame.epoch {
            self.frame.result = Some(result);
            return Ok(());
        }
        if self.frame.result.is_none() {
            // A uniform result is the gang's, so the last `return` that any lane takes decides it.
            let (name, masks) =
                (Name::from("result"), std::mem::replace(&mut self.masks, self.frame.masks));
            let variable = self.variable(
                &if self.frame.is_library { Name::default() } else { name },
                &result.ty,
                false,
            );
            (self.frame.result, self.masks) = (Some(variable?), masks);
        }
        let (variable, registers) = (self.frame.result.clone(), self.read(&result)?);
        variable.inspect(|variable| self.store(variable, &registers));
        Ok(())
    }
}
