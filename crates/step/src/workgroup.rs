//! The state of one workgroup.

use crate::Listing;
use crate::team::Team;
use base::grid::coordinates;
use ir::{KernelId, MemoryId, Program, Reg, SiteId, Space};
use std::ops::Range;

/// Set in the program counter of a lane that waits at the barrier there.
pub const WAITING: u32 = 1 << 30;
pub const RETURNED: u32 = u32::MAX - 1;
pub const FINISHED: u32 = u32::MAX;
/// The offset of an access that is out of bounds.
pub const OUTSIDE: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub struct Workgroup {
    pub kernel: KernelId,
    /// Which launch it belongs to, counted from 0; `None` for the host routine.
    pub launch: Option<u32>,
    pub grid: [u32; 3],
    /// Its position in the grid, x first.
    pub index: u32,
    /// A small number that tells it from the others that are running. The host routine's is 0.
    pub slot: usize,
    /// How many steps it has taken.
    pub steps: u32,
    /// Each register's value in each lane.
    pub registers: Vec<Vec<u64>>,
    /// Workgroup and private memories by id. A private one holds its lanes' copies end to end.
    pub memories: Vec<Vec<u8>>,
    /// Each lane's place in the [`Listing`].
    pub pcs: Vec<u32>,
    /// The lanes that run now, ascending.
    pub active: Vec<u16>,
    /// For each active lane, where the last access went, or [`OUTSIDE`].
    pub offsets: Vec<u32>,
    /// The statement under way.
    pub site: Option<SiteId>,
    /// Which way each lane last went at each branch.
    pub decisions: Vec<Vec<bool>>,
    pub last_branch: Vec<u32>,
    /// What it has used of the step budget.
    pub(crate) spent: u64,
    pub(crate) team: Team,
}

/// Where the active lanes are.
pub(crate) struct Front {
    pub pc: u32,
    /// The place of the next lanes that they will catch up with.
    pub meeting: u32,
}

impl Workgroup {
    /// As the host routine has it: alone in its grid, and of no launch.
    pub(crate) fn new(program: &Program, id: KernelId, listing: &Listing) -> Workgroup {
        let kernel = program.kernel(id);
        let lanes = kernel.lanes() as usize;
        let mut memories = vec![vec![]; program.memories.len()];
        for &id in &listing.memories {
            let memory = program.memory(id);
            let copies = match memory.space {
                Space::Buffer => 0,
                Space::Workgroup => 1,
                Space::Private => lanes,
            };
            memories[id.index()] = vec![0; memory.size as usize * copies];
        }
        let first_values = kernel.registers.iter().map(|register| register.constant.unwrap_or(0));
        Workgroup {
            kernel: id,
            grid: [1; 3],
            registers: first_values.map(|bits| vec![bits; lanes]).collect(),
            memories,
            pcs: vec![0; lanes],
            decisions: vec![vec![false; lanes]; listing.conditions.len()],
            last_branch: vec![0; lanes],
            ..Workgroup::default()
        }
    }

    /// Becomes the workgroup at `index` of the same launch.
    pub(crate) fn restart(&mut self, index: u32) {
        for memory in &mut self.memories {
            memory.fill(0);
        }
        self.pcs.fill(0);
        self.index = index;
        self.steps = 0;
        self.spent = 0;
        self.site = None;
        self.team = Team::default();
    }

    pub fn id(&self) -> [u32; 3] {
        coordinates(self.index, self.grid)
    }

    pub fn has_ended(&self) -> bool {
        self.pcs.iter().all(|&pc| pc >= RETURNED)
    }

    #[inline(always)]
    pub fn register(&self, reg: Reg) -> &[u64] {
        &self.registers[reg.index()]
    }

    /// Whether the schedule lets `lane` run now.
    pub fn is_in_team(&self, lane: usize) -> bool {
        self.team.lanes.contains(&lane)
    }

    /// The active lanes, if there is no idle one among them.
    #[inline(always)]
    pub fn unbroken(&self) -> Option<Range<usize>> {
        let lanes = usize::from(*self.active.first()?)..usize::from(*self.active.last()?) + 1;
        (lanes.len() == self.active.len()).then_some(lanes)
    }

