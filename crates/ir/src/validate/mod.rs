//! Checks the rules that passes and back ends rely on.
//!
//! In every kernel:
//!
//! - The registers, memories, sites, variables and labels that it names exist.
//! - A register has a widened type. A constant fits its type, is no variable, and is never written.
//! - A temporary is defined once, and read only in its scope: after its definition, in the same
//!   block or one nested in it.
//! - Operands and results have the types that their instruction takes (`types`), and the operands
//!   past an operation's arity repeat the first.
//! - An exit leads to an enclosing label, and is the last statement of its block. No two blocks or
//!   loops bear the same label.
//! - Only a private memory is reset, and only a variable is forgotten.
//! - Only host code has calls, and addresses that go through a register.
//!
//! The rest depends on the kernel's [`Form`]:
//!
//! | Rule | `Lowered` | `Simplified` | `Converged` |
//! | --- | --- | --- | --- |
//! | Only a copy reads a variable, and into a temporary | yes | yes | |
//! | Only a copy or `Forget` writes a variable | yes | yes | |
//! | No `Step`, `Note`, `Require`, `Print`, `Forget` or `Reset` | | yes | yes |
//! | A load or store moves one scalar | | yes | yes |
//! | Addresses have no subscripts | | yes | |
//!
//! A variable may be read before it is written; that is the learner's fault, and the stepper's to
//! report.

mod error;
#[cfg(test)]
mod tests;
mod types;

pub use error::Invalid;

use crate::{Builtin, VariableId, print};
use crate::{Form, Inst, Kernel, Label, Memory, MemoryId, Op, Reg, Register, Space, Stmt};
use rustc_hash::FxHashSet;

/// Panics if `pass_name` has left the kernel invalid. Without `debug_assertions` it does nothing.
#[inline]
#[track_caller]
pub fn after(pass_name: &str, kernel: &Kernel, memories: &[Memory]) {
    if cfg!(debug_assertions)
        && let Err(error) = check(kernel, memories)
    {
        panic!("invalid IR after {pass_name}: {error}\n{}", print::kernel(kernel, memories));
    }
}

/// Finds the first rule that the kernel breaks.
pub fn check(kernel: &Kernel, memories: &[Memory]) -> Result<(), Invalid> {
    let mut validator = Validator {
        kernel,
        memories,
        temporaries: vec![Temporary::Undefined; kernel.registers.len()],
        enclosing_labels: vec![Label::KERNEL],
        borne_labels: FxHashSet::from_iter([Label::KERNEL]),
    };
    validator.tables()?;
    validator.block(&kernel.body)
}

#[derive(Clone, Copy, PartialEq)]
enum Temporary {
    Undefined,
    InScope,
    OutOfScope,
}

struct Validator<'a> {
    kernel: &'a Kernel,
    memories: &'a [Memory],
    /// By register. Constants and variables stay `Undefined`.
    temporaries: Vec<Temporary>,
    enclosing_labels: Vec<Label>,
    borne_labels: FxHashSet<Label>,
}

