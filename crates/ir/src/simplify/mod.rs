//! Prepares a kernel for a compiler. Afterwards every load and store moves one scalar, and nothing
//! is left of what only the stepper needs.
//!
//! One walk copies the old body through a [`Builder`], which folds constants. On the way it
//!
//! - replaces each temporary whose value turns out to be in another register already;
//! - forwards the value last assigned to a variable to the reads that follow;
//! - shares an operation with an earlier one on the same operands;
//! - keeps only the arm that a constant condition takes;
//! - makes integer arithmetic cheaper (`arithmetic`).
//!
//! Forwarding and sharing rest on what is `Known` at each point. A nested block starts with a copy
//! of that, and what it learns is thrown away at its end, just as its temporaries go out of scope.
//! After the block, the variables that it assigns are unknown; in a loop they are from the start.
//!
//! The walk leaves behind much that nothing reads, so dead code is removed last.

mod arithmetic;
mod dead_code;
mod speed;
#[cfg(test)]
mod tests;

pub use dead_code::remove_dead_code;

use crate::{Address, Block, Builder, Contents, Form, Inst, Kernel, Label, Memory, MemoryId, Op};
use crate::{Reg, Scalar, Stmt, Variable, for_each_inst, validate};
use arithmetic::Computation;
use rustc_hash::FxHashMap;

/// The learner's name for each register that has one.
pub type Names = FxHashMap<Reg, String>;

#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    /// The result follows the source, loop for loop.
    Legibility,
    /// Also unrolls loops, turns short branches into selections, and reorders sums.
    Speed,
}

/// Gives the kernel that `builder` has reopened a simpler `body`.
pub fn simplify(builder: &mut Builder, body: Block, aim: Aim) -> Names {
    let mut simplifier = Simplifier {
        names: variable_names(&builder.kernel, &builder.memories),
        builder,
        aim,
        replaced: FxHashMap::default(),
        relabelled: FxHashMap::default(),
        definitions: FxHashMap::default(),
    };
    simplifier.block(body, &mut Known::default());
    let names = simplifier.names;

    if aim == Aim::Speed {
        dead_code::remove_overwritten(&mut builder.kernel);
    }
    remove_dead_code(&mut builder.kernel);
    builder.kernel.form = Form::Simplified;
    validate::after("simplify", &builder.kernel, &builder.memories);
    names
}

pub fn variable_names(kernel: &Kernel, memories: &[Memory]) -> Names {
    let mut names = Names::default();
    for variable in &kernel.variables {
        names.extend(scalar_names(variable, &memories[variable.memory.index()]));
    }
    names
}

/// The registers that replaced the `memory` of `variable`, with names such as `position.x`.
pub(crate) fn scalar_names(
    variable: &Variable,
    memory: &Memory,
) -> impl Iterator<Item = (Reg, String)> {
    variable.registers.iter().flatten().map(|&(offset, reg)| {
        let path = memory.ty.leaf(offset.into(), 1).path;
        (reg, format!("{}{path}", variable.name))
    })
}

/// What holds at some point of the new code.
#[derive(Clone, Default)]
struct Known {
    /// The constant or temporary that each variable equals.
    variables: FxHashMap<Reg, Reg>,
    /// The register that holds the result of each computation.
    computed: FxHashMap<Computation, Reg>,
}

impl Known {
    /// Forgets what may not hold once `stmt` has run.
    fn invalidate(&mut self, stmt: &Stmt) {
        for_each_inst(std::slice::from_ref(stmt), &mut |inst| {
            for result in inst.results() {
                self.variables.remove(result);
            }
            if matches!(inst, Inst::Barrier(_)) {
                self.pass_barrier();
            }
        });
    }

    /// Holding a value across a barrier costs more than computing it again.
    fn pass_barrier(&mut self) {
        self.computed.clear();
    }
}

struct Simplifier<'a> {
    builder: &'a mut Builder,
    aim: Aim,
    names: Names,
    /// The register that now stands for each old temporary.
    replaced: FxHashMap<Reg, Reg>,
    relabelled: FxHashMap<Label, Label>,
    /// How each new temporary is computed.
    definitions: FxHashMap<Reg, Computation>,
}

