//! The statements as the learner wrote them. naga rewrites loops and keeps no statement for many declarations.

use super::token::{Kind, Token, covering, find};
use base::source::Span;

#[derive(Clone, Debug)]
pub struct Statement {
    /// What a step marks: the statement, or just the condition of a branch or loop.
    pub span: Span,
    /// Reaches back over the keywords before a condition, where naga's spans start.
    pub start: u32,
    pub is_condition: bool,
    pub declares: Option<Declaration>,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: String,
    pub is_var: bool,
    pub has_initialiser: bool,
    /// The name that is its whole initialiser.
    pub copies: Option<String>,
    /// For a `for` loop's variable, this starts at the keyword.
    pub scope: Span,
}

/// The statements of every function, in source order. The tokens must be of a valid module.
pub fn outline(tokens: &[Token]) -> Vec<Statement> {
    let mut statements = vec![];
    let mut at = 0;
    while at < tokens.len() {
        at = find(tokens, find(tokens, at, &["fn"]), &["{"]);
        let end = find(tokens, at + 1, &["}"]);
        block(tokens.get(at + 1..end).unwrap_or_default(), &mut statements);
        at = end + 1;
    }
    statements
}

fn block(tokens: &[Token], statements: &mut Vec<Statement>) {
    let block_end = covering(tokens).end;
    let mut at = 0;
    while let Some(first) = tokens.get(at) {
        let second = tokens.get(at + 1).map_or("", |token| token.text);
        at = match (first.text, second) {
            ("{", _) => {
                let end = find(tokens, at + 1, &["}"]);
                block(&tokens[at + 1..end], statements);
                end + 1
            }
            ("@", _) => find(tokens, at + 3, &[")"]) + 1,
            ("if" | "switch" | "while", _) | ("else", "if") => {
                let end = find(tokens, at, &["{"]);
                condition(
                    &tokens[at + if first.text == "else" { 2 } else { 1 }..end],
                    first.span.start,
                    statements,
                );
                end
            }
            ("for", _) => {
                let test = find(tokens, at + 2, &[";"]) + 1;
                let update = find(tokens, test, &[";"]) + 1;
                let close = find(tokens, update, &[")"]);
                let last =
                    find(tokens, find(tokens, close + 1, &["{"]) + 1, &["}"]).min(tokens.len() - 1);
                simple(&tokens[at + 2..test - 1], first.span.to(tokens[last].span), statements);
                condition(&tokens[test..update - 1], tokens[test].span.start, statements);
                simple(&tokens[update..close], Span::default(), statements);
                close + 1
            }
            ("case" | "default" | "else" | "loop" | "continuing", _) => find(tokens, at, &["{"]),
            _ => {
                let end = find(tokens, at, &[";"]);
                match (first.text, second) {
                    ("break", "if") => {
                        condition(&tokens[at + 2..end], first.span.start, statements)
                    }
                    ("const" | "const_assert", _) => {}
                    _ => simple(
                        &tokens[at..end],
                        Span { start: first.span.start, end: block_end },
                        statements,
                    ),
                }
                end + 1
            }
        };
    }
}

fn condition(mut tokens: &[Token], start: u32, statements: &mut Vec<Statement>) {
    if tokens.len() > 2 && tokens[0].text == "(" && find(tokens, 1, &[")"]) == tokens.len() - 1 {
        tokens = &tokens[1..tokens.len() - 1];
    }
    if !tokens.is_empty() {
        statements.push(Statement {
            span: covering(tokens),
            start,
            is_condition: true,
            declares: None,
        });
    }
}

fn simple(tokens: &[Token], scope: Span, statements: &mut Vec<Statement>) {
    let Some(first) = tokens.first() else { return };
    let declares = matches!(first.text, "let" | "var").then(|| {
        let name = if tokens[1].text == "<" { find(tokens, 1, &[">"]) + 1 } else { 1 };
        let copies = match tokens {
            [.., equals, copied] if equals.text.ends_with('=') && copied.kind == Kind::Word => {
                Some(copied.text.to_owned())
            }
            _ => None,
        };
        let has_initialiser = tokens.iter().any(|token| token.text.ends_with('='));
        Declaration {
            name: tokens[name].text.to_owned(),
            is_var: first.text == "var",
            has_initialiser,
            copies,
            scope,
        }
    });
    statements.push(Statement {
        span: covering(tokens),
        start: first.span.start,
        is_condition: false,
        declares,
    });
}
