//! What the stepper shows: a checked run and its trace, of a whole experiment or of one workgroup.

use crate::checked::{Checked, Start, check, check_under};
use crate::listing::{Listing, listings};
use crate::{Failure, compile, digest};
use base::finding::Finding;
use check::Costs;
use experiment::{Experiment, SUBGROUP_SIZES, Schedule};
use ir::Program;
use std::cell::OnceCell;
use std::rc::Rc;
use step::Grid;
use trace::Trace;

pub struct Session {
    /// With the schedule that is shown.
    pub experiment: Experiment,
    pub program: Rc<Program>,
    pub checked: Checked,
    pub trace: Trace,
    start: Start,
    shows_indices: bool,
    rival: OnceCell<Trace>,
    utilisations: OnceCell<Vec<(u32, f64)>>,
    listings: OnceCell<[Listing; 2]>,
}

impl Session {
    /// All of an experiment that is no program.
    pub fn open(experiment: &Experiment, shows_indices: bool) -> Result<Session, Failure> {
        let start = Start::of(experiment, &compile(experiment)?)?;
        let mut experiment = experiment.clone();
        let mut checked = check(&experiment, &start);
        // Lock-step often hides a race, so lead with a schedule that shows it. Overlapping
        // workgroups are hard to follow, and are shown only on request.
        if let Some([wrong, _]) = checked.replay.as_ref().and_then(|replay| replay.schedules)
            && experiment.schedule.is_none()
            && wrong != Schedule::LockStep
            && !wrong.overlaps_workgroups()
        {
            experiment.schedule = Some(wrong);
            checked = Checked { replay: checked.replay, ..check_under(&start, wrong) };
        }
        Ok(Session::new(experiment, start, checked, shows_indices))
    }

    /// The one workgroup that `start` names.
    pub(crate) fn of_workgroup(
        experiment: &Experiment,
        start: Start,
        shows_indices: bool,
    ) -> Session {
        let checked = check(experiment, &start);
        Session::new(experiment.clone(), start, checked, shows_indices)
    }

    fn new(experiment: Experiment, start: Start, checked: Checked, shows_indices: bool) -> Session {
        Session {
            trace: Trace::record(
                start.machine(experiment.schedule.unwrap_or_default()),
                shows_indices,
            ),
            program: Rc::clone(&start.program),
            experiment,
            checked,
            start,
            shows_indices,
            rival: OnceCell::new(),
            utilisations: OnceCell::new(),
            listings: OnceCell::new(),
        }
    }

    pub fn findings(&self) -> &[Finding] {
        &self.checked.findings
    }

    /// The first few values of each output, if the run ended.
    pub fn digest(&self) -> Option<String> {
        Some(digest(&self.experiment, &self.program, self.checked.outputs.as_ref()?))
    }

    /// The launch and the workgroup, if it shows only one.
    pub fn only(&self) -> Option<(Grid, u32)> {
        self.start.only
    }

    /// A counter of the Cost view, or `steps` or `dropped`, by the name that lessons and budgets
    /// use.
    pub fn counter(&self, name: &str) -> Option<f64> {
        let flow = &self.trace.flow;
        match name {
            "work" => Some(flow.work.into()),
            "depth" => Some(flow.depth.into()),
            "steps" => Some(self.trace.last_step().into()),
            "dropped" => Some(flow.reduction.as_ref()?.dropped.len() as f64),
            _ => self.checked.costs.total(&self.program).counter(name),
        }
    }

    /// The wasm and the WGSL.
    pub fn listings(&self) -> &[Listing; 2] {
        self.listings.get_or_init(|| listings(&self.program))
    }

    /// The share of lanes that are active at each subgroup width. Empty for one workgroup of a run,
    /// and for a run that is too long to repeat.
    pub fn utilisations(&self) -> &[(u32, f64)] {
        const MOST_LANE_INSTRUCTIONS: u64 = 20_000_000;
        self.utilisations.get_or_init(|| {
            let cost = self.checked.costs.total(&self.program);
            let is_short =
                self.checked.outputs.is_some() && cost.lane_instructions < MOST_LANE_INSTRUCTIONS;
            if !is_short || self.only().is_some() {
                return vec![];
            }
            let at_width = |width| Some((width, self.utilisation_at(width)?));
            SUBGROUP_SIZES.into_iter().filter_map(at_width).collect()
        })
    }

    fn utilisation_at(&self, width: u32) -> Option<f64> {
        let start = Start::at_width(&self.experiment, width)?;
        let mut costs = Costs::new(&start.program);
        start.machine(self.experiment.schedule.unwrap_or_default()).run(&mut costs);
        Some(costs.total(&start.program).utilisation)
    }

    /// The other schedule of a race, and its trace.
    pub fn rival(&self) -> Option<(Schedule, &Trace)> {
        let shown = self.experiment.schedule.unwrap_or_default();
        let both = self.checked.replay.as_ref()?.schedules?;
        let other = both.into_iter().find(|&schedule| schedule != shown)?;
        let record = || Trace::record(self.start.machine(other), self.shows_indices);
        Some((other, self.rival.get_or_init(record)))
    }
}
