//! Statements.

use super::convert::Operand;
use super::{Analyser, Checked};
use crate::ast::{self, Name, Qualifiers};
use crate::tree::{
    Case, Condition, Declaration, Expr, Heading, Local, LocalId, Loop, Range, RangeFor, Statement,
    StatementKind, Storage,
};
use crate::types::{Kind, Type};
use base::finding::Finding;
use base::limits;
use base::source::Span;
use ir::Scalar;

/// Where a jump from the statement being checked can go.
#[derive(Default)]
pub(super) struct Jumps {
    /// Outermost first.
    enclosing: Vec<Breakable>,
    /// The labels that are still to come in the enclosing blocks.
    labels: Vec<Name>,
}

#[derive(Clone, Copy, PartialEq)]
enum Breakable {
    Loop,
    Switch,
    Foreach,
}

impl Analyser {
    /// An error in the learner's code is reported, and the next statement tried.
    pub(super) fn statements(&mut self, written: &[ast::Statement]) -> Checked<Vec<Statement>> {
        let outer_labels = self.body.jumps.labels.len();
        for statement in written.iter().rev() {
            if let ast::StatementKind::Label(name) = &statement.kind {
                self.body.jumps.labels.push(name.clone());
            }
        }
        let mut statements = vec![];
        for statement in written {
            if let ast::StatementKind::Label(_) = statement.kind {
                self.body.jumps.labels.pop();
            }
            match self.statement(statement) {
                Ok(statement) => statements.push(statement),
                Err(problem) if self.is_in_library => return Err(problem),
                Err(problem) => self.report(problem),
            }
            // What follows may be meant for other types.
            if self.is_in_library && statements.last().is_some_and(returns) {
                break;
            }
        }
        self.body.jumps.labels.truncate(outer_labels);
        Ok(statements)
    }

    fn substatement(&mut self, written: &ast::Statement) -> Checked<Vec<Statement>> {
        self.scoped(|this| this.statements(std::slice::from_ref(written)))
    }

    fn inside<T>(&mut self, breakable: Breakable, check: impl FnOnce(&mut Self) -> T) -> T {
        self.body.jumps.enclosing.push(breakable);
        let result = self.scoped(check);
        self.body.jumps.enclosing.pop();
        result
    }

    fn is_inside(&self, breakable: Breakable) -> bool {
        self.body.jumps.enclosing.contains(&breakable)
    }

    fn statement(&mut self, written: &ast::Statement) -> Checked<Statement> {
        let kind = self.at(written.span, |this| this.statement_kind(&written.kind))?;
        let is_step = match &kind {
            StatementKind::Declare(declarations) => !declarations.is_empty(),
            StatementKind::Expr(_)
            | StatementKind::Break
            | StatementKind::Continue
            | StatementKind::Goto(_)
            | StatementKind::Return(_) => true,
            _ => false,
        };
        Ok(Statement { kind, span: written.span, expansion: written.expansion.clone(), is_step })
    }

