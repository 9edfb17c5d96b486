//! Answers a process's requests, until one is for a launch.

use super::kernels::Kernels;
use super::memory::Allocations;
use super::output::{Call, CallKind, Output};
use super::{Executable, ProgramRun};
use crate::heap::{AllocationId, Heap, Intent};
use crate::launch::{Host, Launch, Turn};
use crate::{Error, Failure};
use base::finding::{Finding, Kind};
use base::source::{Source, Span};
use base::{limits, words};
use check::Findings;
use experiment::report::Stream;
use host::{Pointer, Process, Request, Stop, Value};
use ir::host::{Callee, Service};
use std::collections::BTreeMap;

/// The values of `cudaError_t` that the runtime gives.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Status {
    #[default]
    Success = 0,
    InvalidValue = 1,
    OutOfMemory = 2,
    IllegalAddress = 700,
}

pub(crate) struct Runtime {
    pub(super) executable: Executable,
    pub(super) process: Process,
    pub(super) allocations: Allocations,
    pub(super) kernels: Kernels,
    pub(super) findings: Findings,
    pub(super) output: Output,
    calls: Vec<Call>,
    /// What kernels have printed, which appears when the host next waits for the device.
    held_output: String,
    /// The allocations that the last launch had, and that the host may touch too.
    pub(super) lent: Vec<AllocationId>,
    /// Those of them that a kernel writes, with its launch. The host has yet to wait for it.
    pub(super) in_flight: Vec<(AllocationId, Span)>,
    has_streams: bool,
    last_error: Status,
    /// A kernel has used a bad address, so every call fails from now on.
    pub(super) is_device_lost: bool,
    started: f64,
    readings_taken: usize,
    exit_code: Option<u8>,
}

/// Why a request gets no answer.
pub(super) enum Halt {
    Finding(Box<Finding>),
    Error(Error),
}

impl From<Finding> for Halt {
    fn from(finding: Finding) -> Halt {
        Halt::Finding(finding.into())
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Halt {
        match error {
            Error::Compile(Failure::Kernel(mut findings)) => findings.swap_remove(0).into(),
            other => Halt::Error(other),
        }
    }
}

enum Answer {
    Bits(u64),
    Launch(Launch),
    Exit,
}

/// One request, being answered.
pub(super) struct Serving<'a> {
    pub runtime: &'a mut Runtime,
    pub heap: &'a mut Heap,
    /// The call that the learner wrote.
    pub span: Span,
}

impl Runtime {
    pub(super) async fn start(executable: Executable, heap: &mut Heap) -> Result<Runtime, Error> {
        let program = &executable.compiled.host;
        let (allocations, symbols) = Allocations::with_symbols(program, heap)?;
        let numbers: Vec<_> = symbols.iter().map(|(memory, id)| (*memory, id.number())).collect();
        let process =
            Process::start(program, &numbers, limits::HOST_ITERATIONS, &mut heap.arena).await?;
        for &(_, id) in &symbols {
            allocations.publish(id, &process, heap);
        }
        Ok(Runtime {
            kernels: Kernels::new(program, &symbols),
            started: (executable.clock)(),
            executable,
            process,
            allocations,
            findings: Findings::default(),
            output: Output::default(),
            calls: vec![],
            held_output: String::new(),
            lent: vec![],
            in_flight: vec![],
            has_streams: false,
            last_error: Status::Success,
            is_device_lost: false,
            readings_taken: 0,
            exit_code: None,
        })
    }

    pub(super) fn source(&self) -> &Source {
        &self.executable.compiled.host.source
    }

    /// Its findings are not yet located.
    pub(super) fn finish(mut self, heap: &Heap) -> ProgramRun {
        if let Some(unmet) = self.process.unmet(&heap.arena) {
            let text = self.source().quote(unmet.span);
            let message = format!("In `{text}`, the host {}.", unmet.deed);
            self.findings.add(Finding::new(Kind::HostError, message).label(unmet.span, ""));
        }
        if !self.held_output.is_empty() && self.exit_code.is_some() {
            self.findings.add(self.lost_output());
        } else {
            self.release_device_output();
        }
        ProgramRun {
            output: self.output,
            exit_code: self.exit_code,
            has_streams: self.has_streams,
            findings: self.findings.into_list(),
            calls: self.calls,
            executable: self.executable,
            snapshots: BTreeMap::new(),
        }
    }

    fn lost_output(&self) -> Finding {
        let last_launch = self.calls.iter().rfind(|call| matches!(call.kind, CallKind::Launch(_)));
        let message =
            "The program ends without waiting for this launch, so what the kernel prints is lost.";
        Finding::new(Kind::HostError, message)
            .help(
                "Call `cudaDeviceSynchronize()` after it. A launch returns before its kernel runs.",
            )
            .label(last_launch.map(|call| call.span).unwrap_or_default(), "")
    }

    fn release_device_output(&mut self) {
        let printed = std::mem::take(&mut self.held_output);
        self.output.write(Stream::Out, printed.as_bytes());
    }

    /// Gives the code for a call that ends so, and remembers it for `cudaGetLastError`.
    pub(super) fn status(&mut self, status: Status) -> u64 {
        let status = if self.is_device_lost { Status::IllegalAddress } else { status };
        if status != Status::Success {
            self.last_error = status;
        }
        status as u64
    }

    /// No two readings are equal, so that a program never divides by a time of zero.
    fn read_clock(&mut self) -> f64 {
        const LEAST_TICK: f64 = 0.001;
        let Executable { readings, clock, .. } = &mut self.executable;
        if self.readings_taken == readings.len() {
            let earliest = readings.last().map_or(0.0, |last| last + LEAST_TICK);
            readings.push(earliest.max(clock() - self.started));
        }
        self.readings_taken += 1;
        readings[self.readings_taken - 1]
    }
}

