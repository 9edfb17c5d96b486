//! Checks as much of a program's launches as can be afforded, while SIMD128 gives the results.
//!
//! The stepper starts each launch on a copy of its buffers, with an allowance of work. If it gets
//! to the end, its results stand. Otherwise they are dropped, SIMD128 runs all the workgroups but
//! the last, and the stepper checks that one too, since the edge of the data is where most faults
//! are.
//!
//! A launch may use half of what its kernel has left, so each kernel's first launches are checked
//! most, and a long loop of launches is not checked for ever. Work is counted, not timed, so the
//! same program always gets the same verdict.

use crate::Error;
use crate::device::{Device, Launched};
use crate::heap::Heap;
use crate::launch::{Binding, Launch, Snapshot};
use base::finding::Kind;
use base::limits;
use check::{Checks, Findings, PartlyWritten};
use experiment::Schedule;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::rc::Rc;
use step::{Machine, Outcome};

/// All in the stepper's unit of work, which is about one operation of one lane.
const KERNEL_ALLOWANCE: u64 = 192_000_000;
const PROGRAM_ALLOWANCE: u64 = 288_000_000;
/// What a kernel's first launch may use, however much went on other kernels.
const LEAST_FIRST_ALLOWANCE: u64 = 4_000_000;
/// What it takes to set up a launch, and how many bytes are copied for a unit.
const WORK_PER_LAUNCH: u64 = 20_000;
const BYTES_PER_UNIT: u64 = 16;
/// Snapshots save running the program again when a launch is opened.
const MOST_SNAPSHOT_BYTES: u64 = 128 << 20;

pub(crate) struct Checker {
    pub findings: Findings,
    /// For each launch, how many of its workgroups were checked to their end.
    pub checked: Vec<u32>,
    pub snapshots: BTreeMap<u32, Snapshot>,
    schedule: Schedule,
    /// The launch that is about to be opened, if any is.
    wanted: Option<u32>,
    snapshot_bytes: u64,
    spent: u64,
    spent_by_kernel: FxHashMap<String, u64>,
}

impl Checker {
    /// It keeps snapshots only if some launch is `wanted`.
    pub fn new(schedule: Schedule, wanted: Option<u32>) -> Checker {
        Checker {
            findings: Findings::default(),
            checked: vec![],
            snapshots: BTreeMap::new(),
            schedule,
            wanted,
            snapshot_bytes: 0,
            spent: 0,
            spent_by_kernel: FxHashMap::default(),
        }
    }

    /// The work that the stepper may do, once the launch's buffers have been copied for it.
    fn allowance(&self, launch: &Launch) -> u64 {
        let overall = PROGRAM_ALLOWANCE.saturating_sub(self.spent) / 2;
        let copying = work_to_set_up(launch);
        match self.spent_by_kernel.get(&launch.kernel().name) {
            _ if launch.bytes() > limits::STEPPED_LAUNCH_BYTES => 0,
            None => overall.clamp(LEAST_FIRST_ALLOWANCE, KERNEL_ALLOWANCE / 2),
            Some(&spent) => {
                overall.min(KERNEL_ALLOWANCE.saturating_sub(spent) / 2).saturating_sub(copying)
            }
        }
    }

    pub async fn run(
        &mut self,
        launch: &Launch,
        device: &mut Device,
        heap: &mut Heap,
    ) -> Result<Launched, Error> {
        let allowance = self.allowance(launch);
        self.keep_snapshot(launch, allowance > 0, heap).await?;
        if allowance == 0 {
            self.checked.push(0);
            return device.run(launch, launch.grid.workgroups(), heap).await;
        }

        let mut partly_written = vec![];
        for &Binding { memory, allocation, .. } in launch.bindings.iter() {
            let written = heap.written(allocation);
            if !written.covers(0..heap.size(allocation)) {
                let history = heap.history(allocation).cloned();
                partly_written.push(PartlyWritten { memory, written: written.clone(), history });
            }
        }
        let checks = Checks::for_part(&launch.program, partly_written);
        let buffers = launch.buffers(heap).await?;
        // A loop without a statement never returns from a step, so the machine needs a budget too.
        let machine =
            Machine::new(Rc::clone(&launch.program), buffers, self.schedule, allowance / 8);
        let machine = machine.only(launch.grid, launch.grid.workgroups());
        let mut sampling = Sampling { launch, machine, checks, checked: 0 };
        let launched = sampling.run(allowance, self.schedule, device, heap).await?;

        let work = sampling.machine.work + work_to_set_up(launch);
        self.spent += work;
        *self.spent_by_kernel.entry(launch.kernel().name.clone()).or_default() += work;
        self.checked.push(sampling.checked);
        self.take_findings(launch, &sampling.checks);
        Ok(launched)
    }

