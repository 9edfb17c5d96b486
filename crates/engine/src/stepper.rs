//! A checked run on the stepper, and the further runs that show whether its result could have been another.

use super::{Difference, Replay, Verdict, compare, compile, inputs};
use base::finding::{Finding, Kind};
use base::source::Span;
use check::{Checks, Costs, Printed, strides};
use experiment::{Experiment, SUBGROUP_SIZES, Schedule};
use ir::{AtomicOp, Builder, Inst, Op, Program, Stmt, for_each_stmt, simplify};
use std::rc::Rc;
use step::{Buffers, Machine};

const SCHEDULES: [Schedule; 9] = {
    use Schedule::*;
    [
        LockStep,
        Reversed,
        WarpByWarp,
        Random(1),
        Random(2),
        Random(3),
        Random(4),
        Random(5),
        Random(6),
    ]
};
/// Further runs are made only while they stay within this many operations of single lanes in all.
const RERUN_BUDGET: u64 = 4_000_000;

pub struct Checked {
    /// `None` if the run did not end.
    pub outputs: Option<Buffers>,
    pub findings: Vec<Finding>,
    pub costs: Costs,
    pub printed: Vec<Printed>,
    pub replay: Option<Replay>,
    has_competing_writes: bool,
}

impl Checked {
    pub fn first_error(&self) -> Option<&Finding> {
        self.findings.iter().find(|finding| finding.kind.is_error())
    }
}

/// One run of the experiment's own inputs, with every check on.
pub fn check_once(experiment: &Experiment, program: &Rc<Program>) -> Result<Checked, String> {
    Ok(check_once_on(experiment, program, &inputs(experiment, program)?))
}

/// The same, for inputs that are already made.
pub fn check_once_on(experiment: &Experiment, program: &Rc<Program>, inputs: &Buffers) -> Checked {
    let schedule = experiment.schedule.unwrap_or_default();
    let mut machine =
        Machine::new(Rc::clone(program), inputs.clone(), schedule, experiment.step_budget());
    let mut checks = Checks::new(program);
    machine.run(&mut checks);
    let advice = strides(program)
        .into_iter()
        .chain(program.kernels.iter().flat_map(|kernel| kernel.advice.clone()));
    Checked {
        findings: checks
            .findings(program)
            .into_iter()
            .chain(advice)
            .map(|it| it.located(&program.source))
            .collect(),
        has_competing_writes: checks.has_competing_writes(),
        outputs: (!machine.halted()).then_some(machine.buffers),
        costs: checks.costs,
        printed: checks.printed,
        replay: None,
    }
}

/// The same, then runs under other schedules and widths.
pub fn check(experiment: &Experiment, program: &Rc<Program>, inputs: &Buffers) -> Checked {
    let mut checked = check_once_on(experiment, program, inputs);
    if let Some(outputs) = &checked.outputs {
        let affordable =
            (RERUN_BUDGET / checked.costs.total(program).lane_instructions.max(1)) as usize;
        let reruns = Reruns {
            experiment,
            program,
            inputs,
            outputs,
            schedule: experiment.schedule.unwrap_or_default(),
            affordable,
        };
        if checked.findings.iter().any(|finding| finding.kind == Kind::DataRace) {
            checked.replay = Some(reruns.schedules(checked.has_competing_writes));
        } else if checked.first_error().is_none() {
            let advice = reruns.schedule_advice().into_iter().chain(reruns.width_advice());
            checked.findings.extend(advice.map(|finding| finding.located(&program.source)));
        }
    }
    checked
}

struct Reruns<'a> {
    experiment: &'a Experiment,
    program: &'a Rc<Program>,
    inputs: &'a Buffers,
    outputs: &'a Buffers,
    schedule: Schedule,
    affordable: usize,
}

