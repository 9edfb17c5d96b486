//! A recursive-descent parser for all four dialects. It knows which names are types, and nothing else about them.
//!
//! After an error it skips to the next statement or declaration, so that several are reported at once. Host code that
//! it cannot read is passed over.

mod declaration;
mod expression;
mod literal;
mod statement;
mod structure;
mod type_name;

use super::Found;
use super::ast::*;
use super::token::{Kind, Token};
use base::finding::Finding;
use base::limits;
use base::source::Span;
use experiment::Language;
use ir::{Op, Scalar};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// A bracket counts towards the limit on nesting as much as this many operators in a row.
const CHAIN_LINKS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    Type,
    TypeTemplate,
    Template,
    Value,
    /// With the prefix of the names in it.
    Namespace(Name),
}

pub type Scope = FxHashMap<Name, Meaning>;

#[derive(Default)]
pub struct Parsed {
    pub declarations: Vec<Declaration>,
    pub names: Scope,
    pub errors: Vec<Finding>,
}

struct Parser<'a> {
    tokens: Vec<Token>,
    at: usize,
    language: Language,
    /// `None` while the library itself is read.
    library: Option<&'a Scope>,
    scopes: Vec<Scope>,
    /// The prefix of the namespace being read, and those of all whose names are visible.
    prefix: String,
    visible: Vec<String>,
    errors: Vec<Finding>,
    depth: usize,
    /// Constructs begun, counting again those that were tried another way first.
    effort: usize,
    /// Inside a template's arguments, where `>` closes them.
    in_arguments: bool,
}

pub fn parse(tokens: Vec<Token>, language: Language, library: Option<&Scope>) -> Parsed {
    let mut parser = Parser::new(tokens, language, library, Span::default());
    let mut declarations = vec![];
    for (name, ty) in super::types::predeclared(language).into_iter().filter(|_| library.is_none())
    {
        declarations.push(Declaration::Alias(
            parser.declare(&name.into(), Meaning::Type),
            Rc::default(),
            ty,
        ));
    }
    while parser.peek().kind != Kind::End {
        parser.external(&mut declarations);
    }
    Parsed { declarations, names: parser.scopes.swap_remove(0), errors: parser.errors }
}

/// The arguments after a kernel's name in an experiment's `entry`, if it has any.
pub fn template_arguments(
    tokens: Vec<Token>,
    language: Language,
    library: &Scope,
    names: Scope,
) -> Found<Vec<Argument>> {
    let mut parser = Parser {
        scopes: vec![names],
        ..Parser::new(tokens, language, Some(library), Span::default())
    };
    Ok(parser.arguments_if(true)?.unwrap_or_default())
}

/// The truth of the expression after `#if`.
pub fn condition(tokens: Vec<Token>, directive: Span) -> Found<bool> {
    fn value(expr: &Expr) -> Option<u64> {
        let apply = |op: Op, a, b| op.eval(Scalar::I64, Scalar::I64, [a, b, 0]);
        Some(match &expr.kind {
            ExprKind::Literal(scalar, bits) if !scalar.is_float() => scalar.signed(*bits) as u64,
            ExprKind::Unary(Unary::Plus, a) => value(a)?,
            ExprKind::Unary(Unary::Minus, a) => value(a)?.wrapping_neg(),
            ExprKind::Unary(Unary::Complement, a) => !value(a)?,
            ExprKind::Unary(Unary::Not, a) => (value(a)? == 0).into(),
            ExprKind::Binary(op, a, b) => apply(*op, value(a)?, value(b)?),
            ExprKind::Logical(op, a, b) => {
                apply(*op, (value(a)? != 0).into(), (value(b)? != 0).into())
            }
            ExprKind::Conditional(parts) => {
                value(&parts[if value(&parts[0])? != 0 { 1 } else { 2 }])?
            }
            _ => return None,
        })
    }
    let mut parser = Parser::new(tokens, Language::Opencl, None, directive);
    let found = value(&parser.conditional()?).filter(|_| parser.peek().kind == Kind::End);
    found.map(|value| value != 0).ok_or_else(|| {
        Finding::error(directive, "This condition must be arithmetic on whole numbers.")
    })
}

