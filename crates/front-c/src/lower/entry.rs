//! The kernel that an experiment names: what it asks for, and lowering it with the experiment's arguments.

use super::overload::Chosen;
use super::template::{Deduction, Given};
use super::*;
use crate::{parse, preprocess::Preprocessor, token};
use ast::{Statement, StatementKind};
use front::{Failure, Interface, Lowered, Parameter, Role, check_workgroup_size, choose_entry};

/// What the source's own host code says of a launch.
#[derive(Default)]
struct Launch {
    generics: Vec<Given>,
    /// The grid, the block and the bytes of dynamic shared memory, as far as they are constant.
    configuration: Vec<Option<[u32; 3]>>,
    /// A number's bits, or the bytes allocated for a pointer.
    arguments: Vec<Option<(Type, u64)>>,
}

impl Unit {
    /// A template is offered with the arguments that the host code gives it, or failing that with made-up ones.
    pub fn entries(&self) -> Vec<String> {
        let setup = Setup::default();
        let entry = |kernel: &Rc<Function>| {
            let mut lowerer = Lowerer::new(self, &setup, Builder::default());
            let launched = lowerer.find_launch(&kernel.name).unwrap_or_default().generics;
            let argument = |(index, generic): (usize, &ast::Generic)| match launched.get(index) {
                Some(Given::Type(ty)) => Some(lowerer.name_of(ty)),
                Some(Given::Value(value)) => Some(value.to_string()),
                None => generic
                    .default
                    .is_none()
                    .then(|| if generic.ty.is_some() { "32" } else { "int" }.into()),
            };
            let arguments: Vec<String> =
                kernel.generics.iter().enumerate().filter_map(argument).collect();
            if arguments.is_empty() {
                kernel.name.to_string()
            } else {
                format!("{}<{}>", kernel.name, arguments.join(","))
            }
        };
        self.kernels().into_iter().map(entry).collect()
    }

    pub fn interface(&self, setup: &Setup) -> Result<Interface, Failure> {
        let mut lowerer = Lowerer::new(self, setup, Builder::default());
        let chosen = lowerer.entry()?;
        let (function, launch) =
            (&chosen.function, lowerer.find_launch(&chosen.function.name).unwrap_or_default());
        let mut parameters = vec![];
        for (index, (declared, ty)) in
            function.parameters.iter().zip(&chosen.parameters).enumerate()
        {
            let suggested = launch
                .arguments
                .get(index)
                .cloned()
                .flatten()
                .and_then(|(from, bits)| Some(from.scalar()?.widened().to_f64(bits)));
            for (name, ty) in lowerer.parts(declared.name.clone(), ty) {
                parameters.push(Parameter {
                    suggested,
                    ..lowerer.at(declared.span, |this| this.parameter(declared, &name, &ty))?
                });
            }
        }
        for declaration in &self.globals.in_order {
            if let Declaration::Variable(global) = declaration
                && global.value.is_none()
                && let Ok(ty) = lowerer.resolve(&global.ty)
                && ty.qualifiers.space == AddressSpace::Constant
            {
                parameters.push(Parameter::new(&global.name, lowerer.layout(&ty), Role::Input));
            }
        }
        let stated = |index: usize| launch.configuration.get(index).copied().flatten();
        let gang = (self.language == Language::Ispc).then_some([2 * self.width, 1, 1]);
        Ok(Interface {
            entries: self.entries(),
            entry: function.name.to_string(),
            parameters,
            workgroup_size: lowerer.required_size(function)?.or(stated(1)).or(gang),
            workgroups: stated(0),
            overrides: setup.overrides.keys().map(|name| (name.clone(), true)).collect(),
            needs_shared_bytes: self
                .source
                .text()
                .lines()
                .any(|line| line.contains("extern") && line.contains("__shared__")),
            shared_bytes: stated(2).map(|[bytes, ..]| bytes),
        })
    }

    pub fn lower(&self, linker: &mut Linker, setup: &Setup) -> Result<Lowered, Failure> {
        let mut marks = FxHashSet::default();
        loop {
            let mut lowerer = Lowerer::new(
                self,
                setup,
                Builder::new(linker.program.memories.clone(), "", [1; 3]),
            );
            let (known, is_host) =
                (marks.len(), self.language == Language::Amp || marks.contains(&Mark::Launches));
            (lowerer.linker, lowerer.marks, lowerer.is_host) = (Some(&*linker), marks, is_host);
            lowerer.kernel()?;
            let Lowerer { b, mut launched, errors, .. } = lowerer;
            marks = lowerer.marks;
            if !errors.is_empty() && marks.len() == known {
                return Err(Failure::Kernel(errors));
            } else if marks.len() == known {
                launched.push(b.kernel);
                let kernels;
                (linker.program.memories, kernels) = crate::pointers::resolve(b.memories, launched);
                let last = kernels
                    .into_iter()
                    .try_fold(Default::default(), |_, kernel| linker.add(kernel))?;
                return Ok(if is_host { Lowered::Host(last) } else { Lowered::Kernel(last) });
            }
        }
    }
}

