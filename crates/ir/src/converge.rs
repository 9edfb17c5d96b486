//! Rewrites a simplified kernel so that every lane reaches every barrier.
//!
//! Branches and loops that hold a barrier become straight code for the whole workgroup. A flag says which lanes would
//! have been there, the work between barriers is guarded by it, and a loop ends when a vote finds no lane left in it.

use super::*;
use rustc_hash::FxHashMap;

/// Idle lanes too store to the memories in `for_all`, and do the arithmetic just before that.
pub fn converge(builder: &mut Builder, for_all: &[MemoryId]) {
    let body = std::mem::take(&mut builder.kernel.body);
    let (active, yes) = (builder.mutable(Scalar::Bool), builder.bool(true));
    builder.assign(active, yes);
    let mut cell = |name: &str| {
        let ty = Type::Scalar(Scalar::U32);
        let memory = builder.memory(name, &ty, Space::Workgroup, Contents::Zeros);
        builder.whole(memory, &ty)
    };
    let (votes, verdict) = (cell("votes"), cell("verdict"));
    Converger { builder, for_all, active, votes, verdict, left: FxHashMap::default() }.block(body);
    keep_across_guards(&mut builder.kernel);
}

struct Converger<'a> {
    builder: &'a mut Builder,
    for_all: &'a [MemoryId],
    active: Reg,
    votes: Place,
    verdict: Place,
    /// For each straightened block or loop, the flag of the lanes that have left it.
    left: FxHashMap<Label, Reg>,
}

impl Converger<'_> {
    fn block(&mut self, block: Block) {
        let mut plain = vec![];
        for stmt in block {
            if stmt.has_barrier() {
                self.guarded(std::mem::take(&mut plain));
                self.straightened(stmt);
            } else if matches!(&stmt, Stmt::Inst(Inst::Store { address, .. }, _) if self.for_all.contains(&address.memory))
            {
                let is_arithmetic = |stmt: &Stmt| matches!(stmt, Stmt::Inst(Inst::Compute { to, .. } | Inst::Builtin { to, .. }, _) if !self.builder.kernel.registers[to.index()].is_variable);
                let arithmetic = plain.split_off(
                    plain.iter().rposition(|stmt| !is_arithmetic(stmt)).map_or(0, |last| last + 1),
                );
                self.guarded(std::mem::take(&mut plain));
                self.builder.kernel.body.extend(arithmetic.into_iter().chain([stmt]));
            } else {
                plain.push(stmt);
            }
        }
        self.guarded(plain);
    }

    fn guarded(&mut self, mut work: Block) {
        if work.is_empty() {
            return;
        }
        let (b, mut outer) = (&mut *self.builder, vec![]);
        work.iter().for_each(|stmt| outer.extend(stmt.escapes()));
        let (label, yes, no) = (b.label(), b.bool(true), b.bool(false));
        for_each_block_mut(&mut work, &mut |block| {
            for stmt in block.iter_mut() {
                if let Stmt::Inst(Inst::Load { address, .. }, _) = stmt {
                    address.uniform = false;
                }
            }
            if let Some(Stmt::Exit(target)) =
                block.pop_if(|last| matches!(last, Stmt::Exit(target) if outer.contains(target)))
            {
                block.extend(b.block(|b| {
                    self.left.get(&target).into_iter().for_each(|&left| b.assign(left, yes));
                    b.assign(self.active, no);
                    b.push(Stmt::Exit(label));
                }));
            }
        });
        let active = b.unary(Op::Copy, self.active);
        b.when(active, |b| b.labelled(label, work));
    }

    /// A new variable that holds `value`.
    fn flag(&mut self, value: Reg) -> Reg {
        let flag = self.builder.mutable(Scalar::Bool);
        self.builder.assign(flag, value);
        flag
    }

    fn admit(&mut self, others: Reg) {
        let joined = self.builder.binary(Op::Or, self.active, others);
        self.builder.assign(self.active, joined);
    }

    fn straightened(&mut self, stmt: Stmt) {
        if let Stmt::Block { label, .. } | Stmt::Loop { label, .. } = stmt {
            let no = self.builder.bool(false);
            let left = self.flag(no);
            self.left.insert(label, left);
        }
        match stmt {
            Stmt::If { condition, then, otherwise, .. } => {
                let fails = self.builder.unary(Op::Not, condition);
                let [taking, skipping] =
                    [condition, fails].map(|way| self.builder.binary(Op::And, self.active, way));
                self.builder.assign(self.active, taking);
                self.block(then);
                let through = self.builder.unary(Op::Copy, self.active);
                self.builder.assign(self.active, skipping);
                self.block(otherwise);
                self.admit(through);
            }
            Stmt::Block { label, body } => {
                self.block(body);
                self.admit(self.left[&label]);
            }
            Stmt::Loop { label, body, span } => {
                self.builder.open();
                self.block(body);
                let any = self.any_active();
                self.builder.branch(any, vec![], vec![Stmt::Exit(label)]);
                let body = self.builder.close();
                self.builder.push(Stmt::Loop { label, body, span });
                self.admit(self.left[&label]);
            }
            barrier => self.builder.push(barrier),
        }
    }

    fn any_active(&mut self) -> Reg {
        let b = &mut *self.builder;
        let (zero, one, active) = (b.u32(0), b.u32(1), b.unary(Op::Copy, self.active));
        b.when(active, |b| _ = b.atomic(AtomicOp::Store, &self.votes.address, one, None));
        b.emit(Inst::Barrier(Fences::WORKGROUP));
        let lane = b.builtin(Builtin::LaneIndex);
        let is_teller = b.with(Op::Eq, lane, 0);
        b.when(is_teller, |b| {
            let count = b.atomic(AtomicOp::Exchange, &self.votes.address, zero, None);
            b.store(&self.verdict, &[count]);
        });
        b.emit(Inst::Barrier(Fences::WORKGROUP));
        let verdict = b.load(&Place {
            address: Address { uniform: true, ..self.verdict.address.clone() },
            ty: self.verdict.ty.clone(),
        })[0];
        b.emit(Inst::Barrier(Fences::WORKGROUP));
        b.with(Op::Ne, verdict, 0)
    }
}

/// A temporary that one guard defines and another uses has become a variable.
fn keep_across_guards(kernel: &mut Kernel) {
    fn visit(block: &[Stmt], in_scope: &mut [bool], registers: &mut [Register]) {
        for stmt in block {
            for reg in stmt.operands() {
                let register = &mut registers[reg.index()];
                register.is_variable |= register.constant.is_none() && !in_scope[reg.index()];
            }
            stmt.results().iter().for_each(|reg| in_scope[reg.index()] = true);
            stmt.blocks().for_each(|inner| visit(inner, in_scope, registers));
        }
        block.iter().flat_map(Stmt::results).for_each(|reg| in_scope[reg.index()] = false);
    }
    visit(&kernel.body, &mut vec![false; kernel.registers.len()], &mut kernel.registers);
}
