//! Reads an exercise from its header and its files.

use crate::files::SEQUENTIAL;
use crate::header::Header;
use crate::{Error, Files};
use experiment::{Experiment, SUBGROUP_SIZES, Size, Sizes};
use protocol::{Budget, Exercise, RandomArgument};

const DEFAULT_WIDTHS: [u32; 2] = [8, 64];

pub(crate) fn read(header: &Header, files: &Files) -> Result<Exercise, Error> {
    let experiment =
        Experiment::from_json(files.get("experiment.json")?).map_err(Error::ExerciseExperiment)?;
    let trials = read_trials(header, &experiment.sizes)?;
    let widths = read_widths(header)?;
    let sequential = files.get(SEQUENTIAL)?.to_owned();
    let random = read_random(header, &experiment)?;
    let budgets = header.values("budget").map(read_budget).collect::<Result<_, _>>()?;
    let unordered = header.items("unordered").map(str::to_owned).collect();
    Ok(Exercise { experiment, sequential, trials, random, widths, budgets, unordered })
}

/// Each line, such as `n = 1, 31, 65`, gives one size its value in the first trials. Elsewhere a
/// size keeps its value from `defaults`.
fn read_trials(header: &Header, defaults: &Sizes) -> Result<Vec<Sizes>, Error> {
    let mut trials = vec![defaults.clone()];
    for line in header.values("sizes") {
        let (name, values) = match line.split_once('=') {
            Some((name, values)) if defaults.contains_key(name.trim()) => (name.trim(), values),
            _ => return Err(Error::MalformedSizes { line: line.to_owned() }),
        };
        for (index, text) in values.split(',').enumerate() {
            let Ok(value) = text.trim().parse() else {
                return Err(Error::SizeNotACount { text: text.to_owned() });
            };
            if index == trials.len() {
                trials.push(defaults.clone());
            }
            trials[index][name] = value;
        }
    }
    Ok(trials)
}

fn read_widths(header: &Header) -> Result<Vec<u32>, Error> {
    let mut widths = Vec::new();
    for item in header.items("widths") {
        match item.parse() {
            Ok(width) if SUBGROUP_SIZES.contains(&width) => widths.push(width),
            _ => return Err(Error::UnknownWidth),
        }
    }
    Ok(if widths.is_empty() { DEFAULT_WIDTHS.to_vec() } else { widths })
}

fn read_random(header: &Header, experiment: &Experiment) -> Result<Vec<RandomArgument>, Error> {
    let mut arguments = Vec::new();
    for item in header.items("random") {
        match read_range(item) {
            Some(argument) if experiment.args.contains_key(&argument.name) => {
                arguments.push(argument);
            }
            _ => return Err(Error::MalformedRandom { item: item.to_owned() }),
        }
    }
    Ok(arguments)
}

/// `values 0..99`.
fn read_range(item: &str) -> Option<RandomArgument> {
    let (name, range) = item.split_once(' ')?;
    let (least, greatest) = range.split_once("..")?;
    let least = least.trim().parse().ok()?;
    let greatest = greatest.trim().parse().ok()?;
    if least > greatest {
        return None;
    }
    Some(RandomArgument { name: name.to_owned(), least, greatest })
}

/// `depth <= 8` or `utilisation >= 0.9`.
fn read_budget(line: &str) -> Result<Budget, Error> {
    let ceiling = line.split_once("<=");
    let Some((counter, bound)) = ceiling.or(line.split_once(">=")) else {
        return Err(Error::MalformedBudget { line: line.to_owned() });
    };
    Ok(Budget {
        counter: counter.trim().to_owned(),
        is_ceiling: ceiling.is_some(),
        bound: Size::from_text(bound),
    })
}
