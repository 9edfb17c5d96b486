//! Writing HTML and SVG. Whatever came from a kernel goes through [`text`] or [`prose`].

use crate::Action;
use pulldown_cmark_escape::{FmtWriter, escape_html};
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

/// Displays `raw` escaped, for use between tags or in a double-quoted attribute.
pub fn text(raw: &str) -> impl Display + '_ {
    std::fmt::from_fn(move |out| escape_html(FmtWriter(out), raw))
}

/// A sentence whose `code` is between backticks.
pub fn prose(raw: &str) -> String {
    let mut html = String::new();
    for (index, piece) in raw.split('`').enumerate() {
        let is_code = index % 2 == 1;
        if is_code {
            put!(html, "<code>{}</code>", text(piece));
        } else {
            put!(html, "{}", text(piece));
        }
    }
    html
}

/// The attribute that makes a click on an element do `action`.
pub fn does(action: &Action) -> String {
    let json = serde_json::json!(action).to_string();
    format!(r#"data-action="{}""#, text(&json))
}

/// At most `most` characters of `raw`, ending in an ellipsis if it was longer.
pub fn clipped(raw: &str, most: usize) -> String {
    if raw.chars().count() <= most {
        return raw.to_owned();
    }
    let mut kept: String = raw.chars().take(most.saturating_sub(1)).collect();
    kept.push('…');
    kept
}

pub fn class_if(holds: bool, class: &'static str) -> &'static str {
    if holds { class } else { "" }
}
