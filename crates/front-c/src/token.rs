//! The tokens of the C family.
//!
//! Keywords are only words here, and a number is anything that starts like one: what they mean
//! depends on the dialect, which the parser knows.

use crate::Found;
use base::finding::Finding;
use base::source::Span;
use logos::{Lexer, Logos};
use std::ops::Range;
use std::rc::Rc;

pub type Name = Rc<str>;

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
    /// What no rule matches. It is an error only if it reaches the parser.
    Other,
    /// After the last token, or after the expansion of the macro that its text names.
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: Name,
    /// For a token from a macro's body, that of the macro's use. Empty in the library.
    pub span: Span,
    pub follows_space: bool,
    pub origin: Option<Origin>,
    /// It names a macro, but was met inside that macro's own expansion.
    pub is_spent: bool,
}

/// The outermost use of a macro that a token has come from.
#[derive(Clone, Debug)]
pub struct Origin {
    pub name: Name,
    pub span: Span,
}

impl Token {
    pub fn new(kind: Kind, text: &str, span: Span) -> Token {
        Token { kind, text: text.into(), span, follows_space: true, origin: None, is_spent: false }
    }

    pub fn is(&self, text: &str) -> bool {
        self.kind != Kind::End && *self.text == *text
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }
}

/// The tokens of each line. `place` gives the span of a range of `text`.
pub fn lines(text: &str, place: impl Fn(Range<usize>) -> Span) -> Found<Vec<Vec<Token>>> {
    let mut lines = vec![];
    let mut line = vec![];
    let mut follows_space = true;
    for (kind, range) in Kind::lexer(text).spanned() {
        let kind = kind.unwrap_or(Kind::Other);
        match kind {
            Kind::Space => {}
            Kind::Newline => lines.push(std::mem::take(&mut line)),
            Kind::Other if text[range.start..].starts_with("/*") => {
                let message = "This comment never ends: there is no `*/` after it.";
                return Err(Finding::error(place(range), message));
            }
            _ => {
                let token = Token::new(kind, &text[range.clone()], place(range));
                line.push(Token { follows_space, ..token });
            }
        }
        follows_space = matches!(kind, Kind::Space | Kind::Newline);
    }
    lines.push(line);
    Ok(lines)
}

/// Tokens written out again, on one line.
pub fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.follows_space && !text.is_empty() {
            text.push(' ');
        }
        text += &token.text;
    }
    text
}

/// The characters between a literal's quotes.
pub fn unescape(literal: &str) -> String {
    if literal.starts_with('R')
        && let (Some(open), Some(close)) = (literal.find('('), literal.rfind(')'))
    {
        return literal.get(open + 1..close).unwrap_or_default().into();
    }
    let mut text = String::new();
    let mut rest = &literal[1..literal.len() - 1];
    while let Some((plain, escaped)) = rest.split_once('\\') {
        text += plain;
        if let Some((character, after)) = numeric_escape(escaped) {
            text.push(character);
            rest = after;
            continue;
        }
        let mut letters = escaped.chars();
        match letters.next().unwrap_or('\\') {
            // The literal goes on in the next line.
            '\n' => {}
            letter => text.push(escaped_letter(letter)),
        }
        rest = letters.as_str();
    }
    text + rest
}

/// The character that `x41` or `101` at the start of `escaped` stands for, and what follows it.
fn numeric_escape(escaped: &str) -> Option<(char, &str)> {
    let (digits, radix, most_digits) = match escaped.strip_prefix('x') {
        Some(digits) => (digits, 16, 2),
        None => (escaped, 8, 3),
    };
    let len = digits.chars().take(most_digits).take_while(|digit| digit.is_digit(radix)).count();
    let code = u8::from_str_radix(&digits[..len], radix).ok()?;
    Some((char::from(code), &digits[len..]))
}

fn escaped_letter(letter: char) -> char {
    match letter {
        'a' => '\x07',
        'b' => '\x08',
        't' => '\t',
        'n' => '\n',
        'v' => '\x0b',
        'f' => '\x0c',
        'r' => '\r',
        other => other,
    }
}

/// Takes the rest of a number. It stops before ISPC's `...`, as in `0...n`.
fn number(lexer: &mut Lexer<Kind>) {
    let rest = lexer.remainder().as_bytes();
    let mut len = 0;
    while continues_number(&rest[..len], &rest[len..]) {
        len += 1;
    }
    lexer.bump(len);
}

