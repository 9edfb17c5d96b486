//! Visiting the statements of a kernel, and the operands of an instruction.

use crate::{Address, Block, Builtin, Inst, Label, MemoryId, Reg, Stmt};

/// Visits parents before their children.
pub fn for_each_stmt<'a>(block: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        for inner in stmt.blocks() {
            for_each_stmt(inner, visit);
        }
    }
}

pub fn for_each_inst<'a>(block: &'a [Stmt], visit: &mut dyn FnMut(&'a Inst)) {
    for_each_stmt(block, &mut |stmt| {
        if let Stmt::Inst(inst, _) = stmt {
            visit(inst);
        }
    });
}

pub fn any_stmt(block: &[Stmt], test: impl Fn(&Stmt) -> bool) -> bool {
    let mut found = false;
    for_each_stmt(block, &mut |stmt| found |= test(stmt));
    found
}

pub fn any_inst(block: &[Stmt], test: impl Fn(&Inst) -> bool) -> bool {
    any_stmt(block, |stmt| matches!(stmt, Stmt::Inst(inst, _) if test(inst)))
}

/// Visits children before their parents.
pub fn for_each_block_mut(block: &mut Block, visit: &mut dyn FnMut(&mut Block)) {
    for stmt in block.iter_mut() {
        for inner in stmt.blocks_mut() {
            for_each_block_mut(inner, visit);
        }
    }
    visit(block);
}

impl Stmt {
    /// The blocks directly inside this statement.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let blocks = match self {
            Stmt::If { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Stmt::Block { body, .. } | Stmt::Loop { body, .. } => [Some(body), None],
            Stmt::Inst(..) | Stmt::Exit(_) => [None, None],
        };
        blocks.into_iter().flatten()
    }

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        let blocks = match self {
            Stmt::If { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Stmt::Block { body, .. } | Stmt::Loop { body, .. } => [Some(body), None],
            Stmt::Inst(..) | Stmt::Exit(_) => [None, None],
        };
        blocks.into_iter().flatten()
    }

    /// The label that a block or loop bears.
    pub fn label(&self) -> Option<Label> {
        match self {
            Stmt::Block { label, .. } | Stmt::Loop { label, .. } => Some(*label),
            Stmt::Inst(..) | Stmt::If { .. } | Stmt::Exit(_) => None,
        }
    }

    /// Whether it is a barrier, or holds one at any depth.
    pub fn has_barrier(&self) -> bool {
        any_inst(std::slice::from_ref(self), |inst| matches!(inst, Inst::Barrier(_)))
    }

    /// The labels outside this statement that exits in it lead to.
    pub fn escapes(&self) -> Vec<Label> {
        let mut inner = vec![];
        let mut exits = vec![];
        for_each_stmt(std::slice::from_ref(self), &mut |stmt| match stmt {
            Stmt::Block { label, .. } | Stmt::Loop { label, .. } => inner.push(*label),
            Stmt::Exit(label) if !inner.contains(label) && !exits.contains(label) => {
                exits.push(*label)
            }
            _ => {}
        });
        exits
    }

    /// The registers that this statement itself reads.
    pub fn operands(&self) -> Vec<Reg> {
        match self {
            Stmt::Inst(inst, _) => inst.operands(),
            Stmt::If { condition, .. } => vec![*condition],
            _ => vec![],
        }
    }

    /// The registers that this statement itself writes.
    pub fn results(&self) -> &[Reg] {
        if let Stmt::Inst(inst, _) = self { inst.results() } else { &[] }
    }

    pub fn replace_operands(&mut self, replace: &mut dyn FnMut(Reg) -> Reg) {
        match self {
            Stmt::Inst(inst, _) => inst.replace_operands(replace),
            Stmt::If { condition, .. } => *condition = replace(*condition),
            _ => {}
        }
    }
}

impl Inst {
    pub fn address(&self) -> Option<&Address> {
        match self {
            Inst::Load { address, .. }
            | Inst::Store { address, .. }
            | Inst::Atomic { address, .. } => Some(address),
            _ => None,
        }
    }

    pub fn address_mut(&mut self) -> Option<&mut Address> {
        match self {
            Inst::Load { address, .. }
            | Inst::Store { address, .. }
            | Inst::Atomic { address, .. } => Some(address),
            _ => None,
        }
    }

    pub fn memory(&self) -> Option<MemoryId> {
        match self {
            Inst::Reset(memory) | Inst::Builtin { builtin: Builtin::NumberOf(memory), .. } => {
                Some(*memory)
            }
            _ => self.address().map(|address| address.memory),
        }
    }

    pub fn results(&self) -> &[Reg] {
        match self {
            Inst::Load { to, .. } | Inst::Call { to, .. } => to,
            Inst::Compute { to, .. }
            | Inst::Builtin { to, .. }
            | Inst::Forget { to, .. }
            | Inst::Atomic { to, .. }
            | Inst::Collective { to, .. } => std::slice::from_ref(to),
            _ => &[],
        }
    }

    pub fn results_mut(&mut self) -> &mut [Reg] {
        match self {
            Inst::Load { to, .. } | Inst::Call { to, .. } => to,
            Inst::Compute { to, .. }
            | Inst::Builtin { to, .. }
            | Inst::Forget { to, .. }
            | Inst::Atomic { to, .. }
            | Inst::Collective { to, .. } => std::slice::from_mut(to),
            _ => &mut [],
        }
    }

    pub fn operands(&self) -> Vec<Reg> {
        let mut operands = vec![];
        self.clone().replace_operands(&mut |reg| {
            operands.push(reg);
            reg
        });
        operands
    }

    pub fn replace_operands(&mut self, replace: &mut dyn FnMut(Reg) -> Reg) {
        let mut replace_in_place = |reg: &mut Reg| *reg = replace(*reg);
        match self {
            Inst::Compute { args: regs, .. } | Inst::Launch { workgroups: regs, .. } => {
                regs.iter_mut().for_each(&mut replace_in_place);
            }
            Inst::Store { values, .. }
            | Inst::Print { values, .. }
            | Inst::Note { values, .. }
            | Inst::Call { arguments: values, .. } => {
                values.iter_mut().for_each(&mut replace_in_place);
            }
            Inst::Require { holds: reg, .. } | Inst::SubgroupBarrier { party: reg } => {
                replace_in_place(reg);
            }
            Inst::Atomic { value, expected: other, .. }
            | Inst::Collective { value, lane: other, .. } => {
                replace_in_place(value);
                replace_in_place(other);
            }
            Inst::Builtin { .. }
            | Inst::Forget { .. }
            | Inst::Reset(_)
            | Inst::Load { .. }
            | Inst::Barrier(_)
            | Inst::Fence { .. }
            | Inst::Step(_) => {}
        }
        if let Some(address) = self.address_mut() {
            replace_in_place(&mut address.offset);
            if let Some(mut number) = address.memory.pointer() {
                replace_in_place(&mut number);
                address.memory = MemoryId::through(number);
            }
            for subscript in &mut address.subscripts {
                replace_in_place(&mut subscript.index);
            }
        }
    }

    /// Whether it does nothing but give its results.
    pub fn is_pure(&self) -> bool {
        matches!(
            self,
            Inst::Compute { .. }
                | Inst::Builtin { .. }
                | Inst::Forget { .. }
                | Inst::Load { .. }
                | Inst::Collective { .. }
        )
    }
}
