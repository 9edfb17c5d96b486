//! Statements. The IR can only leave a block or repeat one, so each jump becomes an exit from a
//! block that ends where the jump lands.

use super::knowledge::Mark;
use super::{Binding, Lowered, Lowerer};
use crate::ast::Name;
use crate::sema::NOT_CONSTANT;
use crate::tree::{Case, Condition, Expr, Loop, RangeFor, Statement, StatementKind};
use base::source::Span;
use ir::{Block, Label, Op, Reg, Scalar, SiteKind, Stmt};
use std::ops::Range;

/// A loop or `switch` that encloses the code being lowered.
pub(super) struct Breakable {
    pub exit: Label,
    /// `None` for a `switch`.
    pub next: Option<Label>,
    pub span: Span,
    pub masks: u32,
}

impl Lowerer<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) -> Lowered<()> {
        // Each label is the end of a block that holds all before it.
        for statement in statements.iter().rev() {
            if let StatementKind::Label(name) = &statement.kind {
                self.frame.labels.push((name.clone(), self.builder.label()));
                self.builder.open();
            }
        }
        let first_memory = self.builder.memories.len() as u32;
        for (index, statement) in statements.iter().enumerate() {
            // Nothing follows the loop of `{ int i = 0; loop }`, so `i` is only its counter.
            let is_counted = index == 1 && statements.len() == 2;
            let counters = first_memory..self.builder.memories.len() as u32;
            let counters = if is_counted { counters } else { 0..0 };
            self.at(statement.span, |this| this.statement(statement, counters))?;
            let has_left = matches!(self.builder.kernel.body.last(), Some(Stmt::Exit(_)));
            if has_left && !self.is_shown() && self.frame.labels.is_empty() {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn block(&mut self, statements: &[Statement]) -> Lowered<()> {
        self.scoped(|this| this.statements(statements))
    }

    pub(super) fn step(&mut self, span: Span, expansion: Option<&Name>, kind: SiteKind) {
        if self.is_shown() {
            self.builder.step(span, kind).expansion = expansion.cloned();
            self.is_expanded = expansion.is_some();
        }
    }

    fn statement(&mut self, statement: &Statement, counters: Range<u32>) -> Lowered<()> {
        if statement.is_step {
            self.step(statement.span, statement.expansion.as_ref(), SiteKind::Statement);
        }
        match &statement.kind {
            StatementKind::Expr(expr) => self.effect(expr),
            StatementKind::Declare(all) => all.iter().try_for_each(|one| self.declare(one)),
            StatementKind::Block(inner) => self.block(inner),
            StatementKind::If { condition, then, otherwise } => {
                self.branch(condition, then, otherwise)
            }
            StatementKind::Loop(repeat) if self.is_in_library() && repeat.unrolled.is_some() => {
                self.unroll(repeat)
            }
            StatementKind::Loop(repeat) => self.repeat(repeat, counters),
            StatementKind::RangeFor(repeat) => self.range_for(repeat),
            StatementKind::Foreach { ranges, is_tiled, heading, body } => {
                self.foreach(ranges, *is_tiled, *heading, body)
            }
            StatementKind::ForeachUnique { local, values, heading, body } => {
                self.foreach_unique(*local, values.as_ref(), *heading, body)
            }
            StatementKind::Switch { selector, selector_span, cases } => {
                self.scoped(|this| this.switch(selector, *selector_span, cases))
            }
            StatementKind::Label(_) => {
                if let Some((_, label)) = self.frame.labels.pop() {
                    self.land(label);
                }
                Ok(())
            }
            jump => self.jump(jump),
        }
    }

    /// Ends the open block, which exits to `label` leave.
    fn land(&mut self, label: Label) {
        let body = self.builder.close();
        self.builder.labelled(label, body);
        self.knowledge.begin_epoch();
    }

    fn jump(&mut self, jump: &StatementKind) -> Lowered<()> {
        let loops = &self.frame.loops;
        // The outermost loop that is left or begun again, and where to.
        let (crossed, target) = match jump {
            StatementKind::Break => (loops.len() - 1, loops.last().map(|own| own.exit)),
            StatementKind::Continue => {
                let position = loops.iter().rposition(|own| own.next.is_some()).unwrap_or(0);
                (position, loops[position].next)
            }
            StatementKind::Goto(name) => {
                (0, self.frame.labels.iter().rfind(|(own, _)| own == name).map(|&(_, label)| label))
            }
            _ => (0, None),
        };
        let target = target.unwrap_or(self.frame.exit);
        if let StatementKind::Return(Some(value)) = jump {
            self.give_back(value)?;
        }
        let masks = self.knowledge.masks;
        let parted = self.frame.loops[crossed..].iter().filter(|own| own.masks != masks);
        self.knowledge.marks.extend(parted.map(|own| Mark::Masked(own.span)));
        // The rest of a function runs without the lanes that have returned.
        let is_kernel = self.frame.exit == Label::KERNEL || self.frame.function.is_kernel;
        if target == self.frame.exit && masks != self.frame.masks && !is_kernel {
            self.knowledge.masks += 1;
        }
        self.builder.push(Stmt::Exit(target));
        Ok(())
    }

    fn condition(&mut self, condition: &Condition) -> Lowered<Reg> {
        self.step(condition.span, condition.expansion.as_ref(), SiteKind::Condition);
        self.at(condition.span, |this| this.register(&condition.holds))
    }

    fn branch(
        &mut self,
        condition: &Condition,
        then: &[Statement],
        otherwise: &[Statement],
    ) -> Lowered<()> {
        let holds = self.condition(condition)?;
        if let Some(known) = self.builder.known(holds).filter(|_| self.is_in_library()) {
            return self.block(if known == 1 { then } else { otherwise });
        }
        let varies = condition.holds.varies();
        let (then, ()) = self.nested(varies, |this| this.block(then))?;
        let (otherwise, ()) = self.nested(varies, |this| this.block(otherwise))?;
        self.push_branch(condition.span, holds, then, otherwise);
        Ok(())
    }

    pub(super) fn push_branch(
        &mut self,
        span: Span,
        condition: Reg,
        then: Block,
        otherwise: Block,
    ) {
        let span = if span.is_empty() { self.builder.span } else { span };
        self.builder.push(Stmt::If { condition, then, otherwise, span });
    }

    /// A loop round what `pass` lowers, which is given the label that leaves the loop.
    pub(super) fn looped(
        &mut self,
        is_masked: bool,
        pass: impl FnOnce(&mut Self, Label) -> Lowered<()>,
    ) -> Lowered<()> {
        let span = self.builder.span;
        let label = self.builder.label();
        let is_masked = is_masked || self.knowledge.marks.contains(&Mark::Masked(span));
        let (body, ()) = self.nested(is_masked, |this| pass(this, label))?;
        self.builder.push(Stmt::Loop { label, body, span });
        Ok(())
    }

    pub(super) fn loop_body(&mut self, exit: Label, span: Span, body: &[Statement]) -> Lowered<()> {
        let next = self.builder.label();
        self.frame.loops.push(Breakable {
            exit,
            next: Some(next),
            span,
            masks: self.knowledge.masks,
        });
        self.builder.open();
        let outcome = self.block(body);
        let body = self.builder.close();
        self.builder.labelled(next, body);
        self.frame.loops.pop();
        outcome
    }

    fn repeat(&mut self, repeat: &Loop, counters: Range<u32>) -> Lowered<()> {
        let span = self.builder.span;
        self.looped(false, |this, exit| {
            if repeat.tests_first {
                this.loop_test(repeat, exit, span)?;
            }
            this.loop_body(exit, span, &repeat.body)?;
            let outer = std::mem::replace(&mut this.knowledge.counters, counters);
            this.loop_control(repeat, |this| this.block(&repeat.advance))?;
            this.knowledge.counters = outer;
            if repeat.tests_first { Ok(()) } else { this.loop_test(repeat, exit, span) }
        })
    }

    /// Lowers the test or the advance of a loop, whose cost unrolling removes.
    fn loop_control<T>(&mut self, repeat: &Loop, lower: impl FnOnce(&mut Self) -> T) -> T {
        let first_site = self.builder.kernel.sites.len();
        let result = lower(self);
        if let Some(site) = self.builder.kernel.sites.get_mut(first_site) {
            site.unrolled = repeat.unrolled;
        }
        result
    }

    fn loop_test(&mut self, repeat: &Loop, exit: Label, span: Span) -> Lowered<()> {
        let Some(condition) = &repeat.condition else { return Ok(()) };
        let holds = self.loop_control(repeat, |this| this.condition(condition))?;
        if condition.holds.varies() {
            self.knowledge.marks.insert(Mark::Masked(span));
        }
        self.push_branch(condition.span, holds, vec![], vec![Stmt::Exit(exit)]);
        Ok(())
    }

    /// Lowers each pass of a library's `for`, so that its counter is a constant in each.
    fn unroll(&mut self, repeat: &Loop) -> Lowered<()> {
        while let Some(condition) = &repeat.condition {
            let holds = self.condition(condition)?;
            match self.builder.known(holds) {
                Some(0) => break,
                Some(_) => self.block(&repeat.body)?,
                None => return self.error(NOT_CONSTANT),
            }
            self.block(&repeat.advance)?;
        }
        Ok(())
    }

    fn range_for(&mut self, repeat: &RangeFor) -> Lowered<()> {
        let span = self.builder.span;
        self.declare(&repeat.range)?;
        let len = self.register(&repeat.len)?;
        let counter = self.builder.mutable(Scalar::U32);
        let zero = self.builder.u32(0);
        self.builder.assign(counter, zero);
        self.looped(false, |this, exit| {
            this.scoped(|this| {
                let index = this.count_up(counter, 1, exit, len);
                this.step(repeat.heading, None, SiteKind::Statement);
                this.bind(repeat.index, Binding::Registers(vec![index]));
                this.declare(&repeat.element)?;
                this.loop_body(exit, span, &repeat.body)
            })
        })
    }

    /// Leaves by `exit` once `counter` has reached `end`. Otherwise gives its value, and advances
    /// it.
    pub(super) fn count_up(&mut self, counter: Reg, by: u32, exit: Label, end: Reg) -> Reg {
        let current = self.builder.unary(Op::Copy, counter);
        let is_done = self.builder.binary(Op::Ge, current, end);
        self.builder.branch(is_done, vec![Stmt::Exit(exit)], vec![]);
        let following = self.builder.with(Op::Add, current, by);
        self.builder.assign(counter, following);
        current
    }

    /// Each case is the end of a block that holds all before it, and the innermost block picks one
    /// to leave.
    fn switch(&mut self, selector: &Expr, selector_span: Span, cases: &[Case]) -> Lowered<()> {
        let span = self.builder.span;
        self.step(selector_span, None, SiteKind::Statement);
        let chosen = self.register(selector)?;
        let exit = self.builder.label();
        let labels: Vec<Label> = cases.iter().map(|_| self.builder.label()).collect();
        let is_masked = selector.varies() || self.knowledge.marks.contains(&Mark::Masked(span));
        let (block, ()) = self.nested(is_masked, |this| {
            this.frame.loops.push(Breakable {
                exit,
                next: None,
                span,
                masks: this.knowledge.masks,
            });
            for _ in 0..=cases.len() {
                this.builder.open();
            }
            let mut default = exit;
            for (case, &label) in cases.iter().zip(&labels) {
                let Some(value) = case.value else {
                    default = label;
                    continue;
                };
                let value = this.builder.constant(this.builder.ty(chosen), value);
                let matches = this.builder.binary(Op::Eq, chosen, value);
                this.push_branch(selector_span, matches, vec![Stmt::Exit(label)], vec![]);
            }
            this.builder.push(Stmt::Exit(default));
            for (case, &label) in cases.iter().zip(&labels) {
                this.land(label);
                this.statements(&case.body)?;
            }
            this.land(exit);
            this.frame.loops.pop();
            Ok(())
        })?;
        self.builder.kernel.body.extend(block);
        Ok(())
    }
}
