//! The page's requests, each with the type of its reply. Both travel as JSON text.

use crate::{Answer, Exercise, Fact, Frame, Grade, Pane, Seek, Summary, Viewing};
use base::finding::Finding;
use experiment::report::{Backend, Focus, Verdict};
use experiment::timing::{Target, Timing};
use experiment::{Experiment, Interface, Language};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub trait Request: Into<Envelope> {
    type Reply: Serialize + DeserializeOwned;
}

/// Pairs each request with its reply, and gives it a variant of [`Envelope`].
macro_rules! requests {
    ($($request:ident -> $reply:ty,)*) => {
        /// Any request, as it travels.
        #[derive(Debug, Serialize, Deserialize)]
        pub enum Envelope {
            $($request(Box<$request>),)*
        }

        $(
            impl Request for $request {
                type Reply = $reply;
            }

            impl From<$request> for Envelope {
                fn from(request: $request) -> Envelope {
                    Envelope::$request(request.into())
                }
            }
        )*
    };
}

requests! {
    Open -> Opened,
    LookAt -> Looked,
    Draw -> Frame,
    FindStep -> u32,
    RunForReal -> RealRun,
    AnswerFacts -> Vec<Option<Answer>>,
    RunSequential -> RealRun,
    Mark -> Grade,
    Time -> Timed,
    Run -> Box<RawValue>,
}

/// Fits the experiment to its kernel, and runs it on the stepper.
#[derive(Debug, Serialize, Deserialize)]
pub struct Open {
    pub experiment: Experiment,
    /// The interface that it was last fitted to.
    pub before: Option<Interface>,
    pub show_indices: bool,
    pub focus: Option<Focus>,
}

/// Steps one workgroup of the open run from now on, or with `None` all of an experiment.
#[derive(Debug, Serialize, Deserialize)]
pub struct LookAt {
    pub focus: Option<Focus>,
}

/// Draws one moment of the open experiment.
#[derive(Debug, Serialize, Deserialize)]
pub struct Draw {
    pub viewing: Viewing,
    pub panes: Vec<Pane>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FindStep {
    pub from: u32,
    pub seek: Seek,
}

/// Runs the open experiment on a compiled back end.
#[derive(Debug, Serialize, Deserialize)]
pub struct RunForReal {
    pub backend: Backend,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct AnswerFacts {
    pub facts: Vec<Fact>,
}

/// Runs this C++ on the open experiment's inputs.
#[derive(Debug, Serialize, Deserialize)]
pub struct RunSequential {
    pub source: String,
}

/// Marks a kernel as an answer to an exercise.
#[derive(Debug, Serialize, Deserialize)]
pub struct Mark {
    pub exercise: Exercise,
    pub language: Language,
    pub source: String,
}

/// Times an experiment on this many elements.
#[derive(Debug, Serialize, Deserialize)]
pub struct Time {
    pub experiment: Experiment,
    pub elements: u32,
    pub target: Target,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Timed {
    Measured(Timing),
    /// With the reason, which ends this target's line but not the others'.
    Refused(String),
}

/// `lanelab.run`. The experiment, the options and the report stay the JSON that the caller sees.
#[derive(Debug, Serialize, Deserialize)]
pub struct Run {
    pub experiment: String,
    pub options: String,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Opened {
    /// With the inputs that it lacked, if its kernel compiles.
    pub fitted: Option<(Experiment, Interface)>,
    pub findings: Vec<Finding>,
    /// Why it could not be run, where that is not the kernel's fault.
    pub problem: Option<String>,
    pub summary: Option<Summary>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Looked {
    pub summary: Summary,
    /// Those of the whole run, to which this workgroup may have added.
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RealRun {
    pub result: String,
    pub adapter: Option<String>,
    /// Only where the launch is large enough for a time to mean something.
    pub milliseconds: Option<f64>,
    /// Against the stepper, or against SIMD128 where the stepper did not finish.
    pub verdict: Option<(Backend, Verdict)>,
}

/// The engine's answers to the page's first requests.
#[derive(Debug, Serialize, Deserialize)]
pub struct Preview {
    pub opened: Opened,
    pub frame: Frame,
    pub answers: Vec<Option<Answer>>,
}

impl Preview {
    /// The name of the file for the lesson at `address`.
    pub fn name(address: &str) -> String {
        let stem = address.trim_start_matches("#/").replace('/', "-");
        format!("{stem}.json")
    }
}
