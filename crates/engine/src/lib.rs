//! The engine's facade: an experiment in, a report out. The page's worker and the command line both call this.

mod compare;
mod device;
mod fit;
mod listing;
mod pieces;
mod sequential;
mod session;
mod stepper;
mod timing;
mod unit;

pub use compare::{compare, digest};
pub use experiment::report::{Backend, Difference, Milliseconds, Options, Replay, Report, Verdict};
pub use experiment::timing::{Target, Timing};
pub use fit::fit;
pub use front::Failure;
pub use listing::Listing;
pub use sequential::{against_sequential, sequential};
pub use session::Session;
pub use stepper::{Checked, check, check_once, check_once_on};
pub use unit::Unit;

use base::{limits, words};
use check::runaway_loop;
use device::Device;
use experiment::{Argument, Experiment};
use gpu::Gpu;
use indexmap::IndexMap;
use ir::{Contents, Memory, MemoryId, Program, Space, Stmt, for_each_stmt};
use simd::Mode;
use std::rc::Rc;
pub use step::Buffers;

pub struct Engine {
    /// Milliseconds since any fixed moment.
    clock: fn() -> f64,
    gpu: Option<Gpu>,
    /// The last experiment that was timed, with the outputs that its later timings are checked against.
    timed: Option<(Experiment, Buffers)>,
}

/// Parses and lowers an experiment's kernel.
pub fn compile(experiment: &Experiment) -> Result<Rc<Program>, Failure> {
    experiment.source.as_ref().ok_or(front::LinkError::NoSource)?;
    let source = experiment.sources();
    Unit::parse(experiment, &source)
        .and_then(|unit| unit.program(experiment, &source))
        .map(Rc::new)
        .map_err(|failure| failure.located(&source))
}

/// Hands `take` the bytes that a buffer starts with, a piece at a time.
fn stream(
    experiment: &Experiment,
    memory: &Memory,
    take: &mut dyn FnMut(&[u8]),
) -> Result<(), String> {
    match &memory.contents {
        Contents::Argument(index) => {
            return experiment.args[*index]
                .stream(&experiment.sizes, take)
                .map_err(|reason| format!("`{}`: {reason}", memory.name));
        }
        Contents::Bytes(bytes) => take(bytes),
        Contents::Zeros | Contents::Unwritten | Contents::Launch => {
            take(&vec![0; memory.size as usize])
        }
    }
    Ok(())
}

fn initial_bytes(experiment: &Experiment, memory: &Memory) -> Result<Vec<u8>, String> {
    let mut bytes = vec![];
    if memory.space == Space::Buffer {
        bytes.reserve_exact(memory.size as usize);
        stream(experiment, memory, &mut |piece| bytes.extend_from_slice(piece))?;
    }
    Ok(bytes)
}

/// The buffers as the stepper takes them.
pub fn inputs(experiment: &Experiment, program: &Program) -> Result<Buffers, String> {
    if program.memories_in(Space::Buffer).map(|(_, memory)| u64::from(memory.size)).sum::<u64>()
        > limits::STEPPER_BUFFER_BYTES
    {
        return Err(format!(
            "The stepper takes at most {} MiB of buffers. SIMD128 and WebGPU take more.",
            limits::STEPPER_BUFFER_BYTES >> 20
        ));
    }
    program.memories.iter().map(|memory| initial_bytes(experiment, memory).map(Rc::new)).collect()
}

/// The writable arguments, each with its position in `args`.
pub fn results(program: &Program) -> impl Iterator<Item = (MemoryId, &Memory, usize)> {
    let buffers = program.memories_in(Space::Buffer).filter(|(_, memory)| memory.writable);
    buffers.filter_map(|(id, memory)| {
        if let Contents::Argument(index) = memory.contents {
            Some((id, memory, index))
        } else {
            None
        }
    })
}

