//! An open experiment: its checked run, its trace, and the frames drawn from them.

use super::{Pane, Picture, Scene, View, Viewing, compiled, cost, flow, lanes, memory, sentence, tuple};
use crate::check::{Cost, Printed};
use crate::engine::{self, Checked, Replay};
use crate::experiment::{Experiment, Schedule};
use crate::finding::Finding;
use crate::front::Failure;
use crate::ir::Program;
use crate::source::Span;
use crate::step::{Buffers, Machine};
use crate::trace::{Step, Trace, cells};
use serde::{Deserialize, Serialize};
use std::cell::OnceCell;
use std::rc::Rc;

pub struct Session {
    /// With the schedule that is shown.
    pub experiment: Experiment,
    pub program: Rc<Program>,
    pub checked: Checked,
    pub trace: Trace,
    pub(super) inputs: Buffers,
    shows_indices: bool,
    rival: OnceCell<Option<Trace>>,
    pub(super) utilisations: OnceCell<Vec<(u32, f64)>>,
    pub(super) listings: OnceCell<[compiled::Listing; 2]>,
}

/// What the page shows of a whole run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub steps: u32,
    pub is_cut_short: bool,
    pub schedule: Schedule,
    pub replay: Option<Replay>,
    /// For each stretch of the timeline: the share of lanes active, and whether it is a barrier.
    pub bars: Vec<(f32, bool)>,
    pub lines: Vec<(u32, Cost)>,
    pub has_calls: bool,
    /// The outputs, shortly.
    pub result: Option<String>,
    pub launch: String,
    /// The first lines that `printf` printed.
    pub printed: Vec<Printed>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub step: u32,
    pub sentence: String,
    pub statement: Option<Span>,
    /// The part of it that is open as bits.
    pub part: Option<Span>,
    /// For each variable in scope, what to say when the pointer rests on its name.
    pub hovers: Vec<(String, String)>,
    pub pictures: Vec<Picture>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Seek {
    Barrier,
    /// The next step that is not inside a call made from here.
    Over,
    /// The next step on any of these lines.
    Lines(Vec<u32>),
    /// The next step on this line, starting again from the top if there is none.
    Line(u32),
}

