//! What running an experiment gives. docs/experiments.md describes the format.

use crate::Argument;
use base::cost::Cost;
use base::finding::{Finding, Printed};
use base::schedule::Schedule;
use base::words;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    /// The checking interpreter.
    #[default]
    Step,
    /// Compiled to wasm SIMD128.
    Simd,
    /// Dispatched through wgpu.
    Gpu,
}

impl Backend {
    pub fn title(self) -> &'static str {
        match self {
            Backend::Step => "Stepper",
            Backend::Simd => "SIMD128",
            Backend::Gpu => "WebGPU",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    pub backend: Backend,
    pub outputs: bool,
    /// The most threads for SIMD128 to use.
    pub threads: Option<u32>,
    /// How many values of each part of an output to list. A listed value takes far more room than
    /// its bytes.
    #[serde(skip)]
    pub most_listed: usize,
}

impl Default for Options {
    fn default() -> Options {
        Options { backend: Backend::Step, outputs: true, threads: None, most_listed: usize::MAX }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub backend: Backend,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adapter: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outputs: Option<IndexMap<String, Argument>>,
    pub findings: Vec<Finding>,
    pub milliseconds: Milliseconds,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
    /// What `printf` printed on the stepper.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub printed: Vec<Printed>,
    /// Present when a race was found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<Replay>,
    /// Present when a program's `main` was run.
    #[serde(flatten)]
    pub program: Option<ProgramReport>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProgramReport {
    pub stdout: String,
    pub stderr: String,
    /// `None` if the program was stopped before it ended.
    pub exit_code: Option<u8>,
    pub coverage: Coverage,
    /// Whether it read a clock, which then timed Lanelab and no GPU.
    pub has_measured_time: bool,
    /// Whether it made streams, whose work was then done in the order in which it was given.
    pub has_streams: bool,
}

impl ProgramReport {
    pub fn ending(&self) -> String {
        match self.exit_code {
            Some(code) => format!("Exited with {code}."),
            None => "Stopped before its end.".into(),
        }
    }

    /// What the reader of its output should know.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = vec![];
        if self.has_streams {
            notes.push(
                "Its streams took turns, so a race between two of them would not be found.".into(),
            );
        }
        if self.has_measured_time {
            notes.push("The times that it measures are Lanelab's, not a GPU's.".into());
        }
        notes
    }

    /// All that two runs should agree on.
    pub fn transcript(&self) -> String {
        format!("{}{}\n{}", self.stdout, self.stderr, self.ending())
    }

    /// The end of its output, shortly.
    pub fn last_lines(&self) -> String {
        const LINES: usize = 2;
        const LONGEST: usize = 200;
        let mut lines: Vec<&str> =
            self.stdout.lines().rev().filter(|line| !line.trim().is_empty()).take(LINES).collect();
        lines.reverse();
        let clipped: Vec<&str> =
            lines.iter().map(|line| &line[..line.floor_char_boundary(LONGEST)]).collect();
        if clipped.is_empty() { self.ending() } else { clipped.join("\n") }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stream {
    Out,
    Error,
}

/// One workgroup of a run. Both count from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Focus {
    pub launch: u32,
    /// Its index in the grid, which counts along x first.
    pub workgroup: u32,
}

/// How much a program launched, and how much of that the stepper checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    pub launches: u32,
    pub workgroups: u64,
    pub checked_workgroups: u64,
}

impl Coverage {
    pub fn is_whole(&self) -> bool {
        self.checked_workgroups == self.workgroups
    }

    /// What to add of a run on the stepper that left some blocks unchecked.
    pub fn note(&self) -> Option<String> {
        let note = "Every block ran, but not all were checked. With smaller arrays, all are.";
        (!self.is_whole()).then(|| note.into())
    }

    /// What can be said of a run in which no error was found.
    pub fn all_clear(&self) -> String {
        let all = words::count(self.workgroups, "block");
        match self.checked_workgroups {
            _ if self.launches == 0 => "No faults, and no kernel was launched".into(),
            0 => format!("No faults in the host code; its {all} ran unchecked"),
            1 if self.workgroups == 1 => "No faults in its 1 block".into(),
            _ if self.is_whole() => format!("No faults in all {all}"),
            checked => format!("No faults in the {} of {all} checked", words::grouped(checked)),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Milliseconds {
    pub compile: f64,
    pub run: f64,
}

impl Report {
    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(|finding| finding.kind.is_error())
    }
}

/// What came of running a racy kernel under other schedules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    pub tried: usize,
    /// Two that end differently. The first is the more likely to be the wrong one.
    pub schedules: Option<[Schedule; 2]>,
    pub difference: Option<Difference>,
}

impl Replay {
    pub fn sentence(&self) -> String {
        if let (Some(schedules), Some(difference)) = (self.schedules, &self.difference) {
            let [first, second] = schedules.map(Schedule::name);
            let Difference { element, values: [in_first, in_second] } = difference;
            format!(
                "Two legal schedules end differently: `{element}` is {in_first} under one \
                 ({first}) and {in_second} under the other ({second})."
            )
        } else if self.tried == 1 {
            "The run is too long to repeat under other schedules. Try smaller inputs.".into()
        } else {
            let tried = self.tried;
            format!(
                "None of the {tried} schedules tried changed the result. Hardware has many more."
            )
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    Identical,
    /// Only floats differ, and by no more than rounding or the order of operations explains.
    Rounding(Difference),
    Differs(Difference),
}

/// The first element that differs, and its value in each run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub element: String,
    pub values: [String; 2],
}
