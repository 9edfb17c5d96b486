//! Runs one workgroup through one source statement.
//!
//! A step begins at an [`Inst::Step`] and ends just before the next. In between, lanes may part at
//! branches and meet again, so the work is a loop: take the team's lanes that are furthest behind,
//! and run them together until they part, wait, end, or catch up with others.

use crate::execute::execute;
use crate::team::{Dice, Sizes};
use crate::{Buffers, Code, Event, FINISHED, Listing, Now, Observer, RETURNED, WAITING, Workgroup};
use base::schedule::Schedule;
use base::source::Span;
use ir::{Inst, Kernel, KernelId, Program, Reg, SiteId};

/// What an instruction costs the interpreter apart from its lanes, in operations of single lanes.
const WORK_PER_EVENT: u64 = 24;
/// The budget counts a statement once for every so many active lanes.
const LANES_PER_CHARGE: usize = 32;

pub(crate) struct Runner<'a> {
    pub program: &'a Program,
    pub kernel: &'a Kernel,
    pub listing: &'a Listing,
    pub group: &'a mut Workgroup,
    pub buffers: &'a mut Buffers,
    pub steps: &'a mut u32,
    pub work: &'a mut u64,
    pub budget: u64,
    pub observer: &'a mut dyn Observer,
    /// Whether the statement has begun.
    pub has_stepped: bool,
}

pub(crate) enum Stop {
    /// The statement is over, or the workgroup has ended.
    Done,
    OutOfBudget,
    Launch {
        kernel: KernelId,
        size: [u32; 3],
    },
}

impl Runner<'_> {
    pub fn run_statement(&mut self, schedule: Schedule, dice: &mut Dice) -> Stop {
        let subgroup = self.program.subgroup_size as usize;
        let smallest = if self.listing.moves_in_subgroups { subgroup } else { 1 };
        let sizes = Sizes { subgroup, smallest };
        loop {
            if !self.has_stepped {
                let can_run = self.group.team.choose(&self.group.pcs, schedule, sizes, dice);
                if !can_run && self.group.has_ended() {
                    return Stop::Done;
                }
            }
            if let Some(front) = self.group.activate() {
                if let Some(stop) = self.run_together(front.pc, front.meeting) {
                    return stop;
                }
            } else if !self.release_barrier() && self.has_stepped {
                return Stop::Done;
            }
        }
    }

    #[inline(always)]
    fn tell(&mut self, event: Event) {
        *self.work += WORK_PER_EVENT + self.group.active.len() as u64;
        let now = Now {
            program: self.program,
            kernel: self.kernel,
            listing: self.listing,
            group: self.group,
            buffers: self.buffers,
            step: *self.steps,
        };
        self.observer.observe(&now, event);
    }

    /// Lets the waiting lanes through, if no lane of the workgroup can run.
    fn release_barrier(&mut self) -> bool {
        let earliest = self.group.pcs.iter().copied().min().unwrap_or(FINISHED);
        if !(WAITING..RETURNED).contains(&earliest) {
            return false;
        }
        let listing = self.listing;
        let Code::Inst(Inst::Barrier(fences), _) = &listing.code[(earliest - WAITING) as usize]
        else {
            unreachable!("lanes wait only at barriers");
        };
        self.tell(Event::Releasing(*fences));
        self.group.release();
        true
    }

    /// Runs the active lanes from `pc`, at most to `meeting`. `None` if the statement goes on.
    fn run_together(&mut self, mut pc: u32, meeting: u32) -> Option<Stop> {
        let listing = self.listing;
        while pc < meeting {
            match listing.code[pc as usize] {
                Code::Inst(Inst::Step(_), _) if self.has_stepped => {
                    return self.leave_at(pc, Some(Stop::Done));
                }
                Code::Inst(Inst::Launch { kernel, workgroups }, _) => {
                    let size = workgroups.map(|count| self.first_active_value(count) as u32);
                    return self.leave_at(pc + 1, Some(Stop::Launch { kernel, size }));
                }
                Code::Inst(ref inst, span) => {
                    self.run_instruction(inst, span);
                    if matches!(inst, Inst::Barrier(_)) {
                        return self.leave_at(pc | WAITING, None);
                    }
                    pc += 1;
                }
                Code::Branch { condition, otherwise, branch } => {
                    let taken = self.group.branch(branch, condition, pc + 1, otherwise);
                    let diverged = 0 < taken && taken < self.group.active.len();
                    self.tell(Event::Branched { condition, branch, diverged });
                    if diverged {
                        return None;
                    }
                    pc = if taken > 0 { pc + 1 } else { otherwise };
                }
                Code::Jump(target) if target > pc => pc = target,
                Code::Jump(target) => {
                    if let Some(stop) = self.repeat_loop(pc, target) {
                        return Some(stop);
                    }
                    pc = target;
                }
                Code::End { returned } => {
                    return self.leave_at(if returned { RETURNED } else { FINISHED }, None);
                }
            }
        }
        self.leave_at(pc, None)
    }

    fn leave_at(&mut self, pc: u32, stop: Option<Stop>) -> Option<Stop> {
        self.group.move_active(pc);
        stop
    }

    fn first_active_value(&self, reg: Reg) -> u64 {
        self.group.register(reg)[usize::from(self.group.active[0])]
    }

    #[inline(always)]
    fn run_instruction(&mut self, inst: &Inst, span: Span) {
        match inst {
            Inst::Step(site) => self.begin_step(*site),
            _ => execute(inst, self.group, self.buffers, self.program),
        }
        self.tell(Event::Executed(inst, span));
    }

    fn begin_step(&mut self, site: SiteId) {
        self.has_stepped = true;
        *self.steps = self.steps.saturating_add(1);
        self.group.steps = self.group.steps.saturating_add(1);
        self.group.site = Some(site);
        self.group.spent += self.group.active.len().div_ceil(LANES_PER_CHARGE) as u64;
    }

    /// At the jump from `pc` back to the top of a loop.
    fn repeat_loop(&mut self, pc: u32, top: u32) -> Option<Stop> {
        // A loop without a statement in it must use up the budget too.
        self.group.spent += u64::from(!self.has_stepped);
        if self.group.spent > self.budget {
            self.group.move_active(pc);
            self.tell(Event::OutOfBudget);
            return Some(Stop::OutOfBudget);
        }
        let is_empty = top == pc;
        if is_empty && self.has_stepped {
            return self.leave_at(pc, Some(Stop::Done));
        }
        None
    }
}
