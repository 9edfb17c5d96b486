//! Calls, and `return`.
//!
//! A call is inlined as a labelled block in the callee's own frame: its parameters become variables
//! that start with the arguments, and each `return` leaves its value and exits to the label. If the
//! only `return` that can run is the last statement, its registers are the result as they stand.
//! Otherwise every `return` stores to one variable, which is read after the block.

use super::{Binding, Frame, Lowered, Lowerer, Place, Role};
use crate::ast::Name;
use crate::missing;
use crate::tree::{Expr, Function, FunctionId, LocalId, Side};
use crate::types::{Kind, Type};
use base::language::Language;
use ir::{Inst, Op, Reg, Stmt};

/// Where the function being lowered has left its result.
pub(super) enum Outcome {
    /// No `return` with a value has been met.
    Unknown,
    Registers(Vec<Reg>),
    Variable(Place),
    /// The result registers of a host function that is not inlined.
    Outputs(Vec<Reg>),
}

/// A reference is returned as a pointer.
pub(super) fn returned_type(function: &Function) -> Type {
    let result = function.result.clone();
    if function.returns_reference { result.pointer() } else { result }
}

impl<'a> Lowerer<'a> {
    pub(super) fn arguments(
        &mut self,
        function: &Function,
        given: &[Expr],
    ) -> Lowered<Vec<Binding>> {
        let pairs = function.parameters().iter().zip(given);
        pairs.map(|(parameter, value)| self.argument(parameter.storage, value)).collect()
    }

    /// The registers of the result, or of a pointer to it if it is a reference.
    pub(super) fn call(&mut self, id: FunctionId, arguments: &[Expr]) -> Lowered<Vec<Reg>> {
        let function = self.context.module.function(id);
        self.check_side(function)?;
        let arguments = self.arguments(function, arguments)?;
        if self.role == Role::Host && !function.is_built_in() {
            self.call_host_function(id, arguments)
        } else {
            self.inline(function, arguments)
        }
    }

    fn check_side(&self, function: &Function) -> Lowered<()> {
        let name = &function.name;
        match (self.role, function.side) {
            (Role::Kernel, Side::Host) if let Some(feature) = missing::in_kernels(name) => {
                self.unsupported(feature)
            }
            (Role::Kernel, Side::Host) => {
                let message = format!("`{name}` is a host function, which a kernel cannot call.");
                match self.types().language {
                    _ if function.is_library => self.error(message),
                    Language::Cuda => self.error_with(message, "Put `__device__` before it."),
                    _ => self.error_with(message, "Put `restrict(amp)` after its parameters."),
                }
            }
            (Role::Host, Side::Device) => self.error_with(
                format!("`{name}` is a device function, which the host cannot call."),
                "Put `__host__ __device__` before it, or call it from a kernel.",
            ),
            _ => Ok(()),
        }
    }

    pub(super) fn call_each(
        &mut self,
        id: FunctionId,
        arguments: &[Expr],
        len: usize,
    ) -> Lowered<Vec<Reg>> {
        let wholes = self.all_registers(arguments)?;
        let mut results = vec![];
        for index in 0..len {
            let component = |(argument, whole): (&Expr, &Vec<Reg>)| {
                let mut registers = whole.clone();
                if argument.ty.is_vector() {
                    registers = vec![whole[index]];
                } else if let Some(Kind::Vector(scalar, _)) =
                    argument.ty.element().map(|own| own.kind)
                {
                    registers[0] =
                        self.builder.with(Op::Add, whole[0], index as u32 * scalar.size());
                }
                Binding::Registers(registers)
            };
            let components = arguments.iter().zip(&wholes).map(component).collect();
            results.extend(self.inline(self.context.module.function(id), components)?);
        }
        Ok(results)
    }

