//! An exercise: what is asked for, and the inputs that it is tried on.

use base::scalar::Scalar;
use experiment::{Argument, Experiment, Language, Size, Sizes};
use fastrand::Rng;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exercise {
    /// The arguments and the launch. Its kernel is replaced by the one being marked.
    pub experiment: Experiment,
    /// Plain C++ that gives the right outputs.
    pub sequential: String,
    /// The sizes to try, smallest first.
    pub trials: Vec<Sizes>,
    pub random: Vec<RandomArgument>,
    /// The subgroup widths to try beside the experiment's own.
    pub widths: Vec<u32>,
    pub budgets: Vec<Budget>,
    /// Outputs whose values may come in any order.
    pub unordered: Vec<String>,
}

/// An argument that gets seeded values. It travels as `[name, least, greatest]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "(String, i64, i64)", into = "(String, i64, i64)")]
pub struct RandomArgument {
    pub name: String,
    pub least: i64,
    pub greatest: i64,
}

/// A bound on one of the Cost view's counters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    pub counter: String,
    /// Whether the counter must stay at or below the bound, rather than at or above it.
    pub is_ceiling: bool,
    pub bound: Size,
}

/// Why an exercise has no inputs at some sizes.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TrialError {
    #[error("`{argument}` must be of one type to be random.")]
    MixedTypes { argument: String },
    #[error(transparent)]
    Experiment(#[from] experiment::Error),
}

impl Exercise {
    /// The experiment that a learner starts from, round `source`.
    pub fn with(&self, language: Language, source: &str) -> Experiment {
        let first_trial = self.trial(&self.experiment.sizes, 0);
        let mut experiment = first_trial.unwrap_or_else(|_| self.experiment.clone());
        experiment.language = language;
        experiment.source = Some(source.to_owned());
        experiment.kernel = None;
        if !language.has_workgroup_size() {
            experiment.workgroup_size.clear();
        }
        experiment
    }

    /// The experiment at these sizes. Its values are distinct as far as their range allows.
    pub fn trial(&self, sizes: &Sizes, seed: u64) -> Result<Experiment, TrialError> {
        let mut experiment = Experiment { sizes: sizes.clone(), ..self.experiment.clone() };
        let mut generator = Rng::with_seed(seed);
        for random in &self.random {
            let argument = &mut experiment.args[&random.name];
            let [(scalar, len)] = argument.shape(sizes)?[..] else {
                return Err(TrialError::MixedTypes { argument: random.name.clone() });
            };
            *argument = random.draw(scalar, len, &mut generator);
        }
        Ok(experiment)
    }
}

impl RandomArgument {
    fn draw(&self, scalar: Scalar, len: u32, generator: &mut Rng) -> Argument {
        // Floats are eighths, so that sums of a few are exact and a missing one shows.
        let denominator = if scalar.is_float() { 8 } else { 1 };
        let least = self.least.saturating_mul(denominator);
        let greatest = self.greatest.saturating_mul(denominator);
        let mut seen = FxHashSet::default();
        let values = (0..len).map(|_| {
            let numerator = draw_unseen(generator, least..=greatest, &mut seen);
            if scalar.is_float() {
                scalar.encode(numerator as f64 / denominator as f64)
            } else {
                scalar.read(&numerator.to_le_bytes())
            }
        });
        Argument::list(scalar, values)
    }
}

/// Settles for a repeat after a few tries, since the range may be smaller than the buffer.
fn draw_unseen(generator: &mut Rng, range: RangeInclusive<i64>, seen: &mut FxHashSet<i64>) -> i64 {
    const TRIES: usize = 8;
    for _ in 0..TRIES {
        let value = generator.i64(range.clone());
        if seen.insert(value) {
            return value;
        }
    }
    generator.i64(range)
}

impl From<(String, i64, i64)> for RandomArgument {
    fn from((name, least, greatest): (String, i64, i64)) -> RandomArgument {
        RandomArgument { name, least, greatest }
    }
}

impl From<RandomArgument> for (String, i64, i64) {
    fn from(argument: RandomArgument) -> (String, i64, i64) {
        (argument.name, argument.least, argument.greatest)
    }
}