impl Host for Runtime {
    async fn next(&mut self, heap: &mut Heap) -> Result<Turn, Error> {
        for id in std::mem::take(&mut self.lent) {
            heap.bring_to_arena(id, Intent::Write).await?;
        }
        let mut bits = 0;
        loop {
            let request = match self.process.resume(&mut heap.arena, bits).await? {
                Stop::Request(request) => request,
                Stop::Fault(fault, span) => {
                    let serving = Serving { runtime: self, heap, span };
                    return Ok(Turn::Stopped(serving.describe(fault).into()));
                }
            };
            let mut serving = Serving { runtime: self, heap, span: request.span };
            match serving.answer(request).await {
                Ok(Answer::Bits(answer)) => bits = answer,
                Ok(Answer::Launch(launch)) => return Ok(Turn::Launch(launch)),
                Ok(Answer::Exit) => return Ok(Turn::Ended),
                Err(Halt::Finding(finding)) => return Ok(Turn::Stopped(finding)),
                Err(Halt::Error(error)) => return Err(error),
            }
        }
    }

    fn launched(&mut self, printed: &str) {
        self.held_output += printed;
    }
}

impl Serving<'_> {
    async fn answer(&mut self, request: Request) -> Result<Answer, Halt> {
        let Request { callee, arguments, .. } = request;
        let answer = match callee {
            Callee::Launch(site) => match self.launch(site, &arguments).await? {
                Some(launch) => Answer::Launch(launch),
                None => Answer::Bits(0),
            },
            Callee::Service(Service::Exit) => {
                self.runtime.exit_code = Some(arguments[0].bits as u8);
                Answer::Exit
            }
            Callee::Service(service) => Answer::Bits(self.serve(service, &arguments).await?),
            Callee::Function(_) | Callee::CopyBytes | Callee::FillBytes => {
                unreachable!("a process does these by itself")
            }
        };
        if self.runtime.output.len() + self.runtime.held_output.len() > limits::OUTPUT_BYTES {
            let most = limits::OUTPUT_BYTES >> 20;
            return Err(self.past_limit(format!("printed more than {most} MiB")).into());
        }
        Ok(answer)
    }

    async fn serve(&mut self, service: Service, arguments: &[Value]) -> Result<u64, Halt> {
        let bits = |position: usize| arguments[position].bits;
        let pointer = |position: usize| Pointer::from_bits(bits(position));
        Ok(match service {
            Service::Allocate => self.allocate(bits(0), bits(1))?.bits(),
            Service::Release => self.release(bits(0), pointer(1)),
            Service::SizeOf => self.host_bytes(pointer(0), 0, false)?.room.into(),
            Service::Copy => self.copy(pointer(0), pointer(1), bits(2), bits(3)).await?,
            Service::Fill => self.fill(pointer(0), bits(1) as u8, bits(2)).await?,
            Service::AddStream => {
                self.runtime.has_streams = true;
                0
            }
            Service::Synchronise => {
                self.wait_for_device();
                self.runtime.status(Status::Success)
            }
            Service::LastError => {
                let last = self.runtime.last_error;
                if bits(0) != 0 {
                    self.runtime.last_error = Status::Success;
                }
                last as u64
            }
            Service::Print => self.print(Stream::Out, arguments)?,
            Service::PrintToStream => self.print(self.stream(pointer(0))?, &arguments[1..])?,
            Service::PrintToText => self.print_to_text(pointer(0), u64::MAX, &arguments[1..])?,
            Service::PrintToBoundedText => {
                self.print_to_text(pointer(0), bits(1), &arguments[2..])?
            }
            Service::Write => self.write(self.stream(pointer(0))?, pointer(1), bits(2))?,
            Service::ReadNumber => self.read_number(pointer(0), pointer(1))?.to_bits(),
            Service::Clock => self.runtime.read_clock().to_bits(),
            Service::ArgumentCount => self.runtime.executable.arguments.len() as u64,
            Service::Arguments => self.make_argument_list()?.bits(),
            Service::Exit => unreachable!("it has no answer"),
        })
    }

    /// Every launch has ended already, but only now may the host know it.
    pub fn wait_for_device(&mut self) {
        self.runtime.release_device_output();
        for (id, _) in std::mem::take(&mut self.runtime.in_flight) {
            self.runtime.allocations.publish(id, &self.runtime.process, self.heap);
        }
    }

    /// A fault of the host, at the call.
    pub fn fault(&self, message: impl Into<String>) -> Finding {
        Finding::new(Kind::HostError, message).label(self.span, "")
    }

    /// Reports a call that the runtime refuses, and gives its error code. The program goes on.
    pub fn refuse(&mut self, finding: Finding, status: Status) -> u64 {
        self.runtime.findings.add(finding);
        self.runtime.status(status)
    }

    fn past_limit(&self, deed: String) -> Finding {
        let message = format!("The program had {deed} when it got here, so it was stopped.");
        let help = "If it is not meant to run for ever, make it shorter.";
        Finding::new(Kind::StepLimit, message).help(help).label(self.span, "")
    }

    pub fn record(&mut self, kind: CallKind) -> Result<(), Halt> {
        if self.runtime.calls.len() == limits::PROGRAM_CALLS {
            let most = words::grouped(limits::PROGRAM_CALLS as u64);
            return Err(self.past_limit(format!("made {most} launches and copies")).into());
        }
        self.runtime.calls.push(Call { span: self.span, kind });
        Ok(())
    }
}
