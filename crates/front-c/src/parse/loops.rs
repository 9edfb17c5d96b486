//! Loops. Each function starts after its loop's keyword.

use super::Parser;
use super::names::Meaning;
use crate::Found;
use crate::ast::{Loop, Name, Range, Statement, StatementKind, Unroll};
use crate::token::Token;
use base::finding::Finding;

impl Parser<'_> {
    /// "(" expression ")" statement
    pub(super) fn while_loop(&mut self) -> Found<StatementKind> {
        let condition = Some(self.condition_in_brackets()?);
        let body = self.substatement()?;
        let repeat = Loop { condition, advance: None, body, tests_first: true, unroll: None };
        Ok(StatementKind::Loop(repeat.into()))
    }

    /// statement "while" "(" expression ")" ";"
    pub(super) fn do_loop(&mut self) -> Found<StatementKind> {
        let body = self.substatement()?;
        self.expect("while")?;
        let condition = Some(self.condition_in_brackets()?);
        let repeat = Loop { condition, advance: None, body, tests_first: false, unroll: None };
        self.ended_by(";", StatementKind::Loop(repeat.into()))
    }

    /// "(" assignment? ")" statement, after what the preprocessor makes of `#pragma unroll`
    pub(super) fn unrolled(&mut self) -> Found<StatementKind> {
        let unroll = match self.arguments()?.pop() {
            Some(count) => Unroll::By(count),
            None => Unroll::Wholly,
        };
        if self.eat("for") { self.for_loop(Some(unroll)) } else { self.statement_kind() }
    }

    pub(super) fn for_loop(&mut self, unroll: Option<Unroll>) -> Found<StatementKind> {
        let keyword = self.position - 1;
        self.expect("(")?;
        self.refuse_structured_binding()?;
        self.scoped(|parser| {
            if parser.sees_range_for() {
                parser.range_for()
            } else {
                parser.counted_for(keyword, unroll)
            }
        })
    }

    fn sees_range_for(&mut self) -> bool {
        self.is_cpp()
            && self.sees_type()
            && self.look(|parser| parser.single_variable().is_ok() && parser.sees(":"))
    }

    /// specifiers declarator ":" assignment ")" statement
    fn range_for(&mut self) -> Found<StatementKind> {
        let variable = self.single_variable()?;
        self.expect(":")?;
        self.declare(&variable.name, Meaning::Value);
        let range = self.assignment()?;
        self.expect(")")?;
        let body = self.substatement()?.into();
        Ok(StatementKind::RangeFor { variable: variable.into(), range, body })
    }

    /// statement expression? ";" expression? ")" statement
    fn counted_for(&mut self, keyword: usize, unroll: Option<Unroll>) -> Found<StatementKind> {
        if !self.sees_inside_bracket(";") {
            let message = "The three parts of a `for` are separated by semicolons: \
                           `for (int i = 0; i < n; i++)`.";
            return Err(Finding::error(self.span_from(keyword), message));
        }
        let first = self.statement()?;
        let condition = self.optional_until(";", Self::condition)?;
        let advance = self.optional_until(")", Self::loop_advance)?;
        let body = self.substatement()?;
        let repeat = Loop { condition, advance, body, tests_first: true, unroll };
        let repeat = self.finish_statement(keyword, StatementKind::Loop(repeat.into()));
        Ok(StatementKind::Block(vec![first, repeat]))
    }

    fn loop_advance(&mut self) -> Found<Statement> {
        let start = self.position;
        let expr = self.expression()?;
        Ok(self.finish_statement(start, StatementKind::Expr(expr)))
    }

    /// "(" ranges ")" statement
    pub(super) fn foreach(&mut self, keyword: &Token) -> Found<StatementKind> {
        self.expect("(")?;
        self.scoped(|parser| {
            let start = parser.position;
            let ranges = parser.list(")", Self::range)?;
            if !(1..=4).contains(&ranges.len()) {
                let message = "A `foreach` takes one to four ranges, such as `i = 0 ... n`.";
                return Err(Finding::error(keyword.span, message));
            }
            let subject = parser.tokens[start].span.to(ranges[ranges.len() - 1].end.span);
            let is_tiled = keyword.is("foreach_tiled");
            let body = parser.substatement()?.into();
            Ok(StatementKind::Foreach { ranges, is_tiled, subject, body })
        })
    }

    /// name "=" assignment "..." assignment
    fn range(&mut self) -> Found<Range> {
        let name = self.loop_variable()?;
        self.expect("=")?;
        let first = self.assignment()?;
        self.expect("...")?;
        Ok(Range { name, first, end: self.assignment()? })
    }

    /// "(" name ("in" expression)? ")" statement
    pub(super) fn foreach_unique(&mut self, keyword: &Token) -> Found<StatementKind> {
        self.expect("(")?;
        self.scoped(|parser| {
            let start = parser.position;
            let name = parser.loop_variable()?;
            let mut values = None;
            if keyword.is("foreach_unique") {
                parser.expect("in")?;
                values = Some(parser.expression()?);
            }
            let subject = parser.span_from(start);
            parser.expect(")")?;
            let body = parser.substatement()?.into();
            Ok(StatementKind::ForeachUnique { name, values, subject, body })
        })
    }

    fn loop_variable(&mut self) -> Found<Name> {
        let word = self.word()?;
        Ok(self.declare(&word, Meaning::Value))
    }
}
