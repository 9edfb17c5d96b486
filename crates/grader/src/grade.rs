//! Marks a kernel against an exercise, on the stepper.

use base::source::Source;
use base::{limits, words};
use engine::Session;
use engine::{self, Verdict};
use engine::{Failure, Unit};
use experiment::Role;
use experiment::{Argument, Experiment, Language, Schedule, Size};
use indexmap::IndexMap;
use protocol::{Exercise, Failing, Grade};

fn not_compiled(failure: Failure) -> Grade {
    match failure {
        Failure::Kernel(findings) => Grade::of(&findings[0]),
        Failure::Experiment(reason) => reason.into(),
    }
}

pub struct Grader {
    exercise: Exercise,
    /// Each input, smallest first, with the bytes of its right outputs.
    trials: Vec<(Experiment, IndexMap<String, Vec<u8>>)>,
}

impl Grader {
    /// The error is the exercise's fault.
    pub fn new(exercise: &Exercise) -> Result<Grader, String> {
        let seeded = (1..).zip(exercise.trials.iter().flat_map(|sizes| [sizes; 2]));
        let trials = seeded.map(|(seed, sizes)| {
            exercise.trial(sizes, seed).and_then(|trial| {
                Ok((trial.clone(), engine::sequential(&exercise.sequential, &trial)?))
            })
        });
        Ok(Grader { exercise: exercise.clone(), trials: trials.collect::<Result<_, _>>()? })
    }

    pub fn grade(&self, language: Language, source: &str) -> Grade {
        match self.try_all(language, source) {
            Ok(runs) => Grade::new(
                "passed",
                format!(
                    "Right in all {}, with no fault{}.",
                    words::count(runs, "run"),
                    if self.exercise.budgets.is_empty() { "" } else { " and within budget" }
                ),
            ),
            Err(grade) => grade,
        }
    }

    fn try_all(&self, language: Language, source: &str) -> Result<usize, Grade> {
        let (own, mut runs, mut over_budget) = (self.exercise.experiment.width(), 0, None);
        // A CUDA warp has 32 lanes on all hardware.
        let others = if language == Language::Cuda { &[32][..] } else { &self.exercise.widths };
        for (index, (trial, wanted)) in self.trials.iter().enumerate() {
            let plain = self.fitted(Experiment {
                language,
                source: Some(source.into()),
                kernel: None,
                step_limit: Some(limits::GRADED_STEPS),
                ..trial.clone()
            })?;
            let settings = match index % 2 {
                0 => vec![(Schedule::LockStep, if language == Language::Cuda { 32 } else { own })],
                _ => [Schedule::Reversed, Schedule::Random(index as u32)]
                    .into_iter()
                    .cycle()
                    .zip(others.iter().copied().cycle())
                    .take(others.len().max(2))
                    .collect(),
            };
            for (schedule, width) in settings {
                let experiment = Experiment {
                    schedule: Some(schedule),
                    subgroup_size: Some(width),
                    ..plain.clone()
                };
                self.try_one(&experiment, wanted)?;
                runs += 1;
                if schedule == Schedule::LockStep && over_budget.is_none() {
                    over_budget = self.within_budget(&experiment).err();
                }
            }
        }
        over_budget.map_or(Ok(runs), Err)
    }

    /// Gives the kernel's parameters their arguments: by name, and those with other names in order.
    fn fitted(&self, mut experiment: Experiment) -> Result<Experiment, Grade> {
        let source = Source::new(experiment.text());
        let unit = Unit::parse(&experiment, &source)
            .map_err(|failure| not_compiled(failure.located(&source)))?;
        if experiment.launches.is_empty() {
            let entries = unit.entries();
            experiment.entry = entries
                .iter()
                .find(|&entry| Some(entry) == experiment.entry.as_ref())
                .or(entries.last())
                .cloned();
            let interface = unit
                .interface(&experiment.first_setup()?)
                .map_err(|failure| not_compiled(failure.located(&source)))?;
            let is_named = |name: &String| {
                interface.parameters.iter().any(|parameter| parameter.name == *name)
            };
            let (mut spare, mut bind) = (
                experiment
                    .args
                    .keys()
                    .filter(|name| !is_named(name))
                    .cloned()
                    .collect::<Vec<_>>()
                    .into_iter(),
                IndexMap::new(),
            );
            let lanes =
                experiment.first_setup()?.workgroup_size.map_or(1, |size| size.iter().product());
            for parameter in interface
                .parameters
                .iter()
                .filter(|it| !self.exercise.experiment.args.contains_key(&it.name))
            {
                if parameter.role == Role::Local {
                    experiment.args.insert(
                        parameter.name.clone(),
                        Argument::filled(parameter.ty.scalar(), (2 * lanes).into(), None),
                    );
                } else {
                    bind.extend(spare.next().map(|argument| (parameter.name.clone(), argument)));
                }
            }
            experiment.shared_bytes = experiment
                .shared_bytes
                .or(interface.needs_shared_bytes.then(|| Size::from(8 * lanes)));
            experiment.launches.extend(
                (!bind.is_empty()).then(|| experiment::Launch { bind, ..Default::default() }),
            );
        }
        Ok(experiment)
    }

