//! Reads an exercise from its header and its files.

use super::Files;
use super::lesson::Header;
use experiment::{Experiment, SUBGROUP_SIZES, Size};
use protocol::{Budget, Exercise};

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
            trials[index][name.trim()] = value
                .trim()
                .parse()
                .map_err(|_| format!("In `sizes`: `{value}` is not a count."))?;
        }
    }
    trials.resize(trials.len().max(1), experiment.sizes.clone());
    let range = |item: &str| {
        let (name, (least, greatest)) =
            item.split_once(' ').and_then(|(name, range)| Some((name, range.split_once("..")?)))?;
        let (least, greatest) = (least.trim().parse().ok()?, greatest.trim().parse().ok()?);
        (experiment.args.contains_key(name) && least <= greatest)
            .then(|| (name.to_owned(), least, greatest))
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
                range(item).ok_or(format!(
                    "`random: {item}` must name an argument and a range, as in `values 0..99`."
                ))
            })
            .collect::<Result<_, _>>()?,
        widths: if widths.is_empty() { vec![8, 64] } else { widths },
        budgets: header.all("budget").map(budget).collect::<Result<_, String>>()?,
        unordered: header.list("unordered").map(str::to_owned).collect(),
        experiment,
    })
}
