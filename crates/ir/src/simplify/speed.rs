//! The rewrites of control flow that make a kernel faster and less like its source.
//!
//! **Selection.** A branch on which lanes disagree costs masks and tests. If both arms are a little
//! arithmetic, every lane runs both, and each variable then selects the value from the lane's arm.
//!
//! **Unrolling.** Nothing looks for a loop's counter. The body is simplified again and again, with
//! what the last pass left known. If constants decide when the loop ends, its test folds away in
//! every pass, until one ends in a bare exit. If an exit stays under a condition, or the copies
//! grow too long, they are thrown away and the loop stays.

use super::{Known, Simplifier};
use crate::{Block, Inst, Label, Op, Reg, Stmt, any_stmt, for_each_stmt};
use indexmap::IndexMap;

/// Sixteen passes, and one more whose test ends the loop.
const MOST_PASSES: usize = 17;
const MOST_UNROLLED_STATEMENTS: usize = 320;
const LONGEST_CHEAP_ARM: usize = 12;

/// Whether running `arm` in every lane costs less than keeping track of which lanes take it.
pub(super) fn is_cheap(arm: &Block) -> bool {
    let is_quick_computation =
        |stmt: &Stmt| matches!(stmt, Stmt::Inst(Inst::Compute { op, .. }, _) if is_quick(*op));
    arm.len() <= LONGEST_CHEAP_ARM && arm.iter().all(is_quick_computation)
}

fn is_quick(op: Op) -> bool {
    match op {
        Op::Copy | Op::Convert | Op::Bitcast | Op::Select => true,
        Op::Neg | Op::Abs | Op::Add | Op::Sub | Op::Mul | Op::Min | Op::Max => true,
        Op::Not | Op::And | Op::Or | Op::Xor => true,
        _ => op.is_comparison(),
    }
}

/// The last value that an arm gives to each variable, in order of first assignment.
type Assignments = IndexMap<Reg, Reg>;

impl Simplifier<'_> {
    /// Runs both arms of a branch, which are simplified and cheap, and selects what each variable
    /// ends with.
    pub(super) fn run_both_arms(
        &mut self,
        condition: Reg,
        then: Block,
        otherwise: Block,
        known: &mut Known,
    ) {
        let if_true = self.run_without_assigning(then);
        let if_false = self.run_without_assigning(otherwise);
        let only_if_false = if_false.keys().filter(|&variable| !if_true.contains_key(variable));
        for &variable in if_true.keys().chain(only_if_false) {
            let old = match known.variables.get(&variable) {
                Some(&value) => value,
                None => self.builder.unary(Op::Copy, variable),
            };
            let value_after = |arm: &Assignments| arm.get(&variable).copied().unwrap_or(old);
            let chosen =
                self.builder.select(condition, value_after(&if_true), value_after(&if_false));
            self.write_variable(variable, chosen, known);
        }
    }

    /// Appends the computations of `arm`, and holds back its assignments.
    fn run_without_assigning(&mut self, arm: Block) -> Assignments {
        let mut assignments = Assignments::new();
        for mut stmt in arm {
            if let Stmt::Inst(Inst::Compute { to, args: [value, ..], .. }, _) = stmt
                && self.builder.kernel.is_variable(to)
            {
                assignments.insert(to, value);
            } else {
                stmt.replace_operands(&mut |reg| assignments.get(&reg).copied().unwrap_or(reg));
                self.builder.push(stmt);
            }
        }
        assignments
    }

    /// Each copy of an unrolled body needs temporaries and labels of its own.
    pub(super) fn rename(&mut self, stmt: &mut Stmt) {
        match stmt {
            Stmt::Inst(inst, _) => {
                for result in inst.results_mut() {
                    if !self.builder.kernel.is_variable(*result) {
                        let fresh = self.builder.temporary(self.builder.ty(*result));
                        self.replaced.insert(*result, fresh);
                        *result = fresh;
                    }
                }
            }
            Stmt::Block { label, .. } | Stmt::Loop { label, .. } => {
                let fresh = self.builder.label();
                self.relabelled.insert(*label, fresh);
                *label = fresh;
            }
            Stmt::Exit(label) => *label = *self.relabelled.get(label).unwrap_or(label),
            Stmt::If { .. } => {}
        }
    }

    /// Appends the passes of an innermost loop, if they are few and constants decide when it ends.
    /// Otherwise it appends nothing, and returns false.
    pub(super) fn try_unroll(&mut self, label: Label, body: &Block, known: &mut Known) -> bool {
        if any_stmt(body, |stmt| matches!(stmt, Stmt::Loop { .. })) {
            return false;
        }
        let mut known_after = known.clone();
        self.builder.open();
        let has_ended = self.append_passes(label, body, &mut known_after);
        let passes = self.builder.close();
        if has_ended {
            self.builder.kernel.body.extend(passes);
            *known = known_after;
        }
        has_ended
    }

    /// Returns whether the passes reached the loop's end.
    fn append_passes(&mut self, label: Label, body: &Block, known: &mut Known) -> bool {
        let mut size = 0;
        for _ in 0..MOST_PASSES {
            let start = self.builder.kernel.body.len();
            self.block(body.clone(), known);

            let passes = &mut self.builder.kernel.body;
            let has_ended = matches!(passes.last(), Some(Stmt::Exit(target)) if *target == label);
            if has_ended {
                passes.pop();
            }
            let pass = &passes[start..];
            for_each_stmt(pass, &mut |_| size += 1);
            let may_end_early = pass.iter().any(|stmt| stmt.escapes().contains(&label));
            if may_end_early || size > MOST_UNROLLED_STATEMENTS {
                return false;
            }
            if has_ended {
                return true;
            }
        }
        false
    }
}
