//! Finds the parts of an assignment in its text.
//!
//! The IR keeps only a statement's span, and no syntax tree outlives its front end. All the
//! languages spell assignments alike, so one small scan serves them all.

use base::source::Span;

/// `target operator= value`.
pub(super) struct Assignment<'a> {
    /// With the keyword and the type, in a declaration.
    pub target: Span,
    /// The `+` of `+=` or `++`.
    pub operator: Option<&'a str>,
    /// `None` for `++` and `--`.
    pub value: Option<Span>,
}

impl Assignment<'_> {
    /// `statement` is the text at byte `start` of the source.
    pub fn parse(statement: &str, start: u32) -> Option<Assignment<'_>> {
        let span = |from: usize, to: usize| Span::new(start as usize + from, start as usize + to);
        for (suffix, operator) in [("++", "+"), ("--", "-")] {
            if let Some(target) = statement.strip_suffix(suffix)
                && !target.contains('=')
            {
                let target = span(0, target.len());
                return Some(Assignment { target, operator: Some(operator), value: None });
            }
        }

        // The heading of a range-for, `value : values`, does not write the element out.
        if let Some((name, range)) = statement.split_once(':')
            && name.trim_end().chars().all(|letter| letter.is_alphanumeric() || letter == '_')
            && !range.starts_with(':')
        {
            let target = span(0, name.trim_end().len());
            return Some(Assignment { target, operator: None, value: Some(span(0, 0)) });
        }

        let equals = find_equals(statement)?;
        let target = statement[..equals].trim_end_matches(|last| "+-*/%&|^<>".contains(last));
        let operator = &statement[target.len()..equals];
        let value = span(equals + 1, statement.len());
        Some(Assignment {
            target: span(0, target.trim_end().len()),
            operator: (!operator.is_empty()).then_some(operator),
            value: (!value.is_empty()).then_some(value),
        })
    }
}

/// As in `int i = 0, j = 1` and `a = b = 0`.
pub(super) fn assigns_several(statement: &str) -> bool {
    find_equals(statement).is_some_and(|first| find_equals(&statement[first + 1..]).is_some())
}

/// The first `=` that is outside all brackets and is not part of a comparison.
fn find_equals(statement: &str) -> Option<usize> {
    let mut depth = 0;
    for (index, character) in statement.char_indices() {
        match character {
            '(' | '[' => depth += 1,
            ')' | ']' => depth -= 1,
            '=' if depth == 0 && !is_in_comparison(statement, index) => return Some(index),
            _ => {}
        }
    }
    None
}

fn is_in_comparison(statement: &str, equals: usize) -> bool {
    let before = &statement[..equals];
    let after = &statement[equals + 1..];
    let follows_shift = before.ends_with("<<") || before.ends_with(">>");
    after.starts_with('=') || (before.ends_with(['=', '!', '<', '>']) && !follows_shift)
}

#[cfg(test)]
mod tests {
    use super::{Assignment, assigns_several};

    fn check(statement: &str, expected: Option<[&str; 3]>) {
        let parts = Assignment::parse(statement, 0).map(|assignment| {
            let target = &statement[assignment.target.range()];
            let value = assignment.value.map_or("", |value| statement[value.range()].trim());
            [target, assignment.operator.unwrap_or(""), value]
        });
        assert_eq!(parts, expected);
    }

    #[test]
    fn assignments_are_taken_apart() {
        check("let x: u32 = a == b", Some(["let x: u32", "", "a == b"]));
        check("a[i == 0] += 2", Some(["a[i == 0]", "+", "2"]));
        check("x >>= 1", Some(["x", ">>", "1"]));
        check("n--", Some(["n", "-", ""]));
        check("value : values", Some(["value", "", ""]));
        check("x = n++", Some(["x", "", "n++"]));
    }

    #[test]
    fn a_second_assignment_is_noticed() {
        assert!(assigns_several("int t = threadIdx.x, i = t + 1"));
        assert!(assigns_several("a = b = 0"));
        assert!(!assigns_several("a = b == f(c = 1, d)"));
    }

    #[test]
    fn comparisons_and_arguments_are_not_assignments() {
        check("a <= b", None);
        check("a != b", None);
        check("f(x = 1)", None);
    }
}
