//! The history of a run, from which every picture, sentence and count is derived.
//!
//! Only a line for each step is kept. Any moment is reached by replaying from the nearest checkpoint.

mod detail;
pub mod flow;

pub use detail::{Accessed, Cell, Detail, Enclosure, Noted, Wait, cells};

use flow::{Flow, Tracking};
use ir::{Inst, KernelId, MemoryId, Program, SiteId, Space};
use step::{Event, Machine, Now, Observer, Outcome};

/// Later steps are checked and counted, but cannot be visited.
pub const MOST_STEPS: usize = 300_000;
const CHECKPOINT_BYTES: usize = 96 << 20;
const MOST_WRITES: usize = 3_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub kernel: KernelId,
    pub site: SiteId,
    pub active: u16,
    pub has_barrier: bool,
    /// Whether it is the first of its workgroup.
    pub begins_workgroup: bool,
    /// Which sixty-fourths of the workgroup were active, or which lanes if there are no more than that.
    pub mask: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Write {
    pub step: u32,
    pub memory: MemoryId,
    pub offset: u32,
    pub bytes: u16,
    pub lane: u16,
}

pub struct Trace {
    /// Step `n`, counted from 1, is at `n - 1`.
    pub steps: Vec<Step>,
    /// To buffers and workgroup memory, in order.
    pub writes: Vec<Write>,
    pub flow: Flow,
    pub is_cut_short: bool,
    checkpoints: Vec<Machine>,
}

#[derive(Default)]
struct Recorder {
    steps: Vec<Step>,
    writes: Vec<Write>,
    begins_workgroup: bool,
    /// Operations of single lanes since the last checkpoint.
    work: usize,
}

impl Trace {
    pub fn record(start: Machine, show_indices: bool) -> Trace {
        let (mut machine, mut recorder, mut checkpoints) =
            (start.clone(), Recorder::default(), vec![start.clone()]);
        let mut flow =
            flow::Recorder::new(if show_indices { Tracking::Everything } else { Tracking::Data });
        let mut spacing = 100_000;
        while recorder.steps.len() < MOST_STEPS
            && machine.step(&mut (&mut recorder, &mut flow)) == Outcome::Stepped
        {
            if recorder.work > spacing {
                recorder.work = 0;
                checkpoints.push(machine.clone());
                if checkpoints.len() > 2
                    && checkpoints.len() * machine.bytes_held() > CHECKPOINT_BYTES
                {
                    (checkpoints, spacing) =
                        (checkpoints.into_iter().step_by(2).collect(), spacing * 2);
                }
            }
        }
        let mut flow = flow.finish(&machine.program);
        // A kernel that reads no data makes its values from the lane index.
        if !show_indices && !flow.has_inputs() {
            let (mut again, mut recorder) = (start, flow::Recorder::new(Tracking::Indices));
            while !recorder.is_full()
                && (again.steps as usize) < MOST_STEPS
                && again.step(&mut recorder) == Outcome::Stepped
            {}
            flow = recorder.finish(&again.program);
        }
        Trace {
            is_cut_short: recorder.steps.len() == MOST_STEPS,
            steps: recorder.steps,
            writes: recorder.writes,
            flow,
            checkpoints,
        }
    }

    pub fn program(&self) -> &Program {
        &self.checkpoints[0].program
    }

    pub fn last_step(&self) -> u32 {
        self.steps.len() as u32
    }

    /// The machine once it has taken `step` steps.
    pub fn machine_at(&self, step: u32) -> Machine {
        let mut machine =
            self.checkpoints[self.checkpoints.partition_point(|it| it.steps <= step) - 1].clone();
        while machine.steps < step && machine.step(&mut ()) == Outcome::Stepped {}
        machine
    }

    /// The machine after `step`, and all that happened in that step.
    pub fn visit(&self, step: u32) -> (Machine, Option<Detail>) {
        let mut machine = self.machine_at(step.saturating_sub(1));
        let mut watcher = detail::Watcher::default();
        if step > 0 {
            machine.step(&mut watcher);
        }
        (machine, watcher.0)
    }

    pub fn site(&self, step: &Step) -> &ir::Site {
        self.program().kernel(step.kernel).site(step.site)
    }

    /// The first step after `from` that passes `test`, or the last of all.
    pub fn find_after(&self, from: u32, test: impl Fn(&Step) -> bool) -> u32 {
        (1..)
            .zip(&self.steps)
            .skip(from as usize)
            .find(|(_, step)| test(step))
            .map_or(self.last_step(), |(number, _)| number)
    }
}

impl Observer for Recorder {
    fn observe(&mut self, now: &Now, event: Event) {
        let group = now.group;
        self.work += 24 + group.active.len();
        match event {
            Event::WorkgroupBegan | Event::LaunchBoundary => self.begins_workgroup = true,
            Event::Executed(&Inst::Step(site), _) => {
                let lanes_per_bit = group.pcs.len().div_ceil(64).next_power_of_two().ilog2();
                let mask =
                    group.active.iter().fold(0, |mask, &lane| mask | 1 << (lane >> lanes_per_bit));
                let begins_workgroup = std::mem::take(&mut self.begins_workgroup);
                self.steps.push(Step {
                    kernel: group.kernel,
                    site,
                    active: group.active.len() as u16,
                    has_barrier: false,
                    begins_workgroup,
                    mask,
                });
            }
            Event::Executed(Inst::Barrier(_), _) => {
                self.steps.last_mut().into_iter().for_each(|step| step.has_barrier = true)
            }
            Event::Executed(
                inst @ (Inst::Store { address, .. } | Inst::Atomic { address, .. }),
                _,
            ) => {
                if let Some((check::Access::Write | check::Access::Atomic, bytes)) =
                    check::access_of(now, inst)
                    && now.program.memory(address.memory).space != Space::Private
                    && self.writes.len() < MOST_WRITES
                {
                    let write = |(lane, offset)| Write {
                        step: now.step,
                        memory: address.memory,
                        offset,
                        bytes: bytes as u16,
                        lane: lane as u16,
                    };
                    self.writes.extend(group.accesses().map(write));
                }
            }
            _ => {}
        }
    }
}