impl<'a> Parser<'a> {
    fn new(
        tokens: Vec<Token>,
        language: Language,
        library: Option<&'a Scope>,
        fallback: Span,
    ) -> Self {
        let end = Token::new(Kind::End, "", tokens.last().map_or(fallback, |last| last.span));
        let mut split = Vec::with_capacity(tokens.len() + 1);
        // `>>` may close two templates.
        for token in tokens.into_iter().chain([end]) {
            if token.is(">>") {
                let half = Token { text: ">".into(), ..token };
                split.extend([half.clone(), Token { follows_space: false, ..half }]);
            } else {
                split.push(token);
            }
        }
        let (prefix, visible, errors) = Default::default();
        Parser {
            tokens: split,
            at: 0,
            language,
            library,
            scopes: vec![Scope::default()],
            prefix,
            visible,
            errors,
            depth: 0,
            effort: 0,
            in_arguments: false,
        }
    }

    fn is_cpp(&self) -> bool {
        self.library.is_none() || self.language.is_cpp()
    }

    fn ahead(&self, by: usize) -> &Token {
        &self.tokens[(self.at + by).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> &Token {
        self.ahead(0)
    }

    fn sees(&self, text: &str) -> bool {
        self.peek().is(text)
    }

    fn next(&mut self) -> Token {
        let token = self.peek().clone();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.sees(text);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Found<()> {
        if self.eat(text) {
            return Ok(());
        }
        let mut error = self.unexpected(&format!("`{text}`"));
        if text == ";" && self.peek().kind != Kind::Other {
            error.labels[0].span = self.tokens[self.at.saturating_sub(1)].span;
        }
        Err(error)
    }

    fn unexpected(&self, wanted: &str) -> Box<Finding> {
        let token = self.peek();
        let stray = token.text.chars().next().filter(|_| token.kind == Kind::Other);
        stray.and_then(|stray| base::typography::lookalike(stray, token.span)).unwrap_or_else(
            || {
                let found = if token.kind == Kind::End {
                    "the end".into()
                } else {
                    format!("`{}`", token.text)
                };
                let within = token
                    .origin
                    .as_ref()
                    .map(|(name, _)| format!(" That is in what the macro `{name}` expands to."));
                Finding::error(
                    token.span,
                    format!("Expected {wanted} before {found}.{}", within.unwrap_or_default()),
                )
            },
        )
    }

    fn word(&mut self) -> Found<Name> {
        if self.peek().kind != Kind::Word || self.is_reserved(&self.peek().text) {
            return Err(self.unexpected("a name"));
        }
        Ok(self.next().text)
    }

    /// From the token at `start` to the last one taken.
    fn span_from(&self, start: usize) -> Span {
        let ends = [&self.tokens[start], &self.tokens[self.at.saturating_sub(1).max(start)]];
        ends[0].span.to(ends[1].span)
    }

    /// Items between commas, up to and including `close`.
    fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Found<T>,
    ) -> Found<Vec<T>> {
        self.bracketed(close == ">", |parser| {
            let mut items = vec![];
            while !parser.eat(close) {
                items.push(item(parser)?);
                if !parser.sees(close) && !parser.eat(",") {
                    return Err(parser.unexpected(&format!("`,` or `{close}`")));
                }
            }
            Ok(items)
        })
    }

    /// Reads something that can nest.
    fn bracketed<T>(
        &mut self,
        in_arguments: bool,
        read: impl FnOnce(&mut Self) -> Found<T>,
    ) -> Found<T> {
        let outer = (self.depth, std::mem::replace(&mut self.in_arguments, in_arguments));
        self.depth += CHAIN_LINKS - 1;
        let result = self.deepen().and_then(|()| read(self));
        (self.depth, self.in_arguments) = outer;
        result
    }

    fn deepen(&mut self) -> Found<()> {
        (self.depth, self.effort) = (self.depth + 1, self.effort + 1);
        if self.depth > limits::NESTING * CHAIN_LINKS || self.effort > 2 * limits::TOKENS {
            return Err(Finding::unsupported(
                self.peek().span,
                format!("code nested more than {} deep", limits::NESTING),
            ));
        }
        Ok(())
    }

    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(Scope::default());
        let result = read(self);
        self.scopes.pop();
        result
    }

    /// Passes one token, or a whole bracket if one opens here.
    fn skip(&mut self) {
        let mut depth = 0;
        loop {
            let token = self.next();
            depth += i32::from(["(", "[", "{"].contains(&&*token.text))
                - i32::from([")", "]", "}"].contains(&&*token.text));
            if depth <= 0 || token.kind == Kind::End {
                return;
            }
        }
    }

    /// Passes the statement or declaration that starts at `start`.
    fn recover(&mut self, start: usize) {
        self.at = start;
        loop {
            let ends = self.sees(";") || self.sees("{");
            self.skip();
            if self.peek().kind == Kind::End
                || self.sees("}")
                || (ends && !self.sees("else") && !self.sees(";"))
            {
                return;
            }
        }
    }

    /// Returns the name with its namespace.
    fn declare(&mut self, name: &Name, meaning: Meaning) -> Name {
        let innermost = self.scopes.len() - 1;
        self.declare_in(innermost, name, meaning)
    }

    fn declare_in(&mut self, scope: usize, name: &Name, meaning: Meaning) -> Name {
        let name: Name =
            if scope == 0 { format!("{}{name}", self.prefix).into() } else { name.clone() };
        let is_overload =
            meaning == Meaning::Value && self.scopes[scope].get(&name) == Some(&Meaning::Template);
        if !is_overload {
            self.scopes[scope].insert(name.clone(), meaning);
        }
        name
    }

    /// Reads a name that namespaces may qualify. Namespaces that the source does not declare are the library's.
    fn path(&mut self) -> Found<(Name, Meaning)> {
        let mut prefix = self.eat("::").then(Name::default);
        loop {
            let word = self.word()?;
            let global = |prefix: &str| {
                let name: Name = format!("{prefix}{word}").into();
                self.scopes[0].get(&name).map(|meaning| (name, meaning.clone()))
            };
            let own =
                |scope: &Scope| scope.get(&word).map(|meaning| (word.clone(), meaning.clone()));
            let found = match &prefix {
                Some(prefix) if prefix.is_empty() => {
                    self.library.and_then(own).or_else(|| global(""))
                }
                Some(prefix) => global(prefix),
                None => self.scopes[1..]
                    .iter()
                    .rev()
                    .find_map(own)
                    .or_else(|| self.visible.iter().rev().find_map(|it| global(it)))
                    .or_else(|| own(&self.scopes[0])),
            };
            match found.or_else(|| self.library.and_then(own)) {
                Some((_, Meaning::Namespace(inner))) if self.eat("::") => prefix = Some(inner),
                Some(found) => return Ok(found),
                None if self.sees("::")
                    && super::missing::feature(&word).is_none()
                    && self.eat("::") =>
                {
                    prefix = Some(Name::default())
                }
                None => return Ok((word, Meaning::Value)),
            }
        }
    }

    /// What `read` gives here, without moving on.
    fn look<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let (start, errors) = (self.at, self.errors.len());
        let result = read(self);
        self.at = start;
        self.errors.truncate(errors);
        result
    }

    /// Every name from the token at `start` on.
    fn mentions(&self, start: usize) -> Vec<Name> {
        let words = self.tokens[start..self.at].iter().filter(|token| token.kind == Kind::Word);
        words
            .map(|token| token.text.clone())
            .collect::<indexmap::IndexSet<_>>()
            .into_iter()
            .collect()
    }
}

fn boxed(kind: ExprKind, span: Span) -> Rc<Expr> {
    Rc::new(Expr { kind, span })
}
