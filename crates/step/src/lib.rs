//! The stepper: the reference interpreter for the lane IR.
//!
//! A [`Machine`] is a plain value, so a clone is a checkpoint. It only runs; tracing, fault finding and counting are
//! [`Observer`]s.

mod code;
mod execute;
mod workgroup;

pub use code::{Code, Listing, Region, RegionKind};
pub use execute::{shuffle_source, subgroups};
pub use workgroup::{FINISHED, OUTSIDE, RETURNED, WAITING, Workgroup, coordinates};

use base::limits;
use base::schedule::Schedule;
use base::source::Span;
use ir::{Fences, Inst, Kernel, KernelId, MemoryId, Program, Reg, Space};
use std::rc::Rc;

/// The bytes of each buffer, by memory id. Clones share a buffer until one of them writes to it.
pub type Buffers = Vec<Rc<Vec<u8>>>;

pub trait Observer {
    fn observe(&mut self, now: &Now, event: Event);
}

impl Observer for () {
    fn observe(&mut self, _: &Now, _: Event) {}
}

impl<A: Observer, B: Observer> Observer for (&mut A, &mut B) {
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
    /// The step under way, counted from 1.
    pub step: u32,
}

impl<'a> Now<'a> {
    pub fn bytes(&self, memory: MemoryId, lane: usize) -> &'a [u8] {
        match self.program.memory(memory).space {
            Space::Buffer => &self.buffers[memory.index()],
            _ => self.group.local_bytes(self.program, memory, lane),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Stepped,
    /// The host routine has asked for a launch that the caller is to carry out.
    Launch(KernelId, [u32; 3]),
    Finished,
}

#[derive(Clone)]
pub struct Machine {
    pub program: Rc<Program>,
    pub buffers: Buffers,
    /// How many steps have been taken.
    pub steps: u32,
    /// Hand launches to the caller instead of running them.
    pub delegates: bool,
    listings: Rc<[Listing]>,
    schedule: Schedule,
    budget: u64,
    random: u64,
    host: Workgroup,
    /// The running workgroup of the current launch, and how many have been before it.
    launched: Option<(Workgroup, u32)>,
    pending: Option<(KernelId, [u32; 3])>,
    launches: u32,
    halted: bool,
}

impl Machine {
    pub fn new(program: Rc<Program>, buffers: Buffers, schedule: Schedule, budget: u64) -> Machine {
        let listings: Rc<[Listing]> = program.kernels.iter().map(Listing::new).collect();
        let host =
            Workgroup::new(&program, &listings[program.host.index()], program.host, None, [1; 3]);
        let random = if let Schedule::Random(seed) = schedule { seed.into() } else { 0 };
        let (launched, pending) = (None, None);
        Machine {
            program,
            buffers,
            steps: 0,
            delegates: false,
            listings,
            schedule,
            budget,
            random,
            host,
            launched,
            pending,
            launches: 0,
            halted: false,
        }
    }

    /// The state of the workgroup that took the last step.
    pub fn now(&self) -> Now<'_> {
        let group = self.launched.as_ref().map_or(&self.host, |(group, _)| group);
        let (kernel, listing) =
            (self.program.kernel(group.kernel), &self.listings[group.kernel.index()]);
        Now {
            program: &self.program,
            kernel,
            listing,
            group,
            buffers: &self.buffers,
            step: self.steps,
        }
    }

    /// Roughly the memory that a clone comes to hold for itself.
    pub fn bytes_held(&self) -> usize {
        let written = self.program.memories_in(Space::Buffer).filter(|(_, memory)| memory.writable);
        self.now().group.bytes_held()
            + written.map(|(_, memory)| memory.size as usize).sum::<usize>()
    }

    /// Whether a budget ran out.
    pub fn halted(&self) -> bool {
        self.halted
    }

    pub fn run(&mut self, observer: &mut dyn Observer) -> Outcome {
        std::iter::repeat_with(|| self.step(observer))
            .find(|outcome| *outcome != Outcome::Stepped)
            .unwrap_or(Outcome::Finished)
    }

    /// Runs one source statement, in the lanes whose turn it is.
    pub fn step(&mut self, observer: &mut dyn Observer) -> Outcome {
        while !self.halted {
            if let Some((kernel, grid)) = self.pending.take().filter(|(_, grid)| !grid.contains(&0))
            {
                self.launches += 1;
                if self.launches as usize > limits::LAUNCHES
                    || self.program.kernel(kernel).lanes_in_launch(grid).is_err()
                {
                    self.halted = true;
                    observer.observe(&self.now(), Event::OutOfBudget);
                } else if self.delegates {
                    return Outcome::Launch(kernel, grid);
                } else {
                    let group = Workgroup::new(
                        &self.program,
                        &self.listings[kernel.index()],
                        kernel,
                        Some(self.launches - 1),
                        grid,
                    );
                    self.launched = Some((group, 0));
                    observer.observe(&self.now(), Event::LaunchBoundary);
                    self.begin_workgroup(observer);
                }
            } else if self.advance(observer) {
                return Outcome::Stepped;
            } else if let Some((group, done)) = &mut self.launched {
                *done += 1;
                if *done < group.grid.iter().product() {
                    self.begin_workgroup(observer);
                } else {
                    self.launched = None;
                    observer.observe(&self.now(), Event::LaunchBoundary);
                }
            } else if self.pending.is_none() {
                break;
            }
        }
        Outcome::Finished
    }

