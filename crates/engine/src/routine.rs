//! An experiment on a compiled back end. Its host routine runs on the stepper, which hands over
//! each launch.

use crate::Error;
use crate::buffers::stream;
use crate::device::{Code, Device, Hardware, compile_for_simd};
use crate::driver::{Driver, Work, runaway};
use crate::heap::{AllocationId, Heap, Intent, Users};
use crate::launch::{Binding, Host, Launch, Turn};
use experiment::{Experiment, Schedule};
use front::LinkError;
use ir::{MemoryId, Program, Space};
use std::rc::Rc;
use step::{Buffers, Machine};
use wasm::Arena;

/// Hands over what a buffer starts with, a piece at a time.
pub(crate) type Filling<'a> =
    Box<dyn Fn(MemoryId, &mut dyn FnMut(&[u8])) -> Result<(), LinkError> + 'a>;

pub(crate) struct Launches<'a> {
    pub program: &'a Rc<Program>,
    pub contents: Filling<'a>,
    /// The routine's, in steps.
    pub budget: u64,
    /// Whether these contents are known to let every loop end.
    pub has_ended_before: bool,
    pub clock: fn() -> f64,
}

impl<'a> Launches<'a> {
    pub fn of(experiment: &'a Experiment, program: &'a Rc<Program>, clock: fn() -> f64) -> Self {
        Launches {
            program,
            contents: Box::new(|id, take| stream(experiment, program.memory(id), take)),
            budget: experiment.step_budget(),
            has_ended_before: false,
            clock,
        }
    }

    /// Returns the milliseconds that copying took, without those of making the values.
    fn fill(
        &self,
        heap: &mut Heap,
        memory: MemoryId,
        allocation: AllocationId,
    ) -> Result<f64, Error> {
        let size = heap.size(allocation) as usize;
        let mut milliseconds = 0.0;
        let mut written = 0;
        let mut held = vec![];
        (self.contents)(memory, &mut |piece| {
            held.extend_from_slice(piece);
            // A device takes whole words.
            let is_last = written + held.len() == size;
            let len = if is_last { held.len() } else { held.len() / 4 * 4 };
            let started = (self.clock)();
            heap.write_piece(allocation, written as u32, &held[..len]);
            milliseconds += (self.clock)() - started;
            held.drain(..len);
            written += len;
        })?;
        Ok(milliseconds)
    }

    async fn compile(&self, hardware: &Hardware) -> Result<(Arena, Code), Error> {
        let program = self.program;
        match hardware {
            Hardware::Simd(mode) => {
                let compiled = compile_for_simd(program, *mode)?;
                let buffers = program.memories_in(Space::Buffer);
                let room: u64 = buffers.map(|(_, memory)| Heap::room_for_buffer(memory.size)).sum();
                let scratch = Arena::room_for(compiled.scratch_bytes());
                let arena = Arena::new(room + scratch, mode.suited_to(program).threads)?;
                let code = Code::Simd(compiled.load(&arena).await?.into());
                Ok((arena, code))
            }
            Hardware::Gpu(gpu) => {
                Ok((Arena::new(0, 1)?, Code::Gpu(gpu::Job::new(gpu, program).await?.into())))
            }
        }
    }
}

impl Work for Launches<'_> {
    type Host = Routine;

    fn may_run_away(&self) -> bool {
        !self.has_ended_before && self.program.has_loops()
    }

    async fn set_up(&self, hardware: Hardware) -> Result<Driver<Routine>, Error> {
        let started = (self.clock)();
        // A kernel that cannot run is refused before any memory is taken.
        let (arena, code) = self.compile(&hardware).await?;
        let compile = (self.clock)() - started;

        let mut heap = Heap::new(arena, usize::MAX);
        let mut bindings = vec![];
        let mut upload = 0.0;
        for (memory, buffer) in self.program.memories_in(Space::Buffer) {
            let allocation = match &hardware {
                Hardware::Simd(_) => heap.allocate(buffer.size, Users::Kernels)?,
                Hardware::Gpu(gpu) => heap.allocate_on_gpu(gpu, buffer.size).await?,
            };
            upload += self.fill(&mut heap, memory, allocation)?;
            let intent = if buffer.writable { Intent::Write } else { Intent::Read };
            bindings.push(Binding { memory, allocation, intent });
        }
        let started = (self.clock)();
        hardware.finish().await?;
        upload += (self.clock)() - started;

        let host = Routine::new(self.program, bindings, self.budget, SetUp { compile, upload });
        let device = Device::with(hardware, self.program, code);
        Ok(Driver { host, heap, device, checker: None })
    }
}

/// In milliseconds.
#[derive(Clone, Copy)]
pub(crate) struct SetUp {
    pub compile: f64,
    pub upload: f64,
}

pub(crate) struct Routine {
    pub set_up: SetUp,
    pub bindings: Rc<[Binding]>,
    /// The buffers that the routine itself reads or writes.
    own: Vec<Binding>,
    at_start: Machine,
    machine: Machine,
}

impl Routine {
    fn new(program: &Rc<Program>, bindings: Vec<Binding>, budget: u64, set_up: SetUp) -> Routine {
        let routine = program.kernel(program.host);
        let touched = routine.memories();
        let mut own = bindings.clone();
        own.retain(|binding| touched.contains(&binding.memory));
        for binding in &mut own {
            binding.intent =
                if routine.writes(binding.memory) { Intent::Write } else { Intent::Read };
        }
        let buffers = vec![Rc::default(); program.memories.len()];
        let machine = Machine::new(Rc::clone(program), buffers, Schedule::LockStep, budget);
        Routine { set_up, bindings: bindings.into(), own, at_start: machine.clone(), machine }
    }

    /// The buffers keep what the last run left in them.
    pub fn restart(&mut self) {
        self.machine = self.at_start.clone();
    }

    /// The writable buffers.
    pub async fn outputs(&self, heap: &mut Heap) -> Result<Buffers, Error> {
        let mut buffers = vec![Rc::default(); self.machine.program.memories.len()];
        for binding in self.bindings.iter().filter(|binding| binding.intent == Intent::Write) {
            buffers[binding.memory.index()] = heap.bytes(binding.allocation).await?;
        }
        Ok(buffers)
    }
}

impl Host for Routine {
    async fn next(&mut self, heap: &mut Heap) -> Result<Turn, Error> {
        let machine = &mut self.machine;
        for binding in &self.own {
            machine.buffers[binding.memory.index()] = heap.bytes(binding.allocation).await?;
        }
        let grid = machine.run_host();
        for binding in self.own.iter().filter(|binding| binding.intent == Intent::Write) {
            heap.replace(binding.allocation, Rc::clone(&machine.buffers[binding.memory.index()]));
        }

        let program = Rc::clone(&machine.program);
        Ok(match grid {
            Some(grid) => {
                Turn::Launch(Launch { program, grid, bindings: Rc::clone(&self.bindings) })
            }
            None if machine.is_halted() => {
                let now = machine.now();
                let span = now.group.site.map(|site| now.kernel.site(site).span);
                Turn::Stopped(runaway(&program.source, span.unwrap_or_default()))
            }
            None => Turn::Ended,
        })
    }
}
