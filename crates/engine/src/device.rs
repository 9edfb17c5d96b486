//! Runs a program's host routine on the interpreter, and its launches on a compiled back end.

use base::source::Span;
use experiment::{Experiment, Schedule};
use gpu::{Gpu, Job};
use ir::{MemoryId, Program, Space};
use simd::{self, Compiled, Host, Mode};
use std::rc::Rc;
use step::{Buffers, Machine, Outcome};

/// Hands over what a buffer starts with, a piece at a time.
pub type Filling<'a> = &'a dyn Fn(MemoryId, &mut dyn FnMut(&[u8])) -> Result<(), String>;

pub enum Device {
    Simd(Box<Compiled>, Host),
    Gpu(Box<Job>),
}

impl Device {
    pub async fn new(program: &Program, gpu: Option<&Gpu>, mode: Mode) -> Result<Device, String> {
        if let Some(gpu) = gpu {
            return Ok(Device::Gpu(Job::new(gpu, program).await?.into()));
        }
        let compiled = simd::compile(program, mode);
        if !compiled.is_within_limits {
            return Err(
                "This kernel is too long for SIMD128 once its calls are inlined. Put what it repeats in a loop.".into(),
            );
        }
        let host = Host::new(&compiled).await?;
        Ok(Device::Simd(compiled.into(), host))
    }

    /// Returns the milliseconds that copying took, without those of making the values.
    pub async fn fill(
        &mut self,
        program: &Program,
        contents: Filling<'_>,
        clock: fn() -> f64,
    ) -> Result<f64, String> {
        let mut spent = 0.0;
        for (id, memory) in program.memories_in(Space::Buffer) {
            let (mut written, mut held) = (0, vec![]);
            contents(id, &mut |piece| {
                // A device takes whole words.
                held.extend_from_slice(piece);
                let (whole, started) = (
                    if written + held.len() == memory.size as usize {
                        held.len()
                    } else {
                        held.len() / 4 * 4
                    },
                    clock(),
                );
                self.write(id, written, &held[..whole]);
                (written, spent) = (written + held.drain(..whole).len(), spent + clock() - started);
            })?;
        }
        let started = clock();
        self.finish().await.map(|()| spent + clock() - started)
    }

    /// By the device's own clock, if it has one.
    pub async fn last_run_milliseconds(&self) -> Option<f64> {
        if let Device::Gpu(job) = self { job.milliseconds().await } else { None }
    }

    async fn finish(&self) -> Result<(), String> {
        if let Device::Gpu(job) = self { job.finish().await } else { Ok(()) }
    }

    fn write(&mut self, id: MemoryId, offset: usize, bytes: &[u8]) {
        match self {
            Device::Simd(compiled, host) => host.write(compiled.address(id) + offset, bytes),
            Device::Gpu(job) => job.write(id, offset, bytes),
        }
    }

    async fn read(
        &mut self,
        program: &Program,
        wanted: impl Fn(MemoryId) -> bool,
    ) -> Result<Buffers, String> {
        let mut buffers = vec![Rc::default(); program.memories.len()];
        for (id, memory) in program.memories_in(Space::Buffer).filter(|(id, _)| wanted(*id)) {
            buffers[id.index()] = Rc::new(match self {
                Device::Simd(compiled, host) => {
                    host.read(compiled.address(id), memory.size as usize)
                }
                Device::Gpu(job) => job.read(id, memory.size as usize).await?,
            });
        }
        Ok(buffers)
    }

    pub async fn read_writable(&mut self, program: &Program) -> Result<Buffers, String> {
        self.read(program, |id| program.memory(id).writable).await
    }

    /// Returns the loop that ran out of budget, if one did.
    pub async fn run(
        &mut self,
        experiment: &Experiment,
        program: &Rc<Program>,
    ) -> Result<Option<Span>, String> {
        let host = program.kernel(program.host);
        let shared = host.memories();
        let mut machine =
            Machine::new(Rc::clone(program), vec![], Schedule::LockStep, experiment.step_budget());
        machine.delegates = true;
        if let Device::Gpu(job) = self {
            job.begin_run();
        }
        loop {
            machine.buffers = self.read(program, |id| shared.contains(&id)).await?;
            let outcome = machine.run(&mut ());
            for &id in shared
                .iter()
                .filter(|&&id| program.memory(id).space == Space::Buffer && host.writes(id))
            {
                self.write(id, 0, &machine.buffers[id.index()]);
            }
            match (outcome, &mut *self) {
                (Outcome::Launch(kernel, grid), Device::Gpu(job)) => {
                    job.launch(program, kernel, grid).await?
                }
                (Outcome::Launch(kernel, grid), Device::Simd(compiled, simd)) => {
                    if let Some(span) = compiled.launch(simd, kernel, grid).await? {
                        return Ok(Some(span));
                    }
                }
                _ if machine.halted() => {
                    return Ok(Some(
                        machine
                            .now()
                            .group
                            .site
                            .map(|site| host.site(site).span)
                            .unwrap_or_default(),
                    ));
                }
                _ => return self.finish().await.map(|()| None),
            }
        }
    }
}
