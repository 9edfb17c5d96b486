//! The WGSL functions in `shaders/`, which supply what WGSL lacks, such as 64-bit arithmetic.
//!
//! In those files blank lines separate the helpers. The one for an operation is named after its
//! type and the operation, as in `u64_add`, and the one for a conversion as in `f32_to_f64`.

use rustc_hash::FxHashSet;
use std::sync::LazyLock;

const FILES: &str = concat!(
    include_str!("../../../../shaders/helpers.wgsl"),
    "\n",
    include_str!("../../../../shaders/integers.wgsl"),
    "\n",
    include_str!("../../../../shaders/doubles.wgsl")
);

static HELPERS: LazyLock<Vec<Helper>> =
    LazyLock::new(|| FILES.split("\n\n").filter_map(Helper::parse).collect());

pub struct Helper {
    pub name: &'static str,
    /// The function, with the comment above it.
    pub text: &'static str,
}

impl Helper {
    /// `None` for a paragraph that is only a comment.
    fn parse(text: &'static str) -> Option<Helper> {
        let header = text.lines().find_map(|line| line.strip_prefix("fn "))?;
        let (name, _) = header.split_once('(')?;
        Some(Helper { name, text })
    }

    fn calls(&self, other: &Helper) -> bool {
        self.text.contains(&format!("{}(", other.name))
    }
}

pub fn find(name: &str) -> Option<&'static Helper> {
    HELPERS.iter().find(|helper| helper.name == name)
}

/// The helpers named in `called`, then those that they call, and so on.
pub fn needed_for(called: &FxHashSet<&str>) -> Vec<&'static Helper> {
    let mut needed: Vec<&Helper> =
        HELPERS.iter().filter(|helper| called.contains(helper.name)).collect();
    let mut searched = 0;
    while let Some(&caller) = needed.get(searched) {
        for helper in HELPERS.iter() {
            if caller.calls(helper) && needed.iter().all(|known| known.name != helper.name) {
                needed.push(helper);
            }
        }
        searched += 1;
    }
    needed
}

#[cfg(test)]
mod tests {
    use super::needed_for;
    use expect_test::{Expect, expect};

    fn check(called: &[&str], expected: Expect) {
        let needed = needed_for(&called.iter().copied().collect());
        let names: Vec<&str> = needed.iter().map(|helper| helper.name).collect();
        expected.assert_eq(&names.join(" "));
    }

    #[test]
    fn a_helper_brings_those_that_it_calls_once_each() {
        check(&["at_run_time"], expect!["at_run_time"]);
        check(&["u64_mul"], expect!["u64_mul u32_wide_mul"]);
        check(&["i64_abs", "u64_neg"], expect!["u64_neg i64_abs u64_sub u64_is_negative"]);
    }
}
