//! The state of one workgroup, and which of its lanes run next.

use super::code::Listing;
use base::schedule::Schedule;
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
    /// Each register's value in each lane.
    pub registers: Vec<Vec<u64>>,
    /// Workgroup and private memories by id. A private one holds its lanes' copies end to end.
    pub memories: Vec<Vec<u8>>,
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
    pub spent: u64,
    /// The lanes that the schedule lets run, and for how many more steps.
    team: Range<usize>,
    turn: u32,
}

impl Workgroup {
    pub fn new(
        program: &Program,
        listing: &Listing,
        id: KernelId,
        launch: Option<u32>,
        grid: [u32; 3],
    ) -> Workgroup {
        let kernel = program.kernel(id);
        let lanes = kernel.lanes() as usize;
        let mut memories = vec![vec![]; program.memories.len()];
        for id in kernel.memories() {
            let memory = program.memory(id);
            let copies = [0, 1, lanes][memory.space as usize];
            memories[id.index()] = vec![0; memory.size as usize * copies];
        }
        Workgroup {
            kernel: id,
            launch,
            grid,
            registers: kernel
                .registers
                .iter()
                .map(|register| vec![register.constant.unwrap_or(0); lanes])
                .collect(),
            memories,
            pcs: vec![0; lanes],
            decisions: vec![vec![false; lanes]; listing.conditions.len()],
            last_branch: vec![0; lanes],
            ..Workgroup::default()
        }
    }

    /// Becomes the workgroup at `index` of the same launch.
    pub fn restart(&mut self, index: u32) {
        self.memories.iter_mut().for_each(|memory| memory.fill(0));
        self.pcs.fill(0);
        (self.index, self.spent, self.site, self.team, self.turn) = (index, 0, None, 0..0, 0);
    }

    pub fn id(&self) -> [u32; 3] {
        coordinates(self.index, self.grid)
    }

    #[inline(always)]
    pub fn register(&self, reg: Reg) -> &[u64] {
        &self.registers[reg.index()]
    }

    /// Whether the schedule lets `lane` run now.
    pub fn is_in_team(&self, lane: usize) -> bool {
        self.team.contains(&lane)
    }

    /// The active lanes, if there is no idle one among them.
    #[inline(always)]
    pub fn unbroken(&self) -> Option<Range<usize>> {
        let lanes = usize::from(*self.active.first()?)..usize::from(*self.active.last()?) + 1;
        (lanes.len() == self.active.len()).then_some(lanes)
    }

    pub fn active_lanes(&self) -> Vec<u32> {
        self.active.iter().map(|&lane| lane.into()).collect()
    }

    /// Each active lane whose last access was in bounds, with its offset.
    #[inline(always)]
    pub fn accesses(&self) -> impl Iterator<Item = (usize, u32)> + Clone {
        self.active
            .iter()
            .zip(&self.offsets)
            .filter(|(_, offset)| **offset != OUTSIDE)
            .map(|(&lane, &offset)| (lane.into(), offset))
    }

    /// The bytes of a workgroup or private memory, as `lane` sees it.
    pub fn local_bytes(&self, program: &Program, id: MemoryId, lane: usize) -> &[u8] {
        let memory = program.memory(id);
        let start = if memory.space == Space::Private { lane * memory.size as usize } else { 0 };
        self.memories[id.index()].get(start..start + memory.size as usize).unwrap_or_default()
    }

    pub fn bytes_held(&self) -> usize {
        self.registers.len() * (self.pcs.len() * 8 + 24)
            + self.memories.iter().map(Vec::len).sum::<usize>()
    }

