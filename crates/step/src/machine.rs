//! A run: the host routine, and the launch that it waits for.

use crate::residents::Residents;
use crate::statement::{Runner, Stop};
use crate::team::Dice;
use crate::{Buffers, Event, FINISHED, Listing, Now, Observer, Workgroup};
use base::limits;
use base::schedule::Schedule;
use ir::{KernelId, Program, Space};
use std::ops::Range;
use std::rc::Rc;

/// The workgroups of one launch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// How many launches came before it.
    pub launch: u32,
    pub kernel: KernelId,
    pub size: [u32; 3],
}

impl Grid {
    /// The indices of all its workgroups, which count along x first.
    pub fn workgroups(&self) -> Range<u32> {
        0..self.size.iter().product()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Stepped,
    Finished,
}

#[derive(Clone)]
pub struct Machine {
    pub program: Rc<Program>,
    pub buffers: Buffers,
    /// How many steps have been taken.
    pub steps: u32,
    /// Roughly what they took, in operations of single lanes.
    pub work: u64,
    listings: Rc<[Listing]>,
    schedule: Schedule,
    /// The statements that one workgroup may run.
    budget: u64,
    dice: Dice,
    host: Workgroup,
    launches: u32,
    /// A launch that has been asked for, and which of its workgroups to run.
    pending: Option<(Grid, Range<u32>)>,
    running: Option<Residents>,
    is_halted: bool,
}

impl Machine {
    /// Runs the program's host routine, and every launch that it makes.
    pub fn new(program: Rc<Program>, buffers: Buffers, schedule: Schedule, budget: u64) -> Machine {
        let listings: Rc<[Listing]> = program.kernels.iter().map(Listing::new).collect();
        let host = Workgroup::new(&program, program.host, &listings[program.host.index()]);
        Machine {
            program,
            buffers,
            steps: 0,
            work: 0,
            listings,
            schedule,
            budget,
            dice: Dice::for_schedule(schedule),
            host,
            launches: 0,
            pending: None,
            running: None,
            is_halted: false,
        }
    }

    /// Makes a new machine run these workgroups of one launch instead, and nothing else.
    pub fn only(mut self, grid: Grid, workgroups: Range<u32>) -> Machine {
        self.host.pcs.fill(FINISHED);
        self.pending = Some((grid, workgroups));
        self
    }

    /// The state of the workgroup that took the last step.
    pub fn now(&self) -> Now<'_> {
        let group = self.running.as_ref().map_or(&self.host, Residents::current);
        Now {
            program: &self.program,
            kernel: self.program.kernel(group.kernel),
            listing: &self.listings[group.kernel.index()],
            group,
            buffers: &self.buffers,
            step: self.steps,
        }
    }

    /// Roughly the memory that a clone comes to hold for itself.
    pub fn bytes_held(&self) -> usize {
        let workgroups = self.running.as_ref().map_or(1, Residents::count);
        let mut bytes = workgroups * self.now().group.bytes_held();
        for (_, buffer) in self.program.memories_in(Space::Buffer) {
            if buffer.writable {
                bytes += buffer.size as usize;
            }
        }
        bytes
    }

    /// Whether a budget ran out.
    pub fn is_halted(&self) -> bool {
        self.is_halted
    }

    pub fn run(&mut self, observer: &mut dyn Observer) {
        while self.step(observer) == Outcome::Stepped {}
    }

    /// Runs the host routine up to its next launch, and leaves that to the caller.
    pub fn run_host(&mut self) -> Option<Grid> {
        while !self.is_halted {
            if let Some((grid, _)) = self.pending.take() {
                return Some(grid);
            }
            if self.host.has_ended() {
                break;
            }
            self.advance(&mut ());
        }
        None
    }

    /// Runs one source statement, in the lanes whose turn it is.
    pub fn step(&mut self, observer: &mut dyn Observer) -> Outcome {
        if let Some(residents) = &mut self.running {
            residents.pass_turn(&mut self.dice);
        }
        while !self.is_halted {
            if let Some((grid, workgroups)) = self.pending.take() {
                self.begin_launch(grid, workgroups, observer);
            } else if self.advance(observer) {
                return Outcome::Stepped;
            } else if self.running.is_some() {
                self.end_workgroup(observer);
            } else if self.pending.is_none() && self.host.has_ended() {
                break;
            }
        }
        Outcome::Finished
    }

