//! The service that answers the page's requests.

#[cfg(target_arch = "wasm32")]
pub mod host;
#[cfg(feature = "previews")]
pub mod preview;
mod real;

use base::finding::Finding;
use engine::{Backend, Buffers, Engine, Failure, OpenRun, Session};
use experiment::Experiment;
use grader::Grader;
use protocol::request::{Envelope, Looked, Open, Run, Timed};
use protocol::{Answer, Fact, Opened, Request};
use serde_json::value::RawValue;

/// The page is sent its sentence.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Unreadable(#[from] serde_json::Error),
    #[error("The options cannot be read: {0}.")]
    Options(serde_json::Error),
    #[error(transparent)]
    Experiment(#[from] experiment::Error),
    #[error(transparent)]
    Engine(#[from] engine::Error),
    #[error(transparent)]
    Sequential(#[from] engine::SequentialError),
    #[error(transparent)]
    Exercise(#[from] grader::ExerciseError),
    #[error("Nothing has run yet.")]
    NothingOpen,
    #[error("The kernel has errors.")]
    DoesNotCompile,
    #[error("Line {}: {}", .0.lines[0], .0.message)]
    Stopped(Box<Finding>),
}

pub struct Service {
    engine: Engine,
    experiment: Experiment,
    /// The last experiment that ran, which stays on screen while the kernel has errors.
    run: Option<OpenRun>,
    is_current: bool,
    /// The first outputs that any back end gave for it.
    reference: Option<(Backend, Buffers)>,
}

/// Takes the request only to hold the reply to its type.
fn reply<R: Request>(_: &R, reply: R::Reply) -> Result<String, Error> {
    Ok(serde_json::to_string(&reply)?)
}

impl Service {
    pub fn new(clock: fn() -> f64) -> Service {
        Service {
            engine: Engine::new(clock),
            experiment: Experiment::default(),
            run: None,
            is_current: false,
            reference: None,
        }
    }

    pub async fn answer(&mut self, request: &str) -> Result<String, Error> {
        match serde_json::from_str(request)? {
            Envelope::Open(open) => reply(&*open, self.open(&open).await),
            Envelope::LookAt(look) => {
                let run = self.run.as_mut().ok_or(Error::NothingOpen)?;
                run.look_at(look.focus).await;
                let findings = run.findings().to_vec();
                reply(&*look, Looked { summary: view::summary(run), findings })
            }
            Envelope::Draw(draw) => {
                let run = self.run.as_ref().ok_or(Error::NothingOpen)?;
                reply(&*draw, view::frame_of_run(run, &draw.viewing, &draw.panes))
            }
            Envelope::FindStep(find) => {
                let session =
                    self.run.as_ref().and_then(OpenRun::session).ok_or(Error::NothingOpen)?;
                reply(&*find, view::seek(session, find.from, &find.seek))
            }
            Envelope::RunForReal(run) => reply(&*run, self.run_for_real(run.backend).await?),
            Envelope::AnswerFacts(asked) => reply(&*asked, self.facts(&asked.facts)),
            Envelope::RunSequential(run) => reply(&*run, self.run_sequential(&run.source)?),
            Envelope::Mark(mark) => {
                reply(&*mark, Grader::new(&mark.exercise)?.grade(mark.language, &mark.source))
            }
            Envelope::Time(time) => {
                let timed =
                    match self.engine.time(&time.experiment, time.elements, time.target).await {
                        Ok(timing) => Timed::Measured(timing),
                        Err(error) => Timed::Refused(error.to_string()),
                    };
                reply(&*time, timed)
            }
            Envelope::Run(run) => reply(&*run, self.run_apart(&run).await?),
        }
    }

    /// It leaves the open experiment alone.
    async fn run_apart(&mut self, run: &Run) -> Result<Box<RawValue>, Error> {
        let options = serde_json::from_str(&run.options).map_err(Error::Options)?;
        let report = self.engine.run(&Experiment::from_json(&run.experiment)?, &options).await?;
        Ok(serde_json::value::to_raw_value(&report)?)
    }

    fn whole_session(&self) -> Option<&Session> {
        self.run.as_ref()?.whole_session()
    }

    fn facts(&self, facts: &[Fact]) -> Vec<Option<Answer>> {
        let mut answers = vec![];
        for group in facts.chunk_by(|one, other| one.about == other.about) {
            let other = group[0].about.as_ref().map(|about| Session::open(about, false).ok());
            let session = match &other {
                Some(other) => other.as_ref(),
                None => self.whole_session().filter(|_| self.is_current),
            };
            answers.extend(group.iter().map(|fact| grader::answer(&fact.query, session?).ok()));
        }
        answers
    }

    async fn open(&mut self, request: &Open) -> Opened {
        let mut opened = Opened::default();
        self.experiment = request.experiment.clone();
        self.reference = None;
        let outcome = self.fit_and_run(request, &mut opened).await;
        self.is_current = outcome.is_ok();
        match outcome {
            Ok(run) => {
                opened.findings = run.findings().to_vec();
                opened.summary = Some(view::summary(&run));
                let outputs =
                    run.whole_session().and_then(|session| session.checked.outputs.clone());
                self.reference = outputs.map(|outputs| (Backend::Step, outputs));
                self.run = Some(run);
            }
            Err(engine::Error::Compile(Failure::Kernel(findings))) => opened.findings = findings,
            Err(error) => opened.problem = Some(error.to_string()),
        }
        opened
    }

    async fn fit_and_run(
        &mut self,
        request: &Open,
        opened: &mut Opened,
    ) -> Result<OpenRun, engine::Error> {
        let interface = engine::fit(&mut self.experiment, request.before.as_ref())?;
        opened.fitted = Some((self.experiment.clone(), interface));
        self.engine.open(&self.experiment, request.focus, request.show_indices).await
    }
}
