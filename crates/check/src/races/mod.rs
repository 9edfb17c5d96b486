//! Finds data races by asking whether anything orders two accesses, never which ran first. So one
//! run, under any schedule, finds them all.
//!
//! [`shadow`] remembers who has touched each word, and [`order`] knows what has synchronised whom.
//! Each access is compared with those remembered for its words that could conflict with it.

mod describe;
mod order;
mod shadow;

use crate::findings::Findings;
use crate::{Access, access_of};
use base::finding::Kind;
use base::source::Span;
use describe::{Party, Race};
use indexmap::IndexSet;
use ir::{Address, Inst, Program, Space, for_each_inst};
use order::{GroupOrder, LaunchOrder, Time};
use rustc_hash::FxBuildHasher;
use shadow::{Accessor, Shadow};
use step::{Event, Now, PerWorkgroup};

pub(super) struct Races {
    pub has_competing_writes: bool,
    /// By memory. `None` for one that is private, or that nothing writes.
    shadows: Vec<Option<Shadows>>,
    /// The source of the accesses.
    places: IndexSet<Span, FxBuildHasher>,
    launch: LaunchOrder,
    groups: PerWorkgroup<GroupOrder>,
}

/// A buffer has one shadow, and a workgroup memory one for each slot.
struct Shadows {
    /// Log2 of the bytes in the memory's smallest access, or in a word.
    shift: u32,
    copies: Vec<Shadow>,
}

impl Races {
    pub fn new(program: &Program) -> Races {
        const WORD_SHIFT: u32 = 2;
        let mut shifts = vec![WORD_SHIFT; program.memories.len()];
        let mut is_written = vec![false; program.memories.len()];
        for kernel in &program.kernels {
            for_each_inst(&kernel.body, &mut |inst| {
                let Some(Address { memory, .. }) = inst.address() else { return };
                is_written[memory.index()] |= !matches!(inst, Inst::Load { .. });
                if let Inst::Load { scalar, .. } | Inst::Store { scalar, .. } = inst {
                    shifts[memory.index()] = shifts[memory.index()].min(scalar.size().ilog2());
                }
            });
        }
        let shadows = program.memories.iter().enumerate().map(|(index, memory)| {
            let can_race = is_written[index] && memory.space != Space::Private;
            can_race.then(|| Shadows { shift: shifts[index], copies: vec![] })
        });
        Races {
            has_competing_writes: false,
            shadows: shadows.collect(),
            places: IndexSet::default(),
            launch: LaunchOrder::starting_at(1),
            groups: PerWorkgroup::default(),
        }
    }

    pub fn observe(&mut self, now: &Now, event: Event, findings: &mut Findings) {
        let time = self.launch.tick();
        match event {
            Event::LaunchBoundary => self.order_everything(time),
            // The unseen workgroups may have passed on what others published.
            Event::WorkgroupsSkipped if self.launch.has_fences => self.order_everything(time),
            _ => {}
        }
        let group = self.groups.at(now, event, || GroupOrder::new(now.group.index, time));
        match event {
            Event::Releasing(fences) => group.pass_barrier(fences, time),
            Event::Executed(Inst::SubgroupBarrier { party }, _) => group.meet(now, *party, time),
            Event::Executed(Inst::Fence { is_local }, _) => {
                self.launch.has_fences = true;
                group.fence(now, *is_local, time);
            }
            Event::Executed(inst, span) => self.access(now, event, inst, span, findings),
            _ => {}
        }
    }

    fn order_everything(&mut self, time: Time) {
        self.launch = LaunchOrder::starting_at(time);
        self.groups.clear();
    }

    fn access(
        &mut self,
        now: &Now,
        event: Event,
        inst: &Inst,
        span: Span,
        findings: &mut Findings,
    ) {
        let Some((address, (access, bytes))) = inst.address().zip(access_of(now, inst)) else {
            return;
        };
        let Some(shadows) = &mut self.shadows[address.memory.index()] else { return };
        let memory = now.program.memory(address.memory);
        let launch = &mut self.launch;
        let group = self.groups.at(now, event, || unreachable!("`observe` has made it"));
        let place = self.places.insert_full(span).0 as u16;

        let is_buffer = memory.space == Space::Buffer;
        let copy = if is_buffer { 0 } else { now.group.slot };
        let shift = shadows.shift;
        if shadows.copies.len() <= copy {
            shadows.copies.resize_with(copy + 1, || Shadow::new(memory.size >> shift));
        }
        let shadow = &mut shadows.copies[copy];
        // Older accesses are in an earlier launch, or to an earlier workgroup's copy.
        let oldest = if is_buffer { launch.start } else { group.start };
        let barrier = group.last_barrier(memory.space);
        let unordered_from = if is_buffer { oldest } else { oldest.max(barrier) };
        shadow.note_time(access, launch.time);
        // After a barrier most kinds have nothing left to race with, and need not be looked up.
        let mut rivals = rivals_of(access).to_vec();
        rivals.retain(|&rival| shadow.latest_time(rival) >= unordered_from);

        let lanes = if address.uniform && now.kernel.lock_step { 1 } else { usize::MAX };
        for (lane, offset) in now.group.accesses().take(lanes) {
            let own =
                Accessor { time: launch.time, workgroup: group.index, lane: lane as u16, place };
            if access.is_atomic() {
                let atomic = order::Cell::at(address.memory, offset, is_buffer, group);
                launch.synchronise(group, atomic, own, access == Access::Atomic);
            }
            for cell in offset >> shift..=(offset + bytes - 1) >> shift {
                for &rival in &rivals {
                    for other in shadow.accessors(rival, cell) {
                        if other.time < unordered_from
                            || launch.orders(now, group, other, own, barrier)
                        {
                            continue;
                        }
                        self.has_competing_writes |= access == Access::Write && rival == access;
                        let other_span = self.places[usize::from(other.place)];
                        let first = Party { accessor: other, access: rival, span: other_span };
                        let second = Party { accessor: own, access, span };
                        let race = Race { now, inst, address, offset, bytes, group, first, second };
                        findings
                            .report_pair(Kind::DataRace, [other_span, span], 1, || race.describe());
                    }
                }
                // Kept among the atomics, a load would seem to race with plain reads.
                if access != Access::AtomicRead {
                    shadow.remember(access, cell, own, oldest);
                }
            }
        }
    }
}

/// The kinds of access that conflict with `access`.
fn rivals_of(access: Access) -> &'static [Access] {
    match access {
        Access::Read => &[Access::Write, Access::Atomic],
        Access::Write => &[Access::Write, Access::Read, Access::Atomic],
        Access::Atomic => &[Access::Write, Access::Read],
        Access::AtomicRead => &[Access::Write],
    }
}