impl Reruns<'_> {
    fn difference(
        &self,
        program: Rc<Program>,
        inputs: Buffers,
        schedule: Schedule,
    ) -> Option<Difference> {
        let mut machine = Machine::new(program, inputs, schedule, self.experiment.step_budget());
        machine.run(&mut ());
        match compare(self.experiment, self.program, self.outputs, &machine.buffers) {
            Verdict::Differs(difference) if !machine.halted() => Some(difference),
            _ => None,
        }
    }

    fn schedules(&self, lock_step_is_wrong: bool) -> Replay {
        let mut replay = Replay { tried: 1, schedules: None, difference: None };
        for other in
            SCHEDULES.into_iter().filter(|&other| other != self.schedule).take(self.affordable)
        {
            replay.tried += 1;
            if let Some(mut difference) =
                self.difference(Rc::clone(self.program), self.inputs.clone(), other)
            {
                let mut schedules = [self.schedule, other];
                if (self.schedule == Schedule::LockStep) != lock_step_is_wrong {
                    schedules.reverse();
                    difference.values.reverse();
                }
                return Replay {
                    schedules: Some(schedules),
                    difference: Some(difference),
                    ..replay
                };
            }
        }
        replay
    }

    /// The first instruction that passes `test`, once those whose results nothing needs are gone.
    fn find(&self, test: impl Fn(&Inst, &dyn Fn(ir::Reg) -> bool) -> bool) -> Option<Span> {
        self.program
            .kernels
            .iter()
            .filter(|kernel| ir::any_inst(&kernel.body, |inst| test(inst, &|_| true)))
            .find_map(|kernel| {
                let (mut builder, body) =
                    Builder::reopen(self.program.memories.clone(), kernel.clone());
                simplify::simplify(&mut builder, body, simplify::Aim::Legibility);
                let (mut used, mut found) = (vec![], None);
                for_each_stmt(&builder.kernel.body, &mut |stmt| used.extend(stmt.operands()));
                for_each_stmt(&builder.kernel.body, &mut |stmt| match stmt {
                    Stmt::Inst(inst, span) if test(inst, &|reg| used.contains(&reg)) => {
                        found = found.or(Some(*span))
                    }
                    _ => {}
                });
                found
            })
    }

    fn schedule_advice(&self) -> Option<Finding> {
        let span =
            self.find(|inst, is_used| match *inst {
                Inst::Atomic {
                    to,
                    op:
                        AtomicOp::Update(
                            Op::Add | Op::Sub | Op::And | Op::Or | Op::Xor | Op::Min | Op::Max,
                        ),
                    ..
                } => is_used(to),
                Inst::Atomic { op, .. } => op != AtomicOp::Load,
                _ => false,
            })?;
        let Replay { schedules, difference, .. } =
            self.schedules(self.schedule == Schedule::LockStep);
        let ([first, second], Difference { element, values: [a, b] }) =
            (schedules?.map(Schedule::name), difference?);
        let message = format!(
            "Nothing races, but `{element}` is {a} under one schedule ({first}) and {b} under another ({second})."
        );
        Some(
            Finding::new(Kind::ScheduleDependent, message)
                .help("Atomics take turns in no fixed order. If the order matters, compute positions with a scan.")
                .label(span, ""),
        )
    }

    fn width_advice(&self) -> Option<Finding> {
        let span = self.find(|inst, _| matches!(inst, Inst::Collective { .. }))?;
        // A CUDA warp has 32 lanes on all hardware.
        let varies = self.experiment.language != experiment::Language::Cuda;
        let own = self.program.subgroup_size;
        SUBGROUP_SIZES.into_iter().filter(|&width| varies && width != own).take(self.affordable).find_map(|width| {
            let experiment = Experiment { subgroup_size: Some(width), ..self.experiment.clone() };
            let program =
                compile(&experiment).ok().filter(|program| program.memories.len() == self.program.memories.len())?;
            let inputs = inputs(&experiment, &program).ok()?;
            let Difference { element, values: [a, b] } = self.difference(program, inputs, self.schedule)?;
            let message = format!("`{element}` is {a} when {own} lanes move together, but {b} when {width} do.");
            Some(
                Finding::new(Kind::WidthDependent, message)
                    .help("The width differs between devices. Read it in the kernel instead of assuming it.")
                    .label(span, ""),
            )
        })
    }
}
