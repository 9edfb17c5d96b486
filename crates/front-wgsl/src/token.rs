//! WGSL's tokens, for the facts about the text that naga's module no longer has.

use base::source::Span;
use logos::{Lexer, Logos};

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"[ \t\r\n\x0b\x0c\u{85}\u{200e}\u{200f}\u{2028}\u{2029}]+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
pub enum Kind {
    #[regex(r"[A-Za-z_][A-Za-z0-9_]*")]
    Word,
    #[regex(r"\.?[0-9]([0-9A-Za-z_.]|[eEpP][+-][0-9])*")]
    Number,
    #[regex(r"->|&&|\|\||\+\+|--|(<<|>>|[-+*/%&|^<>=!])=?|[~@(){}\[\],;:.]")]
    #[token("/*", block_comment)]
    Symbol,
    Other,
}

/// Block comments nest.
fn block_comment(lexer: &mut Lexer<Kind>) -> logos::Filter<()> {
    let (rest, mut depth, mut at) = (lexer.remainder().as_bytes(), 1, 0);
    while depth > 0 && at < rest.len() {
        let change =
            i32::from(rest[at..].starts_with(b"/*")) - i32::from(rest[at..].starts_with(b"*/"));
        depth += change;
        at += if change == 0 { 1 } else { 2 };
    }
    lexer.bump(at);
    logos::Filter::Skip
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = vec![];
    for (kind, range) in Kind::lexer(text).spanned() {
        let is_letter = text[range.clone()].chars().all(char::is_alphanumeric);
        let kind = kind.unwrap_or(if is_letter { Kind::Word } else { Kind::Other });
        let mut span = Span::new(range.start, range.end);
        // Names may be in any script.
        if let Some(last) =
            tokens.last().filter(|last| last.kind == Kind::Word && last.span.end == span.start)
            && is_letter | (kind == Kind::Word)
        {
            span = last.span.to(span);
            tokens.pop();
            tokens.push(Token { kind: Kind::Word, text: &text[span.range()], span });
        } else {
            tokens.push(Token { kind, text: &text[range], span });
        }
    }
    tokens
}

/// The position of the first of `wanted` from `start` on that is outside any brackets opened since, or the end.
pub fn find(tokens: &[Token], start: usize, wanted: &[&str]) -> usize {
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().skip(start) {
        match token.text {
            text if depth == 0 && wanted.contains(&text) => return at,
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
    }
    tokens.len()
}

pub fn covering(tokens: &[Token]) -> Span {
    tokens
        .first()
        .zip(tokens.last())
        .map(|(first, last)| first.span.to(last.span))
        .unwrap_or_default()
}