/// The writable arguments after a run, in the shape in which they were given.
pub fn outputs(
    experiment: &Experiment,
    program: &Program,
    buffers: &Buffers,
    most_listed: usize,
) -> Result<IndexMap<String, Argument>, String> {
    let mut results: Vec<_> = results(program).collect();
    results.sort_by_key(|&(_, _, index)| index);
    let listed = |(id, memory, index): (MemoryId, &Memory, usize)| {
        Ok((
            memory.name.clone(),
            Argument::from_bytes(
                &experiment.args[index].shape(&experiment.sizes)?,
                &buffers[id.index()],
                most_listed,
            ),
        ))
    };
    results.into_iter().map(listed).collect()
}

impl Engine {
    pub fn new(clock: fn() -> f64) -> Engine {
        Engine { clock, gpu: None, timed: None }
    }

    /// A device that has been lost is replaced.
    async fn gpu(&mut self) -> Result<Gpu, String> {
        let gpu = match self.gpu.take().filter(|gpu| gpu.loss().is_none()) {
            Some(gpu) => gpu,
            None => Gpu::request().await?,
        };
        Ok(self.gpu.insert(gpu).clone())
    }

    /// Runs on the named back end and no other. The error says why that could not be done.
    pub async fn run(
        &mut self,
        experiment: &Experiment,
        options: &Options,
    ) -> Result<Report, String> {
        let started = (self.clock)();
        let program = match compile(experiment) {
            Ok(program) => program,
            Err(Failure::Kernel(findings)) => {
                return Ok(Report { backend: options.backend, findings, ..Report::default() });
            }
            Err(Failure::Experiment(reason)) => return Err(reason.to_string()),
        };
        let front_end = (self.clock)() - started;
        let (mut report, buffers) = self.execute(experiment, &program, options).await?;
        report.milliseconds.compile += front_end;
        report.outputs = buffers
            .filter(|_| options.outputs)
            .map(|buffers| outputs(experiment, &program, &buffers, options.most_listed))
            .transpose()?;
        Ok(report)
    }

    /// The report without its outputs, and the writable buffers if the run ended.
    pub async fn execute(
        &mut self,
        experiment: &Experiment,
        program: &Rc<Program>,
        options: &Options,
    ) -> Result<(Report, Option<Buffers>), String> {
        let (clock, mut report) =
            (self.clock, Report { backend: options.backend, ..Report::default() });
        if options.backend == Backend::Step {
            let (inputs, started) = (inputs(experiment, program)?, clock());
            let checked = check(experiment, program, &inputs);
            report.milliseconds.run = clock() - started;
            (report.findings, report.cost, report.replay) =
                (checked.findings, Some(checked.costs.total(program)), checked.replay);
            report.printed = checked.printed;
            return Ok((report, checked.outputs));
        }
        let gpu = if options.backend == Backend::Gpu { Some(self.gpu().await?) } else { None };
        report.adapter = gpu.as_ref().map(Gpu::name);
        // A dispatch cannot be cancelled, so only what has ended on the CPU reaches the GPU.
        let rehearsal = (options.backend == Backend::Gpu && has_loops(program)).then_some(None);
        let mut buffers = None;
        for gpu in rehearsal.into_iter().chain([gpu.as_ref()]) {
            let started = clock();
            let mut device =
                Device::new(program, gpu, Mode::fastest(program, options.threads)).await?;
            report.milliseconds.compile = clock() - started;
            device
                .fill(program, &|id, take| stream(experiment, program.memory(id), take), clock)
                .await?;
            let started = clock();
            if let Some(span) = device.run(experiment, program).await? {
                let after = words::count(limits::SIMD_ITERATIONS, "iteration")
                    + " on SIMD128, so it was stopped there";
                report
                    .findings
                    .push(runaway_loop(&program.source, span, &after).located(&program.source));
                return Ok((report, None));
            }
            report.milliseconds.run = clock() - started;
            if options.outputs && gpu.is_some() == (options.backend == Backend::Gpu) {
                buffers = Some(device.read_writable(program).await?);
            }
        }
        Ok((report, buffers))
    }
}

fn has_loops(program: &Program) -> bool {
    let mut found = false;
    program.kernels.iter().for_each(|kernel| {
        for_each_stmt(&kernel.body, &mut |stmt| found |= matches!(stmt, Stmt::Loop { .. }))
    });
    found
}
