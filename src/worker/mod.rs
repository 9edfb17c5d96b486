//! What the page asks of the engine, and the service that answers. Messages are JSON text.

#[cfg(target_arch = "wasm32")]
pub mod client;
#[cfg(target_arch = "wasm32")]
pub mod host;
mod preview;

pub use preview::Preview;

use crate::course::{self, Answer, Exercise, Fact, Grader};
use crate::engine::{self, Backend, Engine, Options, Target, Verdict};
use crate::experiment::{Experiment, Language};
use crate::finding::Finding;
use crate::front::{Failure, Interface};
use crate::view::{Pane, Seek, Session, Summary, Viewing};
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Fits the experiment to its kernel, and runs it on the stepper. Answered with [`Opened`].
    Open { experiment: Box<Experiment>, before: Option<Interface>, show_indices: bool },
    /// Answered with a [`Frame`](crate::view::Frame).
    Frame(Viewing, Vec<Pane>),
    /// Answered with a step.
    Seek(u32, Seek),
    /// Runs the open experiment on a compiled back end. Answered with [`RealRun`].
    RunForReal(Backend),
    /// Answered with an [`Answer`](crate::course::Answer) for each that has one.
    Facts(Vec<Fact>),
    /// Runs this C++ on the open experiment's inputs. Answered with [`RealRun`].
    Sequential(String),
    /// Answered with a [`Grade`](crate::course::Grade).
    Grade(Box<Exercise>, Language, String),
    /// Times an experiment on this many elements. Answered with a [`Timing`](crate::engine::Timing), or why there is none.
    Scale(Box<Experiment>, u32, Target),
    /// `lanelab.run`, with the experiment and options as their JSON. Answered with a report.
    Run(String, String),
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RealRun {
    pub result: String,
    pub adapter: Option<String>,
    /// Only where the launch is large enough for a time to mean something.
    pub milliseconds: Option<f64>,
    /// Against the stepper, or against SIMD128 where the stepper did not finish.
    pub verdict: Option<(Backend, Verdict)>,
}

pub struct Service {
    engine: Engine,
    experiment: Experiment,
    /// The last experiment that ran, which stays on screen while the kernel has errors.
    session: Option<Session>,
    is_current: bool,
    reference: Option<(Backend, crate::step::Buffers)>,
}

fn json(value: impl Serialize) -> Result<String, String> {
    serde_json::to_string(&value).map_err(|error| error.to_string())
}

impl Service {
    pub fn new(clock: fn() -> f64) -> Service {
        Service {
            engine: Engine::new(clock),
            experiment: Experiment::default(),
            session: None,
            is_current: false,
            reference: None,
        }
    }

    pub async fn answer(&mut self, request: &str) -> Result<String, String> {
        match serde_json::from_str(request).map_err(|error| error.to_string())? {
            Request::Open { experiment, before, show_indices } => json(self.open(*experiment, before, show_indices)),
            Request::Frame(viewing, panes) => json(self.session()?.frame(&viewing, &panes)),
            Request::Seek(from, seek) => json(self.session()?.seek(from, &seek)),
            Request::RunForReal(backend) => json(self.run_for_real(backend).await?),
            Request::Facts(facts) => json(self.facts(&facts)),
            Request::Sequential(source) => {
                let Session { experiment, program, checked, .. } = self.session()?;
                let (result, verdict) =
                    engine::against_sequential(&source, experiment, program, checked.outputs.as_ref())?;
                json(RealRun {
                    result,
                    adapter: None,
                    milliseconds: None,
                    verdict: verdict.map(|verdict| (Backend::Step, verdict)),
                })
            }
            Request::Grade(exercise, language, source) => json(Grader::new(&exercise)?.grade(language, &source)),
            Request::Scale(experiment, elements, target) => json(self.engine.time(&experiment, elements, target).await),
            Request::Run(experiment, options) => {
                let options =
                    serde_json::from_str(&options).map_err(|error| format!("The options cannot be read: {error}."))?;
                json(self.engine.run(&Experiment::from_json(&experiment)?, &options).await?)
            }
        }
    }

    fn session(&self) -> Result<&Session, String> {
        self.session.as_ref().ok_or("Nothing has run yet.".into())
    }

    fn facts(&self, facts: &[Fact]) -> Vec<Option<Answer>> {
        let answers = |group: &[Fact]| {
            let other = group[0].about.as_ref().map(|about| Session::open(about, false).ok());
            let session = other.as_ref().map_or(self.session.as_ref().filter(|_| self.is_current), Option::as_ref);
            group.iter().map(|fact| course::answer(&fact.query, session?).ok()).collect::<Vec<_>>()
        };
        facts.chunk_by(|a, b| a.about == b.about).flat_map(answers).collect()
    }

    fn open(&mut self, mut experiment: Experiment, before: Option<Interface>, show_indices: bool) -> Opened {
        let mut opened = Opened::default();
        let session = engine::fit(&mut experiment, before.as_ref()).and_then(|interface| {
            opened.fitted = Some((experiment.clone(), interface));
            Session::open(&experiment, show_indices)
        });
        (self.experiment, self.reference, self.is_current) = (experiment, None, session.is_ok());
        match session {
            Ok(session) => {
                (opened.findings, opened.summary) = (session.findings().to_vec(), Some(session.summary()));
                self.reference = session.checked.outputs.clone().map(|outputs| (Backend::Step, outputs));
                self.session = Some(session);
            }
            Err(Failure::Kernel(findings)) => opened.findings = findings,
            Err(Failure::Experiment(reason)) => opened.problem = Some(reason),
        }
        opened
    }

    async fn run_for_real(&mut self, backend: Backend) -> Result<RealRun, String> {
        /// Below this many bytes, a time would measure only the cost of starting.
        const TIMED_FROM: u32 = 1 << 18;
        let experiment = &self.experiment;
        let program = engine::compile(experiment).map_err(|_| "The kernel has errors.")?;
        let (report, buffers) =
            self.engine.execute(experiment, &program, &Options { backend, ..Options::default() }).await?;
        let buffers = buffers.ok_or_else(|| {
            report.findings.iter().map(|it| format!("Line {}: {}", it.lines[0], it.message)).collect::<String>()
        })?;
        let other = self.reference.as_ref().filter(|(other, _)| *other != backend);
        let run = RealRun {
            result: engine::digest(experiment, &program, &buffers),
            adapter: report.adapter,
            milliseconds: program
                .memories
                .iter()
                .any(|memory| memory.size >= TIMED_FROM)
                .then_some(report.milliseconds.run),
            verdict: other.map(|(other, outputs)| (*other, engine::compare(experiment, &program, outputs, &buffers))),
        };
        self.reference.get_or_insert((backend, buffers));
        Ok(run)
    }
}
