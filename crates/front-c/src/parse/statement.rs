//! Statements, but for the [loops](super::loops).

use super::Parser;
use super::declaration::Place;
use crate::ast::{Condition, Name, Statement, StatementKind};
use crate::preprocess::UNROLL;
use crate::token::{self, Kind, Token};
use crate::{Found, missing};
use base::finding::Finding;
use base::language::Language;
use base::source::Span;

/// Where a statement is shown while it runs.
struct Whereabouts<'a> {
    span: Span,
    /// Its tokens, if they come from inside a macro. The span is then that of the macro's use.
    expansion: Option<&'a [Token]>,
}

impl Whereabouts<'_> {
    fn expansion_text(&self) -> Option<Name> {
        self.expansion.map(|tokens| token::spell(tokens).into())
    }
}

impl Parser<'_> {
    /// "{" statement* "}"
    pub(super) fn block(&mut self) -> Found<Vec<Statement>> {
        let open = self.peek().span;
        self.expect("{")?;
        self.scoped(|parser| {
            let mut statements = vec![];
            while !parser.eat("}") {
                if parser.is_at_end() {
                    return Err(Finding::error(open, "This `{` is never closed."));
                }
                let start = parser.position;
                match parser.blaming(Self::statement) {
                    Ok(statement) => statements.push(statement),
                    Err(error) => {
                        parser.errors.push(*error);
                        parser.skip_statement(start);
                    }
                }
            }
            Ok(statements)
        })
    }

    /// Those of the tokens from `start` on, without a last `;`.
    fn whereabouts(&self, start: usize) -> Whereabouts<'_> {
        let has_semicolon = self.position > start + 1 && self.previous().is(";");
        let end = self.position - usize::from(has_semicolon);
        let tokens = &self.tokens[start..end.max(start + 1)];
        let span = tokens[0].span.to(tokens[tokens.len() - 1].span);
        // A statement that is all a macro's argument has tokens of the body only beside it.
        for token in [&self.tokens[start.saturating_sub(1)], &tokens[0], &self.tokens[end]] {
            if let Some(origin) = &token.origin
                && origin.span.contains(span)
            {
                return Whereabouts { span: origin.span, expansion: Some(tokens) };
            }
        }
        Whereabouts { span, expansion: None }
    }

    /// The statement that has been read from `start` on.
    pub(super) fn finish_statement(&self, start: usize, kind: StatementKind) -> Statement {
        let whereabouts = self.whereabouts(start);
        let expansion = match kind {
            StatementKind::Block(_) | StatementKind::Loop(_) | StatementKind::If { .. } => None,
            _ => whereabouts.expansion_text(),
        };
        Statement { kind, span: whereabouts.span, expansion }
    }

    pub(super) fn statement(&mut self) -> Found<Statement> {
        let start = self.position;
        let kind = self.bracketed(Self::statement_kind)?;
        Ok(self.finish_statement(start, kind))
    }

    pub(super) fn substatement(&mut self) -> Found<Statement> {
        self.scoped(Self::statement)
    }

    pub(super) fn condition(&mut self) -> Found<Condition> {
        let start = self.position;
        let holds = self.expression()?;
        let whereabouts = self.whereabouts(start);
        Ok(Condition { holds, span: whereabouts.span, expansion: whereabouts.expansion_text() })
    }

    /// "(" expression ")"
    pub(super) fn condition_in_brackets(&mut self) -> Found<Condition> {
        self.expect("(")?;
        if self.sees_type_alone() {
            return self.unsupported("declarations inside a condition");
        }
        let condition = self.condition()?;
        self.expect(")")?;
        Ok(condition)
    }

    pub(super) fn statement_kind(&mut self) -> Found<StatementKind> {
        self.skip_hints();
        if self.sees("{") {
            return self.block().map(StatementKind::Block);
        }
        let start = self.position;
        let first = self.take();
        match self.plain_keyword(&first.text) {
            ";" => Ok(StatementKind::Block(vec![])),
            "if" => self.branch(),
            "switch" => {
                let selector = self.condition_in_brackets()?.holds;
                Ok(StatementKind::Switch { selector, body: self.block()? })
            }
            "case" => {
                let value = self.conditional()?;
                self.ended_by(":", StatementKind::Case(Some(value)))
            }
            "default" => self.ended_by(":", StatementKind::Case(None)),
            UNROLL => self.unrolled(),
            "for" => self.for_loop(None),
            "while" => self.while_loop(),
            "do" => self.do_loop(),
            "foreach" | "foreach_tiled" if self.is_ispc() => self.foreach(&first),
            "foreach_active" | "foreach_unique" if self.is_ispc() => self.foreach_unique(&first),
            "unmasked" if self.is_ispc() => Err(Finding::unsupported(first.span, "`unmasked`")),
            // Tasks have finished by the time that their `launch` has.
            "sync" if self.is_ispc() => self.ended_by(";", StatementKind::Block(vec![])),
            "break" => self.ended_by(";", StatementKind::Break),
            "continue" => self.ended_by(";", StatementKind::Continue),
            "goto" => {
                let label = self.word()?;
                self.ended_by(";", StatementKind::Goto(label))
            }
            "return" => Ok(StatementKind::Return(self.optional_until(";", Self::expression)?)),
            _ if first.kind == Kind::Word && self.eat(":") => Ok(StatementKind::Label(first.text)),
            _ => {
                self.position = start;
                self.declaration_or_expression()
            }
        }
    }

    pub(super) fn ended_by(&mut self, end: &str, kind: StatementKind) -> Found<StatementKind> {
        self.expect(end)?;
        Ok(kind)
    }

    /// `[[likely]]` and its kin, and `__attribute__((opencl_unroll_hint))`.
    fn skip_hints(&mut self) {
        loop {
            if self.sees("__attribute__") && self.ahead(3).text.contains("unroll") {
                self.advance();
            } else if !self.sees_run(&["[", "["]) {
                return;
            }
            self.skip();
        }
    }

    /// ISPC's coherent forms only hint at which way the lanes will go.
    fn plain_keyword<'w>(&self, word: &'w str) -> &'w str {
        match word {
            "cif" | "cfor" | "cwhile" | "cdo" if self.is_ispc() => &word[1..],
            _ => word,
        }
    }

    /// "constexpr"? "(" expression ")" statement ("else" statement)?, after "if"
    fn branch(&mut self) -> Found<StatementKind> {
        let is_constexpr = self.eat("constexpr");
        let condition = self.condition_in_brackets()?;
        let then = self.substatement()?.into();
        let otherwise = self.after("else", Self::substatement)?.map(Box::new);
        Ok(StatementKind::If { condition, then, otherwise, is_constexpr })
    }

    fn declaration_or_expression(&mut self) -> Found<StatementKind> {
        // An AMP routine's results are its buffers, so what it prints is left out.
        if self.language == Language::Amp && self.sees_output_stream() {
            self.skip_statement(self.position);
            return Ok(StatementKind::Block(vec![]));
        }
        self.refuse_structured_binding()?;
        if self.sees_declaration() {
            let mut found = vec![];
            self.declaration(&mut found, Place::Block)?;
            return Ok(StatementKind::Declarations(found));
        }
        let expr = self.expression()?;
        self.ended_by(";", StatementKind::Expr(expr))
    }

    /// As in `const auto &[key, value] = entry`.
    pub(super) fn refuse_structured_binding(&mut self) -> Found<()> {
        let is_one = self.look(|parser| {
            parser.eat("const");
            let is_auto = parser.eat("auto");
            while parser.sees_any(&["const", "&", "&&"]) {
                parser.advance();
            }
            is_auto && parser.sees("[")
        });
        if is_one { self.unsupported("structured bindings") } else { Ok(()) }
    }

    fn sees_output_stream(&mut self) -> bool {
        let Ok(path) = self.look(Self::path) else { return false };
        matches!(missing::without_std(&path.name), "cout" | "cerr" | "wcout")
    }
}
