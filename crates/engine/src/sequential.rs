//! The plain sequential answer: C++ without lanes, run on an experiment's arguments.

use crate::{Verdict, check_once, compare, compile, digest, inputs, results};
use experiment::{Experiment, Language};
use front::{Failure, LinkError};
use indexmap::IndexMap;
use ir::Program;
use step::Buffers;

#[derive(Debug, thiserror::Error)]
pub enum SequentialError {
    /// It does not compile for them, or it has a fault.
    #[error("The sequential version cannot run on these inputs. {0}")]
    CannotRun(#[from] Failure),
    #[error(transparent)]
    Inputs(#[from] LinkError),
    #[error("The sequential version writes none of this kernel's outputs.")]
    NoOutputs,
}

/// The bytes of each argument that the last function of `source` can write, once it has run.
pub fn sequential(
    source: &str,
    experiment: &Experiment,
) -> Result<IndexMap<String, Vec<u8>>, SequentialError> {
    let Experiment { sizes, args, overrides, .. } = experiment.clone();
    let experiment =
        Experiment { sizes, args, overrides, ..Experiment::new(Language::Amp, source) };
    let program = compile(&experiment)?;
    let checked = check_once(&experiment, &program)?;
    let Some(outputs) = checked.outputs.as_ref().filter(|_| checked.first_error().is_none()) else {
        return Err(Failure::Kernel(checked.findings).into());
    };
    let answers =
        results(&program).map(|own| (own.memory.name.clone(), outputs[own.id.index()].to_vec()));
    Ok(answers.collect())
}

/// The sequential answer, shortly, and how `outputs` compare with it.
pub fn against_sequential(
    source: &str,
    experiment: &Experiment,
    program: &Program,
    outputs: Option<&Buffers>,
) -> Result<(String, Option<Verdict>), SequentialError> {
    let answers = sequential(source, experiment)?;
    let mut right = match outputs {
        Some(outputs) => outputs.clone(),
        None => inputs(experiment, program)?,
    };
    // In this copy, only what the sequential version writes is a result.
    let mut shown = program.clone();
    for result in results(program) {
        match answers.get(&result.memory.name) {
            Some(bytes) => right[result.id.index()] = bytes.clone().into(),
            None => shown.memories[result.id.index()].writable = false,
        }
    }
    if results(&shown).next().is_none() {
        return Err(SequentialError::NoOutputs);
    }
    let verdict = outputs.map(|outputs| compare(experiment, program, outputs, &right));
    Ok((digest(experiment, &shown, &right), verdict))
}
