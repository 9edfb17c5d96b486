//! Makes the learner's names fit for WGSL, and keeps them apart.
//!
//! Inlining puts the names of many scopes into one function, so no name is given out twice.

use super::helpers;
use naga::keywords::wgsl::{BUILTIN_IDENTIFIERS, RESERVED};
use rustc_hash::FxHashSet;

/// The stem for what has no usable name.
const TEMPORARY: &str = "t";

#[derive(Default)]
pub struct Namer {
    taken: FxHashSet<String>,
}

impl Namer {
    pub fn reserve(&mut self, name: &str) {
        self.taken.insert(name.to_owned());
    }

    /// A new name that is as near to `wanted` as can be: `p.x` becomes `p_x`, and then `p_x_2`.
    pub fn unique(&mut self, wanted: &str) -> String {
        let cleaned = wanted.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
        let trimmed = cleaned.trim_matches('_');
        let stem = if trimmed.starts_with(char::is_alphabetic) { trimmed } else { TEMPORARY };

        // There can be thousands of temporaries, so their search starts past those that are taken.
        let mut number = if stem == TEMPORARY { self.taken.len() } else { 2 };
        let mut name = stem.to_owned();
        while !self.is_free(&name) {
            name = format!("{stem}_{number}");
            number += 1;
        }
        self.reserve(&name);
        name
    }

    fn is_free(&self, name: &str) -> bool {
        !self.taken.contains(name)
            && !RESERVED.contains(&name)
            && !BUILTIN_IDENTIFIERS.contains(&name)
            && helpers::find(name).is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::Namer;
    use expect_test::{Expect, expect};

    fn check(wanted: &[&str], expected: Expect) {
        let mut namer = Namer::default();
        let names: Vec<String> = wanted.iter().map(|name| namer.unique(name)).collect();
        expected.assert_eq(&names.join(" "));
    }

    #[test]
    fn names_are_cleaned_and_numbered() {
        check(&["sum", "sum", "sum"], expect!["sum sum_2 sum_3"]);
        check(&["p.x", "a[3]", "__hidden"], expect!["p_x a_3 hidden"]);
        check(&["", "π", "_1"], expect!["t t_1 t_2"]);
    }

    #[test]
    fn names_that_wgsl_or_a_helper_has_are_avoided() {
        check(&["loop", "min", "at_run_time"], expect!["loop_2 min_2 at_run_time_2"]);
    }
}
