//! The characters that slides and web pages put in place of plain ones.

use crate::finding::{Finding, Repair};
use crate::source::Span;

struct Lookalike {
    name: &'static str,
    plain: &'static str,
}

impl Lookalike {
    fn of(character: char) -> Option<Lookalike> {
        let (name, plain) = match character {
            '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{3000}' => {
                ("a no-break or typographic space", " ")
            }
            '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => {
                ("an invisible character", "")
            }
            '‘' | '’' => ("a curly quote", "'"),
            '“' | '”' => ("a curly quote", "\""),
            '‐' | '‑' | '–' | '—' | '−' => ("a long dash", "-"),
            '×' | '∗' => ("a multiplication sign", "*"),
            '≤' => ("a less-or-equal sign", "<="),
            '≥' => ("a greater-or-equal sign", ">="),
            '…' => ("an ellipsis", "..."),
            _ => return None,
        };
        Some(Lookalike { name, plain })
    }
}

pub fn with_plain_characters(text: &str) -> String {
    let mut plain = String::new();
    for character in text.chars() {
        match Lookalike::of(character) {
            Some(lookalike) => plain.push_str(lookalike.plain),
            None => plain.push(character),
        }
    }
    plain
}

/// The error for `character`, if it only looks like one that a language has.
pub fn lookalike(character: char, span: Span) -> Option<Box<Finding>> {
    let Lookalike { name, plain } = Lookalike::of(character)?;
    let message = format!(
        "This is {name} (U+{:04X}), which often comes with code pasted from slides or the web.",
        u32::from(character)
    );
    let help = match plain {
        "" => "Delete it.".into(),
        " " => "Replace it with a plain space.".into(),
        _ => format!("Replace it with `{plain}`."),
    };
    let mut finding = Finding::error(span, message).help(help);
    finding.repair = Some(Repair::PlainCharacters);
    Some(Box::new(finding))
}
