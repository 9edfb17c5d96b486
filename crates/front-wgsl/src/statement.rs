//! Lowers statements, and begins a step wherever the outline has one.

use super::lower::{Lowered, Lowerer, Value};
use super::span;
use base::finding::Finding;
use base::source::Span;
use front::{check_copy, check_growth};
use ir::{
    AtomicOp, Block, Collective, Contents, Fences, Inst, Label, Op, Place, Scalar, SiteKind, Space,
    Stmt, Type,
};
use naga::{
    AtomicFunction, CollectiveOperation, Expression, GatherMode, Handle, Statement,
    SubgroupOperation, SwitchValue,
};

impl<'a> Lowerer<'a> {
    pub fn block(&mut self, block: &'a naga::Block) -> Lowered<Block> {
        self.builder.open();
        self.statements(block)?;
        Ok(self.builder.close())
    }

    pub fn statements(&mut self, block: &'a naga::Block) -> Lowered<()> {
        let enclosing = self.frame.statement;
        for (index, (statement, &at)) in block.span_iter().enumerate() {
            match statement {
                Statement::Block(_) | Statement::Loop { .. } => {
                    self.declare_before(span(at).start)?
                }
                // The load in `x += 1` has no span of its own, and belongs to whatever comes next.
                Statement::Emit(_) => {
                    let spans =
                        block.span_iter().skip(index).map(|(statement, &at)| match statement {
                            Statement::Emit(range) => range
                                .clone()
                                .map(|it| span(self.frame.expressions.get_span(it)))
                                .max()
                                .unwrap_or_default(),
                            _ => span(at),
                        });
                    let is_ahead = |at: &Span| {
                        self.outlined(*at).is_some_and(|it| {
                            Some(it) == self.frame.statement || !self.frame.stepped.contains(&it)
                        })
                    };
                    self.reach(spans.take(4).find(is_ahead).unwrap_or_default())?;
                }
                _ => self.reach(span(at))?,
            }
            self.locate(at);
            self.statement(statement, span(at))?;
            check_growth(&self.builder)?;
        }
        // The blocks of `&&` and `||` lie inside one statement, which goes on after them.
        if self.frame.statement != enclosing {
            self.finish_statement()?;
        }
        Ok(())
    }

    /// The position in the outline of the statement in which `at` starts.
    fn outlined(&self, at: Span) -> Option<usize> {
        let index = self
            .unit
            .outline
            .partition_point(|statement| statement.start <= at.start)
            .checked_sub(1)?;
        (!at.is_empty() && at.start < self.unit.outline[index].span.end).then_some(index)
    }

    /// Begins the step of the statement that holds `at`, unless it has had one.
    fn reach(&mut self, at: Span) -> Lowered<()> {
        let Some(index) = self.outlined(at).filter(|index| !self.frame.stepped.contains(index))
        else {
            return Ok(());
        };
        self.frame.stepped.insert(index);
        self.declare_before(self.unit.outline[index].span.start)?;
        self.begin_statement(index)
    }

    /// Steps through the declarations in scope at `position` for which naga has no statement.
    fn declare_before(&mut self, position: u32) -> Lowered<()> {
        self.finish_statement()?;
        let outline = &self.unit.outline;
        let is_in_scope = |&index: &usize| {
            outline[index]
                .declares
                .as_ref()
                .is_some_and(|it| it.scope.range().contains(&(position as usize)))
        };
        for index in (0..outline.len()).filter(is_in_scope) {
            if self.frame.stepped.insert(index) {
                self.begin_statement(index)?;
                self.finish_statement()?;
            }
        }
        Ok(())
    }

    fn begin_statement(&mut self, index: usize) -> Lowered<()> {
        let statement = &self.unit.outline[index];
        while let Some((_, outer)) =
            self.frame.scopes.pop_if(|(scope, _)| !scope.contains(statement.span))
        {
            self.builder.scope = outer;
        }
        self.builder.step(
            statement.span,
            if statement.is_condition { SiteKind::Condition } else { SiteKind::Statement },
        );
        self.frame.statement = Some(index);
        if let Some((handle, declaration)) =
            self.declared_var(index).zip(statement.declares.as_ref())
        {
            let place = self.local(handle)?;
            match self.frame.function.and_then(|function| function.local_variables[handle].init) {
                Some(init) => self.store(&place, init)?,
                None if declaration.has_initialiser => {}
                None => self.builder.emit(Inst::Reset(place.address.memory)),
            }
        }
        Ok(())
    }

