//! Makes naga accept the WGSL that browsers accept.
//!
//! Where naga's *parser* falls short, it is given an edited text:
//!
//! | The learner wrote            | naga                             | The bridge                 |
//! | ---------------------------- | -------------------------------- | -------------------------- |
//! | `enable subgroups;`          | refuses it                       | blanks it, and notes it    |
//! | `requires …;`, `diagnostic`  | refuses some of them             | blanks them                |
//! | `const_assert (a) == b;`     | takes `(a)` for the whole        | checks it apart, blanks it |
//! | `subgroupElect()`            | lacks it                         | appends a definition       |
//!
//! An edit overwrites bytes or appends them, and never moves any. So every span that naga gives is
//! also a span of the learner's text, unless it lies past that text's end.
//!
//! Where naga's *validator* falls short, it is given an edited module: see [`relaxed`]. The gaps in
//! the other direction, where naga accepts too much, are closed by `precheck`, `uniformity` and
//! [`with_overrides_in_a_function`].

mod overrides;
mod relax;

pub use overrides::with_overrides_in_a_function;
pub use relax::relaxed;

use crate::errors::{self, wording};
use crate::to_span;
use crate::token::{Token, covering, end_of_block, find};
use base::finding::Finding;
use base::source::{Source, Span};

const ELECT_DEFINITION: &str =
    "\nfn subgroupElect() -> bool { return subgroupExclusiveAdd(1u) == 0u; }\n";
const ASSERT: &str = "const_assert";

/// The source as naga can read it, and what was taken out.
#[derive(Default)]
pub struct Bridged {
    pub text: String,
    pub enables_subgroups: bool,
    pub enables_f16: bool,
    /// Where a `diagnostic` says that `subgroup_uniformity` is not an error.
    pub lenient: Vec<Span>,
}

pub fn bridge(source: &Source, tokens: &[Token]) -> Result<Bridged, Box<Finding>> {
    let mut bridged = Bridged { text: source.text().to_owned(), ..Bridged::default() };
    bridged.take_directives(tokens);
    if needs_elect(tokens) {
        bridged.text.push_str(ELECT_DEFINITION);
    }

    let assertions = bracketed_assertions(tokens);
    check_assertions(&bridged.text, &assertions, source, tokens)?;
    for assertion in assertions {
        bridged.overwrite(assertion, "");
    }
    Ok(bridged)
}

impl Bridged {
    fn take_directives(&mut self, tokens: &[Token]) {
        for (position, token) in tokens.iter().enumerate() {
            let previous = if position == 0 { ";" } else { tokens[position - 1].text };
            // One that is never closed is left for naga to refuse.
            match (previous, token.text) {
                (";", "enable" | "requires" | "diagnostic") => {
                    let semicolon = find(tokens, position, ";");
                    let Some(directive) = tokens.get(position..=semicolon) else { continue };
                    match token.text {
                        "enable" => self.take_enable(directive),
                        "diagnostic" => self.take_diagnostic(directive, &tokens[position..]),
                        _ => self.overwrite(covering(directive), ""),
                    }
                }
                ("@", "diagnostic") => {
                    let start = position - 1;
                    let close = find(tokens, position + 2, ")");
                    let Some(attribute) = tokens.get(start..=close) else { continue };
                    let end = end_of_statement(tokens, close + 1);
                    self.take_diagnostic(attribute, &tokens[start..end]);
                }
                _ => {}
            }
        }
    }

    fn take_enable(&mut self, directive: &[Token]) {
        let has_f16 = mentions(directive, "f16");
        self.enables_f16 |= has_f16;
        if mentions(directive, "subgroups") {
            self.enables_subgroups = true;
            self.overwrite(covering(directive), if has_f16 { "enable f16;" } else { "" });
        }
    }

    /// `governed` is the code that the directive or attribute applies to.
    fn take_diagnostic(&mut self, diagnostic: &[Token], governed: &[Token]) {
        if mentions(diagnostic, "subgroup_uniformity") && !mentions(diagnostic, "error") {
            self.lenient.push(covering(governed));
        }
        self.overwrite(covering(diagnostic), "");
    }