    pub(super) fn inline(
        &mut self,
        function: &'a Function,
        arguments: Vec<Binding>,
    ) -> Lowered<Vec<Reg>> {
        let span = self.builder.span;
        let site = self.builder.site;
        let was_expanded = self.is_expanded;
        let call_depth = self.builder.calls.len();
        let exit = self.builder.label();
        let frame = Frame::new(function, exit, &self.knowledge);
        let caller = std::mem::replace(&mut self.frame, frame);
        if self.is_shown() {
            self.builder.calls.push(function.name.clone());
            // Here, so that endless recursion is shown at the call.
            front::check_growth(&self.builder)?;
        }

        self.builder.open();
        let outcome = self.scoped(|this| {
            // A lambda's body sees the variables round it.
            if this.is_shown() && function.captures.is_none() {
                this.builder.scope = None;
            }
            this.run(arguments)
        });
        let mut body = self.builder.close();
        let callee = std::mem::replace(&mut self.frame, caller);
        // Lanes that reach the end without a `return` find nothing in the result.
        if let Outcome::Variable(Place { address, .. }) = &callee.result
            && self.knowledge.is_private(address.memory)
        {
            self.builder.memories[address.memory.index()].name = format!("{}(…)", function.name);
            body.insert(0, Stmt::Inst(Inst::Reset(address.memory), span));
        }
        self.builder.labelled(exit, body);

        self.builder.calls.truncate(call_depth);
        self.knowledge.epoch = callee.epoch;
        self.knowledge.masks = callee.masks;
        self.is_expanded = was_expanded;
        self.builder.resume(site);
        self.builder.span = span;
        outcome?;
        match callee.result {
            Outcome::Registers(registers) | Outcome::Outputs(registers) => Ok(registers),
            Outcome::Variable(variable) => self.read(&variable),
            Outcome::Unknown if function.result.is_void() => Ok(vec![]),
            Outcome::Unknown => self.error(format!("`{}` never returns a value.", function.name)),
        }
    }

    /// Binds the parameters of the frame's function, and lowers its body.
    pub(super) fn run(&mut self, arguments: Vec<Binding>) -> Lowered<()> {
        let function = self.frame.function;
        for (index, argument) in arguments.into_iter().enumerate() {
            // An object has no name to show, and a lambda's captures come before its parameters.
            let is_object = index == 0 && function.has_object;
            let argument = match argument {
                Binding::Registers(registers) if is_object => {
                    Binding::Place(self.temporary(&function.locals[0].ty, &registers)?)
                }
                other => other,
            };
            self.bind(LocalId(index), argument);
            if is_object {
                self.bind_captures()?;
            }
        }
        self.body()
    }

    /// Binds what the frame's function has captured, if it is a lambda whose object is bound.
    pub(super) fn bind_captures(&mut self) -> Lowered<()> {
        let function = self.frame.function;
        for capture in function.captures.iter().flatten() {
            if let Some(kernel) = &self.kernel_lambda
                && std::ptr::eq(kernel.function, function)
            {
                self.frame.bindings[capture.local.0] = kernel.bindings[capture.local.0].clone();
                continue;
            }
            let value = self.argument(function.locals[capture.local.0].storage, &capture.place)?;
            self.bind(capture.local, value);
        }
        Ok(())
    }

    pub(super) fn body(&mut self) -> Lowered<()> {
        for &id in &self.frame.function.shared {
            self.global(id)?;
        }
        self.statements(self.frame.function.body.as_deref().unwrap_or_default())
    }

    /// Leaves `value` as the function's result.
    pub(super) fn give_back(&mut self, value: &Expr) -> Lowered<()> {
        let function = self.frame.function;
        let registers = if function.returns_reference {
            let place = self.addressable(value)?;
            self.pointer_to(&place)
        } else {
            self.registers(value)?
        };
        match &self.frame.result {
            _ if function.result.is_void() => {}
            Outcome::Outputs(outputs) => {
                for (&output, reg) in outputs.iter().zip(registers) {
                    self.builder.assign(output, reg);
                }
            }
            Outcome::Unknown if self.knowledge.epoch == self.frame.epoch => {
                self.frame.result = Outcome::Registers(registers);
            }
            Outcome::Unknown => {
                // A uniform result is the gang's, so the last `return` that any lane takes decides.
                let masks = std::mem::replace(&mut self.knowledge.masks, self.frame.masks);
                let name = if function.is_library { Name::default() } else { "result".into() };
                let variable = self.variable(&name, &returned_type(function), false);
                self.knowledge.masks = masks;
                self.write(&variable, &registers);
                self.frame.result = Outcome::Variable(variable);
            }
            Outcome::Variable(variable) => self.write(&variable.clone(), &registers),
            // An earlier `return` is always taken.
            Outcome::Registers(_) => {}
        }
        Ok(())
    }
}
