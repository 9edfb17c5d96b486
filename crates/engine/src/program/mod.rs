//! A whole program: a CUDA file whose own `main` makes the buffers and the launches.
//!
//! Its host code runs as a [`host::Process`], which stops whenever it needs something. The
//! [`Runtime`] answers, and so is the program's [`Host`](crate::launch::Host).
//!
//! | Module | Serves |
//! | --- | --- |
//! | `memory` | Allocating and freeing, and what a pointer leads to. |
//! | `copies` | `cudaMemcpy` and `cudaMemset`. |
//! | `kernels` | `<<<…>>>`, and the kernels compiled for it. |
//! | `print` | The `printf` family. |
//! | `faults` | The words for what stops the process. |

mod copies;
mod faults;
mod kernels;
mod memory;
mod output;
mod print;
mod runtime;

pub use output::{Call, CallKind, Direction, LaunchCall, Output};
pub(crate) use runtime::Runtime;

use crate::checker::Checker;
use crate::device::{Device, Hardware};
use crate::driver::{self, Driver, End, Work};
use crate::heap::Heap;
use crate::launch::Snapshot;
use crate::unit::checked_source;
use crate::{Error, Failure, compile, fit_kernel};
use base::finding::{Finding, Kind, Repair};
use base::source::Source;
use base::words;
use experiment::report::{Coverage, ProgramReport, Stream};
use experiment::{Experiment, Interface};
use front_c::WholeProgram;

use std::collections::BTreeMap;
use std::rc::Rc;
use wasm::Arena;

/// A program that has been compiled, with all else that decides what it does.
#[derive(Clone)]
pub(crate) struct Executable {
    compiled: Rc<WholeProgram>,
    /// With the program's own name first.
    arguments: Vec<String>,
    clock: fn() -> f64,
    /// What the clock said in an earlier run, to say again in this one.
    pub readings: Vec<f64>,
}

impl Executable {
    pub fn compile(experiment: &Experiment, clock: fn() -> f64) -> Result<Executable, Failure> {
        let source = checked_source(experiment)?;
        let compiled = WholeProgram::compile(experiment, &source)
            .map_err(|failure| with_way_round(failure, experiment).located(&source))?;
        let mut arguments = vec!["./a.out".to_owned()];
        arguments.extend(experiment.main.iter().flatten().cloned());
        Ok(Executable { compiled: Rc::new(compiled), arguments, clock, readings: vec![] })
    }

    pub async fn run(
        &self,
        hardware: Hardware,
        mut checker: Option<Checker>,
    ) -> Result<ProgramRun, Error> {
        let add_checker = |driver: &mut Driver<Runtime>| driver.checker = checker.take();
        let (driver, end) = driver::run(self, hardware, add_checker).await?;
        Ok(ProgramRun::after(driver, end))
    }
}

/// Where only the host code is beyond Lanelab or incomplete, offers to run a kernel without it.
fn with_way_round(mut failure: Failure, experiment: &Experiment) -> Failure {
    let is_obstacle = |finding: &&mut Finding| {
        finding.kind == Kind::Unsupported || finding.repair == Some(Repair::KernelAlone)
    };
    if let Failure::Kernel(findings) = &mut failure
        && let Some(finding) = findings.iter_mut().find(is_obstacle)
    {
        let mut alone = Experiment { main: None, ..experiment.clone() };
        let interface = fit_kernel(&mut alone).ok().filter(|_| compile(&alone).is_ok());
        finding.repair = interface.is_some().then_some(Repair::KernelAlone);
        if let Some(Interface { entry, .. }) = interface {
            let help = finding.help.take().map(|help| help + " ").unwrap_or_default();
            finding.help = Some(format!(
                "{help}The kernel `{entry}` can still be run alone, on made-up inputs."
            ));
        }
    }
    failure
}

impl Work for Executable {
    type Host = Runtime;

    /// Its kernels are not known until they are launched.
    fn may_run_away(&self) -> bool {
        true
    }

