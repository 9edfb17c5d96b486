//! Rewrites a simplified kernel so that every lane reaches every barrier.
//!
//! Control flow that holds a barrier is *straightened*: all lanes go through all of it, and the
//! variable `active` says which would really have been there. The work between barriers keeps its
//! own control flow, and is *guarded* by that flag.
//!
//! ```text
//! if c {              taking = active & c; skipping = active & !c
//!     before          active = taking
//!     barrier   =>    if active { before }
//!     after           barrier
//! }                   if active { after }
//!                     active = active | skipping
//! ```
//!
//! A lane that exits from a straightened block or loop cannot jump there. It turns `active` off and
//! sets that label's `left` flag, which turns it on again at the label's end. A straightened loop
//! ends when a vote through workgroup memory finds no lane active in it.
//!
//! A temporary may now be defined under one guard and used under the next, so last of all those
//! become variables.

use crate::{AtomicOp, Block, Builder, Builtin, Contents, Fences, Form, Inst, Kernel, Label};
use crate::{MemoryId, Op, Place, Reg, Register, Scalar, Space, Stmt, Type};
use crate::{for_each_block_mut, validate};
use rustc_hash::FxHashMap;

/// Idle lanes too store to the memories in `for_all`, and do the arithmetic just before that.
pub fn converge(builder: &mut Builder, for_all: &[MemoryId]) {
    let body = std::mem::take(&mut builder.kernel.body);
    let active = builder.mutable(Scalar::Bool);
    let yes = builder.bool(true);
    builder.assign(active, yes);
    let votes = shared_word(builder, "votes");
    let verdict = shared_word(builder, "verdict");
    Converger { builder, for_all, active, votes, verdict, left: FxHashMap::default() }.block(body);

    keep_across_guards(&mut builder.kernel);
    builder.kernel.form = Form::Converged;
    validate::after("converge", &builder.kernel, &builder.memories);
}

fn shared_word(builder: &mut Builder, name: &str) -> Place {
    let ty = Type::Scalar(Scalar::U32);
    let memory = builder.memory(name, &ty, Space::Workgroup, Contents::Zeros);
    builder.whole(memory, &ty)
}

struct Converger<'a> {
    builder: &'a mut Builder,
    for_all: &'a [MemoryId],
    /// Whether the original kernel would have this lane here.
    active: Reg,
    /// Set by any lane that wants another pass of a loop.
    votes: Place,
    /// A copy of `votes`, which stays put while that is cleared for the next vote.
    verdict: Place,
    /// For each straightened block or loop, the flag of the lanes that have left it.
    left: FxHashMap<Label, Reg>,
}

