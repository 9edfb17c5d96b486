//! WGSL's tokens, for the facts about the text that naga's module no longer has.
//!
//! Any text has tokens, so that they can be looked at before naga has judged it.

use base::source::Span;
use logos::{Lexer, Logos};

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"[ \t\r\n\x0b\x0c\u{85}\u{200e}\u{200f}\u{2028}\u{2029}]+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
pub enum Kind {
    /// A name or a keyword.
    #[regex(r"[A-Za-z_][A-Za-z0-9_]*")]
    Word,
    #[regex(r"\.?[0-9]([0-9A-Za-z_.]|[eEpP][+-][0-9])*")]
    Number,
    #[regex(r"->|&&|\|\||\+\+|--|(<<|>>|[-+*/%&|^<>=!])=?|[~@(){}\[\],;:.]")]
    #[token("/*", skip_block_comment)]
    Symbol,
    /// A character that WGSL does not have.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

pub fn tokens(source: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = vec![];
    for (lexed, range) in Kind::lexer(source).spanned() {
        let span = Span::new(range.start, range.end);
        let text = &source[range];
        let is_alphanumeric = text.chars().all(char::is_alphanumeric);
        let kind = match lexed {
            Ok(kind) => kind,
            Err(()) if is_alphanumeric => Kind::Word,
            Err(()) => Kind::Other,
        };
        // A name may be in any script. The lexer knows only ASCII, so it gives one in pieces.
        if let Some(last) = tokens.last_mut()
            && last.kind == Kind::Word
            && last.span.end == span.start
            && (is_alphanumeric || kind == Kind::Word)
        {
            last.span = last.span.to(span);
            last.text = &source[last.span.range()];
        } else {
            tokens.push(Token { kind, text, span });
        }
    }
    tokens
}

/// Block comments nest.
fn skip_block_comment(lexer: &mut Lexer<Kind>) -> logos::Filter<()> {
    let mut rest = lexer.remainder().as_bytes();
    let mut depth = 1;
    while depth > 0 {
        rest = match rest {
            [b'/', b'*', after @ ..] => {
                depth += 1;
                after
            }
            [b'*', b'/', after @ ..] => {
                depth -= 1;
                after
            }
            [_, after @ ..] => after,
            [] => break,
        };
    }
    lexer.bump(lexer.remainder().len() - rest.len());
    logos::Filter::Skip
}

/// The position of the first `wanted` from `start` on that is outside any brackets opened since.
/// If there is none, the number of tokens.
pub fn find(tokens: &[Token], start: usize, wanted: &str) -> usize {
    find_any(tokens, start, &[wanted])
}

/// Like [`find`], for the first of several.
pub fn find_any(tokens: &[Token], start: usize, wanted: &[&str]) -> usize {
    let mut depth = 0;
    for (position, token) in tokens.iter().enumerate().skip(start) {
        match token.text {
            text if depth == 0 && wanted.contains(&text) => return position,
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
    }
    tokens.len()
}

/// The position of the `}` that closes the first block from `start` on.
pub fn end_of_block(tokens: &[Token], start: usize) -> usize {
    let open = find(tokens, start, "{");
    find(tokens, open + 1, "}")
}

/// The span from the first token to the last.
pub fn covering(tokens: &[Token]) -> Span {
    match (tokens.first(), tokens.last()) {
        (Some(first), Some(last)) => first.span.to(last.span),
        _ => Span::default(),
    }
}

#[cfg(test)]
mod tests {
    use super::tokens;
    use expect_test::{Expect, expect};

    fn check(source: &str, expected: Expect) {
        let texts: Vec<&str> = tokens(source).iter().map(|token| token.text).collect();
        expected.assert_eq(&texts.join(" "));
    }

    #[test]
    fn numbers_and_operators_are_whole() {
        check("a>>=1.5e-3f-.5", expect!["a >>= 1.5e-3f - .5"]);
    }

    #[test]
    fn comments_nest_and_may_be_left_open() {
        check("a /* b /* c */ d */ e // f", expect!["a e"]);
        check("a /* é", expect!["a"]);
    }

    #[test]
    fn names_may_be_in_any_script() {
        check("größe2+π", expect!["größe2 + π"]);
    }
}
