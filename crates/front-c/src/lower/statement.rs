//! Statements.

use super::*;
use ast::{Statement, StatementKind};
use ir::SiteKind;

/// A loop or `switch` that encloses the code being lowered.
#[derive(Clone)]
pub(super) struct Breakable {
    /// `None` for ISPC's `foreach`, which cannot be left early.
    pub exit: Option<Label>,
    /// `None` for a `switch`.
    pub next: Option<Label>,
    pub span: Span,
    pub masks: u32,
}

impl Lowerer<'_> {
    /// An error in the learner's code is reported, and the next statement tried.
    pub(super) fn statements(&mut self, statements: &[Statement]) -> Found<()> {
        let labels = statements.iter().rev().filter_map(|it| {
            if let StatementKind::Label(name) = &it.kind { Some(name) } else { None }
        });
        let known = self.frame.labels.len();
        for name in labels {
            self.frame.labels.push((name.clone(), self.b.label()));
            self.b.open();
        }
        let (first_local, mut outcome) = (self.b.memories.len() as u32, Ok(()));
        for (index, statement) in statements.iter().enumerate() {
            if let (StatementKind::Label(_), Some((_, label))) =
                (&statement.kind, self.frame.labels.last().cloned())
            {
                self.frame.labels.pop();
                let body = self.b.close();
                self.b.labelled(label, body);
                self.arrive_at(label);
                self.begin_epoch();
            } else if outcome.is_ok() && self.leaving.is_none() && !self.has_given_up() {
                // Nothing follows the loop of `{ int i = 0; loop }`, so lanes that have left it never see `i` again.
                let counters = if index == 1 && statements.len() == 2 {
                    first_local..self.b.memories.len() as u32
                } else {
                    0..0
                };
                match self.statement(statement, counters) {
                    Err(error) if self.is_shown() => self.report(*error),
                    other => outcome = other,
                }
                if matches!(self.b.kernel.body.last(), Some(Stmt::Exit(_)))
                    && !self.is_shown()
                    && self.frame.labels.is_empty()
                {
                    break;
                }
            }
        }
        self.frame.labels.truncate(known);
        outcome
    }

    /// While a constant is worked out, an exit under way ends at its label.
    fn arrive_at(&mut self, label: Label) {
        self.leaving = self.leaving.filter(|&target| target != label);
    }

    pub(super) fn substatement(&mut self, statement: &Statement) -> Found<()> {
        self.scoped(|this| this.statements(std::slice::from_ref(statement)))
    }

    pub(super) fn step(&mut self, span: Span, expansion: Option<&Name>, kind: SiteKind) {
        if self.is_shown() {
            self.b.step(span, kind).expansion = expansion.cloned();
            self.is_expanded = expansion.is_some();
        }
    }

    fn statement(&mut self, statement: &Statement, counters: std::ops::Range<u32>) -> Found<()> {
        let is_step = match &statement.kind {
            StatementKind::Declarations(declarations) => {
                let runs = |it: &ast::Variable| {
                    !it.specifiers.is_static
                        && !it.specifiers.is_constexpr
                        && (it.value.is_some() || !it.ty.is_shared())
                };
                declarations
                    .iter()
                    .any(|it| matches!(it, Declaration::Variable(variable) if runs(variable)))
            }
            StatementKind::Expr(_)
            | StatementKind::Break
            | StatementKind::Continue
            | StatementKind::Goto(_)
            | StatementKind::Return(_) => true,
            _ => false,
        };
        self.at(statement.span, |this| {
            if is_step {
                this.step(statement.span, statement.expansion.as_ref(), SiteKind::Statement);
            }
            match &statement.kind {
                StatementKind::Expr(expr) => this.expression(expr).map(drop),
                StatementKind::Declarations(declarations) => {
                    declarations.iter().map(|it| this.declare(it)).fold(Ok(()), Result::and)
                }
                StatementKind::Block(statements) => this.scoped(|this| this.statements(statements)),
                StatementKind::If { condition, then, otherwise, is_constexpr } => {
                    this.branch(condition, then, otherwise.as_deref(), *is_constexpr)
                }
                StatementKind::Loop(repeat) => this.repeat(repeat, counters),
                StatementKind::ForEachOf(variable, array, body) => {
                    this.for_each_of(variable, array, body)
                }
                StatementKind::Foreach { ranges, is_tiled, body } => {
                    this.foreach(ranges, *is_tiled, body)
                }
                StatementKind::ForeachUnique(name, values, body) => {
                    this.foreach_unique(name, values.as_ref(), body)
                }
                StatementKind::Switch(selector, body) => {
                    this.scoped(|this| this.switch(selector, body))
                }
                StatementKind::Case(_) if this.frame.loops.iter().any(|it| it.next.is_none()) => {
                    this.unsupported("a `case` inside another statement of its `switch`")
                }
                StatementKind::Case(_) => this.error("This label is not inside a `switch`."),
                StatementKind::Label(_) => Ok(()),
                jump => this.jump(jump),
            }
        })
    }

    fn jump(&mut self, jump: &StatementKind) -> Found<()> {
        let loops = self.frame.loops.clone();
        let innermost = |test: fn(&Breakable) -> bool| loops.iter().rposition(test);
        let (crossed, target) = match jump {
            StatementKind::Break => {
                innermost(|_| true).map(|at| (at, loops[at].exit)).ok_or_else(|| {
                    Finding::error(self.b.span, "`break` is not inside a loop or a `switch`.")
                })?
            }
            StatementKind::Continue => innermost(|it| it.next.is_some())
                .map(|at| (at, loops[at].next))
                .ok_or_else(|| Finding::error(self.b.span, "`continue` is not inside a loop."))?,
            StatementKind::Goto(name) => {
                match self.frame.labels.iter().rfind(|(own, _)| own == name) {
                    Some(&(_, label)) => (0, Some(label)),
                    None => {
                        return self.unsupported("a `goto` that goes backwards, or into a block");
                    }
                }
            }
            _ => (0, loops.iter().all(|it| it.exit.is_some()).then_some(self.frame.exit)),
        };
        let Some(target) = target else {
            return self.error_with(
                "A `foreach` cannot be left with `break` or `return`.",
                "Use `continue` to skip an element, or write a `for` loop.",
            );
        };
        if let StatementKind::Return(value) = jump {
            let value = value.as_ref().map_or(Ok(Value::void()), |value| self.expression(value))?;
            self.give_back(value)?;
        }
        self.marks.extend(
            loops[crossed..]
                .iter()
                .filter(|it| it.masks != self.masks)
                .map(|it| Mark::Masked(it.span)),
        );
        // The rest of the function runs without the lanes that have returned.
        self.masks += u32::from(
            target == self.frame.exit && self.masks != self.frame.masks && !self.frame.is_kernel,
        );
        self.leaving = self.is_folding.then_some(target);
        self.b.push(Stmt::Exit(target));
        Ok(())
    }

    /// Whether it holds, and whether that varies.
    fn condition(&mut self, clause: &Statement) -> Found<(Reg, bool)> {
        let StatementKind::Expr(expr) = &clause.kind else { return self.silent_error() };
        self.step(clause.span, clause.expansion.as_ref(), SiteKind::Condition);
        self.at(clause.span, |this| {
            this.expression(expr).and_then(|value| Ok((this.truth(value.clone())?, value.varies())))
        })
    }

    fn branch(
        &mut self,
        clause: &Statement,
        then: &Statement,
        otherwise: Option<&Statement>,
        is_constexpr: bool,
    ) -> Found<()> {
        let (holds, varies) = match &clause.kind {
            StatementKind::Expr(expr) if is_constexpr => {
                self.constant_integer(expr).map(|value| (self.b.bool(value != 0), false))?
            }
            _ => self.condition(clause)?,
        };
        if let Some(holds) = self.b.known(holds).filter(|_| is_constexpr || !self.is_shown()) {
            return if holds == 1 { Some(then) } else { otherwise }
                .map_or(Ok(()), |taken| self.substatement(taken));
        }
        let then = self.nested(varies, |this| this.substatement(then))?.0;
        let otherwise = self
            .nested(varies, |this| {
                otherwise.map_or(Ok(()), |otherwise| this.substatement(otherwise))
            })?
            .0;
        self.push_branch(clause.span, holds, then, otherwise);
        Ok(())
    }

    fn push_branch(&mut self, clause: Span, condition: Reg, then: Block, otherwise: Block) {
        self.b.push(Stmt::If {
            condition,
            then,
            otherwise,
            span: if clause.is_empty() { self.b.span } else { clause },
        });
    }

    /// A loop round what `pass` lowers, which gets the labels that leave it and that end one pass.
    pub(super) fn looped(
        &mut self,
        is_masked: bool,
        pass: impl FnOnce(&mut Self, Label, Label) -> Found<()>,
    ) -> Found<()> {
        let (span, label, next) = (self.b.span, self.b.label(), self.b.label());
        let body = self
            .nested(is_masked || self.marks.contains(&Mark::Masked(span)), |this| {
                pass(this, label, next)
            })?
            .0;
        self.b.push(Stmt::Loop { label, body, span });
        Ok(())
    }

    pub(super) fn loop_body(
        &mut self,
        exit: Option<Label>,
        next: Label,
        span: Span,
        body: &Statement,
    ) -> Found<()> {
        self.frame.loops.push(Breakable { exit, next: Some(next), span, masks: self.masks });
        self.b.open();
        let outcome = self.substatement(body);
        let body = self.b.close();
        self.b.labelled(next, body);
        self.frame.loops.pop();
        self.arrive_at(next);
        outcome
    }

    fn repeat(&mut self, repeat: &ast::Loop, counters: std::ops::Range<u32>) -> Found<()> {
        if self.is_folding || (self.frame.is_library && repeat.unroll.is_some()) {
            return self.run_loop_now(repeat);
        }
        let (span, unrolled) = (self.b.span, self.unroll_factor(repeat)?);
        let mark_unrolled = |this: &mut Self, first: usize| {
            this.b.kernel.sites.get_mut(first).into_iter().for_each(|site| site.unrolled = unrolled)
        };
        self.looped(false, |this, exit, next| {
            let test = |this: &mut Self| {
                let (Some(clause), first) = (&repeat.condition, this.b.kernel.sites.len()) else {
                    return Ok(());
                };
                let (holds, varies) = this.condition(clause)?;
                this.marks.extend(varies.then_some(Mark::Masked(span)));
                mark_unrolled(this, first);
                this.push_branch(clause.span, holds, vec![], vec![Stmt::Exit(exit)]);
                Ok(())
            };
            if repeat.tests_first {
                test(this)?;
            }
            this.loop_body(Some(exit), next, span, &repeat.body)?;
            let (first, outer) =
                (this.b.kernel.sites.len(), std::mem::replace(&mut this.counters, counters));
            let advanced =
                repeat.advance.as_ref().map_or(Ok(()), |advance| this.substatement(advance));
            this.counters = outer;
            mark_unrolled(this, first);
            advanced.and_then(|()| if repeat.tests_first { Ok(()) } else { test(this) })
        })
    }

    /// `#pragma unroll` without a count removes a loop only if its condition compares its counter with a constant.
    fn unroll_factor(&mut self, repeat: &ast::Loop) -> Found<Option<u32>> {
        Ok(match (&repeat.unroll, repeat.condition.as_ref().map(|clause| &clause.kind)) {
            (Some(Some(count)), _) => Some(self.constant_integer(count)?.clamp(1, 1 << 20) as u32),
            (Some(None), Some(StatementKind::Expr(condition))) => match &condition.kind {
                ExprKind::Binary(_, left, right) => (matches!(left.kind, ExprKind::Name(..))
                    && self.constant_integer(right).is_ok())
                .then_some(0),
                ExprKind::Name(..) => Some(0),
                _ => None,
            },
            _ => None,
        })
    }

    fn run_loop_now(&mut self, repeat: &ast::Loop) -> Found<()> {
        let (exit, next) = (self.b.label(), self.b.label());
        for pass in 0.. {
            let holds = repeat
                .condition
                .as_ref()
                .filter(|_| pass > 0 || repeat.tests_first)
                .map(|clause| self.condition(clause))
                .transpose()?;
            match holds.map_or(Some(1), |(holds, _)| self.b.known(holds)) {
                Some(0) => break,
                Some(_) => self.loop_body(Some(exit), next, self.b.span, &repeat.body)?,
                None => return self.not_constant(),
            }
            // A pass without code must count towards the limit too.
            self.b.size += 1;
            if self.leaving.is_some() || self.has_given_up() {
                break;
            }
            repeat.advance.as_ref().map_or(Ok(()), |advance| self.substatement(advance))?;
        }
        self.arrive_at(exit);
        Ok(())
    }

    fn for_each_of(
        &mut self,
        variable: &ast::Variable,
        array: &Expr,
        body: &Statement,
    ) -> Found<()> {
        let (span, values) = (self.b.span, self.expression(array)?);
        let (len, values) = match values.ty.kind {
            Kind::Array(_, len) => (self.b.u32(len), values),
            Kind::Struct(_) if self.name_of(&values.ty) == "vector" => {
                let len = self
                    .member(values.clone(), &"count".into())
                    .and_then(|count| self.cast(count, &Scalar::U32.into()))?[0];
                (len, self.member(values, &"values".into())?)
            }
            _ => return self.unsupported("a range-based `for` over anything but an array"),
        };
        let (counter, zero) = (self.b.mutable(Scalar::U32), self.b.u32(0));
        self.b.assign(counter, zero);
        self.looped(false, |this, exit, next| {
            this.scoped(|this| {
                let index = this.count_up(counter, 1, exit, len);
                this.step(variable.span.to(array.span), None, SiteKind::Statement);
                let element = this.index(values, Value::new(Scalar::U32, vec![index]))?;
                let ty = this
                    .deduced(&variable.ty, &element)
                    .map_or_else(|| this.resolve(&variable.ty), Ok)?;
                let value = this.bound(variable, &ty, element, array.span)?;
                this.env.bind(&variable.name, Symbol::Value(value));
                this.loop_body(Some(exit), next, span, body)
            })
        })
    }

    /// Leaves by `exit` once `counter` has reached the end. Otherwise gives its value, and advances it.
    pub(super) fn count_up(&mut self, counter: Reg, by: u32, exit: Label, end: Reg) -> Reg {
        let current = self.b.unary(Op::Copy, counter);
        let is_done = self.b.binary(Op::Ge, current, end);
        self.b.branch(is_done, vec![Stmt::Exit(exit)], vec![]);
        let following = self.b.with(Op::Add, current, by);
        self.b.assign(counter, following);
        current
    }

    /// Each case is the end of a block that holds all before it, and the innermost block picks one to leave.
    fn switch(&mut self, selector: &Expr, body: &[Statement]) -> Found<()> {
        let span = self.b.span;
        self.step(selector.span, None, SiteKind::Statement);
        let value = self.expression(selector)?;
        let (varies, chosen, exit) =
            (value.varies(), self.integer(value, "What `switch` tests")?, self.b.label());
        let mut cases = vec![];
        for (at, statement) in body.iter().enumerate() {
            if let StatementKind::Case(value) = &statement.kind {
                let constant = value
                    .as_ref()
                    .map(|value| self.constant_integer(value))
                    .transpose()?
                    .map(|value| self.b.constant(self.b.ty(chosen), value as u64));
                if cases.iter().any(|(_, other, _)| *other == constant) {
                    return Err(Finding::error(
                        statement.span,
                        "This `switch` already has this case.",
                    ));
                }
                cases.push((at, constant, self.b.label()));
            }
        }
        if cases.len() > limits::CASES {
            return self.unsupported(format!("a `switch` with more than {} cases", limits::CASES));
        }
        let default = cases
            .iter()
            .find(|(_, constant, _)| constant.is_none())
            .map_or(exit, |&(_, _, label)| label);
        let lower = |this: &mut Self| {
            this.frame.loops.push(Breakable {
                exit: Some(exit),
                next: None,
                span,
                masks: this.masks,
            });
            this.b.open();
            cases.iter().for_each(|_| this.b.open());
            for &(_, constant, label) in &cases {
                constant.map(|constant| this.b.binary(Op::Eq, chosen, constant)).inspect(
                    |&matches| {
                        this.b.push(Stmt::If {
                            condition: matches,
                            then: vec![Stmt::Exit(label)],
                            otherwise: vec![],
                            span: selector.span,
                        })
                    },
                );
            }
            this.b.push(Stmt::Exit(default));
            this.leaving = this.is_folding.then(|| {
                cases
                    .iter()
                    .find(|(_, constant, _)| *constant == Some(chosen))
                    .map_or(default, |&(_, _, label)| label)
            });
            let mut outcome = Ok(());
            for (index, &(at, _, label)) in cases.iter().enumerate() {
                let before = this.b.close();
                this.b.labelled(label, before);
                this.arrive_at(label);
                if !this.is_folding {
                    this.begin_epoch();
                }
                outcome = outcome.and_then(|()| {
                    this.statements(
                        &body[at + 1..cases.get(index + 1).map_or(body.len(), |next| next.0)],
                    )
                });
            }
            let all = this.b.close();
            this.b.labelled(exit, all);
            this.frame.loops.pop();
            this.arrive_at(exit);
            outcome
        };
        if self.is_folding && self.b.known(chosen).is_some() {
            return lower(self);
        }
        let block = self.nested(varies || self.marks.contains(&Mark::Masked(span)), lower)?.0;
        self.b.kernel.body.extend(block);
        Ok(())
    }
}
