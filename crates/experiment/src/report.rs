//! What running an experiment gives. docs/experiments.md describes the format.

use crate::Argument;
use base::cost::Cost;
use base::finding::{Finding, Printed};
use base::schedule::Schedule;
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
    /// How many values of each part of an output to list. A listed value takes far more room than its bytes.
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
        match (self.schedules.map(|pair| pair.map(Schedule::name)), &self.difference) {
            (Some([first, second]), Some(Difference { element, values: [a, b] })) => {
                format!(
                    "Two legal schedules end differently: `{element}` is {a} under one ({first}) and {b} under the other ({second})."
                )
            }
            _ if self.tried == 1 => {
                "The run is too long to repeat under other schedules. Try smaller inputs.".into()
            }
            _ => format!(
                "None of the {} schedules tried changed the result. Hardware has many more, and interleaves workgroups too.",
                self.tried
            ),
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
