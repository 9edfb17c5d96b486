//! The rewrites that make a kernel faster and less like its source.

use super::*;

/// Whether running `arm` in every lane costs less than keeping track of which lanes take it.
pub(super) fn is_cheap(arm: &Block) -> bool {
    use Op::*;
    let is_quick = |op: Op| {
        op.is_comparison()
            || matches!(
                op,
                Copy | Convert
                    | Bitcast
                    | Neg
                    | Not
                    | Abs
                    | Add
                    | Sub
                    | Mul
                    | Min
                    | Max
                    | And
                    | Or
                    | Xor
                    | Select
            )
    };
    arm.len() <= 12
        && arm
            .iter()
            .all(|stmt| matches!(stmt, Stmt::Inst(Inst::Compute { op, .. }, _) if is_quick(*op)))
}

/// Drops assignments that straight-line code repeats before it reads them.
pub(super) fn remove_overwritten(kernel: &mut Kernel) {
    for_each_block_mut(&mut kernel.body, &mut |block| {
        let mut assigned_later = FxHashSet::default();
        block.reverse();
        block.retain(|stmt| {
            let is_needed = match stmt {
                Stmt::Inst(Inst::Compute { to, .. }, _) => assigned_later.insert(*to),
                Stmt::Inst(..) => true,
                _ => {
                    assigned_later.clear();
                    true
                }
            };
            stmt.operands().iter().for_each(|reg| _ = assigned_later.remove(reg));
            is_needed
        });
        block.reverse();
    });
}

impl Pass<'_> {
    /// Runs both arms of a branch, and selects what each variable ends with.
    pub(super) fn choose(&mut self, condition: Reg, arms: [Block; 2], known: &mut Known) {
        let mut endings = indexmap::IndexMap::<Reg, [Option<Reg>; 2]>::new();
        for (side, stmt) in arms
            .into_iter()
            .enumerate()
            .flat_map(|(side, arm)| arm.into_iter().map(move |stmt| (side, stmt)))
        {
            match stmt {
                Stmt::Inst(Inst::Compute { to, args: [value, ..], .. }, _)
                    if self.builder.kernel.registers[to.index()].is_variable =>
                {
                    endings.entry(to).or_default()[side] = Some(value)
                }
                // The variable is not assigned until the end, so a read takes what this arm has given it.
                mut other => {
                    other.replace_operands(&mut |reg| {
                        endings.get(&reg).and_then(|values| values[side]).unwrap_or(reg)
                    });
                    self.builder.push(other)
                }
            }
        }
        for (variable, values) in endings {
            let old = known
                .variables
                .get(&variable)
                .copied()
                .unwrap_or_else(|| self.builder.unary(Op::Copy, variable));
            let [yes, no] = values.map(|value| value.unwrap_or(old));
            let chosen = self.builder.select(condition, yes, no);
            self.inst(Inst::Compute { to: variable, op: Op::Copy, args: [chosen; 3] }, known);
        }
    }

    /// Each copy of an unrolled body needs temporaries and labels of its own.
    pub(super) fn rename(&mut self, stmt: &mut Stmt) {
        match stmt {
            Stmt::Inst(inst, _) => {
                for to in inst.results_mut() {
                    if !self.builder.kernel.registers[to.index()].is_variable {
                        let fresh = self.builder.temporary(self.builder.ty(*to));
                        self.replaced.insert(std::mem::replace(to, fresh), fresh);
                    }
                }
            }
            Stmt::Block { label, .. } | Stmt::Loop { label, .. } => {
                let fresh = self.builder.label();
                self.relabelled.insert(std::mem::replace(label, fresh), fresh);
            }
            Stmt::Exit(label) => *label = *self.relabelled.get(label).unwrap_or(label),
            Stmt::If { .. } => {}
        }
    }

    /// Replaces an innermost loop by its passes, if they are few and constants decide when it ends.
    pub(super) fn unroll(&mut self, label: Label, body: &Block, known: &mut Known) -> bool {
        const MOST_PASSES: usize = 17;
        const MOST_STATEMENTS: usize = 320;
        let (mut after, mut size, mut is_innermost) = (known.clone(), 0, true);
        for_each_stmt(body, &mut |stmt| is_innermost &= !matches!(stmt, Stmt::Loop { .. }));
        self.builder.open();
        for _ in 0..if is_innermost { MOST_PASSES } else { 0 } {
            let start = self.builder.kernel.body.len();
            self.block(body.clone(), &mut after);
            let has_ended = self
                .builder
                .kernel
                .body
                .pop_if(|last| matches!(last, Stmt::Exit(own) if *own == label))
                .is_some();
            let pass = &self.builder.kernel.body[start..];
            for_each_stmt(pass, &mut |_| size += 1);
            if size > MOST_STATEMENTS || pass.iter().any(|stmt| stmt.escapes().contains(&label)) {
                break;
            } else if has_ended {
                let passes = self.builder.close();
                self.builder.kernel.body.extend(passes);
                *known = after;
                return true;
            }
        }
        self.builder.close();
        false
    }

    /// `reg` as something that is no constant, plus a constant.
    fn split_sum(&self, reg: Reg) -> Option<(Reg, Reg)> {
        let &(Op::Add, [rest, constant, _]) = self.definitions.get(&reg)? else { return None };
        self.builder.known(constant).map(|_| (rest, constant))
    }

    /// The same value of 32-bit integer arithmetic, with its constant term added last, where it shows
    /// which accesses are neighbours.
    pub(super) fn constant_last(
        &mut self,
        op: Op,
        to: Scalar,
        [a, b, _]: [Reg; 3],
        known: &mut Known,
    ) -> Option<Reg> {
        let is_constant = [a, b].map(|reg| self.builder.known(reg).is_some());
        let mut apply =
            |pass: &mut Self, op: Op, a: Reg, b: Reg| pass.compute(op, to, [a, b, a], known);
        let (rest, constant) = match (op, self.split_sum(a), self.split_sum(b), is_constant) {
            (Op::Add | Op::Mul, _, _, [true, false]) => return Some(apply(self, op, b, a)),
            (Op::Add, Some((rest, constant)), _, [_, true]) => (rest, apply(self, op, constant, b)),
            (Op::Add, Some((rest, constant)), ..) => (apply(self, op, rest, b), constant),
            (Op::Add, _, Some((rest, constant)), _) => (apply(self, op, a, rest), constant),
            (Op::Mul, Some((rest, constant)), _, [_, true]) => {
                (apply(self, op, rest, b), apply(self, op, constant, b))
            }
            (Op::Convert | Op::Bitcast, Some((rest, constant)), ..) => {
                (apply(self, op, rest, rest), apply(self, op, constant, constant))
            }
            _ => return None,
        };
        Some(apply(self, Op::Add, rest, constant))
    }
}
