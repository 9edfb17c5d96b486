mod constness;
mod conversions;
mod errors;
mod overloads;
mod structs;
mod templates;

use crate::testing;
use base::language::Language;
use expect_test::Expect;

/// Shows the type of the last expression in `body`, or the errors. The value is shown too if
/// running the tree can tell it, which shows which function a call has chosen.
fn check(language: Language, declarations: &str, body: &str, expected: Expect) {
    let experiment = testing::kernel(language, declarations, &format!("{body};"));
    expected.assert_eq(&testing::last_expression(&experiment, true));
}