impl Simplifier<'_> {
    fn block(&mut self, block: Block, known: &mut Known) {
        for mut stmt in block {
            // A constant condition may have left an exit in the middle of the block.
            if matches!(self.builder.kernel.body.last(), Some(Stmt::Exit(_))) {
                return;
            }
            // Twice, since a renamed temporary may then have been replaced.
            let replacement = |reg: Reg| *self.replaced.get(&reg).unwrap_or(&reg);
            stmt.replace_operands(&mut |reg| replacement(replacement(reg)));
            if self.aim == Aim::Speed {
                self.rename(&mut stmt);
            }
            self.stmt(stmt, known);
        }
    }

    fn stmt(&mut self, stmt: Stmt, known: &mut Known) {
        match stmt {
            Stmt::Inst(inst, span) => {
                self.builder.span = span;
                self.inst(inst, known);
            }
            Stmt::If { condition, then, otherwise, .. }
                if self.builder.known(condition).is_some() =>
            {
                let holds = self.builder.known(condition) == Some(1);
                self.block(if holds { then } else { otherwise }, known);
            }
            Stmt::Loop { label, ref body, .. } => {
                let is_unrolled = self.aim == Aim::Speed && self.try_unroll(label, body, known);
                if !is_unrolled {
                    self.control_flow(stmt, known);
                }
            }
            Stmt::If { .. } | Stmt::Block { .. } => self.control_flow(stmt, known),
            Stmt::Exit(_) => self.builder.push(stmt),
        }
    }

    /// Simplifies the blocks inside `stmt`, and appends it.
    fn control_flow(&mut self, mut stmt: Stmt, known: &mut Known) {
        let before = known.clone();
        known.invalidate(&stmt);
        // A loop's later passes begin where an earlier one ended.
        let on_entry = if matches!(stmt, Stmt::Loop { .. }) { &*known } else { &before };
        for block in stmt.blocks_mut() {
            self.builder.open();
            self.block(std::mem::take(block), &mut on_entry.clone());
            *block = self.builder.close();
        }
        match stmt {
            Stmt::If { condition, then, otherwise, .. }
                if self.aim == Aim::Speed
                    && speed::is_cheap(&then)
                    && speed::is_cheap(&otherwise) =>
            {
                *known = before;
                self.run_both_arms(condition, then, otherwise, known);
            }
            Stmt::Block { label, body } => self.builder.labelled(label, body),
            other => self.builder.push(other),
        }
    }

    fn inst(&mut self, mut inst: Inst, known: &mut Known) {
        if let Some(address) = inst.address_mut() {
            address.subscripts.clear();
        }
        match inst {
            Inst::Step(_) | Inst::Note { .. } | Inst::Require { .. } | Inst::Print { .. } => {}
            Inst::Forget { to, .. } => {
                let zero = self.builder.like(to, 0.0);
                self.write_variable(to, zero, known);
            }
            Inst::Reset(memory) => self.reset(memory),
            Inst::Compute { to, op, args } => {
                if self.builder.kernel.is_variable(to) {
                    self.write_variable(to, args[0], known);
                } else if self.builder.kernel.is_variable(args[0]) {
                    self.read_variable(to, args[0], known);
                } else {
                    let computation = Computation { op, ty: self.builder.ty(to), args };
                    let value = self.compute(computation, known);
                    self.replaced.insert(to, value);
                }
            }
            Inst::Load { to, scalar, address } => {
                for (component, to) in (0..).zip(to) {
                    let address = self.displaced(&address, component * scalar.size(), known);
                    self.builder.emit(Inst::Load { to: vec![to], scalar, address });
                }
            }
            Inst::Store { values, scalar, address } => {
                for (component, value) in (0..).zip(values) {
                    let address = self.displaced(&address, component * scalar.size(), known);
                    self.builder.emit(Inst::Store { values: vec![value], scalar, address });
                }
            }
            Inst::Barrier(_) => {
                known.pass_barrier();
                self.builder.emit(inst);
            }
            Inst::Builtin { .. }
            | Inst::Atomic { .. }
            | Inst::Collective { .. }
            | Inst::SubgroupBarrier { .. }
            | Inst::Fence { .. }
            | Inst::Launch { .. }
            | Inst::Call { .. } => self.builder.emit(inst),
        }
    }

    fn write_variable(&mut self, variable: Reg, value: Reg, known: &mut Known) {
        known.variables.insert(variable, value);
        // Forwarding may leave the variable dead, so the value inherits its name.
        if let Some(name) = self.names.get(&variable).cloned() {
            self.names.entry(value).or_insert(name);
        }
        self.builder.assign(variable, value);
    }

    fn read_variable(&mut self, to: Reg, variable: Reg, known: &mut Known) {
        if let Some(&value) = known.variables.get(&variable) {
            self.replaced.insert(to, value);
            return;
        }
        // Code reads better if it names the variable each time, and runs faster if it does not.
        if self.aim == Aim::Speed {
            known.variables.insert(variable, to);
        }
        self.builder.emit(Inst::copy(to, variable));
    }

    fn displaced(&mut self, address: &Address, bytes: u32, known: &mut Known) -> Address {
        let bytes = self.builder.u32(bytes);
        let offset = self.binary(Op::Add, Scalar::U32, address.offset, bytes, known);
        Address { offset, ..address.clone() }
    }

    /// Clears a memory with a loop over its words, if it is to start with zeros.
    fn reset(&mut self, memory: MemoryId) {
        let builder = &mut *self.builder;
        let Memory { size, contents: Contents::Zeros, .. } = builder.memories[memory.index()]
        else {
            return;
        };
        let cursor = builder.mutable(Scalar::U32);
        let label = builder.label();
        let zero = builder.u32(0);
        builder.assign(cursor, zero);
        let body = builder.block(|builder| {
            let offset = builder.unary(Op::Copy, cursor);
            let address = Address::new(memory, offset);
            builder.emit(Inst::Store { values: vec![zero], scalar: Scalar::U32, address });
            let next = builder.with(Op::Add, offset, 4);
            builder.assign(cursor, next);
            let is_done = builder.with(Op::Ge, next, size);
            builder.branch(is_done, vec![Stmt::Exit(label)], vec![]);
        });
        builder.push(Stmt::Loop { label, body, span: builder.span });
    }
}
