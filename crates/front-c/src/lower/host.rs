//! A program's host code: `main`, and every function that it reaches.
//!
//! Each stays a function. Its arguments and its result are scalars, with a pointer for a reference.

use super::call::{Outcome, returned_type};
use super::knowledge::Marks;
use super::{Binding, Context, Lowered, Lowerer, Place, Role};
use crate::Syntax;
use crate::parameters;
use crate::tree::{
    Expr, ExprKind, Function, FunctionId, Global, Home, Launch, Module, PrintTo, Storage,
};
use crate::types::Type;
use base::limits;
use indexmap::IndexSet;
use ir::host::{self, Callee, HostProgram, LaunchSite, Service, Symbol};
use ir::{Builder, Inst, MemoryId, Reg, Scalar};

/// A struct with more scalars than this is copied as bytes.
const MOST_COPIED_SCALARS: u64 = 16;

/// What the functions lowered so far have asked for.
#[derive(Default)]
pub(super) struct Calls {
    /// In the order of the host program's functions, after the first.
    functions: IndexSet<FunctionId>,
    kernels: IndexSet<FunctionId>,
    sites: Vec<LaunchSite>,
    symbols: Vec<Symbol>,
}

impl Calls {
    fn callee(&mut self, id: FunctionId) -> Callee {
        Callee::Function(1 + self.functions.insert_full(id).0)
    }
}

impl PrintTo {
    pub(super) fn service(self) -> Service {
        match self {
            PrintTo::Console => Service::Print,
            PrintTo::Stream => Service::PrintToStream,
            PrintTo::Text => Service::PrintToText,
            PrintTo::BoundedText => Service::PrintToBoundedText,
        }
    }
}

/// The host program, and the kernel of each of its launch sites.
pub fn lower_host(
    syntax: &Syntax,
    module: &Module,
    initialisers: &[FunctionId],
    main: FunctionId,
) -> Lowered<(HostProgram, Vec<FunctionId>)> {
    let source = &syntax.source;
    let context =
        Context { module, width: syntax.width, source, shared_bytes: 0, experiment: None };
    let start = Builder::new(vec![], "start", [1; 3]);
    let mut lowerer = Lowerer::new(context, Role::Host, module.function(main), start);
    lowerer.start(initialisers, main)?;
    let mut functions = vec![lowerer.finish(vec![], vec![])];
    while let Some(&id) = lowerer.host.functions.get_index(functions.len() - 1) {
        let function;
        (lowerer, function) = lower_function(lowerer, module.function(id))?;
        functions.push(function);
    }
    let Calls { kernels, sites, symbols, .. } = lowerer.host;
    let memories = lowerer.builder.memories;
    let program = HostProgram { source: source.clone(), memories, functions, sites, symbols };
    Ok((program, kernels.into_iter().collect()))
}

/// Lowers `function` until no walk learns anything new. A walk that is thrown away leaves its
/// memories, since the calls and globals that it met stay too.
fn lower_function<'a>(
    mut previous: Lowerer<'a>,
    function: &'a Function,
) -> Lowered<(Lowerer<'a>, host::Function)> {
    let mut marks = Marks::default();
    loop {
        let builder = Builder::new(previous.builder.memories, &function.name, [1; 3]);
        let mut lowerer = Lowerer::new(previous.context, Role::Host, function, builder);
        lowerer.host = previous.host;
        lowerer.globals = previous.globals;
        let known = marks.len();
        lowerer.knowledge.marks = marks;
        let (parameters, results) = lowerer.function()?;
        if lowerer.knowledge.marks.len() == known {
            let lowered = lowerer.finish(parameters, results);
            return Ok((lowerer, lowered));
        }
        marks = std::mem::take(&mut lowerer.knowledge.marks);
        previous = lowerer;
    }
}