    /// Lets the schedule choose who takes the next step. `unit` lanes stay together. False if no lane can run.
    pub(super) fn choose_team(
        &mut self,
        schedule: Schedule,
        width: usize,
        unit: usize,
        random: &mut u64,
    ) -> bool {
        /// A lane that spins for another must give way in the end.
        const LONGEST_TURN: u32 = 4096;
        let can_run = |lanes: &Range<usize>| self.pcs[lanes.clone()].iter().any(|&pc| pc < WAITING);
        let goes_on = can_run(&self.team);
        if goes_on && self.turn > 0 {
            self.turn -= 1;
            return true;
        }
        let lanes = self.pcs.len();
        let size = match schedule {
            Schedule::LockStep => lanes,
            Schedule::WarpByWarp => width,
            Schedule::Reversed | Schedule::Random(_) => unit,
        };
        let (count, current) = (lanes.div_ceil(size), self.team.start / size);
        let mut draw = |below: usize| {
            *random = random
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407);
            (*random >> 33) as usize % below
        };
        let (first, direction, turn) = match schedule {
            Schedule::Random(_) => (draw(count), 1, draw(6) as u32),
            Schedule::Reversed => (
                if self.team.is_empty() { 0 } else { current } + count - 1,
                count - 1,
                LONGEST_TURN,
            ),
            _ => (if self.team.is_empty() { 0 } else { current + 1 }, 1, LONGEST_TURN),
        };
        let teams = (0..count)
            .map(|i| (first + i * direction) % count)
            .map(|team| team * size..lanes.min((team + 1) * size));
        let Some(team) = teams.into_iter().find(can_run) else { return false };
        (self.team, self.turn) = (team, turn);
        true
    }

    /// Activates the team's lanes that are furthest behind. Returns their place, and that of the next to be met.
    pub(super) fn activate(&mut self) -> Option<(u32, u32)> {
        let pcs = &self.pcs[self.team.clone()];
        let (pc, last) = pcs
            .iter()
            .fold((FINISHED, 0), |(least, greatest), &pc| (least.min(pc), greatest.max(pc)));
        let lanes = self.team.start as u16..self.team.end as u16;
        if pc >= WAITING {
            return None;
        }
        self.active.clear();
        self.active.extend(lanes.clone());
        if pc == last {
            return Some((pc, FINISHED));
        }
        let (mut count, mut next) = (0, FINISHED);
        for (lane, &at) in lanes.zip(pcs) {
            self.active[count] = lane;
            (count, next) =
                (count + usize::from(at == pc), if at == pc { next } else { next.min(at) });
        }
        self.active.truncate(count);
        Some((pc, next))
    }

    pub(super) fn move_active(&mut self, pc: u32) {
        match self.unbroken() {
            Some(lanes) => self.pcs[lanes].fill(pc),
            None => self.active.iter().for_each(|&lane| self.pcs[usize::from(lane)] = pc),
        }
    }

    /// Sends each active lane to the first of `targets` if `condition` holds, and says how many went there.
    pub(super) fn branch(&mut self, branch: usize, condition: Reg, targets: [u32; 2]) -> usize {
        let unbroken = self.unbroken();
        let (conditions, decisions, mut taken) =
            (&self.registers[condition.index()], &mut self.decisions[branch], 0);
        let mut decide = |lanes: Range<usize>| {
            let states = decisions[lanes.clone()].iter_mut().zip(&mut self.pcs[lanes.clone()]);
            for ((decision, pc), &holds) in states.zip(&conditions[lanes.clone()]) {
                (*decision, *pc) = (holds != 0, if holds != 0 { targets[0] } else { targets[1] });
                taken += usize::from(holds != 0);
            }
            self.last_branch[lanes].fill(branch as u32);
        };
        match unbroken {
            Some(lanes) => decide(lanes),
            None => self.active.iter().for_each(|&lane| decide(lane.into()..usize::from(lane) + 1)),
        }
        taken
    }

    pub(super) fn release(&mut self) {
        self.pcs
            .iter_mut()
            .filter(|pc| (WAITING..RETURNED).contains(*pc))
            .for_each(|pc| *pc = *pc - WAITING + 1);
        if self.team.len() < self.pcs.len() {
            (self.team, self.turn) = (0..0, 0);
        }
    }
}

/// The x, y and z of position `index` in a grid of `size`.
pub fn coordinates(index: u32, size: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = size.map(|axis| axis.max(1));
    [index % x, index / x % y, index / x / y]
}