    fn begin_workgroup(&mut self, observer: &mut dyn Observer) {
        if let Some((group, done)) = &mut self.launched {
            let count: u32 = group.grid.iter().product();
            group.restart(match self.schedule {
                Schedule::Reversed => count - 1 - *done,
                Schedule::Random(seed) => {
                    ((u64::from(seed) + u64::from(*done)) % u64::from(count)) as u32
                }
                _ => *done,
            });
        }
        observer.observe(&self.now(), Event::WorkgroupBegan);
    }

    /// Runs the current workgroup through its next statement. False if it ended, or asked for a launch, before one.
    fn advance(&mut self, observer: &mut dyn Observer) -> bool {
        let Machine { program, buffers, steps, .. } = self;
        let group = self.launched.as_mut().map_or(&mut self.host, |(group, _)| group);
        let (kernel, listing) =
            (program.kernel(group.kernel), &self.listings[group.kernel.index()]);
        let width = program.subgroup_size as usize;
        let unit = if listing.moves_in_subgroups { width } else { 1 };
        macro_rules! tell {
            ($event:expr) => {
                observer.observe(
                    &Now { program, kernel, listing, group, buffers, step: *steps },
                    $event,
                )
            };
        }
        let mut stepped = false;
        loop {
            if !stepped
                && !group.choose_team(self.schedule, width, unit, &mut self.random)
                && !group.pcs.iter().any(|&pc| pc < RETURNED)
            {
                return false;
            }
            let Some((mut pc, meeting)) = group.activate() else {
                let waiting =
                    group.pcs.iter().copied().min().filter(|pc| (WAITING..RETURNED).contains(pc));
                match waiting.map(|pc| &listing.code[(pc - WAITING) as usize]) {
                    Some(Code::Inst(Inst::Barrier(fences), _)) => tell!(Event::Releasing(*fences)),
                    _ if stepped => return true,
                    _ => continue,
                }
                group.release();
                continue;
            };
            // These lanes stay together until they part, stop, or catch up with others.
            let landing = loop {
                if pc >= meeting {
                    break Some(pc);
                }
                match &listing.code[pc as usize] {
                    Code::Inst(Inst::Step(_), _) if stepped => {
                        group.move_active(pc);
                        return true;
                    }
                    Code::Inst(inst, span) => {
                        match inst {
                            Inst::Step(site) => {
                                (stepped, group.site, *steps) =
                                    (true, Some(*site), steps.saturating_add(1));
                                group.spent += group.active.len().div_ceil(32) as u64;
                            }
                            Inst::Launch { kernel, workgroups } => {
                                self.pending = Some((
                                    *kernel,
                                    workgroups.map(|reg| {
                                        group.register(reg)[usize::from(group.active[0])] as u32
                                    }),
                                ));
                                group.move_active(pc + 1);
                                return stepped;
                            }
                            _ => execute::execute(inst, group, buffers, program),
                        }
                        tell!(Event::Executed(inst, *span));
                        if matches!(inst, Inst::Barrier(_)) {
                            break Some(pc | WAITING);
                        }
                        pc += 1;
                    }
                    &Code::Branch { condition, otherwise, branch } => {
                        let taken = group.branch(branch, condition, [pc + 1, otherwise]);
                        let diverged = 0 < taken && taken < group.active.len();
                        tell!(Event::Branched { condition, branch, diverged });
                        if diverged {
                            break None;
                        }
                        pc = if taken > 0 { pc + 1 } else { otherwise };
                    }
                    &Code::Jump(target) => {
                        // A loop without a statement in it must use up the budget too.
                        group.spent += u64::from(target <= pc && !stepped);
                        if target <= pc && group.spent > self.budget {
                            group.move_active(pc);
                            tell!(Event::OutOfBudget);
                            self.halted = true;
                            return stepped;
                        }
                        if target == pc && stepped {
                            group.move_active(pc);
                            return true;
                        }
                        pc = target;
                    }
                    &Code::End { returned } => {
                        break Some(if returned { RETURNED } else { FINISHED });
                    }
                }
            };
            if let Some(pc) = landing {
                group.move_active(pc);
            }
        }
    }
}
