mod control;
mod gangs;
mod host;
mod values;

use crate::testing;
use base::language::Language;
use expect_test::Expect;

fn check(language: Language, declarations: &str, body: &str, expected: Expect) {
    expected.assert_eq(&testing::listing(&testing::kernel(language, declarations, body)));
}
