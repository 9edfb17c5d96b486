//! The history of a run, from which every picture, sentence and count is derived.
//!
//! A run is recorded once. That leaves a few bytes for each step, a list of writes, the [`flow`]
//! graph and some checkpoints. The interpreter is deterministic, so any moment is reached by
//! replaying from the nearest checkpoint, and a step's [`Detail`] by watching it run again.

mod cells;
mod checkpoints;
mod detail;
pub mod flow;
mod history;
mod waits;

pub use cells::{Cell, cells};
pub use detail::{Accessed, Assignment, Detail, LaneAccess, Noted, Operation};
pub use history::{Step, Write};
pub use waits::{Enclosure, EnclosureKind, Wait, Waiting};

use checkpoints::Checkpoints;
use detail::Watcher;
use flow::{Flow, Recorder, Tracking};
use history::History;
use ir::{Program, Site};
use step::{Machine, Outcome};

/// Later steps are checked and counted, but cannot be visited.
pub const MOST_STEPS: usize = 300_000;

pub struct Trace {
    /// Step `n`, counted from 1, is at `n - 1`.
    pub steps: Vec<Step>,
    /// To buffers and workgroup memory, in order.
    pub writes: Vec<Write>,
    pub flow: Flow,
    pub is_cut_short: bool,
    checkpoints: Checkpoints,
}

impl Trace {
    pub fn record(start: Machine, show_indices: bool) -> Trace {
        let tracking = if show_indices { Tracking::Everything } else { Tracking::Data };
        let mut recorder = Recorder::new(&start.program, tracking);
        let mut history = History::default();
        let mut checkpoints = Checkpoints::new(start.clone());
        let mut machine = start.clone();
        while history.steps.len() < MOST_STEPS
            && machine.step(&mut (&mut history, &mut recorder)) == Outcome::Stepped
        {
            checkpoints.add_if_due(&machine);
        }

        let mut flow = recorder.finish(&machine.program);
        if !show_indices && !flow.has_inputs() {
            flow = flow_of_indices(start);
        }
        Trace {
            is_cut_short: history.steps.len() == MOST_STEPS,
            steps: history.steps,
            writes: history.writes,
            flow,
            checkpoints,
        }
    }

    pub fn program(&self) -> &Program {
        &self.checkpoints.nearest(0).program
    }

    pub fn last_step(&self) -> u32 {
        self.steps.len() as u32
    }

    /// The step with this number, counted from 1.
    pub fn step(&self, number: u32) -> Option<&Step> {
        self.steps.get(number.checked_sub(1)? as usize)
    }

    /// The machine once it has taken `step` steps.
    pub fn machine_at(&self, step: u32) -> Machine {
        let mut machine = self.checkpoints.nearest(step).clone();
        while machine.steps < step && machine.step(&mut ()) == Outcome::Stepped {}
        machine
    }

    /// The machine after `step`, and all that happened in that step.
    pub fn visit(&self, step: u32) -> (Machine, Option<Detail>) {
        let mut machine = self.machine_at(step.saturating_sub(1));
        let mut watcher = Watcher::default();
        if step > 0 {
            machine.step(&mut watcher);
        }
        (machine, watcher.detail)
    }

    pub fn site(&self, step: &Step) -> &Site {
        self.program().kernel(step.kernel).site(step.site)
    }

    /// The first step after `from` that passes `test`, or the last of all.
    pub fn find_after(&self, from: u32, test: impl Fn(&Step) -> bool) -> u32 {
        match self.steps.iter().skip(from as usize).position(test) {
            Some(passed_over) => from + passed_over as u32 + 1,
            None => self.last_step(),
        }
    }
}

/// A kernel that reads no data makes its values from the lane index, so that is followed instead.
fn flow_of_indices(mut machine: Machine) -> Flow {
    let mut recorder = Recorder::new(&machine.program, Tracking::Indices);
    while !recorder.is_full()
        && (machine.steps as usize) < MOST_STEPS
        && machine.step(&mut recorder) == Outcome::Stepped
    {}
    recorder.finish(&machine.program)
}
