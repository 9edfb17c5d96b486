//! An open experiment: its checked run and its trace.

use crate::listing::{Listing, listings};
use crate::{Checked, Failure};
use base::finding::Finding;
use check::Costs;
use experiment::{Experiment, SUBGROUP_SIZES, Schedule};
use ir::Program;
use std::cell::OnceCell;
use std::rc::Rc;
use step::{Buffers, Machine};
use trace::Trace;

pub struct Session {
    /// With the schedule that is shown.
    pub experiment: Experiment,
    pub program: Rc<Program>,
    pub checked: Checked,
    pub trace: Trace,
    inputs: Buffers,
    shows_indices: bool,
    rival: OnceCell<Option<Trace>>,
    utilisations: OnceCell<Vec<(u32, f64)>>,
    listings: OnceCell<[Listing; 2]>,
}

impl Session {
    pub fn open(experiment: &Experiment, shows_indices: bool) -> Result<Session, Failure> {
        let program = crate::compile(experiment)?;
        let (mut experiment, inputs) = (experiment.clone(), crate::inputs(experiment, &program)?);
        let mut checked = crate::check(&experiment, &program, &inputs);
        // Lock-step often hides a race, so lead with a schedule that shows it.
        let leading =
            checked.replay.as_ref().and_then(|replay| replay.schedules).map(|[wrong, _]| wrong);
        if experiment.schedule.is_none() && leading.is_some_and(|wrong| wrong != Schedule::LockStep)
        {
            experiment.schedule = leading;
            let replay = checked.replay;
            checked = crate::check_once_on(&experiment, &program, &inputs);
            checked.replay = replay;
        }
        let start = Machine::new(
            Rc::clone(&program),
            inputs.clone(),
            experiment.schedule.unwrap_or_default(),
            experiment.step_budget(),
        );
        let (trace, (rival, utilisations, listings)) =
            (Trace::record(start, shows_indices), Default::default());
        Ok(Session {
            experiment,
            program,
            checked,
            trace,
            inputs,
            shows_indices,
            rival,
            utilisations,
            listings,
        })
    }

    pub fn findings(&self) -> &[Finding] {
        &self.checked.findings
    }

    /// A counter of the Cost view, or `steps` or `dropped`, by the name that lessons and budgets use.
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

    /// The share of lanes that are active at each subgroup width. Empty for a run that is too long
    /// to repeat.
    pub fn utilisations(&self) -> &[(u32, f64)] {
        const MOST_LANE_INSTRUCTIONS: u64 = 20_000_000;
        let measure = |width: u32| {
            let experiment = Experiment { subgroup_size: Some(width), ..self.experiment.clone() };
            let program = crate::compile(&experiment).ok()?;
            let inputs = crate::inputs(&experiment, &program).ok()?;
            let mut costs = Costs::new(&program);
            Machine::new(
                program.clone(),
                inputs,
                experiment.schedule.unwrap_or_default(),
                experiment.step_budget(),
            )
            .run(&mut costs);
            Some((width, costs.total(&program).utilisation))
        };
        let is_short = self.checked.outputs.is_some()
            && self.checked.costs.total(&self.program).lane_instructions < MOST_LANE_INSTRUCTIONS;
        self.utilisations.get_or_init(|| {
            SUBGROUP_SIZES.into_iter().filter(|_| is_short).filter_map(measure).collect()
        })
    }

    /// The other schedule of a race, and its trace.
    pub fn rival(&self) -> Option<(Schedule, &Trace)> {
        let shown = self.experiment.schedule.unwrap_or_default();
        let schedule = self
            .checked
            .replay
            .as_ref()?
            .schedules?
            .into_iter()
            .find(|&schedule| schedule != shown)?;
        let start = || {
            Machine::new(
                Rc::clone(&self.program),
                self.inputs.clone(),
                schedule,
                self.experiment.step_budget(),
            )
        };
        Some((
            schedule,
            self.rival.get_or_init(|| Some(Trace::record(start(), self.shows_indices))).as_ref()?,
        ))
    }
}