    fn declared_var(&self, index: usize) -> Option<Handle<naga::LocalVariable>> {
        let (statement, locals) =
            (&self.unit.outline[index], &self.frame.function?.local_variables);
        let name = &statement.declares.as_ref().filter(|declaration| declaration.is_var)?.name;
        let is_here = |handle| {
            statement.span.range().contains(&(span(locals.get_span(handle)).start as usize))
        };
        locals
            .iter()
            .find(|&(handle, local)| local.name.as_ref() == Some(name) && is_here(handle))
            .map(|(handle, _)| handle)
    }

    /// Brings into scope what the statement under way declares.
    fn finish_statement(&mut self) -> Lowered<()> {
        let Some(index) = self.frame.statement.take() else { return Ok(()) };
        let statement = &self.unit.outline[index];
        let (Some(declaration), Some(function)) = (&statement.declares, self.frame.function) else {
            return Ok(());
        };
        self.frame.scopes.push((declaration.scope, self.builder.scope));
        if let Some(handle) = self.declared_var(index) {
            let place = self.local(handle)?;
            self.builder.reveal(&declaration.name, place.address.memory);
            return Ok(());
        }
        // `let b = a` renames a's expression, so look by place as well as by name.
        let named = function
            .named_expressions
            .iter()
            .map(|(&handle, name)| (handle, name, span(function.expressions.get_span(handle))));
        let own = named.clone().rfind(|&(_, _, at)| !at.is_empty() && statement.span.contains(at));
        let copied = named.rev().find(|&(_, name, at)| {
            *name == declaration.name && (declaration.copies.is_some() || at.is_empty())
        });
        if let Some((handle, ..)) = own.or(copied)
            && let Value::Plain(ty, regs) = self.value(handle)?
        {
            self.builder.span = statement.span;
            self.builder.define(&declaration.name, &ty, &regs);
        }
        Ok(())
    }

    pub fn local(&mut self, handle: Handle<naga::LocalVariable>) -> Lowered<Place> {
        if let Some(place) = self.frame.locals.get(&handle) {
            return Ok(place.clone());
        }
        let local =
            &self.frame.function.expect("only functions have locals").local_variables[handle];
        let ty = self.ty(local.ty)?;
        let memory = self.builder.memory(
            local.name.as_deref().unwrap_or_default(),
            &ty,
            Space::Private,
            Contents::Zeros,
        );
        let place = self.builder.whole(memory, &ty);
        self.frame.locals.insert(handle, place.clone());
        Ok(place)
    }

    fn store(&mut self, place: &Place, value: Handle<Expression>) -> Lowered<()> {
        let (_, regs) = self.plain(value)?;
        self.builder.store(place, &regs);
        Ok(())
    }

    fn leave(&mut self, label: Option<Label>) {
        self.builder.push(Stmt::Exit(label.unwrap_or(self.frame.exit)));
    }

