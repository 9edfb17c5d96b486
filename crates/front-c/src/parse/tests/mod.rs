mod declarations;
mod errors;
mod expressions;
mod host;
mod printer;
mod statements;

use super::Parsed;
use crate::library::Library;
use crate::missing::Imports;
use crate::preprocess::Preprocessor;
use crate::{testing, token};
use base::language::Language;
use base::source::{Source, Span};
use expect_test::Expect;

/// Shows what `show` makes of the tree, and then the errors.
fn check_with(language: Language, text: &str, expected: Expect, show: fn(&Parsed) -> String) {
    let source = Source::new(text);
    let library = Library::of(language);
    let lines = token::lines(text, |range| Span::new(range.start, range.end)).unwrap();
    let tokens = Preprocessor::new(library.macros.clone(), &source).run(lines).unwrap();
    let parsed = super::source(tokens, &library.names, Imports::new(language), false);
    let tree = testing::wrapped(&show(&parsed));
    let errors = testing::describe(&parsed.errors, &source);
    expected.assert_eq(format!("{tree}\n{errors}").trim());
}

fn check_file(language: Language, text: &str, expected: Expect) {
    check_with(language, text, expected, |parsed| printer::declarations(&parsed.declarations));
}

/// `body` is that of a function for the device, and can use the type `T`.
fn check_body(language: Language, body: &str, expected: Expect) {
    let mark = if language == Language::Cuda { "__device__" } else { "" };
    let text = format!("typedef int T; {mark} void test() {{ {body} }}");
    check_with(language, &text, expected, |parsed| {
        let function = parsed.declarations.last().and_then(|last| last.function());
        printer::statements(function.and_then(|own| own.body.as_deref()).unwrap_or_default())
    });
}
