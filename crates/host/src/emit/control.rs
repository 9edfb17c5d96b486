//! Blocks, branches and loops, with the tests that lead a resumed function back to its call.
//!
//! Suspensions are numbered in the order in which they are written. So the statement to go into is
//! the first whose last suspension has a number of at least `resume`, and that is also true when
//! `resume` is 0. Statements without any run only when it is 0.

use super::shared::{BUDGET, Shared};
use super::{Emitter, Target};
use crate::site::SiteKind;
use base::source::Span;
use ir::{Label, Reg, Stmt};
use wasm::Scalars;
use wasm_encoder::{BlockType, InstructionSink};

impl Emitter<'_> {
    /// The caller appends the instruction that opens the block.
    pub(super) fn open(&mut self, target: Target) -> InstructionSink<'_> {
        self.open_blocks.push(target);
        self.code()
    }

    pub(super) fn close(&mut self) {
        self.open_blocks.pop();
        self.code().end();
    }

    pub(super) fn branch_to(&mut self, target: Target) {
        let depth = self.open_blocks.iter().rev().position(|&open| open == target);
        self.code().br(depth.expect("an exit leads to an enclosing label") as u32);
    }

    pub(super) fn block(&mut self, mut rest: &[Stmt]) {
        let resume = self.own.resume;
        let suspending = self.suspending;
        let count_in = |stmt: &Stmt| suspending.count_in(std::slice::from_ref(stmt));
        while let Some(position) = rest.iter().position(|stmt| count_in(stmt) > 0) {
            let (before, stmt) = (&rest[..position], &rest[position]);
            rest = &rest[position + 1..];
            if !before.is_empty() {
                self.open(Target::Other).local_get(resume).i32_eqz().if_(BlockType::Empty);
                self.statements(before);
                self.close();
            }
            self.push_resumes_by(count_in(stmt));
            self.open(Target::Other).if_(BlockType::Empty);
            self.stmt(stmt);
            self.close();
        }
        self.statements(rest);
    }

    /// Pushes whether `resume` is 0, or one of the next `count` suspensions.
    fn push_resumes_by(&mut self, count: u32) {
        let resume = self.own.resume;
        let last = self.suspensions + count;
        self.code().local_get(resume).i32_const(last as i32).i32_le_u();
    }

    fn statements(&mut self, block: &[Stmt]) {
        for stmt in block {
            self.stmt(stmt);
        }
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Inst(inst, span) => {
                self.span = *span;
                self.inst(inst);
            }
            Stmt::If { condition, then, otherwise, .. } => self.branch(*condition, then, otherwise),
            Stmt::Block { label, body } => {
                self.open(Target::Exit(*label)).block(BlockType::Empty);
                self.block(body);
                self.close();
            }
            Stmt::Loop { label, body, span } => self.repeat(*label, body, *span),
            Stmt::Exit(label) => self.branch_to(Target::Exit(*label)),
        }
    }

    fn branch(&mut self, condition: Reg, then: &[Stmt], otherwise: &[Stmt]) {
        let in_then = self.suspending.count_in(then);
        if in_then + self.suspending.count_in(otherwise) > 0 {
            // On the way back in, the condition may be gone, and the call's number decides.
            let resume = self.own.resume;
            self.push_resumes_by(in_then);
            self.push_operand(condition);
            self.code().local_get(resume).select();
        } else {
            self.push_operand(condition);
        }
        self.open(Target::Other).if_(BlockType::Empty);
        self.block(then);
        if !otherwise.is_empty() {
            self.code().else_();
            self.block(otherwise);
        }
        self.close();
    }

    fn repeat(&mut self, label: Label, body: &[Stmt], span: Span) {
        self.open(Target::Exit(label)).block(BlockType::Empty);
        self.open(Target::Other).loop_(BlockType::Empty);
        self.block(body);
        self.span = span;
        self.spend_budget(1, true);
        self.code().br(0);
        self.close();
        self.close();
    }

    /// Takes from the budget what is on the stack, as an `i64`, without looking at what is left.
    pub(super) fn charge(&mut self) {
        self.code().i64_const(-1).i64_mul().global_get(BUDGET).i64_add().global_set(BUDGET);
    }

    pub(super) fn spend_budget(&mut self, amount: i64, is_loop: bool) {
        let site = self.site(SiteKind::Budget { is_loop });
        self.code().global_get(BUDGET).i64_const(amount).i64_sub().global_set(BUDGET);
        self.code().global_get(BUDGET).i64_const(0).i64_lt_s();
        self.fault_if(site);
    }

    /// Stops at `site` if the condition on the stack holds.
    pub(super) fn fault_if(&mut self, site: i32) {
        self.code().if_(BlockType::Empty).i32_const(site).i32_const(0).i32_const(0).i32_const(0);
        self.code().call(Shared::Fault.index()).unreachable().end();
    }
}
