//! Visiting the statements of a kernel, and the operands of an instruction.

use super::{Address, Block, Inst, Label, MemoryId, Reg, Stmt};

/// Visits parents before their children.
pub fn for_each_stmt<'a>(block: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.blocks().for_each(|inner| for_each_stmt(inner, visit));
    }
}

pub fn for_each_inst<'a>(block: &'a [Stmt], visit: &mut dyn FnMut(&'a Inst)) {
    for_each_stmt(block, &mut |stmt| {
        if let Stmt::Inst(inst, _) = stmt {
            visit(inst);
        }
    });
}

pub fn any_inst(block: &[Stmt], test: impl Fn(&Inst) -> bool) -> bool {
    let mut found = false;
    for_each_inst(block, &mut |inst| found |= test(inst));
    found
}

/// Visits children before their parents.
pub fn for_each_block_mut(block: &mut Block, visit: &mut dyn FnMut(&mut Block)) {
    for stmt in block.iter_mut() {
        stmt.blocks_mut().for_each(|inner| for_each_block_mut(inner, visit));
    }
    visit(block);
}

impl Stmt {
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

    pub fn has_barrier(&self) -> bool {
        any_inst(std::slice::from_ref(self), |inst| matches!(inst, Inst::Barrier(_)))
    }

    /// The labels outside this statement that exits in it lead to.
    pub fn escapes(&self) -> Vec<Label> {
        let (mut inner, mut exits) = (vec![], vec![]);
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
        if let Inst::Reset(memory) = self {
            Some(*memory)
        } else {
            self.address().map(|address| address.memory)
        }
    }

    pub fn results(&self) -> &[Reg] {
        match self {
            Inst::Load { to, .. } => to,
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
            Inst::Load { to, .. } => to,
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
        let mut each = |regs: &mut [Reg]| regs.iter_mut().for_each(|reg| *reg = replace(*reg));
        match self {
            Inst::Compute { args, .. } => each(args),
            Inst::Launch { workgroups, .. } => each(workgroups),
            Inst::Store { values, .. } | Inst::Print { values, .. } | Inst::Note { values, .. } => {
                each(values)
            }
            Inst::Require { holds: reg, .. } | Inst::SubgroupBarrier { party: reg } => {
                *reg = replace(*reg)
            }
            Inst::Atomic { value, expected: other, .. }
            | Inst::Collective { value, lane: other, .. } => {
                (*value, *other) = (replace(*value), replace(*other));
            }
            _ => {}
        }
        if let Some(address) = self.address_mut() {
            address.offset = replace(address.offset);
            address
                .subscripts
                .iter_mut()
                .for_each(|subscript| subscript.index = replace(subscript.index));
        }
    }

    /// Whether it does nothing but give its results.
    pub fn is_pure(&self) -> bool {
        use Inst::*;
        matches!(
            self,
            Compute { .. } | Builtin { .. } | Forget { .. } | Load { .. } | Collective { .. }
        )
    }
}