    fn statement_kind(&mut self, written: &ast::StatementKind) -> Checked<StatementKind> {
        use ast::StatementKind as Written;
        Ok(match written {
            Written::Expr(expr) => StatementKind::Expr(self.discarded(expr)?),
            Written::Declarations(declarations) => self.declare_all(declarations)?,
            Written::Block(inner) => {
                StatementKind::Block(self.scoped(|this| this.statements(inner))?)
            }
            Written::If { condition, then, otherwise, is_constexpr } => {
                self.branch(condition, then, otherwise.as_deref(), *is_constexpr)?
            }
            Written::Loop(repeat) => self.repeat(repeat)?,
            Written::RangeFor { variable, range, body } => self.range_for(variable, range, body)?,
            Written::Foreach { ranges, is_tiled, subject, body } => {
                self.foreach(ranges, *is_tiled, self.heading(*subject, body), body)?
            }
            Written::ForeachUnique { name, values, subject, body } => {
                self.foreach_unique(name, values.as_ref(), self.heading(*subject, body), body)?
            }
            Written::Switch { selector, body } => self.switch(selector, body)?,
            Written::Case(_) if self.is_inside(Breakable::Switch) => {
                return self.unsupported("a `case` inside another statement of its `switch`");
            }
            Written::Case(_) => return self.error("This label is not inside a `switch`."),
            Written::Label(name) => StatementKind::Label(name.clone()),
            Written::Goto(name) if self.body.jumps.labels.contains(name) => {
                StatementKind::Goto(name.clone())
            }
            Written::Goto(_) => {
                return self.unsupported("a `goto` that goes backwards, or into a block");
            }
            Written::Break => match self.body.jumps.enclosing.last() {
                None => return self.error("`break` is not inside a loop or a `switch`."),
                Some(Breakable::Foreach) => return self.cannot_leave_foreach(),
                Some(_) => StatementKind::Break,
            },
            Written::Continue if self.is_inside(Breakable::Loop) => StatementKind::Continue,
            Written::Continue if self.is_inside(Breakable::Foreach) => StatementKind::Continue,
            Written::Continue => return self.error("`continue` is not inside a loop."),
            Written::Return(_) if self.is_inside(Breakable::Foreach) => {
                return self.cannot_leave_foreach();
            }
            Written::Return(value) => {
                let value = self.returned(value.as_ref());
                self.body.result.has_failed |= value.is_err();
                StatementKind::Return(value?)
            }
        })
    }

    fn cannot_leave_foreach<T>(&self) -> Checked<T> {
        self.error_with(
            "A `foreach` cannot be left with `break` or `return`.",
            "Use `continue` to skip an element, or write a `for` loop.",
        )
    }

    /// Declares them all, and gives the first error.
    fn declare_all(&mut self, written: &[ast::Declaration]) -> Checked<StatementKind> {
        let declare = |declaration: &ast::Declaration| match declaration {
            ast::Declaration::Variable(variable) => self.declare_variable(variable),
            other => self.declare_other(other).map(|()| None),
        };
        let outcomes: Vec<Checked<Option<Declaration>>> = written.iter().map(declare).collect();
        let declarations: Checked<_> = outcomes.into_iter().filter_map(Result::transpose).collect();
        Ok(StatementKind::Declare(declarations?))
    }

    fn returned(&mut self, written: Option<&ast::Expr>) -> Checked<Option<Expr>> {
        let value = match written {
            Some(written) => self.expression(written)?,
            None => Expr::effects(vec![]),
        };
        let is_reference = self.body.result.is_reference;
        let own = || Operand::of(&value).type_as(is_reference);
        let ty = self.body.result.ty.get_or_insert_with(own).clone();
        self.body.result.varies.get_or_insert(value.varies() || ty.varies());
        if ty.is_void() {
            if !value.ty.is_void() {
                return self.error("A `void` function cannot return a value.");
            }
            let value = self.loaded(value)?;
            return Ok(written.map(|_| value));
        }
        if is_reference && value.is_place() && value.ty.is_like(&ty) {
            return Ok(Some(value));
        }
        self.convert(value, &ty).map(Some)
    }

    fn condition(&mut self, clause: &ast::Condition) -> Checked<Condition> {
        let holds = self.at(clause.span, |this| {
            let value = this.expression(&clause.holds)?;
            this.truth(value)
        })?;
        Ok(Condition { holds, span: clause.span, expansion: clause.expansion.clone() })
    }

