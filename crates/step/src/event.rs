//! What an observer is told, and what it may look at.

use crate::{Buffers, Listing, Workgroup};
use base::finding::Position;
use base::source::Span;
use ir::{Fences, Inst, Kernel, MemoryId, Program, Reg, Space};

pub trait Observer {
    fn observe(&mut self, now: &Now, event: Event);
}

impl Observer for () {
    fn observe(&mut self, _: &Now, _: Event) {}
}

impl<First: Observer, Second: Observer> Observer for (&mut First, &mut Second) {
    #[inline]
    fn observe(&mut self, now: &Now, event: Event) {
        self.0.observe(now, event);
        self.1.observe(now, event);
    }
}

#[derive(Clone, Copy)]
pub enum Event<'a> {
    /// A launch has begun or ended. All accesses before come before all after.
    LaunchBoundary,
    /// Some workgroups of the launch have been run by another back end, unobserved.
    WorkgroupsSkipped,
    /// A workgroup has taken its [slot](Workgroup::slot), in place of any that had it.
    WorkgroupBegan,
    /// The active lanes have carried out this instruction.
    Executed(&'a Inst, Span),
    /// The active lanes have each gone their way at this branch.
    Branched {
        condition: Reg,
        branch: usize,
        diverged: bool,
    },
    /// No lane can run on, so those at a barrier are about to be let through.
    Releasing(Fences),
    OutOfBudget,
}

/// The machine as an observer sees it.
#[derive(Clone, Copy)]
pub struct Now<'a> {
    pub program: &'a Program,
    pub kernel: &'a Kernel,
    pub listing: &'a Listing,
    pub group: &'a Workgroup,
    pub buffers: &'a Buffers,
    /// The step under way, counted from 1 over all that this machine has run.
    pub step: u32,
}

impl<'a> Now<'a> {
    pub fn bytes(&self, memory: MemoryId, lane: usize) -> &'a [u8] {
        match self.program.memory(memory).space {
            Space::Buffer => &self.buffers[memory.index()],
            Space::Workgroup | Space::Private => self.group.local_bytes(self.program, memory, lane),
        }
    }

    /// `None` in the host routine.
    pub fn position(&self) -> Option<Position> {
        let group = self.group;
        Some(Position { launch: group.launch?, workgroup: group.index, step: group.steps })
    }
}

/// What an observer keeps for each workgroup that has begun and not ended.
pub struct PerWorkgroup<State> {
    by_slot: Vec<Option<State>>,
}

impl<State> Default for PerWorkgroup<State> {
    fn default() -> Self {
        PerWorkgroup { by_slot: vec![] }
    }
}

impl<State> PerWorkgroup<State> {
    /// The state of the workgroup that `event` is about, which is `fresh` if it has just begun.
    #[inline]
    pub fn at(&mut self, now: &Now, event: Event, fresh: impl FnOnce() -> State) -> &mut State {
        let slot = now.group.slot;
        if slot >= self.by_slot.len() {
            self.by_slot.resize_with(slot + 1, || None);
        }
        if matches!(event, Event::WorkgroupBegan) {
            self.by_slot[slot] = None;
        }
        self.by_slot[slot].get_or_insert_with(fresh)
    }

    /// Forgets them all, the host routine's too.
    pub fn clear(&mut self) {
        self.by_slot.clear();
    }
}
