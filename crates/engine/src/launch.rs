//! The unit of work: a launch. A [`Host`] asks for one after another, and a back end runs each.

use crate::Error;
use crate::heap::{AllocationId, Heap, Intent};
use base::finding::Finding;
use ir::{Kernel, MemoryId, Program};
use std::rc::Rc;
use step::{Buffers, Grid};

#[derive(Clone)]
pub(crate) struct Launch {
    /// It holds the kernel, with the block's size and all else that is compiled in.
    pub program: Rc<Program>,
    pub grid: Grid,
    /// One for each of the program's buffers, in their order.
    pub bindings: Rc<[Binding]>,
}

#[derive(Clone, Copy)]
pub(crate) struct Binding {
    pub memory: MemoryId,
    pub allocation: AllocationId,
    pub intent: Intent,
}

impl Launch {
    pub fn kernel(&self) -> &Kernel {
        self.program.kernel(self.grid.kernel)
    }

    pub fn allocation_of(&self, memory: MemoryId) -> AllocationId {
        let position = self.bindings.partition_point(|binding| binding.memory < memory);
        self.bindings[position].allocation
    }

    pub fn written(&self) -> impl Iterator<Item = &Binding> {
        self.bindings.iter().filter(|binding| binding.intent == Intent::Write)
    }

    /// The sum of its buffers' sizes.
    pub fn bytes(&self) -> u64 {
        self.bindings
            .iter()
            .map(|binding| u64::from(self.program.memory(binding.memory).size))
            .sum()
    }

    /// What its buffers hold now, as the stepper takes them.
    pub async fn buffers(&self, heap: &mut Heap) -> Result<Buffers, Error> {
        let mut buffers = vec![Rc::default(); self.program.memories.len()];
        for binding in self.bindings.iter() {
            buffers[binding.memory.index()] = heap.bytes(binding.allocation).await?;
        }
        Ok(buffers)
    }
}

/// What issues launches: an experiment's list or routine, or a program's `main`.
pub(crate) trait Host {
    /// Runs until it needs a launch to be made, or is over.
    async fn next(&mut self, heap: &mut Heap) -> Result<Turn, Error>;

    /// The launch that it asked for has ended, and this is what its lanes printed.
    fn launched(&mut self, _printed: &str) {}
}

pub(crate) enum Turn {
    Launch(Launch),
    Ended,
    /// A fault or a limit has cut it short.
    Stopped(Box<Finding>),
}

/// A launch, with what its buffers held when it began.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub program: Rc<Program>,
    pub grid: Grid,
    pub buffers: Buffers,
}

impl Snapshot {
    pub async fn take(launch: &Launch, heap: &mut Heap) -> Result<Snapshot, Error> {
        let buffers = launch.buffers(heap).await?;
        Ok(Snapshot { program: Rc::clone(&launch.program), grid: launch.grid, buffers })
    }
}
