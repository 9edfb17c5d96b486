//! Refuses what is wrong on the face of the tokens, before naga reads them.
//!
//! Some of it naga would not survive: it recurses through nested code and through declarations, and
//! walks a struct once for every use of it. Some it would accept, though a browser does not, such
//! as `a & b | c`. The tokens need not be valid WGSL, so nothing here relies on the grammar.

use crate::token::{Kind, Token, find_any};
use base::finding::Finding;
use base::{limits, typography};
use rustc_hash::FxHashMap;

/// A chain of operators takes less of naga's stack than a bracket does.
const OPERATORS_PER_LEVEL: usize = 4;

pub fn check(tokens: &[Token]) -> Result<(), Box<Finding>> {
    let mut scanner =
        Scanner { levels: vec![Level::default()], open_templates: 0, declarations: 0 };
    for (position, &token) in tokens.iter().enumerate() {
        if let Some(first) = token.text.chars().next()
            && let Some(error) = typography::lookalike(first, token.span)
        {
            return Err(error);
        }
        scanner.read(tokens[position.saturating_sub(1)], token)?;
        scanner.check_limits(token)?;
    }
    check_types(tokens)
}

struct Scanner<'a> {
    /// One for the module, and one for each open bracket.
    levels: Vec<Level<'a>>,
    /// The `<`s, as in `array<`, that are still to be closed.
    open_templates: usize,
    /// The module's functions, constants and overrides so far.
    declarations: usize,
}

/// What has been seen inside one open bracket.
#[derive(Default)]
struct Level<'a> {
    /// The current expression's last binary operator.
    last_operator: Option<Token<'a>>,
    /// How many operators of any kind the current expression has.
    operators: usize,
    /// Each `else if` of the current chain nests inside the one before.
    else_ifs: usize,
}

impl Level<'_> {
    fn end_expression(&mut self) {
        self.last_operator = None;
        self.operators = 0;
    }
}

impl<'a> Scanner<'a> {
    fn read(&mut self, previous: Token, token: Token<'a>) -> Result<(), Box<Finding>> {
        let is_at_top = self.levels.len() == 1;
        let level = self.levels.last_mut().expect("the module's level stays");
        match token.text {
            "<" if takes_template(previous.text) => self.open_templates += 1,
            ">" | ">=" if self.open_templates > 0 => self.open_templates -= 1,
            ">>" if self.open_templates > 0 => {
                self.open_templates = self.open_templates.saturating_sub(2);
            }
            "(" | "[" => self.levels.push(Level::default()),
            "{" => {
                level.end_expression();
                self.levels.push(Level::default());
            }
            ")" | "]" | "}" if !is_at_top => _ = self.levels.pop(),
            text if Precedence::of(text).is_some() => {
                level.operators += 1;
                if ends_operand(previous) && self.open_templates == 0 {
                    if let Some(last) = level.last_operator {
                        check_mixing(last, token)?;
                    }
                    level.last_operator = Some(token);
                }
            }
            "!" | "~" | "." => level.operators += 1,
            "fn" | "const" | "override" if is_at_top => self.declarations += 1,
            "if" if previous.text == "else" => level.else_ifs += 1,
            "if" => level.else_ifs = 0,
            ";" => {
                *level = Level::default();
                self.open_templates = 0;
            }
            "," | ":" => level.end_expression(),
            assignment if assignment.ends_with('=') => level.end_expression(),
            _ => {}
        }
        Ok(())
    }

    fn check_limits(&self, token: Token) -> Result<(), Box<Finding>> {
        let blocks: usize = self.levels.iter().map(|level| 1 + level.else_ifs).sum();
        let operators: usize = self.levels.iter().map(|level| level.operators).sum();
        if blocks + operators / OPERATORS_PER_LEVEL > limits::NESTING {
            let what = format!("code nested more than {} deep", limits::NESTING);
            return Err(Finding::unsupported(token.span, what));
        }
        if self.declarations > limits::DECLARATIONS {
            let what =
                format!("more than {} functions and constants in one file", limits::DECLARATIONS);
            return Err(Finding::unsupported(token.span, what));
        }
        Ok(())
    }
}

/// Whether a `<` after this word opens a template list.
fn takes_template(word: &str) -> bool {
    let without_size = word.trim_end_matches(['2', '3', '4', 'x']);
    matches!(without_size, "vec" | "mat" | "array" | "ptr" | "atomic" | "bitcast" | "var")
        || word.starts_with("texture_")
}

/// Whether an operator after this token is binary.
fn ends_operand(token: Token) -> bool {
    match token.text {
        ")" | "]" => true,
        "return" | "if" | "while" | "switch" | "case" | "const_assert" => false,
        _ => token.kind != Kind::Symbol,
    }
}

#[derive(Clone, Copy)]
enum Precedence {
    Arithmetic,
    Shift,
    Comparison,
    Logic,
    Bits,
}

