//! Puts naga's errors into a teacher's words: the place, the cause and the fix.
//!
//! The validator's errors are enums, and [`validation`] matches on them. The parser's are only
//! text, so [`parse`] asks [`wording`], which is the one place that reads naga's words.

mod parse;
mod validation;
pub mod wording;

pub use parse::{moved_parse_error, parse_error};
pub use validation::validation_error;

use crate::to_span;
use base::source::{Source, Span};
use base::words;

fn sentence(text: &str) -> String {
    format!("{}.", words::capitalised(text.trim_end_matches('.')))
}

/// The part of `span` that is in the learner's text. naga also reads what the bridge appended.
fn within(source: &Source, span: naga::Span) -> Span {
    let span = to_span(span);
    let end = source.text().len() as u32;
    Span { start: span.start.min(end), end: span.end.min(end) }
}