    /// The active lanes, as indices.
    #[inline(always)]
    pub fn lanes(&self) -> impl Iterator<Item = usize> + Clone {
        self.active.iter().map(|&lane| usize::from(lane))
    }

    pub fn active_lanes(&self) -> Vec<u32> {
        self.active.iter().map(|&lane| lane.into()).collect()
    }

    /// Each active lane whose last access was in bounds, with its offset.
    #[inline(always)]
    pub fn accesses(&self) -> impl Iterator<Item = (usize, u32)> + Clone {
        self.lanes().zip(self.offsets.iter().copied()).filter(|&(_, offset)| offset != OUTSIDE)
    }

    /// The bytes of a workgroup or private memory, as `lane` sees it.
    pub fn local_bytes(&self, program: &Program, id: MemoryId, lane: usize) -> &[u8] {
        let memory = program.memory(id);
        let start = if memory.space == Space::Private { lane * memory.size as usize } else { 0 };
        self.memories[id.index()].get(start..start + memory.size as usize).unwrap_or_default()
    }

    pub(crate) fn bytes_held(&self) -> usize {
        let per_register = self.pcs.len() * size_of::<u64>() + size_of::<Vec<u64>>();
        self.registers.len() * per_register + self.memories.iter().map(Vec::len).sum::<usize>()
    }

    /// Activates the team's lanes that are furthest behind, unless all of them wait or have ended.
    pub(crate) fn activate(&mut self) -> Option<Front> {
        let pcs = &self.pcs[self.team.lanes.clone()];
        let mut earliest = FINISHED;
        let mut latest = 0;
        for &pc in pcs {
            earliest = earliest.min(pc);
            latest = latest.max(pc);
        }
        if earliest >= WAITING {
            return None;
        }
        let lanes = self.team.lanes.start as u16..self.team.lanes.end as u16;
        self.active.clear();
        self.active.extend(lanes.clone());
        let mut front = Front { pc: earliest, meeting: FINISHED };
        if earliest == latest {
            return Some(front);
        }
        // Without a branch, since which lanes are behind cannot be predicted.
        let mut count = 0;
        for (lane, &pc) in lanes.zip(pcs) {
            let is_behind = pc == earliest;
            self.active[count] = lane;
            count += usize::from(is_behind);
            front.meeting = if is_behind { front.meeting } else { front.meeting.min(pc) };
        }
        self.active.truncate(count);
        Some(front)
    }

    pub(crate) fn move_active(&mut self, pc: u32) {
        if let Some(lanes) = self.unbroken() {
            return self.pcs[lanes].fill(pc);
        }
        for &lane in &self.active {
            self.pcs[usize::from(lane)] = pc;
        }
    }

    /// Sends each active lane to `then` or to `otherwise`, and says how many went to `then`.
    pub(crate) fn branch(
        &mut self,
        branch: usize,
        condition: Reg,
        then: u32,
        otherwise: u32,
    ) -> usize {
        let unbroken = self.unbroken();
        let conditions = &self.registers[condition.index()];
        let decisions = &mut self.decisions[branch];
        let mut taken = 0;
        let mut decide = |lanes: Range<usize>| {
            let states = decisions[lanes.clone()].iter_mut().zip(&mut self.pcs[lanes.clone()]);
            for ((decision, pc), &value) in states.zip(&conditions[lanes.clone()]) {
                let holds = value != 0;
                *decision = holds;
                *pc = if holds { then } else { otherwise };
                taken += usize::from(holds);
            }
            self.last_branch[lanes].fill(branch as u32);
        };
        match unbroken {
            Some(lanes) => decide(lanes),
            None => {
                for &lane in &self.active {
                    decide(lane.into()..usize::from(lane) + 1);
                }
            }
        }
        taken
    }

    /// Moves every lane that waits at a barrier past it.
    pub(crate) fn release(&mut self) {
        for pc in &mut self.pcs {
            if (WAITING..RETURNED).contains(pc) {
                *pc = *pc - WAITING + 1;
            }
        }
        // The schedule starts again from its first team.
        if self.team.lanes.len() < self.pcs.len() {
            self.team = Team::default();
        }
    }
}
