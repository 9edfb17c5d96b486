//! The plain sequential answer: C++ without lanes, run on an experiment's arguments.

use super::{Verdict, check_once, compare, compile, digest, inputs, results};
use experiment::{Experiment, Language};
use indexmap::IndexMap;
use ir::Program;
use step::Buffers;

/// The bytes of each argument that the last function of `source` can write, once it has run.
pub fn sequential(
    source: &str,
    experiment: &Experiment,
) -> Result<IndexMap<String, Vec<u8>>, String> {
    let Experiment { sizes, args, overrides, .. } = experiment.clone();
    let experiment =
        Experiment { sizes, args, overrides, ..Experiment::new(Language::Amp, source) };
    let failed =
        |reason: &str| format!("The sequential version cannot run on these inputs. {reason}");
    let program = compile(&experiment).map_err(|failure| failed(&failure.to_string()))?;
    let checked = check_once(&experiment, &program)?;
    match (checked.first_error(), &checked.outputs) {
        (None, Some(outputs)) => Ok(results(&program)
            .map(|(id, memory, _)| (memory.name.clone(), outputs[id.index()].to_vec()))
            .collect()),
        (error, _) => Err(failed(error.map_or("", |error| &error.message))),
    }
}

/// The sequential answer, shortly, and how `outputs` compare with it.
pub fn against_sequential(
    source: &str,
    experiment: &Experiment,
    program: &Program,
    outputs: Option<&Buffers>,
) -> Result<(String, Option<Verdict>), String> {
    let (answers, mut right) = (
        sequential(source, experiment)?,
        outputs.cloned().map_or_else(|| inputs(experiment, program), Ok)?,
    );
    let mut shown = program.clone();
    for (id, memory, _) in results(program) {
        match answers.get(&memory.name) {
            Some(bytes) => right[id.index()] = bytes.clone().into(),
            None => shown.memories[id.index()].writable = false,
        }
    }
    if results(&shown).next().is_none() {
        return Err("The sequential version writes none of this kernel's outputs.".into());
    }
    Ok((
        digest(experiment, &shown, &right),
        outputs.map(|outputs| compare(experiment, program, outputs, &right)),
    ))
}
