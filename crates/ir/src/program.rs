//! A whole program: its memories, its kernels, and the routine that launches them.

use crate::{Kernel, KernelId, Memory, MemoryId, Space, Stmt, any_stmt};
use base::source::Source;

/// A host routine that issues launches, and the kernels that it launches.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub source: Source,
    pub memories: Vec<Memory>,
    pub kernels: Vec<Kernel>,
    /// Runs as one workgroup, always on the interpreter.
    pub host: KernelId,
    pub subgroup_size: u32,
    pub rules: &'static base::language::Rules,
}

impl Program {
    pub fn memory(&self, id: MemoryId) -> &Memory {
        &self.memories[id.index()]
    }

    pub fn kernel(&self, id: KernelId) -> &Kernel {
        &self.kernels[id.index()]
    }

    pub fn memories_in(&self, space: Space) -> impl Iterator<Item = (MemoryId, &Memory)> {
        (0..).map(MemoryId).zip(&self.memories).filter(move |(_, memory)| memory.space == space)
    }

    pub fn has_loops(&self) -> bool {
        let is_loop = |stmt: &Stmt| matches!(stmt, Stmt::Loop { .. });
        self.kernels.iter().any(|kernel| any_stmt(&kernel.body, is_loop))
    }

    /// Every kernel but the host routine.
    pub fn device_kernels(&self) -> impl Iterator<Item = (KernelId, &Kernel)> {
        (0..).map(KernelId).zip(&self.kernels).filter(|(id, _)| *id != self.host)
    }
}
