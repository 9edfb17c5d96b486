//! What every picture is drawn from.

use crate::numbers;
use base::source::{Source, Span};
use engine::Session;
use ir::{MemoryId, Reg, Scalar};
use protocol::Viewing;
use step::{Machine, Now};
use trace::{Accessed, Detail};

/// One moment of a run, ready to be drawn.
pub(crate) struct Scene<'a> {
    pub session: &'a Session,
    /// Its step is one that the run has.
    pub viewing: &'a Viewing,
    /// The machine after the step.
    pub now: Now<'a>,
    /// `None` before the first step.
    pub detail: Option<&'a Detail>,
    /// The lane that the sentence is about.
    pub lane: u32,
}

impl<'a> Scene<'a> {
    pub fn new(
        session: &'a Session,
        viewing: &'a Viewing,
        machine: &'a Machine,
        detail: Option<&'a Detail>,
    ) -> Scene<'a> {
        let now = machine.now();
        let lane = match viewing.lane {
            Some(lane) if lane < now.kernel.lanes() => lane,
            _ => detail.map_or(0, |detail| detail.active[0]),
        };
        Scene { session, viewing, now, detail, lane }
    }

    pub fn source(&self) -> &'a Source {
        &self.now.program.source
    }

    /// The source of the step.
    pub fn statement(&self) -> Option<Span> {
        Some(self.now.kernel.site(self.detail?.site).span)
    }

    /// The step's accesses to one memory.
    pub fn accesses(&self, memory: MemoryId) -> impl Iterator<Item = &'a Accessed> + use<'a> {
        let all = self.detail.map_or(&[][..], |detail| &detail.accesses);
        all.iter().filter(move |accessed| accessed.memory == memory)
    }

    /// The scalar at `offset` in a buffer or workgroup memory, if all of it is there.
    pub fn read(&self, memory: MemoryId, offset: usize, scalar: Scalar) -> Option<u64> {
        let bytes = self.now.bytes(memory, 0).get(offset..)?.get(..scalar.size() as usize)?;
        Some(scalar.read(bytes))
    }

    /// What the kernel's language calls a subgroup.
    pub fn subgroup_word(&self) -> &'static str {
        self.session.experiment.language.rules().subgroup_word
    }

    pub fn show(&self, scalar: Scalar, bits: u64) -> String {
        self.viewing.radix.show(scalar, bits)
    }

    /// A number in at most `room` characters.
    pub fn show_fitted(&self, scalar: Scalar, bits: u64, room: usize) -> String {
        numbers::fitted(self.viewing.radix, scalar, bits, room)
    }

    /// The characters that a column should make for a number. A float can be rounded to fit.
    pub fn room_wanted(&self, scalar: Scalar, bits: u64) -> usize {
        let most = if scalar.is_float() { 6 } else { 18 };
        self.show(scalar, bits).len().min(most)
    }

    /// What `registers` held in `lane` during the step: a number, or several in brackets.
    pub fn show_registers(&self, registers: &[Reg], lane: u32) -> String {
        let show = |register: &Reg| match self.detail.and_then(|detail| detail.values.get(register))
        {
            Some(lanes) => self.show(self.now.kernel.ty(*register), lanes[lane as usize]),
            None => "?".to_owned(),
        };
        numbers::tuple(registers.iter().map(show).collect())
    }
}