impl Lowerer<'_> {
    fn entry(&mut self) -> Result<Chosen, Failure> {
        let (unit, kernels) = (self.unit, self.unit.kernels());
        let names: Vec<String> = kernels.iter().map(|kernel| kernel.name.to_string()).collect();
        let written = self.setup.entry.as_deref().unwrap_or_default();
        let (stem, arguments) = written.split_at(written.find('<').unwrap_or(written.len()));
        let marker =
            ["", "`__kernel`", "`__global__`", "`export`", "as calling `parallel_for_each`"]
                [self.language as usize];
        let function =
            kernels[choose_entry(&names, self.setup.entry.as_ref().map(|_| stem.trim()), marker)?];
        self.b.span = function.span;
        let tokens = token::lines(arguments, |_| function.span)
            .and_then(|lines| Preprocessor::new(unit.macros.clone(), &|_| 0).run(lines));
        let arguments = tokens.and_then(|tokens| {
            parse::template_arguments(
                tokens,
                self.language,
                &unit.library.names,
                unit.names.clone(),
            )
        });
        let bound = arguments.and_then(|it| self.template_arguments(&it)).and_then(|it| {
            self.complete(&function.name, Deduction::new(&function.generics, &it), Env::default())
        });
        self.env = bound
            .map_err(|error| {
                format!(
                    "`entry` is `{written}`, which does not fit the kernel's template. {}",
                    error.message
                )
            })?
            .0;
        let parameters = function
            .parameters
            .iter()
            .map(|it| self.at(it.span, |this| this.resolve_parameter(&it.ty)))
            .collect::<Found<_>>()?;
        Ok(Chosen {
            function: Rc::clone(function),
            env: self.env.clone(),
            parameters,
            defaults: vec![],
            each: None,
        })
    }

    fn required_size(&mut self, function: &Function) -> Found<Option<[u32; 3]>> {
        let Some(stated) = &function.specifiers.workgroup_size else { return Ok(None) };
        let mut size = [1; 3];
        for (axis, expr) in size.iter_mut().zip(stated.iter()) {
            *axis = self.constant_integer(expr)? as u32;
        }
        Ok(Some(size))
    }

    /// The type of a buffer's elements, if a parameter of type `ty` stands for one.
    fn buffer_element(&self, ty: &Type) -> Option<Type> {
        match ty.kind {
            Kind::Struct(id) if self.structs[id].declaration.is_library => {
                let (own, is_flat) = (
                    &self.structs[id],
                    self.structs[id]
                        .arguments
                        .get(1)
                        .is_none_or(|rank| *rank == template::Given::Value(1)),
                );
                match &*self.name_of(ty) {
                    "vector" | "array" if is_flat => {
                        Some(own.fields[0].ty.element()?.qualified(ty.qualifiers))
                    }
                    // A view's own `const` does not reach its elements.
                    "array_view" if is_flat => own.fields[0].ty.element(),
                    _ => None,
                }
            }
            _ => ty.element().filter(|_| ty.is_pointer()),
        }
    }

    /// A struct with pointers in it takes an argument for each field, such as `matrix.elements`.
    fn parts(&self, name: Name, ty: &Type) -> Vec<(Name, Type)> {
        match ty.kind {
            Kind::Struct(id) if self.holds_pointer(ty) && self.is(Language::Cuda) => self.structs
                [id]
                .fields
                .iter()
                .flat_map(|field| {
                    self.parts(format!("{name}.{}", field.declaration.name).into(), &field.ty)
                })
                .collect(),
            _ => vec![(name, ty.clone())],
        }
    }

    fn parameter(&mut self, declared: &ast::Variable, name: &str, ty: &Type) -> Found<Parameter> {
        let element = self.buffer_element(ty);
        let held = element.clone().unwrap_or(ty.clone());
        let Qualifiers { space, is_const, .. } = held.qualifiers;
        let role = match space {
            _ if ty.varies() => {
                return self.error_with(
                    format!("An `export` function is called from scalar code, so `{name}` must be uniform."),
                    "Put `uniform` before its type, and for a pointer after the `*` too.",
                );
            }
            _ if held.varies() => return self.unsupported("buffers of varying values"),
            _ if self.holds_pointer(&held) => {
                return self
                    .unsupported(format!("parameters with pointers inside them (`{name}`)"));
            }
            _ if element.is_none() && !declared.ty.referent().1 => Role::Value,
            AddressSpace::Private if self.is(Language::Opencl) => {
                return self.error(format!(
                    "`{name}` must point to `__global`, `__constant` or `__local` memory."
                ));
            }
            AddressSpace::Local => Role::Local,
            _ if is_const || space == AddressSpace::Constant => Role::Input,
            _ => Role::Output,
        };
        let held = if held.kind == Kind::Void { Scalar::U8.into() } else { held };
        let layout = if element.is_some() {
            ir::Type::array(self.layout(&held), 0, self.size_of(&held)? as u32)
        } else {
            self.layout(&held)
        };
        Ok(Parameter::new(name, layout, role))
    }

    fn argument(
        &mut self,
        declared: &ast::Variable,
        name: &str,
        ty: &Type,
        linker: &Linker,
    ) -> Result<Value, Failure> {
        let (parameter, sizes) = (self.parameter(declared, name, ty)?, &self.setup.sizes);
        let given =
            || linker.argument(&parameter, self.setup).map(|index| &linker.experiment.args[index]);
        let memory = match parameter.role {
            Role::Value if parameter.ty.scalar_count() == 0 => {
                return Ok(Value::new(ty.clone(), vec![]));
            }
            Role::Value => {
                return Ok(self.constant(
                    ty,
                    &given()?
                        .scalars(sizes, &parameter.ty)
                        .map_err(|reason| format!("`{}`: {reason}", parameter.name))?,
                ));
            }
            Role::Local => {
                let size = u32::try_from(given()?.size(sizes)?).unwrap_or(u32::MAX);
                let memory = self.b.memory(
                    &parameter.name,
                    &parameter.ty,
                    Space::Workgroup,
                    Contents::Unwritten,
                );
                self.b.memories[memory.index()].size = size;
                memory
            }
            Role::Input | Role::Output => {
                linker.buffer(&mut self.b.memories, &parameter, declared.span, self.setup)?
            }
        };
        let Some(element) = self.buffer_element(ty) else { return Ok(self.whole(ty, memory)) };
        let first = self.whole(&element, memory);
        let mut registers = self.address_of(first).and_then(|pointer| self.read(&pointer))?;
        if !ty.is_pointer() {
            registers.push(self.b.constant(
                Scalar::I32,
                (self.b.memories[memory.index()].size / self.stride(&element)).into(),
            ));
        }
        Ok(Value::new(ty.clone(), registers))
    }

    fn kernel(&mut self) -> Result<(), Failure> {
        let chosen = self.entry()?;
        let (function, Some(linker)) = (&chosen.function, self.linker) else { return Ok(()) };
        let size = match (self.language, self.required_size(function)?, self.setup.workgroup_size) {
            (Language::Ispc, ..) => [self.unit.width, 1, 1],
            (Language::Amp, ..) => [1; 3],
            (_, Some(required), Some(given)) if required != given => {
                return Err(format!(
                    "`workgroup_size` is {given:?}, but the kernel requires {required:?}."
                )
                .into());
            }
            (_, required, given) => {
                required.or(given).ok_or("The experiment needs a `workgroup_size`.".to_owned())?
            }
        };
        check_workgroup_size(size)?;
        let kernel = &mut self.b.kernel;
        (kernel.name, kernel.workgroup_size) = (function.name.to_string(), size);
        kernel.lock_step = self.language == Language::Ispc;
        self.frame.is_kernel = true;
        for (declared, ty) in function.parameters.iter().zip(&chosen.parameters) {
            self.parts(declared.name.clone(), ty).iter().try_for_each(|(name, ty)| {
                self.at(declared.span, |this| this.parameter(declared, name, ty).map(drop))
            })?;
        }
        function.errors.iter().for_each(|error| self.report(error.clone()));
        for declaration in
            self.unit.globals.in_order.iter().filter(|it| matches!(it, Declaration::Assertion(..)))
        {
            _ = self.declare(declaration).map_err(|error| self.report(*error));
        }
        for (declared, ty) in function.parameters.iter().zip(&chosen.parameters) {
            self.b.span = declared.span;
            let mut parts = self
                .parts(declared.name.clone(), ty)
                .iter()
                .map(|(name, ty)| self.argument(declared, name, ty, linker))
                .collect::<Result<Vec<_>, _>>()?;
            let value = match &parts[..] {
                [only] if only.ty == *ty => parts.remove(0),
                _ => Value::new(
                    ty.clone(),
                    parts.iter().map(|part| self.read(part)).collect::<Found<Vec<_>>>()?.concat(),
                ),
            };
            let variable = self.bound(declared, ty, value, declared.span)?;
            // A value is compiled in, but to the language it is no constant.
            if ty.qualifiers.is_const && !self.holds_pointer(ty) && !self.is_host {
                self.lose(self.memory_of(&variable));
            }
            self.env.bind(&declared.name, Symbol::Value(variable));
        }
        self.b.span = function.span;
        if function.errors.is_empty() {
            self.body(function)?;
        }
        if self.frame.result_type.as_ref().is_some_and(|ty| ty.kind != Kind::Void)
            && self.language.has_grid()
        {
            self.report(*Finding::error(
                function.span,
                "A kernel returns `void`. Write its results to a buffer.",
            ));
        }
        Ok(())
    }

    /// Works through CUDA's host code as far as it is constant, up to a launch of `kernel`.
    fn find_launch(&mut self, kernel: &Name) -> Option<Launch> {
        let hosts = self.unit.globals.functions().filter(|it| {
            self.language == Language::Cuda
                && !it.specifiers.is_kernel
                && it.mentions.contains(kernel)
        });
        hosts.collect::<Vec<_>>().into_iter().find_map(|host| {
            self.scratch(true, |this| {
                Ok(this.within(Env::default(), |this| {
                    this.walk_host(host.body.as_deref()?, kernel, &mut FxHashMap::default())
                }))
            })
            .ok()?
        })
    }

    fn walk_host(
        &mut self,
        statements: &[Statement],
        kernel: &Name,
        allocated: &mut FxHashMap<Name, (Type, u64)>,
    ) -> Option<Launch> {
        statements.iter().find_map(|statement| match &statement.kind {
            StatementKind::Block(inner) => self.walk_host(inner, kernel, allocated),
            StatementKind::Loop(repeat) => {
                self.walk_host(std::slice::from_ref(&repeat.body), kernel, allocated)
            }
            StatementKind::If { then, .. } => {
                self.walk_host(std::slice::from_ref(then), kernel, allocated)
            }
            StatementKind::Declarations(declarations) => {
                declarations.iter().find_map(|declaration| {
                    if let Declaration::Variable(variable) = declaration {
                        variable
                            .value
                            .iter()
                            .for_each(|value| self.note_allocation(value, allocated));
                    }
                    self.declare(declaration).ok().and(None)
                })
            }
            StatementKind::Expr(Expr {
                kind: ExprKind::Launch { kernel: named, configuration, arguments },
                ..
            }) => {
                let ExprKind::Name(name, generics) = &named.kind else { return None };
                let dim3 = self
                    .resolve(&TypeName::Named("dim3".into(), None, Span::default()))
                    .ok()
                    .filter(|_| name == kernel)?;
                let mut axes = |expr| {
                    self.fold(|this| {
                        this.expression(expr).and_then(|value| this.construct(&dim3, vec![value]))
                    })
                    .ok()
                    .map(|(_, bits)| [0, 1, 2].map(|axis| bits[axis] as u32))
                };
                let configuration = configuration.iter().map(&mut axes).collect();
                let argument = |expr: &Expr| match &expr.kind {
                    ExprKind::Name(name, _) if allocated.contains_key(name) => {
                        allocated.get(name).cloned()
                    }
                    _ => self.constant_number(expr),
                };
                let arguments = arguments.iter().map(argument).collect();
                Some(Launch {
                    generics: self
                        .template_arguments(generics.as_deref().unwrap_or_default())
                        .unwrap_or_default(),
                    configuration,
                    arguments,
                })
            }
            StatementKind::Expr(expr) => {
                self.note_allocation(expr, allocated);
                self.expression(expr).ok().and(None)
            }
            _ => None,
        })
    }

    fn constant_number(&mut self, expr: &Expr) -> Option<(Type, u64)> {
        self.fold(|this| this.expression(expr))
            .ok()
            .filter(|(ty, _)| ty.scalar().is_some())
            .map(|(ty, bits)| (ty, bits[0]))
    }

    /// Finds `cudaMalloc(&pointer, bytes)`, also inside a call that checks its result.
    fn note_allocation(&mut self, expr: &Expr, allocated: &mut FxHashMap<Name, (Type, u64)>) {
        let ExprKind::Call(callee, arguments) = &expr.kind else { return };
        arguments.iter().for_each(|inner| self.note_allocation(inner, allocated));
        if let (ExprKind::Name(function, _), [pointer, bytes, ..]) = (&callee.kind, &arguments[..])
            && function.starts_with("cudaMalloc")
        {
            let mut inner = pointer;
            while let ExprKind::Cast(_, operand) | ExprKind::Unary(_, operand) = &inner.kind {
                inner = operand;
            }
            if let ExprKind::Name(name, _) = &inner.kind {
                allocated.extend(self.constant_number(bytes).map(|bytes| (name.clone(), bytes)));
            }
        }
    }
}