impl Session {
    pub fn open(experiment: &Experiment, shows_indices: bool) -> Result<Session, Failure> {
        let program = engine::compile(experiment)?;
        let (mut experiment, inputs) = (experiment.clone(), engine::inputs(experiment, &program)?);
        let mut checked = engine::check(&experiment, &program, &inputs);
        // Lock-step often hides a race, so lead with a schedule that shows it.
        let leading = checked.replay.as_ref().and_then(|replay| replay.schedules).map(|[wrong, _]| wrong);
        if experiment.schedule.is_none() && leading.is_some_and(|wrong| wrong != Schedule::LockStep) {
            experiment.schedule = leading;
            let replay = checked.replay;
            checked = engine::check_once_on(&experiment, &program, &inputs);
            checked.replay = replay;
        }
        let start = Machine::new(
            Rc::clone(&program),
            inputs.clone(),
            experiment.schedule.unwrap_or_default(),
            experiment.step_budget(),
        );
        let (trace, (rival, utilisations, listings)) = (Trace::record(start, shows_indices), Default::default());
        Ok(Session { experiment, program, checked, trace, inputs, shows_indices, rival, utilisations, listings })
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

    pub fn summary(&self) -> Summary {
        const MOST_BARS: usize = 120;
        let (steps, program) = (&self.trace.steps, &self.program);
        let share = |step: &Step| f32::from(step.active) / program.kernel(step.kernel).lanes() as f32;
        let count = steps.len().min(MOST_BARS);
        let stretches = (0..count).map(|bar| &steps[bar * steps.len() / count..(bar + 1) * steps.len() / count]);
        let launches = self.experiment.dispatches().unwrap_or_default();
        let launch = match (&launches[..], program.device_kernels().next()) {
            _ if !self.experiment.language.has_grid() => "launched by the source".into(),
            ([only], Some((_, kernel))) => {
                format!(
                    "{} × {}",
                    crate::words::count(
                        only.workgroups.iter().map(|&axis| u64::from(axis)).product::<u64>(),
                        "workgroup"
                    ),
                    crate::words::count(kernel.lanes(), "lane")
                )
            }
            _ => format!("{} launches", launches.len()),
        };
        Summary {
            steps: self.trace.last_step(),
            is_cut_short: self.trace.is_cut_short,
            schedule: self.experiment.schedule.unwrap_or_default(),
            replay: self.checked.replay.clone(),
            bars: stretches
                .map(|steps| {
                    (
                        steps.iter().map(share).sum::<f32>() / steps.len() as f32,
                        steps.iter().all(|step| step.has_barrier),
                    )
                })
                .collect(),
            lines: self.checked.costs.by_line(program),
            has_calls: program.kernels.iter().flat_map(|kernel| &kernel.sites).any(|site| !site.calls.is_empty()),
            result: self.checked.outputs.as_ref().map(|outputs| engine::digest(&self.experiment, program, outputs)),
            launch,
            printed: self.checked.printed.iter().take(200).cloned().collect(),
        }
    }

    pub fn seek(&self, from: u32, seek: &Seek) -> u32 {
        let trace = &self.trace;
        let line = |step: &Step| self.program.source.line(trace.site(step).span);
        match seek {
            Seek::Barrier => trace.find_after(from, |step| step.has_barrier),
            Seek::Over => {
                let depth = from
                    .checked_sub(1)
                    .and_then(|index| trace.steps.get(index as usize))
                    .map_or(0, |step| trace.site(step).calls.len());
                trace.find_after(from, |step| trace.site(step).calls.len() <= depth)
            }
            Seek::Lines(lines) => trace.find_after(from, |step| lines.contains(&line(step))),
            Seek::Line(wanted) => {
                let found = [from, 0].map(|start| trace.find_after(start, |step| line(step) == *wanted));
                found
                    .into_iter()
                    .find(|&step| step != from && step > 0 && line(&trace.steps[step as usize - 1]) == *wanted)
                    .unwrap_or(from)
            }
        }
    }

    /// The other schedule of a race, and its trace.
    pub(super) fn rival(&self) -> Option<(Schedule, &Trace)> {
        let shown = self.experiment.schedule.unwrap_or_default();
        let schedule = self.checked.replay.as_ref()?.schedules?.into_iter().find(|&schedule| schedule != shown)?;
        let start =
            || Machine::new(Rc::clone(&self.program), self.inputs.clone(), schedule, self.experiment.step_budget());
        Some((schedule, self.rival.get_or_init(|| Some(Trace::record(start(), self.shows_indices))).as_ref()?))
    }

    pub fn frame(&self, viewing: &Viewing, panes: &[Pane]) -> Frame {
        let viewing = &Viewing { step: viewing.step.min(self.trace.last_step()), ..viewing.clone() };
        let (machine, detail) = self.trace.visit(viewing.step);
        let (now, detail) = (machine.now(), detail.as_ref());
        let first_active = detail.map_or(0, |detail| detail.active[0]);
        let lane = viewing.lane.filter(|&lane| lane < now.kernel.lanes()).unwrap_or(first_active);
        let scene = Scene { session: self, viewing, now, detail, lane };
        let draw = |pane: &Pane| match pane.view {
            View::Flow | View::Rival => flow::draw(&scene, pane),
            View::Lanes => lanes::draw(&scene),
            View::Memory if viewing.as_table => super::table::memory(&scene),
            View::Memory => memory::draw(&scene, pane),
            View::Cost => cost::draw(&scene),
            View::Compiled => compiled::draw(&scene, pane),
            View::Scale => Picture::default(),
        };
        let notes = detail.iter().flat_map(|detail| &detail.notes);
        Frame {
            step: viewing.step,
            sentence: sentence::describe(&scene),
            statement: detail.map(|detail| now.kernel.site(detail.site).span),
            part: notes.map(|note| note.span).find(|&span| Some(self.program.source.quote(span)) == viewing.value),
            hovers: hovers(&scene),
            pictures: panes.iter().map(draw).collect(),
        }
    }
}

fn hovers(scene: &Scene) -> Vec<(String, String)> {
    let cells = scene.detail.map(|detail| cells(&scene.now, detail.site)).unwrap_or_default();
    let describe = |cells: &[crate::trace::Cell]| {
        let value = tuple(cells.iter().map(|cell| scene.show(cell.scalar, cell.lanes[scene.lane as usize])).collect());
        let is_uniform = cells.iter().all(|cell| cell.lanes.iter().all(|bits| *bits == cell.lanes[0]));
        (
            cells[0].variable.clone(),
            if is_uniform { format!("{value} in every lane") } else { format!("{value} in lane {}", scene.lane) },
        )
    };
    cells.chunk_by(|a, b| a.variable == b.variable).map(describe).collect()
}