    fn statement(&mut self, statement: &'a Statement, at: Span) -> Lowered<()> {
        match *statement {
            Statement::Emit(ref range) => {
                for handle in range.clone() {
                    self.value(handle)?;
                }
            }
            Statement::Block(ref block) => self.statements(block)?,
            Statement::If { condition, ref accept, ref reject } => {
                let holds = self.plain(condition)?.1[0];
                let tested = self
                    .condition_span(at)
                    .unwrap_or(span(self.frame.expressions.get_span(condition)));
                let (then, otherwise) = (self.block(accept)?, self.block(reject)?);
                self.builder.push(Stmt::If { condition: holds, then, otherwise, span: tested });
            }
            Statement::Switch { selector, ref cases } => self.switch(selector, cases)?,
            Statement::Loop { ref body, ref continuing, break_if } => {
                self.repeat(body, continuing, break_if, at)?
            }
            Statement::Break => self.leave(self.frame.breaks.last().copied()),
            Statement::Continue => self.leave(self.frame.continues.last().copied()),
            Statement::Return { value } => {
                if let Some((value, result)) = value.zip(self.frame.result.clone()) {
                    self.store(&result, value)?;
                }
                // naga ends every path with a return of its own.
                if !at.is_empty() {
                    self.leave(None);
                }
            }
            Statement::ControlBarrier(barrier) => {
                let (workgroup, buffers) = (
                    barrier.contains(naga::Barrier::WORK_GROUP),
                    barrier.contains(naga::Barrier::STORAGE),
                );
                self.builder.emit(Inst::Barrier(Fences { workgroup, buffers }));
            }
            Statement::Store { pointer, value } => {
                let place = self.place(pointer)?;
                if self.is_atomic(pointer) {
                    let value = self.plain(value)?.1[0];
                    self.builder.atomic(AtomicOp::Store, &place.address, value, None);
                } else {
                    self.store(&place, value)?;
                }
            }
            Statement::Atomic { pointer, fun, value, result } => {
                self.atomic(pointer, fun, value, result)?
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                let mut place = self.place(pointer)?;
                check_copy(&place.ty, at)?;
                place.address.uniform = true;
                self.builder.emit(Inst::Barrier(Fences::WORKGROUP));
                let regs = self.builder.load(&place);
                self.builder.emit(Inst::Barrier(Fences::WORKGROUP));
                self.give(result, place.ty, regs);
            }
            Statement::Call { function, ref arguments, result } => {
                let arguments = arguments
                    .iter()
                    .map(|&argument| self.value(argument))
                    .collect::<Lowered<_>>()?;
                let value = self.call(&self.unit.module.functions[function], arguments)?;
                self.frame.values.extend(result.zip(value));
            }
            Statement::SubgroupBallot { result, predicate } => {
                self.require_subgroups()?;
                let predicate = predicate.map(|predicate| self.plain(predicate)).transpose()?;
                let predicate =
                    predicate.map_or_else(|| self.builder.bool(true), |(_, regs)| regs[0]);
                let mut words = self.builder.ballot(predicate, self.width);
                words.resize(4, self.builder.u32(0));
                self.give(result, Type::Vector(Scalar::U32, 4), words);
            }
            Statement::SubgroupGather { mode, argument, result } => {
                self.gather(mode, argument, result)?
            }
            Statement::SubgroupCollectiveOperation { op, collective_op, argument, result } => {
                self.require_subgroups()?;
                let op = match op {
                    SubgroupOperation::All | SubgroupOperation::And => Op::And,
                    SubgroupOperation::Any | SubgroupOperation::Or => Op::Or,
                    SubgroupOperation::Add => Op::Add,
                    SubgroupOperation::Mul => Op::Mul,
                    SubgroupOperation::Min => Op::Min,
                    SubgroupOperation::Max => Op::Max,
                    SubgroupOperation::Xor => Op::Xor,
                };
                let collective = match collective_op {
                    CollectiveOperation::Reduce => Collective::Reduce(op),
                    CollectiveOperation::InclusiveScan => Collective::InclusiveScan(op),
                    CollectiveOperation::ExclusiveScan => Collective::ExclusiveScan(op),
                };
                let (ty, regs) = self.plain(argument)?;
                let regs = regs
                    .into_iter()
                    .map(|reg| self.builder.collective(collective, reg, None))
                    .collect();
                self.give(result, ty, regs);
            }
            Statement::ImageStore { .. } | Statement::ImageAtomic { .. } => {
                return Err(Finding::unsupported(at, "textures").into());
            }
            _ => {
                return Err(
                    Finding::error(at, "This is not part of WGSL's compute shaders.").into()
                );
            }
        }
        Ok(())
    }

    /// The condition as written, if the branch at `at` is the statement under way and not an `&&` or `||` inside it.
    fn condition_span(&self, at: Span) -> Option<Span> {
        let statement = &self.unit.outline[self.frame.statement?];
        (statement.is_condition && at.end > statement.span.end).then_some(statement.span)
    }

    fn give(&mut self, result: Handle<Expression>, ty: Type, regs: Vec<ir::Reg>) {
        self.builder.note(&regs, true);
        self.frame.values.insert(result, Value::Plain(ty, regs));
    }

    fn repeat(
        &mut self,
        body: &'a naga::Block,
        continuing: &'a naga::Block,
        break_if: Option<Handle<Expression>>,
        at: Span,
    ) -> Lowered<()> {
        let (label, next) = (self.builder.label(), self.builder.label());
        self.frame.breaks.push(label);
        self.frame.continues.push(next);
        self.builder.open();
        let body = self.block(body)?;
        self.builder.labelled(next, body);
        self.statements(continuing)?;
        if let Some(condition) = break_if {
            let holds = self.plain(condition)?.1[0];
            self.builder.span = span(self.frame.expressions.get_span(condition));
            self.builder.branch(holds, vec![Stmt::Exit(label)], vec![]);
        }
        let body = self.builder.close();
        self.builder.push(Stmt::Loop { label, body, span: at });
        self.frame.breaks.pop();
        self.frame.continues.pop();
        Ok(())
    }

