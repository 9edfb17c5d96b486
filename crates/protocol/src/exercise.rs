//! An exercise: what is asked for, and the inputs that it is tried on.

use experiment::{Argument, Experiment, Language, Size, Sizes};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exercise {
    /// The arguments and the launch. Its kernel is replaced by the one being marked.
    pub experiment: Experiment,
    /// Plain C++ that gives the right outputs.
    pub sequential: String,
    /// The sizes to try, smallest first.
    pub trials: Vec<Sizes>,
    /// The arguments that get seeded values, each with the least and the greatest.
    pub random: Vec<(String, i64, i64)>,
    pub widths: Vec<u32>,
    pub budgets: Vec<Budget>,
    /// Outputs whose values may come in any order.
    pub unordered: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    pub counter: String,
    pub is_ceiling: bool,
    pub bound: Size,
}

impl Exercise {
    /// The experiment that a learner starts from, round `source`.
    pub fn with(&self, language: Language, source: &str) -> Experiment {
        let mut experiment =
            self.trial(&self.experiment.sizes, 0).unwrap_or(self.experiment.clone());
        (experiment.language, experiment.source, experiment.kernel) =
            (language, Some(source.into()), None);
        if !language.has_workgroup_size() {
            experiment.workgroup_size.clear();
        }
        experiment
    }

    /// The experiment at these sizes. Its values are distinct as far as their range allows.
    pub fn trial(&self, sizes: &Sizes, seed: u64) -> Result<Experiment, String> {
        let (mut experiment, mut random) = (
            Experiment { sizes: sizes.clone(), ..self.experiment.clone() },
            fastrand::Rng::with_seed(seed),
        );
        for (name, least, greatest) in &self.random {
            let [(scalar, len)] = experiment.args[name].shape(sizes)?[..] else {
                return Err(format!("`{name}` must be of one type to be random."));
            };
            // Floats are eighths, so that sums of a few are exact and a missing one shows.
            let parts = if scalar.is_float() { 8 } else { 1 };
            let (range, mut seen) = (
                least.saturating_mul(parts)..=greatest.saturating_mul(parts),
                rustc_hash::FxHashSet::default(),
            );
            let mut draw = || {
                let value = (0..8)
                    .map(|_| random.i64(range.clone()))
                    .find(|&value| seen.insert(value))
                    .unwrap_or_else(|| random.i64(range.clone()));
                if scalar.is_float() {
                    scalar.encode(value as f64 / 8.0)
                } else {
                    scalar.read(&value.to_le_bytes())
                }
            };
            experiment.args[name] = Argument::list(scalar, (0..len).map(|_| draw()));
        }
        Ok(experiment)
    }
}
