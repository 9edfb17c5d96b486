//! `#if` and its kin.

use super::{Directive, Preprocessor};
use crate::token::{Kind, Token};
use crate::{Found, parse};
use base::finding::Finding;
use base::source::Span;

/// The conditionals whose `#endif` is still to come, outermost first.
#[derive(Default)]
pub(super) struct Conditionals(Vec<Conditional>);

struct Conditional {
    span: Span,
    /// The arm being read is the one taken.
    is_live: bool,
    /// No later arm can be taken.
    is_settled: bool,
}

impl Conditionals {
    /// Whether the lines being read count.
    pub fn are_live(&self) -> bool {
        self.0.last().is_none_or(|innermost| innermost.is_live)
    }

    /// `holds` is asked only if the answer matters, since an arm that is skipped may hold anything.
    pub fn follow(
        &mut self,
        directive: &Directive,
        holds: impl FnOnce() -> Found<bool>,
    ) -> Found<()> {
        let Directive { name, span, .. } = *directive;
        let unopened =
            || Finding::error(span, format!("This `#{}` has no `#if` before it.", name.text));
        match &*name.text {
            "endif" => {
                self.0.pop().ok_or_else(unopened)?;
            }
            "elif" | "else" => {
                let innermost = self.0.last_mut().ok_or_else(unopened)?;
                innermost.is_live = !innermost.is_settled && (name.is("else") || holds()?);
                innermost.is_settled |= innermost.is_live;
            }
            _ => {
                let is_reached = self.are_live();
                let is_live = is_reached && holds()?;
                self.0.push(Conditional { span, is_live, is_settled: is_live || !is_reached });
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Found<()> {
        match self.0.last() {
            Some(open) => Err(Finding::error(open.span, "This condition has no `#endif`.")),
            None => Ok(()),
        }
    }
}

impl Preprocessor<'_> {
    /// The truth of the condition of an `#if`, `#elif`, `#ifdef` or `#ifndef`.
    pub(super) fn holds(&mut self, directive: &Directive) -> Found<bool> {
        match (&*directive.name.text, directive.operands) {
            ("ifdef", [name, ..]) => return Ok(self.is_defined(name)),
            ("ifndef", [name, ..]) => return Ok(!self.is_defined(name)),
            _ => {}
        }
        let mut tokens = self.expand(self.with_defined_answered(directive.operands))?;
        // A name that is left after expansion counts as 0.
        for token in &mut tokens {
            if token.kind == Kind::Word {
                *token = truth(token.is("true"), token.span);
            }
        }
        parse::condition(tokens, directive.name.span)
    }

    fn is_defined(&self, name: &Token) -> bool {
        self.macros.contains_key(&name.text)
    }

    /// Replaces each `defined NAME` and `defined(NAME)`, before the name could be expanded.
    fn with_defined_answered(&self, mut rest: &[Token]) -> Vec<Token> {
        let mut tokens = vec![];
        while let [first, after @ ..] = rest {
            let (name, following) = match after {
                [open, name, _, following @ ..] if first.is("defined") && open.is("(") => {
                    (name, following)
                }
                [name, following @ ..] if first.is("defined") => (name, following),
                _ => {
                    tokens.push(first.clone());
                    rest = after;
                    continue;
                }
            };
            tokens.push(truth(self.is_defined(name), name.span));
            rest = following;
        }
        tokens
    }
}

fn truth(holds: bool, span: Span) -> Token {
    Token::new(Kind::Number, if holds { "1" } else { "0" }, span)
}
