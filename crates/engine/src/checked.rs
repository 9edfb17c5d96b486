//! A checked run on the stepper.

use crate::buffers::inputs;
use crate::compile;
use crate::reruns::Reruns;
use base::finding::{Finding, Kind};
use check::{Checks, Costs, Printed, strides};
use experiment::report::Replay;
use experiment::{Experiment, Schedule};
use front::LinkError;
use ir::Program;
use std::rc::Rc;
use step::{Buffers, Event, Grid, Machine, Now, Observer};

/// Where the stepper starts, which it may do any number of times.
#[derive(Clone)]
pub struct Start {
    pub program: Rc<Program>,
    pub buffers: Buffers,
    /// The statements that a workgroup may run.
    pub budget: u64,
    /// With a launch and a workgroup, that is all that is run.
    pub only: Option<(Grid, u32)>,
}

impl Start {
    /// That of the whole experiment, on its own inputs.
    pub fn of(experiment: &Experiment, program: &Rc<Program>) -> Result<Start, LinkError> {
        Ok(Start {
            program: Rc::clone(program),
            buffers: inputs(experiment, program)?,
            budget: experiment.step_budget(),
            only: None,
        })
    }

    /// The same, with the kernel compiled anew for subgroups of this `width`, if it can be.
    pub fn at_width(experiment: &Experiment, width: u32) -> Option<Start> {
        let experiment = Experiment { subgroup_size: Some(width), ..experiment.clone() };
        Start::of(&experiment, &compile(&experiment).ok()?).ok()
    }

    pub fn machine(&self, schedule: Schedule) -> Machine {
        let machine =
            Machine::new(Rc::clone(&self.program), self.buffers.clone(), schedule, self.budget);
        match self.only {
            Some((grid, workgroup)) => machine.only(grid, workgroup..workgroup + 1),
            None => machine,
        }
    }
}

pub struct Checked {
    /// `None` if the run did not end.
    pub outputs: Option<Buffers>,
    pub findings: Vec<Finding>,
    pub costs: Costs,
    pub printed: Vec<Printed>,
    pub replay: Option<Replay>,
    /// Those of its launches.
    pub grids: Vec<Grid>,
    pub(crate) has_competing_writes: bool,
}

impl Checked {
    pub fn first_error(&self) -> Option<&Finding> {
        self.findings.iter().find(|finding| finding.kind.is_error())
    }
}

#[derive(Default)]
struct Grids(Vec<Grid>);

impl Observer for Grids {
    #[inline]
    fn observe(&mut self, now: &Now, event: Event) {
        if let (Event::LaunchBoundary, Some(launch)) = (event, now.group.launch) {
            self.0.push(Grid { launch, kernel: now.group.kernel, size: now.group.grid });
        }
    }
}

/// One run of the experiment's own inputs, with every check on.
pub fn check_once(experiment: &Experiment, program: &Rc<Program>) -> Result<Checked, LinkError> {
    Ok(check_under(&Start::of(experiment, program)?, experiment.schedule.unwrap_or_default()))
}

pub(crate) fn check_under(start: &Start, schedule: Schedule) -> Checked {
    let program = &start.program;
    let mut checks = match start.only {
        Some(_) => Checks::for_part(program, vec![]),
        None => Checks::for_whole_run(program),
    };
    let mut grids = Grids::default();
    let mut machine = start.machine(schedule);
    machine.run(&mut (&mut checks, &mut grids));

    let mut findings = checks.findings(program);
    findings.extend(strides(program));
    findings.extend(program.kernels.iter().flat_map(|kernel| kernel.advice.clone()));
    Checked {
        findings: findings.into_iter().map(|finding| finding.located(&program.source)).collect(),
        has_competing_writes: checks.has_competing_writes(),
        outputs: (!machine.is_halted()).then_some(machine.buffers),
        costs: checks.costs,
        printed: checks.printed,
        replay: None,
        grids: grids.0,
    }
}

/// A checked run, and then runs under other schedules and widths.
pub(crate) fn check(experiment: &Experiment, start: &Start) -> Checked {
    let mut checked = check_under(start, experiment.schedule.unwrap_or_default());
    let Some(reruns) = Reruns::after(experiment, start, &checked) else { return checked };
    if checked.findings.iter().any(|finding| finding.kind == Kind::DataRace) {
        checked.replay = Some(reruns.schedules(checked.has_competing_writes));
    } else if checked.first_error().is_none() && start.only.is_none() {
        let advice = [reruns.schedule_advice(), reruns.width_advice()].into_iter().flatten();
        let advice: Vec<Finding> = advice.map(|own| own.located(&start.program.source)).collect();
        checked.findings.extend(advice);
    }
    checked
}
