//! The mark that an answer to an exercise gets.

use base::finding::Finding;
use base::words;
use experiment::Experiment;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grade {
    /// `passed`, `wrong-output`, `over-budget`, `does-not-fit`, or the kind of a finding.
    pub reason: String,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failing: Option<Box<Failing>>,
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
    pub fn new(reason: &str, message: String) -> Grade {
        Grade { reason: reason.into(), message, failing: None }
    }

    pub fn passed(&self) -> bool {
        self.reason == "passed"
    }

    pub fn of(finding: &Finding) -> Grade {
        let place = format!(
            "{} {}: ",
            if finding.lines.len() == 1 { "Line" } else { "Lines" },
            words::numbers(&finding.lines)
        );
        Grade::new(&finding.kind.name(), format!("{place}{}", finding.message))
    }
}

impl From<String> for Grade {
    fn from(reason: String) -> Grade {
        Grade::new("does-not-fit", reason)
    }
}

impl From<experiment::Error> for Grade {
    fn from(error: experiment::Error) -> Grade {
        error.to_string().into()
    }
}
