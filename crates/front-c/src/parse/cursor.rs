//! Moving through the tokens: taking, expecting, looking ahead, and skipping after an error.

use super::Parser;
use crate::Found;
use crate::ast::Name;
use crate::token::{Kind, Token};
use base::finding::Finding;
use base::source::Span;
use base::{limits, typography};

/// A bracket counts towards the limit on nesting as much as this many operators in a row.
const LINKS_PER_BRACKET: usize = 3;

impl Parser<'_> {
    pub(super) fn ahead(&self, by: usize) -> &Token {
        &self.tokens[(self.position + by).min(self.tokens.len() - 1)]
    }

    pub(super) fn peek(&self) -> &Token {
        self.ahead(0)
    }

    /// The last token taken.
    pub(super) fn previous(&self) -> &Token {
        &self.tokens[self.position.saturating_sub(1)]
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.peek().kind == Kind::End
    }

    pub(super) fn sees(&self, text: &str) -> bool {
        self.peek().is(text)
    }

    pub(super) fn sees_any(&self, texts: &[&str]) -> bool {
        self.peek().is_any(texts)
    }

    /// Whether the next tokens are these, one after another.
    pub(super) fn sees_run(&self, texts: &[&str]) -> bool {
        texts.iter().enumerate().all(|(index, text)| self.ahead(index).is(text))
    }

    pub(super) fn sees_word(&self) -> bool {
        self.peek().kind == Kind::Word
    }

    pub(super) fn advance(&mut self) {
        if !self.is_at_end() {
            self.position += 1;
        }
    }

    pub(super) fn take(&mut self) -> Token {
        let token = self.peek().clone();
        self.advance();
        token
    }

    /// Takes the next token if it is `text`.
    pub(super) fn eat(&mut self, text: &str) -> bool {
        let is_there = self.sees(text);
        if is_there {
            self.position += 1;
        }
        is_there
    }

    pub(super) fn expect(&mut self, text: &str) -> Found<()> {
        if self.eat(text) {
            return Ok(());
        }
        let mut error = self.unexpected(&format!("`{text}`"));
        // A semicolon is missing from the end of a line, and not from the start of the next.
        if text == ";" && self.peek().kind != Kind::Other {
            error.labels[0].span = self.previous().span;
        }
        Err(error)
    }

    pub(super) fn unexpected(&self, wanted: &str) -> Box<Finding> {
        let token = self.peek();
        if token.kind == Kind::Other
            && let Some(stray) = token.text.chars().next()
            && let Some(error) = typography::lookalike(stray, token.span)
        {
            return error;
        }
        let mut message = match token.kind {
            Kind::End => format!("Expected {wanted} before the end."),
            _ => format!("Expected {wanted} before `{}`.", token.text),
        };
        if let Some(origin) = &token.origin {
            message += &format!(" That is in what the macro `{}` expands to.", origin.name);
        }
        Finding::error(token.span, message)
    }

    /// Refuses what starts at the next token.
    pub(super) fn unsupported<T>(&self, what: impl std::fmt::Display) -> Found<T> {
        Err(Finding::unsupported(self.peek().span, what))
    }

    pub(super) fn word(&mut self) -> Found<Name> {
        if !self.sees_word() || self.is_reserved(&self.peek().text) {
            return Err(self.unexpected("a name"));
        }
        Ok(self.take().text)
    }

    /// An empty name if no word follows.
    pub(super) fn optional_word(&mut self) -> Found<Name> {
        if self.sees_word() { self.word() } else { Ok(Name::default()) }
    }

    /// What `read` gives after `opening`, if that is next.
    pub(super) fn after<T>(
        &mut self,
        opening: &str,
        read: impl FnOnce(&mut Self) -> Found<T>,
    ) -> Found<Option<T>> {
        if self.eat(opening) { read(self).map(Some) } else { Ok(None) }
    }

    /// What `read` gives, unless `closing` is next. That is then expected.
    pub(super) fn optional_until<T>(
        &mut self,
        closing: &str,
        read: impl FnOnce(&mut Self) -> Found<T>,
    ) -> Found<Option<T>> {
        let found = if self.sees(closing) { None } else { Some(read(self)?) };
        self.expect(closing)?;
        Ok(found)
    }

    /// From the token at `start` to the last one taken.
    pub(super) fn span_from(&self, start: usize) -> Span {
        let last = self.position.saturating_sub(1).max(start);
        self.tokens[start].span.to(self.tokens[last].span)
    }

    /// Items between commas, up to and including `closing`.
    pub(super) fn list<T>(
        &mut self,
        closing: &str,
        mut read_item: impl FnMut(&mut Self) -> Found<T>,
    ) -> Found<Vec<T>> {
        self.with_angles(closing == ">", |parser| {
            let mut items = vec![];
            while !parser.eat(closing) {
                items.push(read_item(parser)?);
                if !parser.sees(closing) && !parser.eat(",") {
                    return Err(parser.unexpected(&format!("`,` or `{closing}`")));
                }
            }
            Ok(items)
        })
    }

    /// Reads something that can nest, and in which `>` is an operator.
    pub(super) fn bracketed<T>(&mut self, read: impl FnOnce(&mut Self) -> Found<T>) -> Found<T> {
        self.with_angles(false, read)
    }

    fn with_angles<T>(
        &mut self,
        is_in_angles: bool,
        read: impl FnOnce(&mut Self) -> Found<T>,
    ) -> Found<T> {
        let was_in_angles = std::mem::replace(&mut self.is_in_angles, is_in_angles);
        let result = self.nested(read);
        self.is_in_angles = was_in_angles;
        result
    }

    /// Reads something that can nest.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Found<T>) -> Found<T> {
        let outer_depth = self.depth;
        self.depth += LINKS_PER_BRACKET - 1;
        let result = self.deepen().and_then(|()| read(self));
        self.depth = outer_depth;
        result
    }

    /// Counts one more link of a chain, such as `a + b + c`. The later passes recurse through it.
    pub(super) fn deepen(&mut self) -> Found<()> {
        self.depth += 1;
        self.effort += 1;
        if self.depth > limits::NESTING * LINKS_PER_BRACKET || self.effort > 2 * limits::TOKENS {
            return self.unsupported(format!("code nested more than {} deep", limits::NESTING));
        }
        Ok(())
    }

    /// What `read` gives here, without moving on.
    pub(super) fn look<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.position;
        let known_errors = self.errors.len();
        let result = read(self);
        self.position = start;
        self.errors.truncate(known_errors);
        result
    }

    /// Passes one token, or a whole bracket if one opens here.
    pub(super) fn skip(&mut self) {
        let mut open_brackets = 0;
        loop {
            match &*self.peek().text {
                "(" | "[" | "{" => open_brackets += 1,
                ")" | "]" | "}" => open_brackets -= 1,
                _ => {}
            }
            self.advance();
            if open_brackets <= 0 || self.is_at_end() {
                return;
            }
        }
    }

    /// Whether `text` comes before the end of the round bracket that is open.
    pub(super) fn sees_inside_bracket(&mut self, text: &str) -> bool {
        self.look(|parser| {
            while !parser.sees(text) && !parser.sees(")") && !parser.is_at_end() {
                parser.skip();
            }
            parser.sees(text)
        })
    }

    /// Passes the statement or declaration that starts at `start`.
    pub(super) fn skip_statement(&mut self, start: usize) {
        self.position = start;
        loop {
            let may_end = self.sees_any(&[";", "{"]);
            self.skip();
            if self.is_at_end() || self.sees("}") || (may_end && !self.sees_any(&["else", ";"])) {
                return;
            }
        }
    }
}