fn continues_number(taken: &[u8], rest: &[u8]) -> bool {
    match rest {
        [] | [b'.', b'.', b'.', ..] => false,
        [b'+' | b'-', ..] => match taken.last() {
            Some(b'e' | b'E' | b'p' | b'P') => true,
            // The exponent of ISPC's doubles, as in `1.5d-3`.
            Some(b'd') => taken.contains(&b'.'),
            _ => false,
        },
        // A separator, as in `1'000`.
        [b'\'', next, ..] => next.is_ascii_alphanumeric(),
        [byte, ..] => byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_'),
    }
}

/// Takes the rest of `R"delimiter(…)delimiter"`.
fn raw_string(lexer: &mut Lexer<Kind>) -> bool {
    let Some((delimiter, _)) = lexer.remainder().split_once('(') else { return false };
    take_through(lexer, &format!("){delimiter}\""))
}

fn block_comment(lexer: &mut Lexer<Kind>) -> bool {
    take_through(lexer, "*/")
}

/// Returns whether `closing` is there.
fn take_through(lexer: &mut Lexer<Kind>, closing: &str) -> bool {
    let Some(start) = lexer.remainder().find(closing) else { return false };
    lexer.bump(start + closing.len());
    true
}

#[cfg(test)]
mod tests {
    use super::{lines, spell, unescape};
    use base::source::Span;
    use expect_test::{Expect, expect};

    /// Shows the tokens of each line, each after the first letter of its kind.
    fn check(text: &str, expected: Expect) {
        let lines = match lines(text, |_| Span::default()) {
            Ok(lines) => lines,
            Err(error) => return expected.assert_eq(&error.message),
        };
        let mut shown = vec![];
        for line in lines {
            for token in line {
                shown.push(format!("{}:{}", &format!("{:?}", token.kind)[..1], token.text));
            }
            shown.push("|".to_owned());
        }
        expected.assert_eq(&shown.join(" "));
    }

    #[test]
    fn spelling_keeps_only_whether_there_was_a_space() {
        let tokens = lines("  f( a,b )/* c */+1", |_| Span::default()).unwrap().concat();
        assert_eq!(spell(&tokens), "f( a,b ) +1");
    }

    #[test]
    fn escapes() {
        assert_eq!(unescape(r#""a\n\t\\\"""#), "a\n\t\\\"");
        assert_eq!(unescape(r#""\x41\101\0!""#), "AA\0!");
        assert_eq!(unescape("\"one\\\ntwo\""), "onetwo");
        assert_eq!(unescape(r#"R"x(\n)")x""#), r#"\n)""#);
        assert_eq!(unescape(r"'\''"), "'");
    }

    #[test]
    fn the_longest_symbol_wins() {
        check("a+++b", expect!["W:a S:++ S:+ W:b |"]);
        check("a<<=b->c", expect!["W:a S:<<= W:b S:-> W:c |"]);
        check("k<<<1>>>", expect!["W:k S:<< S:< N:1 S:>> S:> |"]);
        check("a::b##c...", expect!["W:a S::: W:b S:## W:c S:... |"]);
    }

    #[test]
    fn a_number_takes_all_that_could_belong_to_it() {
        check("1.5e-3f+.5", expect!["N:1.5e-3f S:+ N:.5 |"]);
        check("0x1p+2-1", expect!["N:0x1p+2 S:- N:1 |"]);
        check("1'000 12abc", expect!["N:1'000 N:12abc |"]);
        check("1.5d-3 0xd-3", expect!["N:1.5d-3 N:0xd S:- N:3 |"]);
        check("0...n", expect!["N:0 S:... W:n |"]);
    }

    #[test]
    fn comments_and_continued_lines_are_space() {
        check("a // b\nc", expect!["W:a | W:c |"]);
        check("a /* b\nc */ d", expect!["W:a W:d |"]);
        check("a \\\n b", expect!["W:a W:b |"]);
        check("a // b \\\n c\nd", expect!["W:a | W:d |"]);
        check("a /* b", expect!["This comment never ends: there is no `*/` after it."]);
    }

    #[test]
    fn quoted_text_is_one_token() {
        check("\"a // b\" 'c' '\\''", expect![[r#"T:"a // b" C:'c' C:'\'' |"#]]);
        check("R\"x(a)\"b)x\" c", expect![[r#"T:R"x(a)"b)x" W:c |"#]]);
    }

    #[test]
    fn what_fits_no_rule_is_left_for_the_parser() {
        check("a @ “b", expect!["W:a O:@ O:“ W:b |"]);
    }
}