    fn branch(
        &mut self,
        clause: &ast::Condition,
        then: &ast::Statement,
        otherwise: Option<&ast::Statement>,
        is_constexpr: bool,
    ) -> Checked<StatementKind> {
        let condition = self.condition(clause)?;
        let decided = match is_constexpr {
            true => Some(self.constant_integer(&clause.holds)? != 0),
            false => self.decided_in_library(&condition.holds),
        };
        let mut arm = |written: Option<&ast::Statement>| match written {
            Some(written) => self.substatement(written),
            None => Ok(vec![]),
        };
        Ok(match decided {
            Some(true) => StatementKind::Block(arm(Some(then))?),
            Some(false) => StatementKind::Block(arm(otherwise)?),
            None => {
                StatementKind::If { condition, then: arm(Some(then))?, otherwise: arm(otherwise)? }
            }
        })
    }

    fn repeat(&mut self, written: &ast::Loop) -> Checked<StatementKind> {
        let unrolled = self.unroll_factor(written)?;
        let test = |this: &mut Self| {
            written.condition.as_ref().map(|clause| this.condition(clause)).transpose()
        };
        // In the order of the source, since an error in the condition ends the statement.
        let first_test = if written.tests_first { test(self)? } else { None };
        let body = self.inside(Breakable::Loop, |this| this.substatement(&written.body))?;
        let condition = if written.tests_first { first_test } else { test(self)? };
        let advance = match &written.advance {
            Some(advance) => self.substatement(advance)?,
            None => vec![],
        };
        let tests_first = written.tests_first;
        Ok(StatementKind::Loop(Loop { condition, advance, body, tests_first, unrolled }.into()))
    }

    /// `#pragma unroll` without a count removes a loop only if its condition compares its counter
    /// with a constant.
    fn unroll_factor(&mut self, written: &ast::Loop) -> Checked<Option<u32>> {
        let condition = match (&written.unroll, &written.condition) {
            (Some(ast::Unroll::By(count)), _) => {
                return Ok(Some(self.constant_integer(count)?.clamp(1, 1 << 20) as u32));
            }
            (Some(ast::Unroll::Wholly), _) if self.is_in_library => return Ok(Some(0)),
            (Some(ast::Unroll::Wholly), Some(clause)) => &clause.holds,
            _ => return Ok(None),
        };
        let is_name = |expr: &ast::Expr| matches!(expr.kind, ast::ExprKind::Name { .. });
        let is_counted = match &condition.kind {
            ast::ExprKind::Binary { left, right, .. } => {
                is_name(left) && self.constant_integer(right).is_ok()
            }
            _ => is_name(condition),
        };
        Ok(is_counted.then_some(0))
    }

    fn range_for(
        &mut self,
        variable: &ast::Variable,
        written: &ast::Expr,
        body: &ast::Statement,
    ) -> Checked<StatementKind> {
        let value = self.expression(written)?;
        let (local, values) = self.hidden_local(value.ty.clone(), Storage::Reference);
        let len = match value.ty.kind {
            Kind::Array(_, len) => Expr::number(Scalar::U32, len.into()),
            Kind::Struct(_) if self.types().library_class(&value.ty) == Some("vector") => {
                let count = self.member(values.clone(), &"count".into())?;
                self.cast(count, &Scalar::U32.into())?
            }
            _ => return self.unsupported("a range-based `for` over anything but an array"),
        };
        let range = Declaration { local, value: Some(value), setup: None };
        let (index, position) = self.hidden_local(Scalar::U32.into(), Storage::Value);
        self.inside(Breakable::Loop, |this| {
            let element = this.index(values, position)?;
            let ty = match Operand::of(&element).deduced(&variable.ty) {
                Some(ty) => ty,
                None => this.resolve(&variable.ty)?,
            };
            let element = this.at(written.span, |this| this.declare_with(variable, ty, element))?;
            let heading = variable.span.to(written.span);
            this.body.locals[element.local.0].span = heading;
            let body = this.substatement(body)?;
            Ok(StatementKind::RangeFor(
                RangeFor { range, len, index, element, heading, body }.into(),
            ))
        })
    }

    /// The statement being checked, up to its `body`.
    fn heading(&self, subject: Span, body: &ast::Statement) -> Heading {
        let text = self.syntax.source.slice(Span { end: body.span.start, ..self.span });
        let span = match text.trim_end().len() as u32 {
            0 => self.span,
            len => Span { end: self.span.start + len, ..self.span },
        };
        Heading { span, subject }
    }

