//! An exercise: what is asked for, and the inputs that it is tried on.

use super::Files;
use super::lesson::Header;
use crate::experiment::{Argument, Experiment, Language, SUBGROUP_SIZES, Size, Sizes};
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
    pub(super) fn read(header: &Header, files: &Files) -> Result<Exercise, String> {
        let experiment = Experiment::from_json(files.get("experiment.json")?)?;
        let mut trials = vec![];
        for line in header.all("sizes") {
            let (name, values) =
                line.split_once('=').filter(|(name, _)| experiment.sizes.contains_key(name.trim())).ok_or(format!(
                    "`sizes: {line}` must give values to a size of experiment.json, as in `n = 1, 31, 65`."
                ))?;
            for (index, value) in values.split(',').enumerate() {
                trials.resize(trials.len().max(index + 1), experiment.sizes.clone());
                trials[index][name.trim()] =
                    value.trim().parse().map_err(|_| format!("In `sizes`: `{value}` is not a count."))?;
            }
        }
        trials.resize(trials.len().max(1), experiment.sizes.clone());
        let range = |item: &str| {
            let (name, (least, greatest)) =
                item.split_once(' ').and_then(|(name, range)| Some((name, range.split_once("..")?)))?;
            let (least, greatest) = (least.trim().parse().ok()?, greatest.trim().parse().ok()?);
            (experiment.args.contains_key(name) && least <= greatest).then(|| (name.to_owned(), least, greatest))
        };
        let budget = |line: &str| {
            let (counter, bound) = line
                .split_once("<=")
                .or(line.split_once(">="))
                .ok_or(format!("`budget: {line}` must look like `depth <= 8`."))?;
            Ok(Budget {
                counter: counter.trim().into(),
                is_ceiling: line.contains("<="),
                bound: Size::from_text(bound),
            })
        };
        let widths: Vec<u32> = header
            .list("widths")
            .map(|width| {
                width
                    .parse()
                    .ok()
                    .filter(|width| SUBGROUP_SIZES.contains(width))
                    .ok_or("`widths` are among 4, 8, 16, 32 and 64.")
            })
            .collect::<Result<_, _>>()?;
        Ok(Exercise {
            sequential: files.get("sequential.cpp")?.into(),
            trials,
            random: header
                .list("random")
                .map(|item| {
                    range(item)
                        .ok_or(format!("`random: {item}` must name an argument and a range, as in `values 0..99`."))
                })
                .collect::<Result<_, _>>()?,
            widths: if widths.is_empty() { vec![8, 64] } else { widths },
            budgets: header.all("budget").map(budget).collect::<Result<_, String>>()?,
            unordered: header.list("unordered").map(str::to_owned).collect(),
            experiment,
        })
    }

    /// The experiment that a learner starts from, round `source`.
    pub fn with(&self, language: Language, source: &str) -> Experiment {
        let mut experiment = self.trial(&self.experiment.sizes, 0).unwrap_or(self.experiment.clone());
        (experiment.language, experiment.source, experiment.kernel) = (language, Some(source.into()), None);
        if !language.has_workgroup_size() {
            experiment.workgroup_size.clear();
        }
        experiment
    }

    /// The experiment at these sizes. Its values are distinct as far as their range allows.
    pub(super) fn trial(&self, sizes: &Sizes, seed: u64) -> Result<Experiment, String> {
        let (mut experiment, mut random) =
            (Experiment { sizes: sizes.clone(), ..self.experiment.clone() }, fastrand::Rng::with_seed(seed));
        for (name, least, greatest) in &self.random {
            let [(scalar, len)] = experiment.args[name].shape(sizes)?[..] else {
                return Err(format!("`{name}` must be of one type to be random."));
            };
            // Floats are eighths, so that sums of a few are exact and a missing one shows.
            let parts = if scalar.is_float() { 8 } else { 1 };
            let (range, mut seen) =
                (least.saturating_mul(parts)..=greatest.saturating_mul(parts), rustc_hash::FxHashSet::default());
            let mut draw = || {
                let value = (0..8)
                    .map(|_| random.i64(range.clone()))
                    .find(|&value| seen.insert(value))
                    .unwrap_or_else(|| random.i64(range.clone()));
                if scalar.is_float() { scalar.encode(value as f64 / 8.0) } else { scalar.read(&value.to_le_bytes()) }
            };
            experiment.args[name] = Argument::list(scalar, (0..len).map(|_| draw()));
        }
        Ok(experiment)
    }
}
