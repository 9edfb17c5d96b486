//! The statements as the learner wrote them, which are what the stepper steps through.
//!
//! naga's module cannot give them. It turns `for` and `while` into `loop`, and `&&` and `||` into
//! `if`. It hoists each `var` to the top of its function, and keeps nothing of a `let` whose value
//! is a constant or another name. So they are found again in the tokens.
//!
//! The module is already known to be valid, so this need not parse. A statement's first tokens say
//! what it is, and matching brackets says where it ends. The result is one flat list in source
//! order, in which a branch or a loop is just its condition:
//!
//! ```text
//! for (var i = 0; i < n; i++) { if i > 2 { sum += i; } }
//!      ^^^^^^^^^  ^^^^^  ^^^       ^^^^^   ^^^^^^^^
//! ```
//!
//! `lower::steps` matches naga's statements with these by their spans.

use crate::token::{Kind, Token, covering, end_of_block, find};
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

/// A `let` or a `var`.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: String,
    pub is_var: bool,
    pub has_initialiser: bool,
    /// The other name that is its whole initialiser, if one is.
    pub copied: Option<String>,
    /// From the declaration to the end of its block. For a `for` loop's variable, the whole loop.
    pub scope: Span,
}

/// The statements of every function, in source order. The tokens must be of a valid module.
pub fn outline(tokens: &[Token]) -> Vec<Statement> {
    let mut outliner = Outliner { statements: vec![] };
    let mut keyword = find(tokens, 0, "fn");
    while keyword < tokens.len() {
        let open = find(tokens, keyword, "{");
        let close = find(tokens, open + 1, "}");
        outliner.block(tokens.get(open + 1..close).unwrap_or_default());
        keyword = find(tokens, close + 1, "fn");
    }
    outliner.statements
}

struct Outliner {
    statements: Vec<Statement>,
}

impl Outliner {
    /// `tokens` are those between the braces.
    fn block(&mut self, mut tokens: &[Token]) {
        while !tokens.is_empty() {
            let taken = self.piece(tokens);
            tokens = tokens.get(taken..).unwrap_or_default();
        }
    }

    /// Reads a statement, a block, or what comes before a block. `tokens` reach to the end of the
    /// enclosing block. Returns how many it took.
    fn piece(&mut self, tokens: &[Token]) -> usize {
        let start = tokens[0].span.start;
        let second = tokens.get(1).map_or("", |token| token.text);
        match (tokens[0].text, second) {
            ("{", _) => {
                let close = find(tokens, 1, "}");
                self.block(&tokens[1..close]);
                close + 1
            }
            // '@' name '(' arguments ')'
            ("@", _) => find(tokens, 3, ")") + 1,
            ("if" | "switch" | "while", _) => {
                let open = find(tokens, 0, "{");
                self.condition(&tokens[1..open], start);
                open
            }
            ("else", "if") => {
                let open = find(tokens, 0, "{");
                self.condition(&tokens[2..open], start);
                open
            }
            ("for", _) => self.for_header(tokens),
            ("case" | "default" | "else" | "loop" | "continuing", _) => find(tokens, 0, "{"),
            ("break", "if") => {
                let semicolon = find(tokens, 0, ";");
                self.condition(&tokens[2..semicolon], start);
                semicolon + 1
            }
            // These are over before the kernel runs.
            ("const" | "const_assert", _) => find(tokens, 0, ";") + 1,
            _ => {
                let semicolon = find(tokens, 0, ";");
                self.simple(&tokens[..semicolon], covering(tokens));
                semicolon + 1
            }
        }
    }

    /// 'for' '(' initialiser? ';' condition? ';' update? ')'
    fn for_header(&mut self, tokens: &[Token]) -> usize {
        let condition = find(tokens, 2, ";") + 1;
        let update = find(tokens, condition, ";") + 1;
        let close = find(tokens, update, ")");
        let last = end_of_block(tokens, close + 1).min(tokens.len() - 1);
        self.simple(&tokens[2..condition - 1], covering(&tokens[..=last]));
        self.condition(&tokens[condition..update - 1], tokens[condition].span.start);
        self.simple(&tokens[update..close], Span::default());
        close + 1
    }

