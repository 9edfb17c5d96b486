//! The mark that an answer to an exercise gets.

use base::finding::{Finding, Kind};
use base::words;
use experiment::Experiment;
use serde::{Deserialize, Serialize};
use std::fmt::{self, Display};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grade {
    pub reason: Reason,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failing: Option<Box<Failing>>,
}

/// Why an answer got its mark. It displays as it is serialised, such as `wrong-output`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Passed,
    WrongOutput,
    OverBudget,
    /// The kernel's parameters do not match the exercise's arguments.
    DoesNotFit,
    /// The answer's file could not be read as a kernel.
    Unreadable,
    /// The compiler or the stepper found an error of this kind.
    #[serde(untagged)]
    Finding(Kind),
}

/// The smallest input on which a kernel fails, and where to look.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failing {
    pub experiment: Experiment,
    pub step: Option<u32>,
    pub lane: Option<u32>,
    pub element: Option<String>,
}

impl Grade {
    pub fn new(reason: Reason, message: impl Display) -> Grade {
        Grade { reason, message: message.to_string(), failing: None }
    }

    /// The mark for a kernel that has this error.
    pub fn of(finding: &Finding) -> Grade {
        let noun = if finding.lines.len() == 1 { "Line" } else { "Lines" };
        let lines = words::numbers(&finding.lines);
        Grade::new(Reason::Finding(finding.kind), format!("{noun} {lines}: {}", finding.message))
    }

    pub fn passed(&self) -> bool {
        self.reason == Reason::Passed
    }
}

impl Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Reason::Passed => out.pad("passed"),
            Reason::WrongOutput => out.pad("wrong-output"),
            Reason::OverBudget => out.pad("over-budget"),
            Reason::DoesNotFit => out.pad("does-not-fit"),
            Reason::Unreadable => out.pad("unreadable"),
            Reason::Finding(kind) => kind.name().fmt(out),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Kind, Reason};

    #[track_caller]
    fn check(reason: Reason, name: &str) {
        assert_eq!(format!("{reason:20}"), format!("{name:20}"));
        assert_eq!(serde_json::json!(reason), name);
        assert_eq!(serde_json::from_value::<Reason>(name.into()).unwrap(), reason);
    }

    #[test]
    fn a_reason_is_shown_and_travels_as_one_name() {
        check(Reason::Passed, "passed");
        check(Reason::WrongOutput, "wrong-output");
        check(Reason::OverBudget, "over-budget");
        check(Reason::DoesNotFit, "does-not-fit");
        check(Reason::Unreadable, "unreadable");
        check(Reason::Finding(Kind::DataRace), "data-race");
    }
}
