//! What Lanelab has to say about a kernel: errors, and advice.

use crate::source::{Source, Span};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    CompileError,
    Unsupported,
    DataRace,
    OutOfBounds,
    UninitializedRead,
    BarrierDivergence,
    UndefinedOperation,
    HostError,
    StepLimit,
    // The rest is advice.
    UnwrittenOutput,
    LaunchTooSmall,
    StrideMismatch,
    ScheduleDependent,
    WidthDependent,
    ReturnBeforeBarrier,
    NotPortable,
}

impl Kind {
    pub fn is_error(self) -> bool {
        self <= Kind::StepLimit
    }

    /// The name that reports use.
    pub fn name(self) -> String {
        serde_json::to_value(self)
            .ok()
            .and_then(|name| name.as_str().map(str::to_owned))
            .unwrap_or_default()
    }

    pub fn title(self) -> &'static str {
        match self {
            Kind::CompileError => "Compile error",
            Kind::Unsupported => "Not supported",
            Kind::DataRace => "Data race",
            Kind::OutOfBounds => "Out of bounds",
            Kind::UninitializedRead => "Read before any write",
            Kind::BarrierDivergence => "Barrier not reached by all",
            Kind::UndefinedOperation => "Undefined operation",
            Kind::HostError => "Fault in the host code",
            Kind::StepLimit => "Runaway loop",
            Kind::UnwrittenOutput => "Output not written",
            Kind::LaunchTooSmall => "Launch smaller than the data",
            Kind::StrideMismatch => "Size does not fit the stride",
            Kind::ScheduleDependent => "Result depends on the schedule",
            Kind::WidthDependent => "Result depends on the width",
            Kind::ReturnBeforeBarrier => "Return before a barrier",
            Kind::NotPortable => "Not portable",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

/// A place in a run that can be reached without stepping through what comes before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// Counted from 0.
    pub launch: u32,
    /// Its index in the grid, which counts along x first.
    pub workgroup: u32,
    /// Counted from 1 within that workgroup.
    pub step: u32,
}

/// The moment in a run at which a fault first happened.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    /// Counted from 1 over the whole run; in a program, within the workgroup.
    pub step: u32,
    /// `None` in a routine that launches kernels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
    /// The lanes involved that belong to that step's workgroup.
    pub lanes: Vec<u32>,
    /// The element involved, such as `tile[5]`.
    pub element: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: Kind,
    /// The lines of the labels, in order; see [`Finding::located`].
    pub lines: Vec<u32>,
    /// The header that the first label is in, if it is not in the main file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub message: String,
    /// The usual repair.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// The first label is the place of the fault.
    pub labels: Vec<Label>,
    /// How many times it happened.
    pub count: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first: Option<Moment>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repair: Option<Repair>,
}

/// A change to the source that the page can make for the learner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Repair {
    /// Replaces every typographic character with the plain one.
    PlainCharacters,
    /// Runs one kernel of a program, without its `main`.
    KernelAlone,
}

impl Finding {
    pub fn new(kind: Kind, message: impl Into<String>) -> Finding {
        Finding {
            kind,
            lines: vec![],
            file: None,
            message: message.into(),
            help: None,
            labels: vec![],
            count: 1,
            first: None,
            repair: None,
        }
    }

    pub fn error(span: Span, message: impl Into<String>) -> Box<Finding> {
        Box::new(Finding::new(Kind::CompileError, message).label(span, ""))
    }

    /// `what` names the missing feature, as the object of "does not run".
    pub fn unsupported(span: Span, what: impl std::fmt::Display) -> Box<Finding> {
        Box::new(
            Finding::new(Kind::Unsupported, format!("Lanelab does not run {what}."))
                .label(span, ""),
        )
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Finding {
        self.labels.push(Label { span, text: text.into() });
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Finding {
        self.help = Some(help.into());
        self
    }

    /// Fills in `lines` from the labels.
    pub fn located(mut self, source: &Source) -> Finding {
        self.lines = self.labels.iter().map(|label| source.line(label.span)).collect();
        let header = self.labels.first().and_then(|label| source.header_of(label.span));
        self.file = header.map(|header| header.name.clone());
        self.lines.sort_unstable();
        self.lines.dedup();
        self
    }
}

/// What one lane printed with one `printf`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Printed {
    pub step: u32,
    pub workgroup: u32,
    pub lane: u32,
    pub text: String,
}
