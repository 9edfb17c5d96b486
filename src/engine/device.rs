//! Runs a program's host routine on the interpreter, and its launches on a compiled back end.

use super::{initial_bytes, stream};
use crate::experiment::{Experiment, Schedule};
use crate::gpu::{Gpu, Job};
use crate::ir::{MemoryId, Program, Space};
use crate::simd::{self, Compiled, Host};
use crate::source::Span;
use crate::step::{Buffers, Machine, Outcome};
use std::rc::Rc;

pub enum Device {
    Simd(Box<Compiled>, Host),
    Gpu(Box<Job>),
}

impl Device {
    pub async fn new(program: &Program, gpu: Option<&Gpu>) -> Result<Device, String> {
        if let Some(gpu) = gpu {
            return Ok(Device::Gpu(Job::new(gpu, program).await?.into()));
        }
        let compiled = simd::compile(program);
        let host = Host::new(&compiled).await?;
        Ok(Device::Simd(compiled.into(), host))
    }

    pub async fn fill(&mut self, experiment: &Experiment, program: &Program) -> Result<(), String> {
        for (id, memory) in program.memories_in(Space::Buffer) {
            match self {
                Device::Simd(compiled, host) => {
                    let mut address = compiled.address(id);
                    stream(experiment, memory, &mut |piece| {
                        host.write(address, piece);
                        address += piece.len();
                    })?;
                }
                Device::Gpu(job) => job.write(id, &initial_bytes(experiment, memory)?),
            }
        }
        self.finish().await
    }

    async fn finish(&self) -> Result<(), String> {
        if let Device::Gpu(job) = self { job.finish().await } else { Ok(()) }
    }

    fn write(&mut self, id: MemoryId, bytes: &[u8]) {
        match self {
            Device::Simd(compiled, host) => host.write(compiled.address(id), bytes),
            Device::Gpu(job) => job.write(id, bytes),
        }
    }

    async fn read(&self, program: &Program, wanted: impl Fn(MemoryId) -> bool) -> Result<Buffers, String> {
        let mut buffers = vec![Rc::default(); program.memories.len()];
        for (id, memory) in program.memories_in(Space::Buffer).filter(|(id, _)| wanted(*id)) {
            buffers[id.index()] = Rc::new(match self {
                Device::Simd(compiled, host) => host.read(compiled.address(id), memory.size as usize),
                Device::Gpu(job) => job.read(id, memory.size as usize).await?,
            });
        }
        Ok(buffers)
    }

    pub async fn read_writable(&self, program: &Program) -> Result<Buffers, String> {
        self.read(program, |id| program.memory(id).writable).await
    }

    /// Returns the loop that ran out of budget, if one did.
    pub async fn run(&mut self, experiment: &Experiment, program: &Rc<Program>) -> Result<Option<Span>, String> {
        let host = program.kernel(program.host);
        let shared = host.memories();
        let mut machine = Machine::new(Rc::clone(program), vec![], Schedule::LockStep, experiment.step_budget());
        machine.delegates = true;
        loop {
            machine.buffers = self.read(program, |id| shared.contains(&id)).await?;
            let outcome = machine.run(&mut ());
            for &id in shared.iter().filter(|&&id| program.memory(id).space == Space::Buffer && host.writes(id)) {
                self.write(id, &machine.buffers[id.index()]);
            }
            match (outcome, &mut *self) {
                (Outcome::Launch(kernel, grid), Device::Gpu(job)) => job.launch(kernel, grid).await?,
                (Outcome::Launch(kernel, grid), Device::Simd(compiled, simd)) => {
                    if let Some(span) = compiled.runaway(simd.launch(kernel, grid)?) {
                        return Ok(Some(span));
                    }
                }
                _ if machine.halted() => {
                    return Ok(Some(machine.now().group.site.map(|site| host.site(site).span).unwrap_or_default()));
                }
                _ => return self.finish().await.map(|()| None),
            }
        }
    }
}