impl Validator<'_> {
    fn register(&self, reg: Reg) -> Result<Register, Invalid> {
        self.kernel.registers.get(reg.index()).copied().ok_or(Invalid::NoSuchRegister(reg))
    }

    fn memory(&self, id: MemoryId) -> Result<&Memory, Invalid> {
        self.memories.get(id.index()).ok_or(Invalid::NoSuchMemory(id))
    }

    fn tables(&self) -> Result<(), Invalid> {
        for (reg, register) in (0..).map(Reg).zip(&self.kernel.registers) {
            if register.ty != register.ty.widened() {
                return Err(Invalid::NarrowRegister { reg, ty: register.ty });
            }
            if let Some(bits) = register.constant
                && (register.is_variable || bits > register.ty.mask())
            {
                return Err(Invalid::MalformedConstant(reg));
            }
        }
        for site in &self.kernel.sites {
            check_scope(site.scope, self.kernel.variables.len())?;
        }
        for (index, variable) in self.kernel.variables.iter().enumerate() {
            // A chain that only leads backwards has an end.
            check_scope(variable.outer, index)?;
            self.memory(variable.memory)?;
            for &(_, home) in variable.registers.iter().flatten() {
                self.expect_variable(home)?;
            }
        }
        Ok(())
    }

    fn expect_variable(&self, reg: Reg) -> Result<(), Invalid> {
        if self.register(reg)?.is_variable { Ok(()) } else { Err(Invalid::NotAVariable(reg)) }
    }

    fn block(&mut self, block: &[Stmt]) -> Result<(), Invalid> {
        for (index, stmt) in block.iter().enumerate() {
            if let Stmt::Exit(label) = stmt
                && index + 1 < block.len()
            {
                return Err(Invalid::CodeAfterExit(*label));
            }
            self.stmt(stmt)?;
        }
        for result in block.iter().flat_map(Stmt::results) {
            let temporary = &mut self.temporaries[result.index()];
            if *temporary == Temporary::InScope {
                *temporary = Temporary::OutOfScope;
            }
        }
        Ok(())
    }

    fn stmt(&mut self, stmt: &Stmt) -> Result<(), Invalid> {
        for operand in stmt.operands() {
            self.read(operand)?;
        }
        for &result in stmt.results() {
            self.write(result)?;
        }
        if self.kernel.form != Form::Converged {
            self.use_of_variables(stmt)?;
        }
        types::check(self.kernel, stmt)?;
        match stmt {
            Stmt::Inst(inst, _) => {
                self.references(inst)?;
                self.fits_form(inst)
            }
            Stmt::If { then, otherwise, .. } => {
                self.block(then)?;
                self.block(otherwise)
            }
            Stmt::Block { label, body } | Stmt::Loop { label, body, .. } => {
                self.labelled(*label, body)
            }
            Stmt::Exit(label) if self.enclosing_labels.contains(label) => Ok(()),
            Stmt::Exit(label) => Err(Invalid::StrayExit(*label)),
        }
    }

    fn labelled(&mut self, label: Label, body: &[Stmt]) -> Result<(), Invalid> {
        if label.0 >= self.kernel.label_count {
            return Err(Invalid::NoSuchLabel(label));
        }
        if !self.borne_labels.insert(label) {
            return Err(Invalid::RepeatedLabel(label));
        }
        self.enclosing_labels.push(label);
        self.block(body)?;
        self.enclosing_labels.pop();
        Ok(())
    }

    fn read(&self, reg: Reg) -> Result<(), Invalid> {
        let register = self.register(reg)?;
        if register.constant.is_some() || register.is_variable {
            return Ok(());
        }
        match self.temporaries[reg.index()] {
            Temporary::Undefined => Err(Invalid::ReadBeforeDefinition(reg)),
            Temporary::InScope => Ok(()),
            Temporary::OutOfScope => Err(Invalid::ReadOutOfScope(reg)),
        }
    }

    fn write(&mut self, reg: Reg) -> Result<(), Invalid> {
        let register = self.register(reg)?;
        if register.constant.is_some() {
            return Err(Invalid::ConstantWritten(reg));
        }
        if register.is_variable {
            return Ok(());
        }
        if self.temporaries[reg.index()] != Temporary::Undefined {
            return Err(Invalid::DefinedTwice(reg));
        }
        self.temporaries[reg.index()] = Temporary::InScope;
        Ok(())
    }

    /// Forwarding takes every operand but that of such a copy for a value that cannot change.
    fn use_of_variables(&self, stmt: &Stmt) -> Result<(), Invalid> {
        let is_variable = |reg: &Reg| self.kernel.is_variable(*reg);
        let is_copy = matches!(stmt, Stmt::Inst(Inst::Compute { op: Op::Copy, .. }, _));
        let forgets = matches!(stmt, Stmt::Inst(Inst::Forget { .. }, _));
        let written = stmt.results().iter().copied().find(is_variable);
        let read = stmt.operands().into_iter().find(is_variable);
        match (written, read) {
            (Some(variable), _) if !is_copy && !forgets => Err(Invalid::VariableAsResult(variable)),
            (_, Some(variable)) if !is_copy || written.is_some() => {
                Err(Invalid::VariableAsOperand(variable))
            }
            _ => Ok(()),
        }
    }

    fn references(&self, inst: &Inst) -> Result<(), Invalid> {
        let is_dynamic = inst.memory().is_some_and(|id| id.pointer().is_some());
        let is_for_the_host =
            matches!(inst, Inst::Call { .. } | Inst::Builtin { builtin: Builtin::NumberOf(_), .. });
        if (is_dynamic || is_for_the_host) && !self.kernel.is_host_code {
            return Err(Invalid::HostInstruction(inst.clone()));
        }
        if let Some(memory) = inst.memory().filter(|_| !is_dynamic) {
            self.memory(memory)?;
        }
        match *inst {
            Inst::Reset(id) if self.memory(id)?.space != Space::Private => {
                Err(Invalid::SharedMemoryReset(id))
            }
            Inst::Forget { to, variable } => {
                self.memory(variable)?;
                self.expect_variable(to)
            }
            Inst::Step(site) if site.index() >= self.kernel.sites.len() => {
                Err(Invalid::NoSuchSite(site))
            }
            _ => Ok(()),
        }
    }

    fn fits_form(&self, inst: &Inst) -> Result<(), Invalid> {
        let form = self.kernel.form;
        if let Inst::Load { to: regs, address, .. } | Inst::Store { values: regs, address, .. } =
            inst
            && (regs.is_empty() || (regs.len() > 1 && form != Form::Lowered))
        {
            return Err(Invalid::AccessWidth { memory: address.memory, scalars: regs.len() });
        }
        if let Some(address) = inst.address()
            && form == Form::Simplified
            && !address.subscripts.is_empty()
        {
            return Err(Invalid::SubscriptsLeft(address.memory));
        }
        let is_for_the_stepper = matches!(
            inst,
            Inst::Step(_)
                | Inst::Note { .. }
                | Inst::Require { .. }
                | Inst::Print { .. }
                | Inst::Forget { .. }
                | Inst::Reset(_)
        );
        if is_for_the_stepper && form != Form::Lowered {
            return Err(Invalid::StepperInstructionLeft(inst.clone()));
        }
        Ok(())
    }
}

/// `scope` must be among the first `declared` variables.
fn check_scope(scope: Option<VariableId>, declared: usize) -> Result<(), Invalid> {
    match scope {
        Some(id) if id.index() >= declared => Err(Invalid::UndeclaredVariable(id)),
        _ => Ok(()),
    }
}