impl Precedence {
    fn of(operator: &str) -> Option<Precedence> {
        Some(match operator {
            "+" | "-" | "*" | "/" | "%" => Precedence::Arithmetic,
            "<<" | ">>" => Precedence::Shift,
            "<" | ">" | "<=" | ">=" | "==" | "!=" => Precedence::Comparison,
            "&&" | "||" => Precedence::Logic,
            "&" | "|" | "^" => Precedence::Bits,
            _ => return None,
        })
    }
}

/// WGSL gives some neighbouring operators no order, where naga takes C's.
fn check_mixing(left: Token, right: Token) -> Result<(), Box<Finding>> {
    use Precedence::{Arithmetic, Bits, Comparison, Logic, Shift};
    let first = left.text;
    let second = right.text;
    let is_ambiguous = match Precedence::of(first).zip(Precedence::of(second)) {
        Some((Bits, _) | (_, Bits) | (Logic, Logic)) => first != second,
        Some((Shift, Shift | Arithmetic) | (Arithmetic, Shift) | (Comparison, Comparison)) => true,
        _ => false,
    };
    if !is_ambiguous {
        return Ok(());
    }
    let message = format!("WGSL does not say whether `{first}` or `{second}` goes first.");
    let help =
        format!("Add parentheses: `(x {first} y) {second} z` or `x {first} (y {second} z)`.");
    Err(Box::new(Finding::error(left.span.to(right.span), message).help(help)))
}

/// A `struct` or an `alias`.
struct TypeDeclaration<'a> {
    name: Token<'a>,
    body: &'a [Token<'a>],
}

#[derive(Clone, Copy)]
struct Intricacy {
    depth: usize,
    /// Counting those of its members too.
    members: usize,
}

/// Refuses a type that is made of too many others.
fn check_types(tokens: &[Token]) -> Result<(), Box<Finding>> {
    let mut declarations = vec![];
    for start in 0..tokens.len().saturating_sub(2) {
        if matches!(tokens[start].text, "struct" | "alias") {
            // The search starts after the `{` or `=`.
            let end = find_any(tokens, start + 3, &["}", ";", "struct", "alias"]);
            let body = &tokens[start + 2..end];
            declarations.push(TypeDeclaration { name: tokens[start + 1], body });
        }
    }

    // Each round settles one more level, in whatever order they are declared.
    let mut known = FxHashMap::<&str, Intricacy>::default();
    for _ in 0..=limits::TYPE_DEPTH {
        for TypeDeclaration { name, body } in &declarations {
            let mut own = Intricacy { depth: 1, members: 1 };
            for [previous, token] in body.array_windows() {
                let is_member_name = matches!(previous.text, "{" | ",");
                if !is_member_name && let Some(inner) = known.get(token.text) {
                    own.depth = own.depth.max(inner.depth + 1);
                    own.members += inner.members;
                }
            }
            front::check_type((own.depth, own.members), name.span)?;
            known.insert(name.text, own);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, kernel};
    use expect_test::{Expect, expect};

    fn check_expression(expression: &str, expected: Expect) {
        check(&kernel("", &format!("let x = {expression};")), expected);
    }

    #[test]
    fn operators_without_an_order_are_refused() {
        check_expression(
            "lane & 1 | 2",
            expect![[r#"
            Compile error: WGSL does not say whether `&` or `|` goes first.
            - line 2, `& 1 |`
            Help: Add parentheses: `(x & y) | z` or `x & (y | z)`."#]],
        );
        check_expression(
            "lane << 1 + 2",
            expect![[r#"
            Compile error: WGSL does not say whether `<<` or `+` goes first.
            - line 2, `<< 1 +`
            Help: Add parentheses: `(x << y) + z` or `x << (y + z)`."#]],
        );
    }

    #[test]
    fn other_neighbours_are_accepted() {
        check_expression("lane & 1 & (2 | lane)", expect!["ok"]);
        check_expression("lane + 1 < 2 && lane > 0", expect!["ok"]);
        check_expression("i32(lane) & -2", expect!["ok"]);
        check_expression("array<vec2<u32>, 1>()[0].x < lane", expect!["ok"]);
    }

    #[test]
    fn deep_nesting_is_refused() {
        check_expression(
            &format!("{}1{}", "(".repeat(120), ")".repeat(120)),
            expect![[r#"
            Not supported: Lanelab does not run code nested more than 120 deep.
            - line 2, `(`"#]],
        );
    }

    #[test]
    fn a_struct_that_doubles_at_each_level_is_refused() {
        let mut structs = "struct S0 { a: u32 }".to_owned();
        for inner in 0..20 {
            structs += &format!("struct S{} {{ a: S{inner}, b: S{inner} }}", inner + 1);
        }
        check(
            &kernel(&structs, ""),
            expect![[r#"
            Not supported: Lanelab does not run types more than 32 deep, or with more than
              4,096 members.
            - line 1, `S12`"#]],
        );
    }
}
