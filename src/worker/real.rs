//! "Run for real": the open experiment on another back end, compared with the stepper's run.

use super::{Error, Service};
use engine::{Backend, Options, Report, Whole};
use protocol::RealRun;

/// Below this many bytes, a time would measure only the cost of starting.
const TIMED_FROM: u32 = 1 << 18;

/// The error for a run that was cut short.
fn stopped(report: Report) -> Error {
    report
        .findings
        .into_iter()
        .next_back()
        .map_or(Error::NothingOpen, |last| Error::Stopped(last.into()))
}

impl Service {
    pub(super) async fn run_for_real(&mut self, backend: Backend) -> Result<RealRun, Error> {
        let options = Options { backend, ..Options::default() };
        if self.experiment.main.is_some() {
            return self.repeat_program(&options).await;
        }
        let experiment = &self.experiment;
        let program = engine::compile(experiment).map_err(|_| Error::DoesNotCompile)?;
        let (report, buffers) = self.engine.execute(experiment, &program, &options).await?;
        let Some(buffers) = buffers else { return Err(stopped(report)) };

        let is_large = program.memories.iter().any(|memory| memory.size >= TIMED_FROM);
        let reference = self.reference.as_ref().filter(|(other, _)| *other != backend);
        let run = RealRun {
            result: engine::digest(experiment, &program, &buffers),
            adapter: report.adapter,
            milliseconds: is_large.then_some(report.milliseconds.run),
            verdict: reference.map(|(other, outputs)| {
                (*other, engine::compare(experiment, &program, outputs, &buffers))
            }),
        };
        self.reference.get_or_insert((backend, buffers));
        Ok(run)
    }

    async fn repeat_program(&mut self, options: &Options) -> Result<RealRun, Error> {
        let whole = self.run.as_ref().filter(|_| self.is_current).map(|run| &run.whole);
        let Some(Whole::Program(first)) = whole else { return Err(Error::DoesNotCompile) };
        let report = self.engine.repeat_program(first, options).await?;
        let Some(again) = report.program.as_ref().filter(|again| again.exit_code.is_some()) else {
            return Err(stopped(report));
        };
        let verdict = engine::compare_printed(&first.report().transcript(), &again.transcript());
        Ok(RealRun {
            result: again.last_lines(),
            milliseconds: Some(report.milliseconds.run),
            adapter: report.adapter,
            verdict: Some((Backend::Step, verdict)),
        })
    }

    pub(super) fn run_sequential(&self, source: &str) -> Result<RealRun, Error> {
        let session = self.whole_session().ok_or(Error::NothingOpen)?;
        let outputs = session.checked.outputs.as_ref();
        let (result, verdict) =
            engine::against_sequential(source, &session.experiment, &session.program, outputs)?;
        let verdict = verdict.map(|verdict| (Backend::Step, verdict));
        Ok(RealRun { result, adapter: None, milliseconds: None, verdict })
    }
}
