//! The tags of one workgroup's registers and memories.

use super::{DEFINED, Tag, UNWRITTEN};
use ir::{Contents, MemoryId, Reg, Space};
use rustc_hash::FxHashMap;
use step::Now;

pub(super) struct Shadow {
    /// By register, then by lane. Empty where every lane's value is defined.
    registers: Vec<Vec<Tag>>,
    /// By memory, then by byte. Empty until it is first touched.
    memories: Vec<Vec<Tag>>,
    /// The workgroup memories in which every byte was defined at the last barrier, and still is.
    /// Accesses to them need not be followed.
    pub complete: Vec<MemoryId>,
    /// The variable that each forgotten register belongs to.
    pub variables: FxHashMap<Reg, MemoryId>,
}

impl Shadow {
    pub fn new(now: &Now) -> Shadow {
        Shadow {
            registers: vec![vec![]; now.kernel.registers.len()],
            memories: vec![vec![]; now.program.memories.len()],
            complete: vec![],
            variables: FxHashMap::default(),
        }
    }

    pub fn tag(&self, reg: Reg, lane: usize) -> Tag {
        self.registers[reg.index()].get(lane).copied().unwrap_or(DEFINED)
    }

    /// Whether no lane has ever had an undefined value in any of `regs`.
    pub fn is_clean(&self, regs: &[Reg]) -> bool {
        regs.iter().all(|reg| self.registers[reg.index()].is_empty())
    }

    pub fn set(&mut self, now: &Now, reg: Reg, lane: usize, tag: Tag) {
        let tags = &mut self.registers[reg.index()];
        if tag != DEFINED || !tags.is_empty() {
            tags.resize(now.group.pcs.len(), DEFINED);
            tags[lane] = tag;
        }
    }

    pub fn find_complete(&mut self, now: &Now) {
        for (id, _) in now.program.memories_in(Space::Workgroup) {
            let tags = &self.memories[id.index()];
            let is_defined = || !tags.is_empty() && tags.iter().all(|&tag| tag == DEFINED);
            if !self.complete.contains(&id) && is_defined() {
                self.complete.push(id);
            }
        }
    }

    /// Those of a workgroup or private memory, as `lane` sees it.
    pub fn bytes(&mut self, now: &Now, id: MemoryId, lane: usize) -> &mut [Tag] {
        let memory = now.program.memory(id);
        let tags = &mut self.memories[id.index()];
        if tags.is_empty() {
            let first = if memory.contents == Contents::Unwritten { UNWRITTEN } else { DEFINED };
            *tags = vec![first; now.group.memories[id.index()].len()];
        }
        let size = memory.size as usize;
        let start = if memory.space == Space::Private { lane * size } else { 0 };
        &mut tags[start..][..size]
    }
}
