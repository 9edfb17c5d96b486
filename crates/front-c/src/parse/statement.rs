//! Statements.

use super::declaration::Place;
use super::*;
use crate::preprocess::UNROLL;
use crate::token::spell;

impl Parser<'_> {
    /// "{" statement* "}"
    pub(super) fn block(&mut self) -> Found<Vec<Statement>> {
        let open = self.peek().span;
        self.expect("{")?;
        self.scoped(|parser| {
            let mut statements = vec![];
            while !parser.eat("}") {
                let start = parser.at;
                if parser.peek().kind == Kind::End {
                    return Err(Finding::error(open, "This `{` is never closed."));
                }
                match parser.statement() {
                    Ok(statement) => statements.push(statement),
                    Err(error) => {
                        parser.errors.push(*error);
                        parser.recover(start);
                    }
                }
            }
            Ok(statements)
        })
    }

    /// Gives a statement its span, without the `;`. One from inside a macro has that of the macro's use.
    fn spanned(&self, start: usize, kind: StatementKind) -> Statement {
        let end = self.at - usize::from(self.at > start + 1 && self.tokens[self.at - 1].is(";"));
        let tokens = &self.tokens[start..end.max(start + 1)];
        let span = tokens[0].span.to(tokens[tokens.len() - 1].span);
        let neighbours = [&self.tokens[start.saturating_sub(1)], &tokens[0], &self.tokens[end]];
        let used = neighbours
            .into_iter()
            .filter_map(|token| token.origin.as_ref())
            .find(|(_, used)| used.contains(span));
        let is_simple = !matches!(
            kind,
            StatementKind::Block(_) | StatementKind::Loop(_) | StatementKind::If { .. }
        );
        match used {
            Some(&(_, span)) => {
                Statement { kind, span, expansion: is_simple.then(|| spell(tokens).into()) }
            }
            None => Statement { kind, span, expansion: None },
        }
    }

    fn statement(&mut self) -> Found<Statement> {
        let start = self.at;
        let kind = self.bracketed(false, Self::statement_kind)?;
        Ok(self.spanned(start, kind))
    }

    fn substatement(&mut self) -> Found<Box<Statement>> {
        self.scoped(Self::statement).map(Box::new)
    }

    /// An expression that is a step of its own.
    fn clause(&mut self) -> Found<Statement> {
        let (start, expr) = (self.at, self.expression()?);
        Ok(self.spanned(start, StatementKind::Expr(expr)))
    }

    fn clause_in_brackets(&mut self) -> Found<Statement> {
        self.expect("(")?;
        if self.sees_type_alone() {
            return Err(Finding::unsupported(self.peek().span, "declarations inside a condition"));
        }
        let clause = self.clause()?;
        self.expect(")").map(|()| clause)
    }

    fn statement_kind(&mut self) -> Found<StatementKind> {
        // Attributes of a statement only give hints.
        while (self.sees("[") && self.ahead(1).is("["))
            || (self.ahead(3).text.contains("unroll") && self.eat("__attribute__"))
        {
            self.skip();
        }
        let (start, token) = (self.at, self.next());
        let is_ispc = self.language == Language::Ispc;
        // ISPC's coherent forms only hint at which way the lanes will go.
        let word = token
            .text
            .strip_prefix('c')
            .filter(|rest| is_ispc && ["if", "for", "while", "do"].contains(rest));
        let kind = match word.unwrap_or(&token.text) {
            ";" => return Ok(StatementKind::Block(vec![])),
            "{" => {
                self.at = start;
                return self.block().map(StatementKind::Block);
            }
            "if" => {
                let is_constexpr = self.eat("constexpr");
                let (condition, then) = (self.clause_in_brackets()?.into(), self.substatement()?);
                let otherwise = self.eat("else").then(|| self.substatement()).transpose()?;
                return Ok(StatementKind::If { condition, then, otherwise, is_constexpr });
            }
            UNROLL => {
                self.expect("(")?;
                let count = self.list(")", Self::assignment)?.pop();
                return if self.eat("for") {
                    self.scoped(|parser| parser.for_loop(Some(count)))
                } else {
                    self.statement_kind()
                };
            }
            "for" => return self.scoped(|parser| parser.for_loop(None)),
            "while" => {
                let (condition, body) = (Some(self.clause_in_brackets()?), *self.substatement()?);
                return Ok(StatementKind::Loop(
                    Loop { condition, advance: None, body, tests_first: true, unroll: None }.into(),
                ));
            }
            "do" => {
                let body = *self.substatement()?;
                self.expect("while")?;
                StatementKind::Loop(
                    Loop {
                        condition: Some(self.clause_in_brackets()?),
                        advance: None,
                        body,
                        tests_first: false,
                        unroll: None,
                    }
                    .into(),
                )
            }
            "foreach" | "foreach_tiled" | "foreach_active" | "foreach_unique" if is_ispc => {
                return self.scoped(|parser| parser.foreach(&token));
            }
            "unmasked" if is_ispc => return Err(Finding::unsupported(token.span, "`unmasked`")),
            "sync" if is_ispc => StatementKind::Block(vec![]),
            "switch" => return Ok(StatementKind::Switch(self.parenthesised()?, self.block()?)),
            "case" | "default" => {
                let value = token.is("case").then(|| self.conditional()).transpose()?;
                return self.expect(":").map(|()| StatementKind::Case(value));
            }
            "break" => StatementKind::Break,
            "continue" => StatementKind::Continue,
            "goto" => StatementKind::Goto(self.word()?),
            "return" if self.sees("{") => StatementKind::Return(Some(self.assignment()?)),
            "return" => {
                StatementKind::Return((!self.sees(";")).then(|| self.expression()).transpose()?)
            }
            _ if token.kind == Kind::Word && self.eat(":") => {
                return Ok(StatementKind::Label(token.text));
            }
            _ => {
                self.at = start;
                if self.language == Language::Amp
                    && self.look(|it| {
                        it.path().is_ok_and(|(name, _)| ["cout", "cerr", "wcout"].contains(&&*name))
                    })
                {
                    self.recover(start);
                    return Ok(StatementKind::Block(vec![]));
                } else if self.sees("auto")
                    && (self.ahead(1).is("[") || (self.ahead(1).is("&") && self.ahead(2).is("[")))
                {
                    return Err(Finding::unsupported(token.span, "structured bindings"));
                } else if self.sees_declaration() {
                    let mut found = vec![];
                    return self
                        .declaration(&mut found, Place::Block)
                        .map(|()| StatementKind::Declarations(found));
                }
                StatementKind::Expr(self.expression()?)
            }
        };
        self.expect(";").map(|()| kind)
    }

    /// "(" statement expression? ";" expression? ")" statement | "(" declaration ":" expression ")" statement
    fn for_loop(&mut self, unroll: Option<Option<Expr>>) -> Found<StatementKind> {
        let start = self.at - 1;
        self.expect("(")?;
        let variable = |parser: &mut Self| {
            let (base, specifiers) = parser.specifiers(&mut vec![])?;
            let (ty, name, span) = parser.declarator(base)?;
            parser.expect(":").map(|()| Variable { name, span, ty, specifiers, value: None })
        };
        if self.is_cpp() && self.sees_type() && self.look(variable).is_ok() {
            let variable = variable(self)?;
            self.declare(&variable.name, Meaning::Value);
            let array = self.assignment()?;
            self.expect(")")?;
            return Ok(StatementKind::ForEachOf(variable.into(), array, self.substatement()?));
        }
        let has_semicolon = self.look(|parser| {
            while !parser.sees(";") && !parser.sees(")") && parser.peek().kind != Kind::End {
                parser.skip();
            }
            parser.sees(";")
        });
        if !has_semicolon {
            return Err(Finding::error(
                self.span_from(start),
                "The three parts of a `for` are separated by semicolons: `for (int i = 0; i < n; i++)`.",
            ));
        }
        let first = self.statement()?;
        let condition = (!self.sees(";")).then(|| self.clause()).transpose()?;
        self.expect(";")?;
        let advance = (!self.sees(")")).then(|| self.clause()).transpose()?;
        self.expect(")")?;
        let body = *self.substatement()?;
        let repeat = self.spanned(
            start,
            StatementKind::Loop(
                Loop { condition, advance, body, tests_first: true, unroll }.into(),
            ),
        );
        Ok(StatementKind::Block(vec![first, repeat]))
    }

    fn foreach(&mut self, keyword: &Token) -> Found<StatementKind> {
        self.expect("(")?;
        let variable =
            |parser: &mut Self| parser.word().map(|name| parser.declare(&name, Meaning::Value));
        if keyword.is("foreach_active") || keyword.is("foreach_unique") {
            let name = variable(self)?;
            let values = keyword
                .is("foreach_unique")
                .then(|| self.expect("in").and_then(|()| self.expression()))
                .transpose()?;
            self.expect(")")?;
            return Ok(StatementKind::ForeachUnique(name, values, self.substatement()?));
        }
        let ranges = self.list(")", |parser| {
            let name = variable(parser)?;
            let first = parser.expect("=").and_then(|()| parser.assignment())?;
            parser.expect("...")?;
            Ok(Range { name, first, end: parser.assignment()? })
        })?;
        if !(1..=4).contains(&ranges.len()) {
            return Err(Finding::error(
                keyword.span,
                "A `foreach` takes one to four ranges, such as `i = 0 ... n`.",
            ));
        }
        Ok(StatementKind::Foreach {
            ranges,
            is_tiled: keyword.is("foreach_tiled"),
            body: self.substatement()?,
        })
    }
}
