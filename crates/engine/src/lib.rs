//! The engine's facade: an experiment in, a report out. The page's worker and the command line both
//! call this.
//!
//! | To | Call | Which uses |
//! | --- | --- | --- |
//! | Run on one back end | [`Engine::run`] | `driver`, or for an experiment's checks `checked` |
//! | Step through a run | [`Engine::open`], or [`Session::open`] | the same, and a trace |
//! | Make up a kernel's inputs | [`fit()`] | |
//! | Time at other sizes | [`Engine::time`] | `driver` |

mod buffers;
mod checked;
mod checker;
mod compare;
mod device;
mod driver;
mod error;
mod fit;
mod heap;
mod launch;
mod listing;
mod open;
mod program;
mod reruns;
mod routine;
mod sequential;
mod session;
mod timing;
mod unit;

pub use buffers::{ResultBuffer, inputs, outputs, results};
pub use checked::{Checked, check_once};
pub use compare::{compare, compare_printed, digest};
pub use error::Error;
pub use experiment::report::{Backend, Difference, Milliseconds, Options, Replay, Report, Verdict};
pub use experiment::timing::{Target, Timing};
pub use fit::{fit, fit_kernel};
pub use front::Failure;
pub use listing::Listing;
pub use open::{OpenRun, Whole};
pub use program::{Call, CallKind, Direction, LaunchCall, Output, ProgramRun};
pub use sequential::{SequentialError, against_sequential, sequential};
pub use session::Session;
pub use step::Buffers;
pub use timing::TimingError;
pub use unit::{Unit, compile};

use checked::Start;
use checker::Checker;
use device::Hardware;
use driver::End;
use experiment::Experiment;
use gpu::Gpu;
use ir::Program;
use program::Executable;
use routine::Launches;
use simd::Mode;
use std::rc::Rc;

pub struct Engine {
    /// Milliseconds since any fixed moment.
    clock: fn() -> f64,
    gpu: Option<Gpu>,
    /// The last experiment that was timed, with the outputs that its later timings are checked
    /// against.
    timed: Option<(Experiment, Buffers)>,
}

impl Engine {
    pub fn new(clock: fn() -> f64) -> Engine {
        Engine { clock, gpu: None, timed: None }
    }

    /// A device that has been lost is replaced.
    async fn gpu(&mut self) -> Result<Gpu, Error> {
        let gpu = match self.gpu.take().filter(|gpu| gpu.loss().is_none()) {
            Some(gpu) => gpu,
            None => Gpu::request().await?,
        };
        Ok(self.gpu.insert(gpu).clone())
    }

    /// What runs the launches that the stepper does not, and a report that names it.
    async fn hardware(&mut self, options: &Options) -> Result<(Hardware, Report), Error> {
        let report = Report { backend: options.backend, ..Report::default() };
        if options.backend != Backend::Gpu {
            return Ok((Hardware::Simd(Mode::on_all_threads(options.threads)), report));
        }
        let gpu = self.gpu().await?;
        let report = Report { adapter: Some(gpu.name()), ..report };
        Ok((Hardware::Gpu(gpu), report))
    }

    /// Runs on the named back end. The error says why that could not be done.
    pub async fn run(
        &mut self,
        experiment: &Experiment,
        options: &Options,
    ) -> Result<Report, Error> {
        let outcome = match experiment.main {
            Some(_) => self.run_program(experiment, options).await,
            None => self.run_launches(experiment, options).await,
        };
        match outcome {
            Err(Error::Compile(Failure::Kernel(findings))) => {
                Ok(Report { backend: options.backend, findings, ..Report::default() })
            }
            other => other,
        }
    }

    async fn run_program(
        &mut self,
        experiment: &Experiment,
        options: &Options,
    ) -> Result<Report, Error> {
        let started = (self.clock)();
        let executable = Executable::compile(experiment, self.clock)?;
        let compile = (self.clock)() - started;
        let schedule = experiment.schedule.unwrap_or_default();
        let checker = (options.backend == Backend::Step).then(|| Checker::new(schedule, None));
        let mut report = self.execute_program(&executable, options, checker).await?;
        report.milliseconds.compile = compile;
        Ok(report)
    }

    /// Runs a program once more, unchecked. Its clock says what it said before.
    pub async fn repeat_program(
        &mut self,
        run: &ProgramRun,
        options: &Options,
    ) -> Result<Report, Error> {
        self.execute_program(&run.executable, options, None).await
    }

    async fn execute_program(
        &mut self,
        executable: &Executable,
        options: &Options,
        checker: Option<Checker>,
    ) -> Result<Report, Error> {
        let (hardware, mut report) = self.hardware(options).await?;
        let started = (self.clock)();
        let run = executable.run(hardware, checker).await?;
        report.milliseconds.run = (self.clock)() - started;
        report.program = Some(run.report());
        report.findings = run.findings;
        Ok(report)
    }

    async fn run_launches(
        &mut self,
        experiment: &Experiment,
        options: &Options,
    ) -> Result<Report, Error> {
        let started = (self.clock)();
        let program = compile(experiment)?;
        let front_end = (self.clock)() - started;
        let (mut report, buffers) = self.execute(experiment, &program, options).await?;
        report.milliseconds.compile += front_end;
        if let Some(buffers) = buffers.filter(|_| options.outputs) {
            report.outputs = Some(outputs(experiment, &program, &buffers, options.most_listed)?);
        }
        Ok(report)
    }

    /// An experiment's report without its outputs, and the writable buffers if the run ended.
    pub async fn execute(
        &mut self,
        experiment: &Experiment,
        program: &Rc<Program>,
        options: &Options,
    ) -> Result<(Report, Option<Buffers>), Error> {
        if options.backend == Backend::Step {
            return self.execute_checked(experiment, program);
        }
        let clock = self.clock;
        let (hardware, mut report) = self.hardware(options).await?;
        let work = Launches::of(experiment, program, clock);
        let mut started = 0.0;
        let (mut driver, end) = driver::run(&work, hardware, |_| started = clock()).await?;
        report.milliseconds =
            Milliseconds { compile: driver.host.set_up.compile, run: clock() - started };
        if let End::Stopped(finding) = end {
            report.findings.push(finding.located(&program.source));
            return Ok((report, None));
        }
        if !options.outputs {
            return Ok((report, None));
        }
        Ok((report, Some(driver.host.outputs(&mut driver.heap).await?)))
    }

    fn execute_checked(
        &self,
        experiment: &Experiment,
        program: &Rc<Program>,
    ) -> Result<(Report, Option<Buffers>), Error> {
        let start = Start::of(experiment, program)?;
        let started = (self.clock)();
        let checked = checked::check(experiment, &start);
        let report = Report {
            backend: Backend::Step,
            milliseconds: Milliseconds { compile: 0.0, run: (self.clock)() - started },
            findings: checked.findings,
            cost: Some(checked.costs.total(program)),
            printed: checked.printed,
            replay: checked.replay,
            ..Report::default()
        };
        Ok((report, checked.outputs))
    }
}