    /// How many workgroups of the running launch have run to their end.
    pub fn ended_workgroups(&self) -> u32 {
        self.running.as_ref().map_or(0, Residents::ended)
    }

    /// Whether some workgroup of the running launch has taken a step, and has more to take.
    pub fn is_inside_a_workgroup(&self) -> bool {
        self.running.as_ref().is_some_and(Residents::any_is_under_way)
    }

    /// Goes on with these `workgroups` of `grid`, once something else has run those in between and
    /// left these `buffers`. Observers take them for part of the same launch.
    pub fn resume_at(
        &mut self,
        grid: Grid,
        workgroups: Range<u32>,
        buffers: Buffers,
        observer: &mut dyn Observer,
    ) {
        self.buffers = buffers;
        self.running = Some(self.residents_for(grid, workgroups));
        observer.observe(&self.now(), Event::WorkgroupsSkipped);
        self.admit_workgroups(observer);
    }

    fn residents_for(&self, grid: Grid, workgroups: Range<u32>) -> Residents {
        let listing = &self.listings[grid.kernel.index()];
        let mut first = Workgroup::new(&self.program, grid.kernel, listing);
        first.launch = Some(grid.launch);
        first.grid = grid.size;
        Residents::new(first, workgroups, self.schedule)
    }

    fn begin_launch(&mut self, grid: Grid, workgroups: Range<u32>, observer: &mut dyn Observer) {
        self.running = Some(self.residents_for(grid, workgroups));
        observer.observe(&self.now(), Event::LaunchBoundary);
        self.admit_workgroups(observer);
    }

    fn admit_workgroups(&mut self, observer: &mut dyn Observer) {
        while self.running.as_mut().is_some_and(Residents::admit) {
            observer.observe(&self.now(), Event::WorkgroupBegan);
        }
        if let Some(residents) = &mut self.running {
            residents.pass_turn(&mut self.dice);
        }
    }

    fn end_workgroup(&mut self, observer: &mut dyn Observer) {
        let Some(residents) = &mut self.running else { return };
        if residents.replace_current() {
            observer.observe(&self.now(), Event::WorkgroupBegan);
        } else if residents.count() > 1 {
            residents.retire_current();
        } else {
            self.running = None;
            observer.observe(&self.now(), Event::LaunchBoundary);
        }
    }

    /// Runs the current workgroup through its next statement. False if it got to none.
    fn advance(&mut self, observer: &mut dyn Observer) -> bool {
        let group = self.running.as_mut().map_or(&mut self.host, Residents::current_mut);
        let mut runner = Runner {
            program: &self.program,
            kernel: self.program.kernel(group.kernel),
            listing: &self.listings[group.kernel.index()],
            group,
            buffers: &mut self.buffers,
            steps: &mut self.steps,
            work: &mut self.work,
            budget: self.budget,
            observer,
            has_stepped: false,
        };
        let stop = runner.run_statement(self.schedule, &mut self.dice);
        let has_stepped = runner.has_stepped;
        match stop {
            Stop::Done => {}
            Stop::OutOfBudget => self.is_halted = true,
            Stop::Launch { kernel, size } => self.ask_for_launch(kernel, size, observer),
        }
        has_stepped
    }

    fn ask_for_launch(&mut self, kernel: KernelId, size: [u32; 3], observer: &mut dyn Observer) {
        if size.contains(&0) {
            return;
        }
        let grid = Grid { launch: self.launches, kernel, size };
        self.launches += 1;
        let is_too_wide = self.program.kernel(kernel).lanes_in_launch(size).is_err();
        if is_too_wide || self.launches as usize > limits::LAUNCHES {
            self.is_halted = true;
            observer.observe(&self.now(), Event::OutOfBudget);
        } else {
            self.pending = Some((grid, grid.workgroups()));
        }
    }
}