    fn condition(&mut self, mut tokens: &[Token], start: u32) {
        if let [open, inner @ .., _] = tokens
            && open.text == "("
            && find(tokens, 1, ")") == tokens.len() - 1
        {
            tokens = inner;
        }
        if !tokens.is_empty() {
            let span = covering(tokens);
            self.statements.push(Statement { span, start, is_condition: true, declares: None });
        }
    }

    /// A statement that has no block. `scope` is that of anything that it declares.
    fn simple(&mut self, tokens: &[Token], scope: Span) {
        if !tokens.is_empty() {
            let span = covering(tokens);
            self.statements.push(Statement {
                span,
                start: span.start,
                is_condition: false,
                declares: declaration(tokens, scope),
            });
        }
    }
}

/// ('let' | 'var' ('<' space '>')?) name (':' type)? ('=' initialiser)?
fn declaration(tokens: &[Token], scope: Span) -> Option<Declaration> {
    let is_var = match tokens[0].text {
        "var" => true,
        "let" => false,
        _ => return None,
    };
    let name = if tokens[1].text == "<" { find(tokens, 1, ">") + 1 } else { 1 };
    // A type's last `>` may have joined the `=`.
    let is_equals = |token: &Token| token.text.ends_with('=');
    let copied = match tokens {
        [.., before_last, last] if is_equals(before_last) && last.kind == Kind::Word => {
            Some(last.text.to_owned())
        }
        _ => None,
    };
    Some(Declaration {
        name: tokens[name].text.to_owned(),
        is_var,
        has_initialiser: tokens.iter().any(is_equals),
        copied,
        scope,
    })
}

#[cfg(test)]
mod tests {
    use super::outline;
    use crate::token::tokens;
    use expect_test::{Expect, expect};

    fn check(body: &str, expected: Expect) {
        let source = format!("fn f() {{ {body} }}");
        let mut shown = String::new();
        for statement in outline(&tokens(&source)) {
            shown += &source[statement.span.range()];
            if statement.is_condition {
                shown += " ?";
            }
            if let Some(declaration) = statement.declares {
                let verb = if declaration.copied.is_some() { "copies into" } else { "declares" };
                let scope = &source[declaration.scope.range()];
                shown += &format!(" -- {verb} {} for `{scope}`", declaration.name);
            }
            shown += "\n";
        }
        expected.assert_eq(&shown);
    }

    #[test]
    fn a_declaration_lasts_to_the_end_of_its_block() {
        check(
            "{ let a = 1; let b = a; } var<function> c: u32;",
            expect![[r#"
            let a = 1 -- declares a for `let a = 1; let b = a;`
            let b = a -- copies into b for `let b = a;`
            var<function> c: u32 -- declares c for `var<function> c: u32;`
        "#]],
        );
    }

    #[test]
    fn a_for_loop_has_three_parts_before_its_body() {
        check(
            "for (var i = 0; i < 4; i++) { g(i); } for (;;) { break; }",
            expect![[r#"
            var i = 0 -- declares i for `for (var i = 0; i < 4; i++) { g(i); }`
            i < 4 ?
            i++
            g(i)
            break
        "#]],
        );
    }

    #[test]
    fn a_branch_is_its_condition() {
        check(
            "if (a) { g(); } else if (a) || (b) { } else { return; }",
            expect![[r#"
            a ?
            g()
            (a) || (b) ?
            return
        "#]],
        );
        check(
            "switch x { case 1, 2: { g(); } default { } }",
            expect![[r#"
            x ?
            g()
        "#]],
        );
        check(
            "while a { } loop { continuing { break if b; } }",
            expect![[r#"
            a ?
            b ?
        "#]],
        );
    }

    #[test]
    fn what_does_not_run_is_left_out() {
        check(
            "const n = 1; const_assert n > 0; ; @diagnostic(off, x) { g(); }",
            expect![[r#"
            g()
        "#]],
        );
    }

    #[test]
    fn only_functions_have_statements() {
        check(
            "g(); } struct S { a: u32 } var<private> p = 1; fn g() { p++;",
            expect![[r#"
            g()
            p++
        "#]],
        );
    }
}