impl Lowerer<'_> {
    fn finish(&mut self, parameters: Vec<Reg>, results: Vec<Reg>) -> host::Function {
        let (memories, code) = std::mem::take(&mut self.builder).finish();
        self.builder.memories = memories;
        host::Function { code, span: self.frame.function.span, parameters, results }
    }

    /// Initialises the globals, calls `main`, and exits with its result.
    fn start(&mut self, initialisers: &[FunctionId], main: FunctionId) -> Lowered<()> {
        for &initialiser in initialisers {
            self.call_host_function(initialiser, vec![])?;
        }
        let arguments = match self.frame.function.parameters() {
            [] => vec![],
            [count, values] if count.ty.scalar() == Some(Scalar::I32) && values.ty.is_pointer() => {
                let count =
                    self.call_service(Callee::Service(Service::ArgumentCount), &[], &count.ty)?;
                let values =
                    self.call_service(Callee::Service(Service::Arguments), &[], &values.ty)?;
                vec![Binding::Registers(count), Binding::Registers(values)]
            }
            _ => return self.error("`main` takes nothing, or `(int argc, char **argv)`."),
        };
        let result = self.call_host_function(main, arguments)?;
        let code = result.first().copied().unwrap_or(self.builder.u32(0));
        self.emit_call(Callee::Service(Service::Exit), vec![code], &[]);
        Ok(())
    }

    /// The scalars that stand for a value of type `ty` in a call.
    fn passed_scalars(&self, ty: &Type) -> Lowered<Vec<Scalar>> {
        if self.types().layout(ty).scalar_count() > limits::HOST_CALL_SCALARS as u64 {
            let most = limits::HOST_CALL_SCALARS;
            return self
                .unsupported(format!("passing more than {most} values at once; pass a pointer"));
        }
        Ok(self.scalars_of(ty)?.into_iter().map(|(_, scalar)| scalar).collect())
    }

    /// Lowers the frame's function. Gives the variables of its parameters and of its result.
    fn function(&mut self) -> Lowered<(Vec<Reg>, Vec<Reg>)> {
        let function = self.frame.function;
        let mut parameters = vec![];
        let mut arguments = vec![];
        for parameter in function.parameters() {
            let is_reference = parameter.storage == Storage::Reference;
            let ty =
                if is_reference { parameter.ty.clone().pointer() } else { parameter.ty.clone() };
            let mut registers = vec![];
            for scalar in self.passed_scalars(&ty)? {
                let variable = self.builder.mutable(scalar);
                parameters.push(variable);
                registers.push(self.builder.unary(ir::Op::Copy, variable));
            }
            arguments.push(match is_reference {
                true => Binding::Place(self.dereference(&registers, &parameter.ty)),
                false => Binding::Registers(registers),
            });
        }
        if parameters.len() > limits::HOST_CALL_SCALARS {
            return self.unsupported("a function with so many parameters; pass a pointer");
        }
        let scalars = self.passed_scalars(&returned_type(function))?;
        let results: Vec<Reg> =
            scalars.into_iter().map(|scalar| self.builder.mutable(scalar)).collect();
        self.frame.result = Outcome::Outputs(results.clone());
        self.run(arguments)?;
        Ok((parameters, results))
    }

    fn emit_call(&mut self, callee: Callee, arguments: Vec<Reg>, scalars: &[Scalar]) -> Vec<Reg> {
        let results: Vec<Reg> =
            scalars.iter().map(|&scalar| self.builder.temporary(scalar)).collect();
        self.builder.emit(Inst::Call { to: results.clone(), callee, arguments });
        results
    }

    /// The scalars of `arguments`, with a pointer for each that `function` takes by reference.
    fn flattened(&mut self, function: &Function, arguments: Vec<Binding>) -> Lowered<Vec<Reg>> {
        let mut registers = vec![];
        for (parameter, argument) in function.parameters().iter().zip(arguments) {
            registers.extend(match argument {
                Binding::Place(place) => self.pointer_to(&place),
                Binding::Registers(value) if parameter.storage == Storage::Reference => {
                    let temporary = self.temporary(&parameter.ty, &value)?;
                    self.pointer_to(&temporary)
                }
                Binding::Registers(value) => value,
            });
        }
        Ok(registers)
    }

    pub(super) fn call_host_function(
        &mut self,
        id: FunctionId,
        arguments: Vec<Binding>,
    ) -> Lowered<Vec<Reg>> {
        let function = self.context.module.function(id);
        let arguments = self.flattened(function, arguments)?;
        let results = self.passed_scalars(&returned_type(function))?;
        let callee = self.host.callee(id);
        Ok(self.emit_call(callee, arguments, &results))
    }

    /// A call of something outside the program, which takes and gives a pointer as one `u64`.
    pub(super) fn call_service(
        &mut self,
        callee: Callee,
        arguments: &[Expr],
        result: &Type,
    ) -> Lowered<Vec<Reg>> {
        let mut words = vec![];
        for argument in arguments {
            let registers = match &argument.ty {
                ty if ty.is_array() => {
                    let place = self.place(argument)?;
                    self.pointer_to(&place)
                }
                ty if ty.is_pointer() || ty.scalar().is_some() => self.registers(argument)?,
                ty => {
                    let ty = self.types().name_of(ty);
                    return self.at(argument.span, |this| {
                        this.error(format!(
                            "This is `{ty}`, where a number or a pointer is needed."
                        ))
                    });
                }
            };
            words.push(self.as_word(&registers));
        }
        if result.is_pointer() {
            let word = self.emit_call(callee, words, &[Scalar::U64]);
            return Ok(self.builder.reinterpret(&word, Scalar::U64, Scalar::U32));
        }
        Ok(self.emit_call(callee, words, result.scalar().as_slice()))
    }

    /// A number as it is, or a pointer as a `u64`.
    fn as_word(&mut self, registers: &[Reg]) -> Reg {
        match registers {
            [number] => *number,
            pointer => self.builder.reinterpret(pointer, Scalar::U32, Scalar::U64)[0],
        }
    }

    pub(super) fn launch(&mut self, launch: &Launch) -> Lowered<()> {
        if self.role != Role::Host {
            return self.unsupported("dynamic parallelism (a launch from inside a kernel)");
        }
        let kernel = self.context.module.function(launch.kernel);
        let mut words = self.registers(&launch.grid)?;
        words.extend(self.registers(&launch.block)?);
        words.push(match &launch.shared_bytes {
            Some(bytes) => self.register(bytes)?,
            None => self.builder.u32(0),
        });
        // Streams are run in the order in which they are given work.
        launch.stream.iter().try_for_each(|stream| self.effect(stream))?;
        let arguments = self.arguments(kernel, &launch.arguments)?;
        words.extend(self.flattened(kernel, arguments)?);
        let (site, is_new) = self.host.kernels.insert_full(launch.kernel);
        if is_new {
            self.host.sites.push(parameters::launch_site(self.types(), kernel)?);
        }
        self.emit_call(Callee::Launch(site), words, &[]);
        Ok(())
    }

    pub(super) fn host_global(&mut self, global: &Global) -> Lowered<MemoryId> {
        if global.home == Home::Workgroup {
            return self
                .error(format!("`{}` is shared memory, which only a kernel has.", global.name));
        }
        let memory = self.memory_like(self.memory_for(global, global.span), 0..0);
        if let Home::Device | Home::Managed = global.home {
            self.host.symbols.push(Symbol { memory, is_managed: global.home == Home::Managed });
        }
        Ok(memory)
    }

    /// Whether `value` is an array or a large struct that the host copies without registers.
    pub(super) fn moves_in_memory(&self, value: &Expr) -> bool {
        if self.role != Role::Host {
            return false;
        }
        let is_large = self.types().layout(&value.ty).scalar_count() > MOST_COPIED_SCALARS;
        match &value.core().kind {
            ExprKind::Load(_) => is_large,
            // A struct's new value may be made from its old one.
            ExprKind::Aggregate(parts) => {
                let is_literal = |part: &Expr| matches!(part.core().kind, ExprKind::Constant(_));
                value.ty.is_array()
                    || (is_large && parts.iter().all(|part| is_literal(&part.value)))
            }
            ExprKind::Constant(_) => is_large,
            _ => false,
        }
    }

    pub(super) fn copy_in_memory(&mut self, target: &Place, value: &Expr) -> Lowered<()> {
        let size = self.types().stride(&value.ty);
        let size = self.builder.constant(Scalar::U64, size.into());
        let source = match &value.core().kind {
            ExprKind::Load(source) => Some(self.addressable(source)?),
            ExprKind::Constant(bytes) => {
                let layout = self.types().layout(&value.ty);
                let memory = self.builder.constant_memory("", &layout, bytes.clone());
                Some(self.whole(&value.ty, memory))
            }
            _ => None,
        };
        let to = self.pointer_to(target);
        let to = self.as_word(&to);
        if let Some(source) = source {
            let from = self.pointer_to(&source);
            let from = self.as_word(&from);
            self.emit_call(Callee::CopyBytes, vec![to, from, size], &[]);
        } else if let ExprKind::Aggregate(parts) = &value.core().kind {
            let zero = self.builder.constant(Scalar::I32, 0);
            self.emit_call(Callee::FillBytes, vec![to, zero, size], &[]);
            for part in parts {
                let place = Place { ty: part.value.ty.clone(), ..target.clone() };
                let place = self.displaced(place, part.offset);
                if self.moves_in_memory(&part.value) {
                    self.copy_in_memory(&place, &part.value)?;
                } else {
                    let registers = self.registers(&part.value)?;
                    self.write(&place, &registers);
                }
            }
        }
        Ok(())
    }
}