    async fn set_up(&self, hardware: Hardware) -> Result<Driver<Runtime>, Error> {
        let arena = Arena::new(Arena::MOST_BYTES.into(), hardware.threads())?;
        let mut heap = Heap::new(arena, host::HEAP_NUMBERS.len());
        let host = Runtime::start(self.clone(), &mut heap).await?;
        Ok(Driver { host, heap, device: Device::printing(hardware), checker: None })
    }
}

/// All that one run of a program did.
pub struct ProgramRun {
    pub output: Output,
    /// `None` if it was stopped.
    pub exit_code: Option<u8>,
    pub findings: Vec<Finding>,
    /// Its launches, copies and fills, in order.
    pub calls: Vec<Call>,
    has_streams: bool,
    /// It does the same again.
    pub(crate) executable: Executable,
    pub(crate) snapshots: BTreeMap<u32, Snapshot>,
}

impl ProgramRun {
    fn after(driver: Driver<Runtime>, end: End) -> ProgramRun {
        let Driver { host: runtime, heap, checker, .. } = driver;
        let mut run = runtime.finish(&heap);
        let mut snapshots = BTreeMap::new();
        if let Some(Checker { findings, checked, snapshots: kept, .. }) = checker {
            run.findings.extend(findings.into_list());
            snapshots = kept;
            let launches = run.calls.iter_mut().filter_map(|call| match &mut call.kind {
                CallKind::Launch(launch) if launch.number.is_some() => Some(launch),
                _ => None,
            });
            for (launch, checked) in launches.zip(checked) {
                launch.checked_workgroups = checked;
            }
        }
        if let End::Stopped(finding) = end {
            run.findings.push(*finding);
        }
        let place =
            |finding: &Finding| run.naming_its_launch(finding.clone().located(run.source()));
        let mut findings: Vec<Finding> = run.findings.iter().map(place).collect();
        findings.sort_by_key(|finding| !finding.kind.is_error());
        ProgramRun { findings, snapshots, ..run }
    }

    /// Takes in what a workgroup that was opened has shown, which may have gone unchecked before.
    pub(crate) fn adopt_faults(&mut self, findings: &[Finding]) {
        for finding in findings {
            // The whole run has shown that its loops end.
            let is_fault = finding.kind.is_error() && finding.kind != Kind::StepLimit;
            let is_known = |own: &Finding| own.kind == finding.kind && own.lines == finding.lines;
            if is_fault && !self.findings.iter().any(is_known) {
                self.findings.push(self.naming_its_launch(finding.clone()));
            }
        }
        self.findings.sort_by_key(|finding| !finding.kind.is_error());
    }

    /// Says which launch it is of, where the kernel's name alone would not tell.
    fn naming_its_launch(&self, mut finding: Finding) -> Finding {
        if let Some(position) = finding.first.as_ref().and_then(|moment| moment.position)
            && let Some(launch) = self.launches().nth(position.launch as usize)
            && self.launches().filter(|other| other.name == launch.name).count() > 1
        {
            let number = words::grouped(u64::from(position.launch) + 1);
            let all = words::grouped(self.launches().count() as u64);
            finding.message += &format!(" This is in launch {number} of {all}.");
        }
        finding
    }

    /// Those that were made, in order.
    pub fn launches(&self) -> impl Iterator<Item = &LaunchCall> {
        self.calls.iter().filter_map(Call::made_launch)
    }

    pub fn source(&self) -> &Source {
        &self.executable.compiled.host.source
    }

    pub fn coverage(&self) -> Coverage {
        let mut coverage = Coverage::default();
        for launch in self.launches() {
            coverage.launches += 1;
            coverage.workgroups += u64::from(launch.workgroups());
            coverage.checked_workgroups += u64::from(launch.checked_workgroups);
        }
        coverage
    }

    pub fn report(&self) -> ProgramReport {
        ProgramReport {
            stdout: self.output.text_of(Stream::Out),
            stderr: self.output.text_of(Stream::Error),
            exit_code: self.exit_code,
            coverage: self.coverage(),
            has_measured_time: !self.executable.readings.is_empty(),
            has_streams: self.has_streams,
        }
    }
}
