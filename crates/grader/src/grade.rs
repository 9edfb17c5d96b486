//! Marks a kernel against an exercise, on the stepper.
//!
//! The exercise's sizes are tried smallest first, so that the first failure is the easiest to
//! study. Each size gets two sets of inputs. One runs in lock-step at the exercise's own subgroup
//! width, and is also held to the budgets. The other runs under other schedules and widths, which
//! catches a kernel that is right only by luck. Being over budget is reported only once every run
//! has proved right.

use crate::fault::Fault;
use crate::outputs::{self, RightOutputs};
use crate::{bind, budget};
use base::{limits, words};
use experiment::{Experiment, Language, Schedule};
use protocol::{Exercise, Grade, Reason, TrialError};

pub struct Grader {
    exercise: Exercise,
    /// Smallest first.
    trials: Vec<Trial>,
}

/// Why an exercise cannot mark anything. This is its author's fault.
#[derive(Debug, thiserror::Error)]
pub enum ExerciseError {
    #[error(transparent)]
    Inputs(#[from] TrialError),
    /// With the engine's sentence.
    #[error("{0}")]
    Sequential(String),
}

struct Trial {
    inputs: Experiment,
    right_outputs: RightOutputs,
    ordering: Ordering,
}

#[derive(Clone, Copy)]
enum Ordering {
    LockStep,
    /// Reversed and random, by turns.
    Shuffled {
        seed: u32,
    },
}

/// How one run of a trial is carried out.
struct Setting {
    schedule: Schedule,
    width: u32,
}

impl Grader {
    pub fn new(exercise: &Exercise) -> Result<Grader, ExerciseError> {
        let mut trials = Vec::new();
        for sizes in &exercise.trials {
            let shuffled = Ordering::Shuffled { seed: trials.len() as u32 + 1 };
            for ordering in [Ordering::LockStep, shuffled] {
                let inputs = exercise.trial(sizes, trials.len() as u64 + 1)?;
                let right_outputs = engine::sequential(&exercise.sequential, &inputs)
                    .map_err(|error| ExerciseError::Sequential(error.to_string()))?;
                trials.push(Trial { inputs, right_outputs, ordering });
            }
        }
        Ok(Grader { exercise: exercise.clone(), trials })
    }

    pub fn grade(&self, language: Language, source: &str) -> Grade {
        match self.run_trials(language, source) {
            Ok(runs) => {
                let runs = words::count(runs, "run");
                let has_budgets = !self.exercise.budgets.is_empty();
                let budget = if has_budgets { " and within budget" } else { "" };
                Grade::new(Reason::Passed, format!("Right in all {runs}, with no fault{budget}."))
            }
            Err(fault) => fault.into_grade(),
        }
    }

    /// Returns the number of runs.
    fn run_trials(&self, language: Language, source: &str) -> Result<usize, Fault> {
        let mut runs = 0;
        let mut within_budget = Ok(());
        for trial in &self.trials {
            let mut experiment = Experiment {
                language,
                source: Some(source.to_owned()),
                kernel: None,
                step_limit: Some(limits::GRADED_STEPS),
                ..trial.inputs.clone()
            };
            bind::fit_to_kernel(&mut experiment)?;
            for Setting { schedule, width } in self.settings(language, trial.ordering) {
                experiment.schedule = Some(schedule);
                experiment.subgroup_size = Some(width);
                outputs::check(&experiment, &trial.right_outputs, &self.exercise.unordered)?;
                runs += 1;
                if schedule == Schedule::LockStep && within_budget.is_ok() {
                    within_budget = budget::check(&experiment, &self.exercise.budgets);
                }
            }
        }
        within_budget?;
        Ok(runs)
    }

    fn settings(&self, language: Language, ordering: Ordering) -> Vec<Setting> {
        /// A CUDA warp has this many lanes on all hardware.
        const WARP: u32 = 32;
        let is_cuda = language == Language::Cuda;
        match ordering {
            Ordering::LockStep => {
                let width = if is_cuda { WARP } else { self.exercise.experiment.width() };
                vec![Setting { schedule: Schedule::LockStep, width }]
            }
            Ordering::Shuffled { seed } => {
                let schedules = [Schedule::Reversed, Schedule::Random(seed)];
                let widths: &[u32] = if is_cuda { &[WARP] } else { &self.exercise.widths };
                // Every schedule and every width is tried, though not every pair.
                let count = schedules.len().max(widths.len());
                let pairs = schedules.iter().cycle().zip(widths.iter().cycle());
                pairs.take(count).map(|(&schedule, &width)| Setting { schedule, width }).collect()
            }
        }
    }
}