impl Converger<'_> {
    fn block(&mut self, block: Block) {
        let mut work = vec![];
        for stmt in block {
            if stmt.has_barrier() {
                self.guard(std::mem::take(&mut work));
                self.straighten(stmt);
            } else if self.is_store_for_all(&stmt) {
                let last_guarded = work.iter().rposition(|stmt| !self.is_arithmetic(stmt));
                let arithmetic = work.split_off(last_guarded.map_or(0, |last| last + 1));
                self.guard(std::mem::take(&mut work));
                self.builder.kernel.body.extend(arithmetic);
                self.builder.kernel.body.push(stmt);
            } else {
                work.push(stmt);
            }
        }
        self.guard(work);
    }

    fn is_store_for_all(&self, stmt: &Stmt) -> bool {
        match stmt {
            Stmt::Inst(Inst::Store { address, .. }, _) => self.for_all.contains(&address.memory),
            _ => false,
        }
    }

    /// Whether `stmt` only computes a temporary, which does no harm in an idle lane.
    fn is_arithmetic(&self, stmt: &Stmt) -> bool {
        match stmt {
            Stmt::Inst(Inst::Compute { to, .. } | Inst::Builtin { to, .. }, _) => {
                !self.builder.kernel.is_variable(*to)
            }
            _ => false,
        }
    }

    /// Appends `if active { work }`, for `work` that holds no barrier.
    fn guard(&mut self, mut work: Block) {
        if work.is_empty() {
            return;
        }
        let outer_labels: Vec<Label> = work.iter().flat_map(Stmt::escapes).collect();
        let guard_label = self.builder.label();
        let yes = self.builder.bool(true);
        let no = self.builder.bool(false);
        for_each_block_mut(&mut work, &mut |block| {
            for stmt in block.iter_mut() {
                // A uniform load is a broadcast, which needs every lane.
                if let Stmt::Inst(Inst::Load { address, .. }, _) = stmt {
                    address.uniform = false;
                }
            }
            if let Some(&Stmt::Exit(target)) = block.last()
                && outer_labels.contains(&target)
            {
                block.pop();
                self.builder.open();
                // The kernel's own label has no flag, since lanes never come back from it.
                if let Some(&left) = self.left.get(&target) {
                    self.builder.assign(left, yes);
                }
                self.builder.assign(self.active, no);
                self.builder.push(Stmt::Exit(guard_label));
                block.extend(self.builder.close());
            }
        });
        let is_active = self.builder.unary(Op::Copy, self.active);
        self.builder.when(is_active, |builder| builder.labelled(guard_label, work));
    }

    /// Appends `stmt`, which is or holds a barrier, as code that every lane runs.
    fn straighten(&mut self, stmt: Stmt) {
        match stmt {
            Stmt::If { condition, then, otherwise, .. } => {
                let fails = self.builder.unary(Op::Not, condition);
                let taking = self.builder.binary(Op::And, self.active, condition);
                let skipping = self.builder.binary(Op::And, self.active, fails);
                self.builder.assign(self.active, taking);
                self.block(then);
                let through = self.builder.unary(Op::Copy, self.active);
                self.builder.assign(self.active, skipping);
                self.block(otherwise);
                self.admit(through);
            }
            Stmt::Block { label, body } => {
                let left = self.new_left_flag(label);
                self.block(body);
                self.admit(left);
            }
            Stmt::Loop { label, body, span } => {
                let left = self.new_left_flag(label);
                self.builder.open();
                self.block(body);
                let is_any_active = self.vote();
                self.builder.branch(is_any_active, vec![], vec![Stmt::Exit(label)]);
                let body = self.builder.close();
                self.builder.push(Stmt::Loop { label, body, span });
                self.admit(left);
            }
            barrier => self.builder.push(barrier),
        }
    }

    fn new_left_flag(&mut self, label: Label) -> Reg {
        let no = self.builder.bool(false);
        let left = self.builder.mutable(Scalar::Bool);
        self.builder.assign(left, no);
        self.left.insert(label, left);
        left
    }

    /// Makes the lanes where `others` holds active too.
    fn admit(&mut self, others: Reg) {
        let joined = self.builder.binary(Op::Or, self.active, others);
        self.builder.assign(self.active, joined);
    }

    /// Whether any lane of the workgroup is active, as a uniform value.
    fn vote(&mut self) -> Reg {
        let builder = &mut *self.builder;
        let zero = builder.u32(0);
        let one = builder.u32(1);
        let is_active = builder.unary(Op::Copy, self.active);
        builder.when(is_active, |builder| {
            builder.atomic(AtomicOp::Store, &self.votes.address, one, None);
        });
        builder.emit(Inst::Barrier(Fences::WORKGROUP));

        let lane = builder.builtin(Builtin::LaneIndex);
        let is_teller = builder.with(Op::Eq, lane, 0);
        builder.when(is_teller, |builder| {
            let count = builder.atomic(AtomicOp::Exchange, &self.votes.address, zero, None);
            builder.store(&self.verdict, &[count]);
        });
        builder.emit(Inst::Barrier(Fences::WORKGROUP));

        let mut broadcast = self.verdict.clone();
        broadcast.address.uniform = true;
        let verdict = builder.load(&broadcast)[0];
        builder.emit(Inst::Barrier(Fences::WORKGROUP));
        builder.with(Op::Ne, verdict, 0)
    }
}

/// Makes a variable of each temporary that is used outside its scope.
fn keep_across_guards(kernel: &mut Kernel) {
    fn visit(block: &[Stmt], in_scope: &mut [bool], registers: &mut [Register]) {
        for stmt in block {
            for operand in stmt.operands() {
                let register = &mut registers[operand.index()];
                if register.constant.is_none() && !in_scope[operand.index()] {
                    register.is_variable = true;
                }
            }
            for result in stmt.results() {
                in_scope[result.index()] = true;
            }
            for inner in stmt.blocks() {
                visit(inner, in_scope, registers);
            }
        }
        for result in block.iter().flat_map(Stmt::results) {
            in_scope[result.index()] = false;
        }
    }
    let mut in_scope = vec![false; kernel.registers.len()];
    visit(&kernel.body, &mut in_scope, &mut kernel.registers);
}

