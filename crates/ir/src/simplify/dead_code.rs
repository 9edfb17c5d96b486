//! Removes instructions whose results are never read.

use crate::{Inst, Kernel, Reg, Stmt, for_each_block_mut, for_each_stmt};
use rustc_hash::{FxHashMap, FxHashSet};

/// Keeps what has an effect or decides a branch, and whatever feeds that. A variable is live or
/// dead as a whole. Loads must have one result each, as they do in a simplified kernel.
pub fn remove_dead_code(kernel: &mut Kernel) {
    let live = live_registers(&kernel.body);
    for_each_block_mut(&mut kernel.body, &mut |block| {
        block.retain(|stmt| match stmt {
            Stmt::Inst(inst, _) => !inst.is_pure() || live.contains(&inst.results()[0]),
            Stmt::If { then, otherwise, .. } => !then.is_empty() || !otherwise.is_empty(),
            Stmt::Block { .. } | Stmt::Loop { .. } | Stmt::Exit(_) => true,
        });
    });
}

fn live_registers(body: &[Stmt]) -> FxHashSet<Reg> {
    let mut needed = vec![];
    let mut sources: FxHashMap<Reg, Vec<Reg>> = FxHashMap::default();
    for_each_stmt(body, &mut |stmt| match stmt {
        Stmt::Inst(inst, _) if inst.is_pure() => {
            sources.entry(inst.results()[0]).or_default().extend(inst.operands());
        }
        _ => needed.extend(stmt.operands()),
    });
    let mut live = FxHashSet::default();
    while let Some(reg) = needed.pop() {
        if live.insert(reg) {
            needed.extend(sources.remove(&reg).unwrap_or_default());
        }
    }
    live
}

/// Drops assignments that straight-line code repeats before it reads them, as unrolling leaves.
pub(super) fn remove_overwritten(kernel: &mut Kernel) {
    for_each_block_mut(&mut kernel.body, &mut |block| {
        // Going backwards: the registers that will be written before anything reads them.
        let mut overwritten = FxHashSet::default();
        block.reverse();
        block.retain(|stmt| {
            let is_needed = match stmt {
                Stmt::Inst(Inst::Compute { to, .. }, _) => overwritten.insert(*to),
                Stmt::Inst(..) => true,
                _ => {
                    overwritten.clear();
                    true
                }
            };
            for operand in stmt.operands() {
                overwritten.remove(&operand);
            }
            is_needed
        });
        block.reverse();
    });
}