    fn try_one(
        &self,
        experiment: &Experiment,
        wanted: &IndexMap<String, Vec<u8>>,
    ) -> Result<(), Grade> {
        let program = engine::compile(experiment).map_err(not_compiled)?;
        let checked = engine::check_once(experiment, &program)?;
        let failing = |mut grade: Grade, step, lane, element| {
            grade.message = format!("{}{}", conditions(experiment), grade.message);
            Grade {
                failing: Some(
                    Failing { experiment: experiment.clone(), step, lane, element }.into(),
                ),
                ..grade
            }
        };
        if let Some(finding) = checked.first_error() {
            let first = finding.first.clone().unwrap_or_default();
            return Err(failing(
                Grade::of(finding),
                finding.first.as_ref().map(|first| first.step),
                first.lanes.first().copied(),
                first.element,
            ));
        }
        let mut got = checked.outputs.unwrap_or_default();
        let mut right = got.clone();
        for (name, bytes) in wanted {
            let found = engine::results(&program).find(|(_, memory, _)| memory.name == *name);
            let (id, memory, _) = found
                .ok_or(Grade::new("wrong-output", format!("The kernel never writes `{name}`.")))?;
            right[id.index()] = bytes.clone().into();
            for buffers in [&mut got, &mut right]
                .into_iter()
                .filter(|_| self.exercise.unordered.contains(name))
            {
                let mut cells: Vec<&[u8]> =
                    buffers[id.index()].chunks(memory.ty.scalar().size() as usize).collect();
                cells.sort_by(|a, b| a.iter().rev().cmp(b.iter().rev()));
                buffers[id.index()] = cells.concat().into();
            }
        }
        let Verdict::Differs(engine::Difference { element, values: [wrong, right] }) =
            engine::compare(experiment, &program, &got, &right)
        else {
            return Ok(());
        };
        let trace = Session::open(experiment, false).map_err(not_compiled)?.trace;
        let write = trace.writes.iter().rfind(|write| {
            (0..write.bytes.into())
                .any(|byte| program.memory(write.memory).element(write.offset + byte, 1) == element)
        });
        let order = if self.exercise.unordered.iter().any(|name| element.starts_with(name)) {
            "once both are sorted, "
        } else {
            ""
        };
        let message = format!(
            "{order}`{element}` is {wrong}, but should be {right}.{}",
            if write.is_none() { " No lane writes it." } else { "" }
        );
        Err(failing(
            Grade::new("wrong-output", message),
            write.map(|write| write.step),
            write.map(|write| write.lane.into()),
            Some(element),
        ))
    }

    fn within_budget(&self, experiment: &Experiment) -> Result<(), Grade> {
        let Some(session) = (!self.exercise.budgets.is_empty())
            .then(|| Session::open(experiment, false))
            .transpose()
            .map_err(not_compiled)?
        else {
            return Ok(());
        };
        for budget in &self.exercise.budgets {
            let value = session.counter(&budget.counter).ok_or(format!(
                "The exercise's budget names `{}`, which is not a counter.",
                budget.counter
            ))?;
            let bound = budget.bound.value(&experiment.sizes).map_err(String::from)?;
            if if budget.is_ceiling { value > bound } else { value < bound } {
                let (name, limit) = (
                    budget.counter.replace('_', " "),
                    if budget.is_ceiling { "at most" } else { "at least" },
                );
                let [value, bound] = [value, bound].map(|number| (number * 100.0).round() / 100.0);
                let message = format!(
                    "The outputs are right, but the budget for {name} is {limit} {bound}. {}this kernel has {value}.",
                    conditions(experiment)
                );
                return Err(Grade {
                    failing: Some(
                        Failing {
                            experiment: experiment.clone(),
                            step: None,
                            lane: None,
                            element: None,
                        }
                        .into(),
                    ),
                    ..Grade::new("over-budget", message)
                });
            }
        }
        Ok(())
    }
}

/// Such as "With n = 65 (width 8, reversed): ".
fn conditions(experiment: &Experiment) -> String {
    let sizes: Vec<String> =
        experiment.sizes.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    let sizes = if sizes.is_empty() { "seeded inputs".into() } else { words::list(&sizes) };
    format!(
        "With {sizes} (width {}, {}): ",
        experiment.width(),
        experiment.schedule.unwrap_or_default().name()
    )
}
