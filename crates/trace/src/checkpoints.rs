//! Copies of the machine to replay from.
//!
//! They are spaced by work rather than by steps, so that a replay takes about as long whatever the
//! size of the workgroup. When they outgrow their budget, every other one is dropped and the
//! spacing doubles.

use step::Machine;

const MOST_BYTES: usize = 96 << 20;
/// In operations of single lanes.
const FIRST_SPACING: u64 = 100_000;

pub(crate) struct Checkpoints {
    /// In order. The first is the start of the run.
    machines: Vec<Machine>,
    spacing: u64,
}

impl Checkpoints {
    pub fn new(start: Machine) -> Checkpoints {
        Checkpoints { machines: vec![start], spacing: FIRST_SPACING }
    }

    pub fn add_if_due(&mut self, machine: &Machine) {
        if machine.work - self.nearest(machine.steps).work <= self.spacing {
            return;
        }
        self.machines.push(machine.clone());
        let count = self.machines.len();
        if count > 2 && count * machine.bytes_held() > MOST_BYTES {
            self.machines = std::mem::take(&mut self.machines).into_iter().step_by(2).collect();
            self.spacing *= 2;
        }
    }

    /// The last one that has taken no more than `step` steps.
    pub fn nearest(&self, step: u32) -> &Machine {
        let first_later = self.machines.partition_point(|machine| machine.steps <= step);
        &self.machines[first_later - 1]
    }
}