#[cfg(test)]
mod tests {
    use super::converge;
    use crate::testing::{DATA, start};
    use crate::uniformity::{Among, Uniformity};
    use crate::{Builder, MemoryId, Op, Reg, print};
    use expect_test::{Expect, expect};

    fn check(for_all: &[MemoryId], build: impl FnOnce(&mut Builder, Reg), expected: Expect) {
        let diverges = |builder: &Builder| {
            let found = Uniformity::new(&builder.kernel, &builder.memories, Among::Workgroup);
            found.has_divergent_barrier
        };
        let (mut builder, lane) = start();
        build(&mut builder, lane);
        assert!(diverges(&builder));
        converge(&mut builder, for_all);
        assert!(!diverges(&builder));
        expected.assert_eq(&print::body(&builder.kernel, &builder.memories));
    }

    fn barrier_in_a_branch(builder: &mut Builder, lane: Reg) {
        let is_low = builder.with(Op::Lt, lane, 4);
        builder.when(is_low, |builder| {
            builder.barrier();
            let next = builder.with(Op::Add, lane, 1);
            builder.output(next);
        });
    }

    #[test]
    fn a_branch_becomes_guards() {
        check(
            &[],
            barrier_in_a_branch,
            expect![[r#"
                $6: bool = copy true
                %9: bool = copy $6
                if %9 {
                    $0: u32 = lane_index
                    $2: bool = lt $0, 4u32
                }
                %10: bool = not $2
                %11: bool = and $6, $2
                %12: bool = and $6, %10
                $6: bool = copy %11
                barrier workgroup
                %13: bool = copy $6
                if %13 {
                    %4: u32 = add $0, 1u32
                    store.u32 @data[0u32], %4
                }
                %14: bool = copy $6
                $6: bool = copy %12
                %15: bool = or $6, %14
                $6: bool = copy %15
            "#]],
        );
    }

    #[test]
    fn a_store_for_all_has_no_guard() {
        check(
            &[DATA],
            barrier_in_a_branch,
            expect![[r#"
                $6: bool = copy true
                %9: bool = copy $6
                if %9 {
                    $0: u32 = lane_index
                    $2: bool = lt $0, 4u32
                }
                %10: bool = not $2
                %11: bool = and $6, $2
                %12: bool = and $6, %10
                $6: bool = copy %11
                barrier workgroup
                %4: u32 = add $0, 1u32
                store.u32 @data[0u32], %4
                %13: bool = copy $6
                $6: bool = copy %12
                %14: bool = or $6, %13
                $6: bool = copy %14
            "#]],
        );
    }

    #[test]
    fn a_loop_ends_by_a_vote() {
        let build = |builder: &mut Builder, lane| {
            builder.count_to(lane, |builder, _| builder.barrier());
        };
        check(
            &[],
            build,
            expect![[r#"
                $7: bool = copy true
                %10: bool = copy $7
                if %10 {
                    $0: u32 = lane_index
                    $2: u32 = copy 0u32
                }
                $11: bool = copy false
                loop '1 {
                    %12: bool = copy $7
                    if %12 {
                        $3: u32 = copy $2
                        %4: bool = ge $3, $0
                        block '3 {
                            if %4 {
                                $11: bool = copy true
                                $7: bool = copy false
                                exit '3
                            }
                        }
                    }
                    barrier workgroup
                    %13: bool = copy $7
                    if %13 {
                        %6: u32 = add $3, 1u32
                        $2: u32 = copy %6
                    }
                    %14: bool = copy $7
                    if %14 {
                        %15: u32 = atomic.store @votes[0u32], 1u32
                    }
                    barrier workgroup
                    %16: u32 = lane_index
                    %17: bool = eq %16, 0u32
                    if %17 {
                        %18: u32 = atomic.exchange @votes[0u32], 0u32
                        store.u32 @verdict[0u32], %18
                    }
                    barrier workgroup
                    %19: u32 = load.u32 uniform @verdict[0u32]
                    barrier workgroup
                    %20: bool = ne %19, 0u32
                    if %20 {
                    } else {
                        exit '1
                    }
                }
                %21: bool = or $7, $11
                $7: bool = copy %21
            "#]],
        );
    }
}