    /// Replaces the text at `span`, and pads the replacement with spaces to the same length.
    fn overwrite(&mut self, span: Span, replacement: &str) {
        let width = span.range().len();
        self.text.replace_range(span.range(), &format!("{replacement:width$}"));
    }
}

fn mentions(tokens: &[Token], word: &str) -> bool {
    tokens.iter().any(|token| token.text == word)
}

/// The position after the function or compound statement at `start`, with all its `else`s.
fn end_of_statement(tokens: &[Token], start: usize) -> usize {
    let mut end = end_of_block(tokens, start) + 1;
    while tokens.get(end).is_some_and(|token| token.text == "else") {
        end = end_of_block(tokens, end) + 1;
    }
    end.min(tokens.len())
}

/// The assertions whose condition starts with a bracket, each with its semicolon.
fn bracketed_assertions(tokens: &[Token]) -> Vec<Span> {
    let mut assertions: Vec<Span> = vec![];
    for (position, [keyword, next]) in tokens.array_windows().enumerate() {
        // Where a semicolon is missing, one runs on over the next. They must not overlap.
        let is_inside_last = assertions.last().is_some_and(|last| last.contains(keyword.span));
        if keyword.text == ASSERT
            && !is_inside_last
            && next.text == "("
            && let Some(assertion) = tokens.get(position..=find(tokens, position, ";"))
        {
            assertions.push(covering(assertion));
        }
    }
    assertions
}

/// Has naga check the assertions with a bracket round each whole condition. That moves the text, so
/// it is done on a copy.
fn check_assertions(
    text: &str,
    assertions: &[Span],
    source: &Source,
    tokens: &[Token],
) -> Result<(), Box<Finding>> {
    if assertions.is_empty() {
        return Ok(());
    }
    let mut copy = text.to_owned();
    // The brackets' places in the copy, in order.
    let mut inserted: Vec<u32> = vec![];
    for assertion in assertions {
        let open = assertion.start + ASSERT.len() as u32;
        let close = assertion.end - ";".len() as u32;
        for (position, bracket) in [(open, '('), (close, ')')] {
            let moved = position + inserted.len() as u32;
            copy.insert(moved as usize, bracket);
            inserted.push(moved);
        }
    }
    let Err(error) = naga::front::wgsl::parse_str(&copy) else { return Ok(()) };

    let original = |place: naga::Span| {
        let back = |moved: u32| moved - inserted.partition_point(|&own| own < moved) as u32;
        let Span { start, end } = to_span(place);
        naga::Span::new(back(start), back(end))
    };
    let place = error.labels().next().map(|(place, _)| to_span(original(place)));
    let holds_error = |assertion: &&Span| place.is_some_and(|place| assertion.contains(place));
    match assertions.iter().find(holds_error) {
        Some(&failed) if wording::is_about_assertion(&error) => {
            Err(Finding::error(failed, "This assertion is false."))
        }
        Some(_) => Err(errors::moved_parse_error(&error, source, tokens, original)),
        // The real parse meets it too.
        None => Ok(()),
    }
}

/// Whether the source uses `subgroupElect` without defining its own.
fn needs_elect(tokens: &[Token]) -> bool {
    let mut is_used = false;
    for [previous, token] in tokens.array_windows() {
        if token.text == "subgroupElect" {
            if previous.text == "fn" {
                return false;
            }
            is_used = true;
        }
    }
    is_used
}

#[cfg(test)]
mod tests {
    use super::bridge;
    use crate::testing;
    use crate::token::tokens;
    use base::source::Source;
    use expect_test::{Expect, expect};

    /// Shows what naga is given between bars, and then what was noted.
    fn check(source: &str, expected: Expect) {
        let bridged = bridge(&Source::new(source), &tokens(source)).unwrap();
        let mut shown = format!("|{}|", bridged.text);
        if bridged.enables_subgroups {
            shown += " subgroups";
        }
        if bridged.enables_f16 {
            shown += " f16";
        }
        for span in bridged.lenient {
            shown += &format!("\nlenient: {}", &source[span.range()]);
        }
        expected.assert_eq(&shown);
    }

