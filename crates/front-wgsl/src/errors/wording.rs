//! All that depends on the words of naga's messages.
//!
//! naga keeps its enum of parse errors private, and a [`ParseError`] is only the rendered text.
//! Each function here has a test of the finding that it leads to, so a naga that rewords a message
//! fails one.

use naga::front::wgsl::ParseError;

/// A name that is not in scope, or an attribute, built-in value or the like that WGSL lacks.
pub fn is_unknown_name(error: &ParseError) -> bool {
    error.message().contains("no definition in scope") || error.message().starts_with("unknown")
}

pub fn is_unsigned_negation(error: &ParseError) -> bool {
    error.message().contains("`-` is not defined") && error.message().contains("u32")
}

pub fn is_assignment_to_swizzle(error: &ParseError) -> bool {
    error.notes().any(|note| note.contains("assignments to swizzles"))
}

pub fn is_about_assertion(error: &ParseError) -> bool {
    error.message().contains("const_assert")
}

/// A message of the validator's without its handles, such as `[12]`, which a learner cannot use.
pub fn without_handles(message: &str) -> String {
    let is_handle = |word: &str| {
        word.starts_with('[') && word.trim_matches(['[', ']', ',', '.']).parse::<u32>().is_ok()
    };
    let words: Vec<&str> = message.split(' ').filter(|word| !is_handle(word)).collect();
    words.join(" ")
}
