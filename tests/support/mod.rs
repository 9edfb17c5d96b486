//! What the native and the wasm tests share.

pub mod case;
pub mod edges;
pub mod generated;
pub mod hostile;
pub mod program;

pub use case::{Case, case};

use engine::{Backend, Engine, Options, Report};
use experiment::{Experiment, Sizes};
use indexmap::IndexMap;

pub fn cases() -> impl Iterator<Item = Case> {
    case::names().map(case)
}

/// The report, and the bytes of all its outputs.
pub async fn run(
    engine: &mut Engine,
    experiment: &Experiment,
    backend: Backend,
) -> Result<(Report, Vec<u8>), engine::Error> {
    let report = engine.run(experiment, &Options { backend, ..Options::default() }).await?;
    let outputs = report.outputs.iter().flat_map(IndexMap::values);
    let bytes = outputs.flat_map(|output| output.bytes(&Sizes::default()).unwrap()).collect();
    Ok((report, bytes))
}

/// `quick` seeds from 0, or as many times more as `LANELAB_ROUNDS` said when the tests were built.
pub fn seeds(quick: u64) -> std::ops::Range<u64> {
    0..quick * option_env!("LANELAB_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap())
}
