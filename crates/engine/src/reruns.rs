//! Further runs on the stepper, which show whether a result could have been another.

use crate::checked::{Checked, Start};
use crate::compare;
use base::finding::{Finding, Kind};
use base::source::Span;
use experiment::report::{Difference, Replay, Verdict};
use experiment::{Experiment, SUBGROUP_SIZES, Schedule};
use ir::{AtomicOp, Builder, Inst, Op, Reg, Stmt, any_inst, for_each_stmt, simplify};
use rustc_hash::FxHashSet;
use step::Buffers;

/// In the order in which they are tried. The last three matter only with several workgroups.
const SCHEDULES: [Schedule; 12] = [
    Schedule::LockStep,
    Schedule::Reversed,
    Schedule::WarpByWarp,
    Schedule::Random(1),
    Schedule::Random(2),
    Schedule::Random(3),
    Schedule::Random(4),
    Schedule::Random(5),
    Schedule::Random(6),
    Schedule::Overlapping,
    Schedule::Interleaved(1),
    Schedule::Interleaved(2),
];
/// Further runs are made only while they stay within this many operations of single lanes in all.
const BUDGET: u64 = 4_000_000;

pub(crate) struct Reruns<'a> {
    experiment: &'a Experiment,
    start: &'a Start,
    /// Those of the first run.
    outputs: &'a Buffers,
    schedule: Schedule,
    has_several_workgroups: bool,
    /// How many more runs the budget allows.
    affordable: usize,
}

impl<'a> Reruns<'a> {
    /// `None` if the `first` run did not end.
    pub fn after(experiment: &'a Experiment, start: &'a Start, first: &'a Checked) -> Option<Self> {
        let operations = first.costs.total(&start.program).lane_instructions;
        let has_wide_grid = first.grids.iter().any(|grid| grid.workgroups().len() > 1);
        Some(Reruns {
            experiment,
            start,
            outputs: first.outputs.as_ref()?,
            schedule: experiment.schedule.unwrap_or_default(),
            has_several_workgroups: has_wide_grid && start.only.is_none(),
            affordable: (BUDGET / operations.max(1)) as usize,
        })
    }

    fn difference(&self, start: &Start, schedule: Schedule) -> Option<Difference> {
        let mut machine = start.machine(schedule);
        machine.run(&mut ());
        match compare(self.experiment, &self.start.program, self.outputs, &machine.buffers) {
            Verdict::Differs(difference) if !machine.is_halted() => Some(difference),
            _ => None,
        }
    }

    /// Looks for a schedule that ends differently.
    pub fn schedules(&self, lock_step_is_wrong: bool) -> Replay {
        let is_new = |other: &Schedule| {
            *other != self.schedule && (self.has_several_workgroups || !other.overlaps_workgroups())
        };
        let mut tried = 1;
        for other in SCHEDULES.into_iter().filter(is_new).take(self.affordable) {
            tried += 1;
            let Some(mut difference) = self.difference(self.start, other) else { continue };
            let mut schedules = [self.schedule, other];
            // A result that changes only when workgroups overlap is right while they do not.
            let own_is_wrong = (self.schedule == Schedule::LockStep) == lock_step_is_wrong
                && !other.overlaps_workgroups();
            if !own_is_wrong {
                schedules.reverse();
                difference.values.reverse();
            }
            return Replay { tried, schedules: Some(schedules), difference: Some(difference) };
        }
        Replay { tried, schedules: None, difference: None }
    }

    /// The first instruction that passes `test`, once those whose results nothing needs are gone.
    /// The test is told whether the instruction's result is used.
    fn find(&self, test: impl Fn(&Inst, bool) -> bool) -> Option<Span> {
        let program = &self.start.program;
        for kernel in &program.kernels {
            if !any_inst(&kernel.body, |inst| test(inst, true)) {
                continue;
            }
            let (mut builder, body) = Builder::reopen(program.memories.clone(), kernel.clone());
            simplify::simplify(&mut builder, body, simplify::Aim::Legibility);
            let mut used: FxHashSet<Reg> = FxHashSet::default();
            for_each_stmt(&builder.kernel.body, &mut |stmt| used.extend(stmt.operands()));
            let mut found = None;
            for_each_stmt(&builder.kernel.body, &mut |stmt| {
                if let Stmt::Inst(inst, span) = stmt
                    && test(inst, inst.results().iter().any(|result| used.contains(result)))
                {
                    found.get_or_insert(*span);
                }
            });
            if found.is_some() {
                return found;
            }
        }
        None
    }

    pub fn schedule_advice(&self) -> Option<Finding> {
        let span = self.find(shows_order)?;
        let replay = self.schedules(self.schedule == Schedule::LockStep);
        let [first, second] = replay.schedules?.map(Schedule::name);
        let Difference { element, values: [in_first, in_second] } = replay.difference?;
        let message = format!(
            "Nothing races, but `{element}` is {in_first} under one schedule ({first}) and \
             {in_second} under another ({second})."
        );
        let help = "Atomics take turns in no fixed order. If the order matters, compute positions \
                    with a scan.";
        Some(Finding::new(Kind::ScheduleDependent, message).help(help).label(span, ""))
    }

    pub fn width_advice(&self) -> Option<Finding> {
        if !self.start.program.rules.width_varies {
            return None;
        }
        let span = self.find(|inst, _| matches!(inst, Inst::Collective { .. }))?;
        let own = self.start.program.subgroup_size;
        let mut others =
            SUBGROUP_SIZES.into_iter().filter(|&width| width != own).take(self.affordable);
        let (width, difference) = others.find_map(|width| Some((width, self.at_width(width)?)))?;
        let Difference { element, values: [at_own, at_other] } = difference;
        let message = format!(
            "`{element}` is {at_own} when {own} lanes move together, but {at_other} when {width} \
             do."
        );
        let help =
            "The width differs between devices. Read it in the kernel instead of assuming it.";
        Some(Finding::new(Kind::WidthDependent, message).help(help).label(span, ""))
    }

    fn at_width(&self, width: u32) -> Option<Difference> {
        let start = Start::at_width(self.experiment, width)?;
        // Buffers are compared by their ids.
        if start.program.memories.len() != self.start.program.memories.len() {
            return None;
        }
        self.difference(&start, self.schedule)
    }
}

/// Whether the order in which lanes come to `inst` can change anything.
fn shows_order(inst: &Inst, is_used: bool) -> bool {
    use Op::{Add, And, Max, Min, Or, Sub, Xor};
    match inst {
        Inst::Atomic { op: AtomicOp::Update(Add | Sub | And | Or | Xor | Min | Max), .. } => {
            is_used
        }
        Inst::Atomic { op, .. } => *op != AtomicOp::Load,
        _ => false,
    }
}