    async fn keep_snapshot(
        &mut self,
        launch: &Launch,
        is_cheap: bool,
        heap: &mut Heap,
    ) -> Result<(), Error> {
        let Some(wanted) = self.wanted else { return Ok(()) };
        let has_room = self.snapshot_bytes + launch.bytes() <= MOST_SNAPSHOT_BYTES;
        let is_wanted =
            wanted == launch.grid.launch && launch.bytes() <= limits::STEPPED_LAUNCH_BYTES;
        if is_wanted || (is_cheap && has_room) {
            self.snapshot_bytes += launch.bytes();
            self.snapshots.insert(launch.grid.launch, Snapshot::take(launch, heap).await?);
        }
        Ok(())
    }

    fn take_findings(&mut self, launch: &Launch, checks: &Checks) {
        for mut finding in checks.findings(&launch.program) {
            // Whether a loop ends is for SIMD128 to say, which has far more patience.
            if finding.kind == Kind::StepLimit {
                continue;
            }
            // A program is stepped one workgroup at a time.
            if let Some(moment) = &mut finding.first {
                moment.step = moment.position.map_or(0, |position| position.step);
            }
            self.findings.add(finding);
        }
        for advice in &launch.kernel().advice {
            self.findings.add(advice.clone());
        }
    }
}

fn work_to_set_up(launch: &Launch) -> u64 {
    WORK_PER_LAUNCH + launch.bytes() / BYTES_PER_UNIT
}

/// The stepper's share of one launch.
struct Sampling<'a> {
    launch: &'a Launch,
    machine: Machine,
    checks: Checks,
    /// How many workgroups it has run to their end.
    checked: u32,
}

#[derive(PartialEq)]
enum Progress {
    Finished,
    BetweenWorkgroups,
    Abandoned,
}

impl Sampling<'_> {
    async fn run(
        &mut self,
        allowance: u64,
        schedule: Schedule,
        device: &mut Device,
        heap: &mut Heap,
    ) -> Result<Launched, Error> {
        let launch = self.launch;
        let all = launch.grid.workgroups();
        let progress = self.step_within(allowance, all.end);
        if progress == Progress::Finished && self.checks.printed.len() < limits::PRINTED_LINES {
            for binding in launch.written() {
                heap.replace(
                    binding.allocation,
                    Rc::clone(&self.machine.buffers[binding.memory.index()]),
                );
            }
            let printed = self.checks.printed.iter().map(|line| line.text.as_str()).collect();
            return Ok(Launched { printed, runaway: None });
        }
        self.machine.buffers.clear();

        let is_in_order = matches!(schedule, Schedule::LockStep | Schedule::WarpByWarp);
        if progress != Progress::BetweenWorkgroups || !is_in_order {
            return device.run(launch, all, heap).await;
        }
        let last = all.end - 1..all.end;
        let most = device.run(launch, 0..last.start, heap).await?;
        if most.runaway.is_some() {
            return Ok(most);
        }
        let buffers = launch.buffers(heap).await?;
        self.machine.resume_at(launch.grid, last.clone(), buffers, &mut self.checks);
        self.step_within(allowance, 1);
        let rest = device.run(launch, last, heap).await?;
        Ok(Launched { printed: most.printed + &rest.printed, runaway: rest.runaway })
    }

    /// Runs the machine's `count` workgroups. Past the `allowance` it begins no more, and at twice
    /// that it gives up on those under way.
    fn step_within(&mut self, allowance: u64, count: u32) -> Progress {
        let machine = &mut self.machine;
        let work_before = machine.work;
        let progress = loop {
            let outcome = machine.step(&mut self.checks);
            let work = machine.work - work_before;
            if machine.is_halted() || work > 2 * allowance {
                break Progress::Abandoned;
            } else if outcome == Outcome::Finished {
                self.checked += count;
                return Progress::Finished;
            } else if work > allowance
                && !machine.is_inside_a_workgroup()
                && machine.ended_workgroups() + 1 < count
            {
                break Progress::BetweenWorkgroups;
            }
        };
        self.checked += machine.ended_workgroups();
        progress
    }
}
