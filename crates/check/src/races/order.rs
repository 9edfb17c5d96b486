//! What orders two accesses.
//!
//! Every event has a *time*, which only says which came first in this run. Two accesses by lanes of
//! one workgroup are ordered by a barrier between their times, or by a meeting of their subgroup.
//! Any two are ordered by a *release*: a lane fences and then writes an atomic, and whichever
//! workgroup uses that atomic later has seen all that the lane did, or was ordered after, before.

use super::shadow::Accessor;
use ir::{Fences, MemoryId, Reg, Space};
use rustc_hash::FxHashMap;
use step::Now;

pub(super) type Time = u32;

/// What all the workgroups of a launch share.
pub(super) struct LaunchOrder {
    pub start: Time,
    pub time: Time,
    pub has_fences: bool,
    /// For each atomic, by the workgroup that made them.
    releases: FxHashMap<Cell, FxHashMap<u32, Vec<Release>>>,
}

/// What one workgroup has synchronised with.
#[derive(Default)]
pub(super) struct GroupOrder {
    pub index: u32,
    pub start: Time,
    /// The times of its last barrier of any kind, and of the last that fenced each space.
    pub any_barrier: Time,
    buffer_barrier: Time,
    workgroup_barrier: Time,
    /// For each lane, when it last met each lane of its subgroup, if only through others.
    met: Vec<Vec<Time>>,
    fenced: FxHashMap<u16, Fenced>,
    /// When it last used each atomic that has releases.
    acquired: FxHashMap<Cell, Time>,
}

/// The place of an atomic.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Cell {
    memory: MemoryId,
    offset: u32,
    /// The workgroup whose copy it is in, unless it is in a buffer.
    owner: Option<u32>,
}

impl Cell {
    pub fn at(memory: MemoryId, offset: u32, is_buffer: bool, user: &GroupOrder) -> Cell {
        Cell { memory, offset, owner: (!is_buffer).then_some(user.index) }
    }
}

/// The times of a lane's last fences, or 0.
#[derive(Clone, Copy, Default)]
struct Fenced {
    for_all: Time,
    for_own_workgroup: Time,
}

struct Release {
    lane: u16,
    fenced: Fenced,
    /// That of the atomic.
    time: Time,
    /// That of its workgroup's last barrier that fenced buffers.
    barrier: Time,
}

impl Release {
    /// Whether it publishes `access`, which is by the same workgroup.
    fn covers(&self, access: Accessor, is_for_own_workgroup: bool) -> bool {
        let Fenced { for_all, for_own_workgroup } = self.fenced;
        let fence = if is_for_own_workgroup { for_own_workgroup } else { for_all };
        let is_lanes_own =
            self.lane == access.lane && (access.time < fence || access.time == self.time);
        fence > 0 && (access.time < self.barrier || is_lanes_own)
    }
}

impl LaunchOrder {
    pub fn starting_at(time: Time) -> LaunchOrder {
        LaunchOrder { start: time, time, has_fences: false, releases: FxHashMap::default() }
    }

    pub fn tick(&mut self) -> Time {
        self.time = self.time.saturating_add(1);
        self.time
    }

    /// Whether `first` must come before `second`, which is by `group`. `barrier` is the time of
    /// that group's last barrier for the memory in question.
    #[inline]
    pub fn orders(
        &self,
        now: &Now,
        group: &GroupOrder,
        first: Accessor,
        second: Accessor,
        barrier: Time,
    ) -> bool {
        let is_ordered_within = first.workgroup == second.workgroup
            && (first.lane == second.lane
                || first.time < barrier
                || (now.kernel.lock_step && first.time < second.time)
                || group.has_met(now, first, second.lane));
        is_ordered_within || (!group.acquired.is_empty() && self.was_released_to(group, first))
    }

    fn was_released_to(&self, group: &GroupOrder, access: Accessor) -> bool {
        let is_own = access.workgroup == group.index;
        group.acquired.iter().any(|(atomic, &acquired)| {
            let releases = self.releases[atomic].get(&access.workgroup).into_iter().flatten();
            let mut seen = releases.take_while(|release| release.time <= acquired);
            seen.any(|release| release.covers(access, is_own))
        })
    }

    /// A lane of `group` uses an atomic.
    pub fn synchronise(
        &mut self,
        group: &mut GroupOrder,
        atomic: Cell,
        by: Accessor,
        writes: bool,
    ) {
        if let Some(&fenced) = group.fenced.get(&by.lane).filter(|_| writes) {
            let release =
                Release { lane: by.lane, fenced, time: by.time, barrier: group.buffer_barrier };
            self.releases.entry(atomic).or_default().entry(group.index).or_default().push(release);
        }
        if self.releases.contains_key(&atomic) {
            group.acquired.insert(atomic, by.time);
        }
    }
}

impl GroupOrder {
    pub fn new(index: u32, start: Time) -> GroupOrder {
        GroupOrder { index, start, ..GroupOrder::default() }
    }

    pub fn last_barrier(&self, space: Space) -> Time {
        if space == Space::Buffer { self.buffer_barrier } else { self.workgroup_barrier }
    }

    pub fn pass_barrier(&mut self, fences: Fences, time: Time) {
        self.any_barrier = time;
        if fences.buffers {
            self.buffer_barrier = time;
        }
        if fences.workgroup {
            self.workgroup_barrier = time;
        }
    }

    pub fn fence(&mut self, now: &Now, is_local: bool, time: Time) {
        for &lane in &now.group.active {
            let fenced = self.fenced.entry(lane).or_default();
            fenced.for_own_workgroup = time;
            if !is_local {
                fenced.for_all = time;
            }
        }
    }

    /// The active lanes of each party in each subgroup learn all that any of them knew.
    pub fn meet(&mut self, now: &Now, parties: Reg, time: Time) {
        let width = now.program.subgroup_size as usize;
        self.met.resize(now.group.pcs.len(), vec![0; width]);
        let party_of = |&lane: &usize| (lane / width, now.group.register(parties)[lane]);
        let mut active: Vec<usize> = now.group.lanes().collect();
        active.sort_by_key(party_of);
        for party in active.chunk_by(|one, other| party_of(one) == party_of(other)) {
            let mut known = vec![0; width];
            for &lane in party {
                for (known, &met) in known.iter_mut().zip(&self.met[lane]) {
                    *known = met.max(*known);
                }
                known[lane % width] = time;
            }
            for &lane in party {
                self.met[lane].clone_from(&known);
            }
        }
    }

    /// Whether `lane` has met the lane that made `access` since.
    fn has_met(&self, now: &Now, access: Accessor, lane: u16) -> bool {
        let Some(met) = self.met.get(usize::from(lane)) else { return false };
        let width = now.program.subgroup_size as u16;
        access.lane / width == lane / width && access.time < met[usize::from(access.lane % width)]
    }
}