    fn loop_variable(&mut self, name: &Name, ty: Type) -> LocalId {
        self.bind_local(Local {
            name: name.clone(),
            span: Span::default(),
            ty: ty.qualified(Qualifiers { is_const: true, ..self.uniform() }),
            storage: Storage::Variable,
            constant: None,
        })
    }

    fn foreach(
        &mut self,
        written: &[ast::Range],
        is_tiled: bool,
        heading: Heading,
        body: &ast::Statement,
    ) -> Checked<StatementKind> {
        if self.is_inside(Breakable::Foreach) {
            let help = "Write one over both ranges: `foreach (row = 0 ... h, col = 0 ... w)`.";
            let error = Finding::error(heading.span, "A `foreach` cannot be inside another.");
            return Err(error.help(help).into());
        }
        let whole = Type::from(Scalar::I32).qualified(self.uniform());
        let mut bounds = vec![];
        for range in written {
            let first = self.expression_as(&range.first, &whole)?;
            bounds.push((first, self.expression_as(&range.end, &whole)?));
        }
        self.inside(Breakable::Foreach, |this| {
            let mut ranges = vec![];
            for (range, (first, end)) in written.iter().zip(bounds) {
                let local = this.loop_variable(&range.name, whole.plain(true));
                ranges.push(Range { local, first, end });
            }
            Ok(StatementKind::Foreach { ranges, is_tiled, heading, body: this.substatement(body)? })
        })
    }

    fn foreach_unique(
        &mut self,
        name: &Name,
        values: Option<&ast::Expr>,
        heading: Heading,
        body: &ast::Statement,
    ) -> Checked<StatementKind> {
        let values = values.map(|values| self.expression(values)).transpose()?;
        let Some(scalar) = values.as_ref().map_or(Some(Scalar::I32), |own| own.ty.scalar()) else {
            return self.unsupported("`foreach_unique` over anything but numbers");
        };
        self.inside(Breakable::Foreach, |this| {
            let local = this.loop_variable(name, scalar.into());
            Ok(StatementKind::ForeachUnique {
                local,
                values,
                heading,
                body: this.substatement(body)?,
            })
        })
    }

    fn switch(&mut self, written: &ast::Expr, body: &[ast::Statement]) -> Checked<StatementKind> {
        let selector = self.expression(written)?;
        let selector =
            self.at(written.span, |this| this.integer(selector, "What `switch` tests"))?;
        let mask = selector.ty.scalar().map_or(u64::MAX, Scalar::mask);
        let is_case =
            |statement: &ast::Statement| matches!(statement.kind, ast::StatementKind::Case(_));
        if body.iter().filter(|statement| is_case(statement)).count() > limits::CASES {
            return self.unsupported(format!("a `switch` with more than {} cases", limits::CASES));
        }
        let mut cases: Vec<Case> = vec![];
        self.inside(Breakable::Switch, |this| {
            for statements in body.chunk_by(|_, next| !is_case(next)) {
                // What comes before the first case never runs.
                let ast::StatementKind::Case(value) = &statements[0].kind else { continue };
                let value = value.as_ref().map(|value| this.constant_integer(value)).transpose()?;
                let value = value.map(|value| value as u64 & mask);
                if cases.iter().any(|case| case.value == value) {
                    let message = "This `switch` already has this case.";
                    return Err(Finding::error(statements[0].span, message).into());
                }
                cases.push(Case { value, body: this.statements(&statements[1..])? });
            }
            Checked::Ok(())
        })?;
        Ok(StatementKind::Switch { selector, selector_span: written.span, cases })
    }
}

fn returns(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::Return(_) => true,
        StatementKind::Block(inner) => inner.last().is_some_and(returns),
        _ => false,
    }
}