    fn switch(
        &mut self,
        selector: Handle<Expression>,
        cases: &'a [naga::SwitchCase],
    ) -> Lowered<()> {
        let (chosen, selector_span) =
            (self.plain(selector)?.1[0], span(self.frame.expressions.get_span(selector)));
        let label = self.builder.label();
        self.frame.breaks.push(label);
        let (mut arms, mut default) = (vec![], vec![]);
        // `case 1, 2` comes as an empty case that falls through to the next.
        for group in cases.split_inclusive(|case| !case.fall_through) {
            let test = |case: &naga::SwitchCase| match case.value {
                SwitchValue::I32(value) => Some(self.builder.with(Op::Eq, chosen, value)),
                SwitchValue::U32(value) => Some(self.builder.with(Op::Eq, chosen, value)),
                SwitchValue::Default => None,
            };
            let tests: Option<Vec<_>> = group.iter().map(test).collect();
            let matches = tests.map(|tests| self.builder.fold(Op::Or, &tests));
            let body = self.block(&group[group.len() - 1].body)?;
            match matches {
                Some(matches) => arms.push((matches, body)),
                None => default = body,
            }
        }
        self.frame.breaks.pop();
        let mut body = vec![];
        for (condition, mut then) in arms {
            then.push(Stmt::Exit(label));
            body.push(Stmt::If { condition, then, otherwise: vec![], span: selector_span });
        }
        body.append(&mut default);
        self.builder.labelled(label, body);
        Ok(())
    }

    fn atomic(
        &mut self,
        pointer: Handle<Expression>,
        fun: AtomicFunction,
        value: Handle<Expression>,
        result: Option<Handle<Expression>>,
    ) -> Lowered<()> {
        let (place, (mut ty, value)) = (self.place(pointer)?, self.plain(value)?);
        let mut expected = None;
        let op = match fun {
            AtomicFunction::Add => AtomicOp::Update(Op::Add),
            AtomicFunction::Subtract => AtomicOp::Update(Op::Sub),
            AtomicFunction::And => AtomicOp::Update(Op::And),
            AtomicFunction::ExclusiveOr => AtomicOp::Update(Op::Xor),
            AtomicFunction::InclusiveOr => AtomicOp::Update(Op::Or),
            AtomicFunction::Min => AtomicOp::Update(Op::Min),
            AtomicFunction::Max => AtomicOp::Update(Op::Max),
            AtomicFunction::Exchange { compare: None } => AtomicOp::Exchange,
            AtomicFunction::Exchange { compare: Some(compare) } => {
                expected = Some(self.plain(compare)?.1[0]);
                AtomicOp::CompareExchange
            }
        };
        let mut regs = vec![self.builder.atomic(op, &place.address, value[0], expected)];
        if let Some(result) = result {
            if let (Some(expected), &Expression::AtomicResult { ty: pair, .. }) =
                (expected, &self.frame.expressions[result])
            {
                regs.push(self.builder.binary(Op::Eq, regs[0], expected));
                ty = self.ty(pair)?;
            }
            self.give(result, ty, regs);
        }
        Ok(())
    }

    fn gather(
        &mut self,
        mode: GatherMode,
        argument: Handle<Expression>,
        result: Handle<Expression>,
    ) -> Lowered<()> {
        self.require_subgroups()?;
        let own = self.builder.subgroup_lane(self.width);
        let mut operand = |handle| -> Lowered<_> {
            let reg = self.plain(handle)?.1[0];
            Ok(self.builder.convert(reg, Scalar::U32))
        };
        let lane = match mode {
            GatherMode::BroadcastFirst => None,
            GatherMode::Broadcast(lane) | GatherMode::Shuffle(lane) => Some(operand(lane)?),
            GatherMode::ShuffleDown(by) => {
                Some(operand(by).map(|by| self.builder.binary(Op::Add, own, by))?)
            }
            GatherMode::ShuffleUp(by) => {
                Some(operand(by).map(|by| self.builder.binary(Op::Sub, own, by))?)
            }
            GatherMode::ShuffleXor(by) => {
                Some(operand(by).map(|by| self.builder.binary(Op::Xor, own, by))?)
            }
            GatherMode::QuadSwap(direction) => {
                Some(self.builder.with(Op::Xor, own, direction as u32 + 1))
            }
            GatherMode::QuadBroadcast(lane) => {
                let (lane, quad) = (operand(lane)?, self.builder.with(Op::And, own, !3u32));
                Some(self.builder.binary(Op::Or, quad, lane))
            }
        };
        let (ty, regs) = self.plain(argument)?;
        let op = if lane.is_some() { Collective::Shuffle } else { Collective::First };
        let regs = regs.into_iter().map(|reg| self.builder.collective(op, reg, lane)).collect();
        self.give(result, ty, regs);
        Ok(())
    }
}
