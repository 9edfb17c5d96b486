//! Writing HTML and SVG. Whatever came from a kernel goes through [`text`] or [`prose`].

use super::Action;
use std::fmt::Display;

/// `write!` to a `String`, which cannot fail.
#[macro_export]
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        use std::fmt::Write;
        _ = write!($out, $($format)*);
    }};
}
pub use put;

pub fn text(raw: &str) -> impl Display + '_ {
    std::fmt::from_fn(move |out| {
        pulldown_cmark_escape::escape_html(pulldown_cmark_escape::FmtWriter(out), raw)
    })
}

/// A sentence whose `code` is between backticks.
pub fn prose(raw: &str) -> String {
    raw.split('`')
        .enumerate()
        .map(|(i, piece)| {
            if i % 2 == 1 {
                format!("<code>{}</code>", text(piece))
            } else {
                text(piece).to_string()
            }
        })
        .collect()
}

/// The attribute that makes a click on an element do `action`.
pub fn does(action: &Action) -> String {
    format!(r#"data-action="{}""#, text(&serde_json::json!(action).to_string()))
}

/// At most `most` characters of `raw`, ending in an ellipsis if it was longer.
pub fn clipped(raw: &str, most: usize) -> String {
    if raw.chars().count() <= most {
        raw.to_owned()
    } else {
        raw.chars().take(most.saturating_sub(1)).chain(['…']).collect()
    }
}

pub fn class_if(holds: bool, class: &'static str) -> &'static str {
    if holds { class } else { "" }
}
