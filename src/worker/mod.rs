//! The service that answers the page's requests.

#[cfg(target_arch = "wasm32")]
pub mod host;
#[cfg(feature = "previews")]
pub mod preview;

use engine::{Backend, Engine, Failure, Options, Session};
use experiment::{Experiment, Interface};
use grader::Grader;
use protocol::request::{Envelope, Timed};
use protocol::{Answer, Fact, Opened, RealRun, Request};

pub struct Service {
    engine: Engine,
    experiment: Experiment,
    /// The last experiment that ran, which stays on screen while the kernel has errors.
    session: Option<Session>,
    is_current: bool,
    reference: Option<(Backend, engine::Buffers)>,
}

/// Takes the request only to hold the reply to its type.
fn reply<R: Request>(_: &R, reply: R::Reply) -> Result<String, String> {
    serde_json::to_string(&reply).map_err(|error| error.to_string())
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
            Envelope::Open(open) => reply(
                &*open,
                self.open(open.experiment.clone(), open.before.clone(), open.show_indices),
            ),
            Envelope::Draw(draw) => {
                reply(&*draw, view::frame(self.session()?, &draw.viewing, &draw.panes))
            }
            Envelope::FindStep(find) => {
                reply(&*find, view::seek(self.session()?, find.from, &find.seek))
            }
            Envelope::RunForReal(run) => reply(&*run, self.run_for_real(run.backend).await?),
            Envelope::AnswerFacts(asked) => reply(&*asked, self.facts(&asked.facts)),
            Envelope::RunSequential(run) => {
                let Session { experiment, program, checked, .. } = self.session()?;
                let (result, verdict) = engine::against_sequential(
                    &run.source,
                    experiment,
                    program,
                    checked.outputs.as_ref(),
                )?;
                reply(
                    &*run,
                    RealRun {
                        result,
                        adapter: None,
                        milliseconds: None,
                        verdict: verdict.map(|verdict| (Backend::Step, verdict)),
                    },
                )
            }
            Envelope::Mark(mark) => reply(
                &*mark,
                Grader::new(&mark.exercise)
                    .map_err(|error| error.to_string())?
                    .grade(mark.language, &mark.source),
            ),
            Envelope::Time(time) => {
                let timing = self.engine.time(&time.experiment, time.elements, time.target).await;
                reply(&*time, timing.map_or_else(Timed::Refused, Timed::Measured))
            }
            Envelope::Run(run) => {
                let options = serde_json::from_str(&run.options)
                    .map_err(|error| format!("The options cannot be read: {error}."))?;
                let report =
                    self.engine.run(&Experiment::from_json(&run.experiment)?, &options).await?;
                reply(
                    &*run,
                    serde_json::value::to_raw_value(&report).map_err(|error| error.to_string())?,
                )
            }
        }
    }

    fn session(&self) -> Result<&Session, String> {
        self.session.as_ref().ok_or("Nothing has run yet.".into())
    }

    fn facts(&self, facts: &[Fact]) -> Vec<Option<Answer>> {
        let answers = |group: &[Fact]| {
            let other = group[0].about.as_ref().map(|about| Session::open(about, false).ok());
            let session = other
                .as_ref()
                .map_or(self.session.as_ref().filter(|_| self.is_current), Option::as_ref);
            group.iter().map(|fact| grader::answer(&fact.query, session?).ok()).collect::<Vec<_>>()
        };
        facts.chunk_by(|a, b| a.about == b.about).flat_map(answers).collect()
    }

    fn open(
        &mut self,
        mut experiment: Experiment,
        before: Option<Interface>,
        show_indices: bool,
    ) -> Opened {
        let mut opened = Opened::default();
        let session = engine::fit(&mut experiment, before.as_ref()).and_then(|interface| {
            opened.fitted = Some((experiment.clone(), interface));
            Session::open(&experiment, show_indices)
        });
        (self.experiment, self.reference, self.is_current) = (experiment, None, session.is_ok());
        match session {
            Ok(session) => {
                (opened.findings, opened.summary) =
                    (session.findings().to_vec(), Some(view::summary(&session)));
                self.reference =
                    session.checked.outputs.clone().map(|outputs| (Backend::Step, outputs));
                self.session = Some(session);
            }
            Err(Failure::Kernel(findings)) => opened.findings = findings,
            Err(Failure::Experiment(reason)) => opened.problem = Some(reason.to_string()),
        }
        opened
    }

    async fn run_for_real(&mut self, backend: Backend) -> Result<RealRun, String> {
        /// Below this many bytes, a time would measure only the cost of starting.
        const TIMED_FROM: u32 = 1 << 18;
        let experiment = &self.experiment;
        let program = engine::compile(experiment).map_err(|_| "The kernel has errors.")?;
        let (report, buffers) = self
            .engine
            .execute(experiment, &program, &Options { backend, ..Options::default() })
            .await?;
        let buffers = buffers.ok_or_else(|| {
            report
                .findings
                .iter()
                .map(|it| format!("Line {}: {}", it.lines[0], it.message))
                .collect::<String>()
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
            verdict: other.map(|(other, outputs)| {
                (*other, engine::compare(experiment, &program, outputs, &buffers))
            }),
        };
        self.reference.get_or_insert((backend, buffers));
        Ok(run)
    }
}
