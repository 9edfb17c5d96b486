//! Lowers statements. Where each step begins is left to [`super::steps`].

use super::{Lowerer, Plain, Value, not_in_compute_shaders};
use crate::to_span;
use base::finding::Finding;
use base::source::Span;
use front::{Failure, check_copy, check_growth};
use ir::{Block, Fences, Inst, Label, Op, Reg, Stmt};
use naga::{Barrier, Expression, Handle, Statement, SwitchCase, SwitchValue};

impl<'a> Lowerer<'a> {
    pub(super) fn block(&mut self, block: &'a naga::Block) -> Result<Block, Failure> {
        self.builder.open();
        self.statements(block)?;
        Ok(self.builder.close())
    }

    /// Appends to the block that is open.
    pub(super) fn statements(&mut self, block: &'a naga::Block) -> Result<(), Failure> {
        let enclosing = self.frame.progress.current;
        for (index, (statement, &span)) in block.span_iter().enumerate() {
            self.step_to(block, index, to_span(span))?;
            self.locate(span);
            self.statement(statement, to_span(span))?;
            check_growth(&self.builder)?;
        }
        // The blocks of `&&` and `||` lie inside one statement, which goes on after them.
        if self.frame.progress.current != enclosing {
            self.finish_step()?;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &'a Statement, span: Span) -> Result<(), Failure> {
        match *statement {
            Statement::Emit(ref range) => {
                for handle in range.clone() {
                    self.value(handle)?;
                }
            }
            Statement::Block(ref block) => self.statements(block)?,
            Statement::If { condition, ref accept, ref reject } => {
                let holds = self.reg(condition)?;
                let span = self.written_condition(span).unwrap_or(self.frame.span(condition));
                let then = self.block(accept)?;
                let otherwise = self.block(reject)?;
                self.builder.push(Stmt::If { condition: holds, then, otherwise, span });
            }
            Statement::Switch { selector, ref cases } => self.switch(selector, cases)?,
            Statement::Loop { ref body, ref continuing, break_if } => {
                self.repeat(body, continuing, break_if, span)?;
            }
            Statement::Break => self.exit(self.frame.break_labels.last().copied()),
            Statement::Continue => self.exit(self.frame.continue_labels.last().copied()),
            Statement::Return { value } => self.return_with(value, span)?,
            Statement::Store { pointer, value } => self.store(pointer, value)?,
            Statement::Atomic { pointer, fun, value, result } => {
                self.atomic(pointer, fun, value, result)?;
            }
            Statement::ControlBarrier(barrier) => self.builder.emit(Inst::Barrier(Fences {
                workgroup: barrier.contains(Barrier::WORK_GROUP),
                buffers: barrier.contains(Barrier::STORAGE),
            })),
            Statement::WorkGroupUniformLoad { pointer, result } => {
                let value = self.uniform_load(pointer, span)?;
                self.set_result(result, value);
            }
            Statement::Call { function, ref arguments, result } => {
                let mut values = vec![];
                for &argument in arguments {
                    values.push(self.value(argument)?);
                }
                if let Some(returned) = self.call(&self.unit.module.functions[function], values)?
                    && let Some(result) = result
                {
                    self.frame.values.insert(result, Value::Plain(returned));
                }
            }
            Statement::SubgroupBallot { result, predicate } => {
                let value = self.ballot(predicate)?;
                self.set_result(result, value);
            }
            Statement::SubgroupGather { mode, argument, result } => {
                let value = self.gather(mode, argument)?;
                self.set_result(result, value);
            }
            Statement::SubgroupCollectiveOperation { op, collective_op, argument, result } => {
                let value = self.reduce_or_scan(collective_op, op, argument)?;
                self.set_result(result, value);
            }
            Statement::ImageStore { .. } | Statement::ImageAtomic { .. } => {
                return Err(Finding::unsupported(span, "textures").into());
            }
            _ => return Err(not_in_compute_shaders(span)),
        }
        Ok(())
    }

    /// Without a label, leaves the function.
    fn exit(&mut self, label: Option<Label>) {
        self.builder.push(Stmt::Exit(label.unwrap_or(self.frame.return_label)));
    }

    fn return_with(
        &mut self,
        value: Option<Handle<Expression>>,
        span: Span,
    ) -> Result<(), Failure> {
        if let Some(value) = value
            && let Some(result) = self.frame.result.clone()
        {
            let regs = self.plain(value)?.regs;
            self.builder.store(&result, &regs);
        }
        // naga ends every path with a return of its own, which has no span and needs no exit.
        if !span.is_empty() {
            self.exit(None);
        }
        Ok(())
    }

    fn uniform_load(&mut self, pointer: Handle<Expression>, span: Span) -> Result<Plain, Failure> {
        let mut place = self.place(pointer)?;
        check_copy(&place.ty, span)?;
        place.address.uniform = true;
        self.builder.emit(Inst::Barrier(Fences::WORKGROUP));
        let regs = self.builder.load(&place);
        self.builder.emit(Inst::Barrier(Fences::WORKGROUP));
        Ok(Plain { ty: place.ty, regs })
    }

    /// The body is a block inside the loop, so that `continue` is an exit from it.
    fn repeat(
        &mut self,
        body: &'a naga::Block,
        continuing: &'a naga::Block,
        break_if: Option<Handle<Expression>>,
        span: Span,
    ) -> Result<(), Failure> {
        let break_label = self.builder.label();
        let continue_label = self.builder.label();
        self.frame.break_labels.push(break_label);
        self.frame.continue_labels.push(continue_label);

        self.builder.open();
        let body = self.block(body)?;
        self.builder.labelled(continue_label, body);
        self.statements(continuing)?;
        if let Some(condition) = break_if {
            let holds = self.reg(condition)?;
            self.builder.span = self.frame.span(condition);
            self.builder.branch(holds, vec![Stmt::Exit(break_label)], vec![]);
        }
        let iteration = self.builder.close();
        self.builder.push(Stmt::Loop { label: break_label, body: iteration, span });

        self.frame.break_labels.pop();
        self.frame.continue_labels.pop();
        Ok(())
    }

    /// A block with a branch for each case, which ends by leaving the block, and then the default.
    fn switch(
        &mut self,
        selector: Handle<Expression>,
        cases: &'a [SwitchCase],
    ) -> Result<(), Failure> {
        let span = self.frame.span(selector);
        let selector = self.reg(selector)?;
        let label = self.builder.label();
        self.frame.break_labels.push(label);

        let mut body = vec![];
        let mut default = vec![];
        // `case 1, 2` comes as an empty case that falls through to the next.
        for group in cases.split_inclusive(|case| !case.fall_through) {
            let is_chosen = self.is_any_case(selector, group);
            let mut then = self.block(&group[group.len() - 1].body)?;
            if let Some(condition) = is_chosen {
                then.push(Stmt::Exit(label));
                body.push(Stmt::If { condition, then, otherwise: vec![], span });
            } else {
                default = then;
            }
        }
        body.append(&mut default);

        self.frame.break_labels.pop();
        self.builder.labelled(label, body);
        Ok(())
    }

    /// Whether `selector` has the value of one of `cases`. `None` if one of them is the default.
    fn is_any_case(&mut self, selector: Reg, cases: &[SwitchCase]) -> Option<Reg> {
        let mut tests = vec![];
        for case in cases {
            tests.push(match case.value {
                SwitchValue::I32(value) => self.builder.with(Op::Eq, selector, value),
                SwitchValue::U32(value) => self.builder.with(Op::Eq, selector, value),
                SwitchValue::Default => return None,
            });
        }
        Some(self.builder.fold(Op::Or, &tests))
    }
}