    #[test]
    fn directives_are_blanked_in_place() {
        check("enable subgroups; fn f() {}", expect!["|                  fn f() {}| subgroups"]);
        check(
            "enable subgroups, f16; fn f() {}",
            expect!["|enable f16;            fn f() {}| subgroups f16"],
        );
        check(
            "enable f16; requires x; fn f() {}",
            expect!["|enable f16;             fn f() {}| f16"],
        );
        check("enable subgroups", expect!["|enable subgroups|"]);
    }

    #[test]
    fn a_diagnostic_governs_the_module_or_one_statement() {
        check(
            "diagnostic(off, subgroup_uniformity); fn f() {}",
            expect![[r#"
            |                                      fn f() {}|
            lenient: diagnostic(off, subgroup_uniformity); fn f() {}"#]],
        );
        check(
            "@diagnostic(off, subgroup_uniformity) if a {} else {} g();",
            expect![[r#"
            |                                      if a {} else {} g();|
            lenient: @diagnostic(off, subgroup_uniformity) if a {} else {}"#]],
        );
        check(
            "diagnostic(error, subgroup_uniformity);",
            expect!["|                                       |"],
        );
    }

    #[test]
    fn elect_is_defined_unless_the_learner_has() {
        check(
            "x = subgroupElect();",
            expect![[r#"
            |x = subgroupElect();
            fn subgroupElect() -> bool { return subgroupExclusiveAdd(1u) == 0u; }
            |"#]],
        );
        check(
            "fn subgroupElect() {} subgroupElect()",
            expect!["|fn subgroupElect() {} subgroupElect()|"],
        );
    }

    #[test]
    fn a_bracketed_assertion_is_checked_whole() {
        check(
            "const_assert (1 + 1) == 2; const_assert true;",
            expect!["|                           const_assert true;|"],
        );
        testing::check(
            "const_assert(1) < 2;\nconst_assert(2) < 2;\nconst_assert(true);",
            expect![[r#"
                Compile error: This assertion is false.
                - line 2, `const_assert(2) < 2;`"#]],
        );
    }

    #[test]
    fn any_error_in_a_bracketed_assertion_is_reported() {
        testing::check(
            "const_assert(nonsense);",
            expect![[r#"
            Compile error: Nothing called `nonsense` is in scope here.
            - line 1, `nonsense` unknown identifier
            Help: Declare it first, with `let` or `var`."#]],
        );
        testing::check(
            "const_assert(true);\nconst_assert(1) < nonsense;",
            expect![[r#"
            Compile error: Nothing called `nonsense` is in scope here.
            - line 2, `nonsense` unknown identifier
            Help: Declare it first, with `let` or `var`."#]],
        );
        testing::check(
            "const_assert(1 +);",
            expect![[r#"
            Compile error: Expected expression, found ")".
            - line 1, `)` expected expression"#]],
        );
        testing::check(
            "const_assert(1);",
            expect![[r#"
            Compile error: Must be a const-expression that resolves to a `bool`.
            - line 1, `1` must resolve to `bool`"#]],
        );
        testing::check(
            "override n = 1; const_assert(n == 1);",
            expect![[r#"
            Compile error: Unexpected override-expression.
            - line 1, `n` see msg"#]],
        );
        testing::check(
            "fn f() { _ = subgroupElect(); const_assert(false); }",
            expect![[r#"
            Compile error: This assertion is false.
            - line 1, `const_assert(false);`"#]],
        );
    }

    #[test]
    fn assertions_that_run_together_get_an_answer() {
        testing::check(
            "const_assert(true) const_assert(1) < π;",
            expect![[r#"
                Compile error: This assertion is false.
                - line 1, `const_assert(true) const_assert(1) < π;`"#]],
        );
    }
}
