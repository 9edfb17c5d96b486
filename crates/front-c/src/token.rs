//! The tokens of the C family.

use base::finding::Finding;
use base::source::Span;
use logos::{Lexer, Logos};
use std::rc::Rc;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    #[regex(r"[A-Za-z_$][A-Za-z0-9_$]*")]
    Word,
    #[regex(r"\.?[0-9]", number)]
    Number,
    #[regex(r#""([^"\\\n]|\\(.|\r?\n))*""#)]
    #[token("R\"", raw_string)]
    Text,
    #[regex(r"'([^'\\\n]|\\.)+'")]
    Character,
    #[regex(r"\.\.\.|->|&&|\|\||\+\+|--|::|##|(<<|>>|[-+*/%&|^<>=!])=?|[~?#(){}\[\],;:.]")]
    Symbol,
    #[regex(r"[ \t\r\x0b\x0c]+|\\[ \t\r]*\n")]
    #[regex(r"//([^\n\\]|\\[^\r\n]|\\\r?\n?)*", allow_greedy = true)]
    #[token("/*", block_comment)]
    Space,
    #[token("\n")]
    Newline,
    Other,
    /// After the last token, or after the expansion of the macro that its text names.
    End,
}

/// Stops before ISPC's `...`, as in `0...n`.
fn number(lexer: &mut Lexer<Kind>) {
    let (rest, mut at) = (lexer.remainder().as_bytes(), 0);
    while let Some(&byte) = rest.get(at).filter(|_| !rest[at..].starts_with(b"...")) {
        let is_sign = b"+-".contains(&byte)
            && at > 0
            && (b"eEpP".contains(&rest[at - 1])
                || (rest[at - 1] == b'd' && rest[..at].contains(&b'.')));
        let is_separator = byte == b'\'' && rest.get(at + 1).is_some_and(u8::is_ascii_alphanumeric);
        if !(byte.is_ascii_alphanumeric() || b"._".contains(&byte) || is_sign || is_separator) {
            break;
        }
        at += 1;
    }
    lexer.bump(at);
}

fn raw_string(lexer: &mut Lexer<Kind>) -> bool {
    let closing = lexer
        .remainder()
        .split_once('(')
        .map(|(delimiter, _)| format!("){delimiter}\""))
        .unwrap_or_default();
    lexer
        .remainder()
        .find(&closing)
        .filter(|_| !closing.is_empty())
        .map(|end| lexer.bump(end + closing.len()))
        .is_some()
}

fn block_comment(lexer: &mut Lexer<Kind>) -> bool {
    lexer.remainder().find("*/").map(|end| lexer.bump(end + 2)).is_some()
}

pub type Name = Rc<str>;

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Name,
    /// For a token from a macro's body, that of the macro's use. Empty in the library.
    pub span: Span,
    pub follows_space: bool,
    /// The macro whose body it comes from, and the span of the outermost use.
    pub origin: Option<(Name, Span)>,
    /// It names a macro, but was met inside that macro's own expansion.
    pub is_spent: bool,
}

impl Token {
    pub fn new(kind: Kind, text: &str, span: Span) -> Token {
        Token { kind, text: text.into(), span, follows_space: true, origin: None, is_spent: false }
    }

    pub fn is(&self, text: &str) -> bool {
        self.kind != Kind::End && *self.text == *text
    }
}

/// The tokens of each line. `place` gives the span of a range of `text`.
pub fn lines(
    text: &str,
    place: impl Fn(std::ops::Range<usize>) -> Span,
) -> Result<Vec<Vec<Token>>, Box<Finding>> {
    let (mut lines, mut line, mut follows_space) = (vec![], vec![], true);
    for (kind, range) in Kind::lexer(text).spanned() {
        match kind {
            Ok(Kind::Space) => {}
            Ok(Kind::Newline) => lines.push(std::mem::take(&mut line)),
            Err(()) if text[range.start..].starts_with("/*") => {
                return Err(Finding::error(
                    place(range),
                    "This comment never ends: there is no `*/` after it.",
                ));
            }
            _ => line.push(Token {
                follows_space,
                ..Token::new(kind.unwrap_or(Kind::Other), &text[range.clone()], place(range))
            }),
        }
        follows_space = matches!(kind, Ok(Kind::Space | Kind::Newline));
    }
    lines.push(line);
    Ok(lines)
}

/// Tokens written out again, on one line.
pub fn spell(tokens: &[Token]) -> String {
    let spaced =
        tokens.iter().flat_map(|token| [if token.follows_space { " " } else { "" }, &token.text]);
    spaced.collect::<String>().trim_start().to_owned()
}

/// The characters between a literal's quotes.
pub fn unescape(literal: &str) -> String {
    if let (true, Some(open), Some(close)) =
        (literal.starts_with('R'), literal.find('('), literal.rfind(')'))
    {
        return literal.get(open + 1..close).unwrap_or_default().into();
    }
    let (mut rest, mut text) = (&literal[1..literal.len() - 1], String::new());
    while let Some((before, after)) = rest.split_once('\\') {
        text += before;
        let (digits, radix, most) =
            after.strip_prefix('x').map_or((after, 8, 3), |digits| (digits, 16, 2));
        let len = digits.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        let letter = after.chars().next().unwrap_or('\\');
        let control = "abtnvfr".find(letter).map(|position| char::from(position as u8 + 7));
        match u8::from_str_radix(&digits[..len], radix) {
            Ok(code) => (text, rest) = (format!("{text}{}", char::from(code)), &digits[len..]),
            Err(_) => {
                text.extend((letter != '\n').then_some(control.unwrap_or(letter)));
                rest = after.get(letter.len_utf8()..).unwrap_or_default();
            }
        }
    }
    text + rest
}
