//! The cases in `tests/cases`, and the check of a report against a case's expected result.

pub mod edges;
pub mod generated;
pub mod hostile;

use include_dir::{Dir, include_dir};
use indexmap::IndexMap;
use lanelab::engine::{Backend, Engine, Options, Report};
use lanelab::experiment::{Argument, Experiment, Sizes};
use lanelab::finding::Kind;
use serde::Deserialize;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/tests/cases");

pub struct Case {
    /// Such as `wgsl/reduce-halving-stride`.
    pub name: String,
    pub experiment: Experiment,
    pub expected: Expected,
}

#[derive(Deserialize)]
pub struct Expected {
    #[serde(default)]
    outputs: IndexMap<String, Argument>,
    pub findings: Vec<ExpectedFinding>,
    #[serde(default)]
    tolerance: f64,
    /// Words from the reason why WebGPU cannot run it.
    pub refused_by_gpu: Option<String>,
}

#[derive(Deserialize)]
pub struct ExpectedFinding {
    pub kind: Kind,
    #[serde(default)]
    lines: Vec<u32>,
}

fn text(path: &str) -> &'static str {
    FILES.get_file(path).and_then(|file| file.contents_utf8()).expect(path)
}

pub fn case(name: &str) -> Case {
    let mut experiment = Experiment::from_json(text(&format!("{name}.json"))).expect(name);
    let folder = name.split('/').next().unwrap();
    experiment.source = Some(text(&format!("{folder}/{}", experiment.kernel.take().unwrap())).into());
    Case {
        name: name.into(),
        experiment,
        expected: serde_json::from_str(text(&format!("{name}.expected.json"))).unwrap(),
    }
}

pub fn cases() -> impl Iterator<Item = Case> {
    let files = FILES.dirs().flat_map(Dir::files);
    files.filter_map(|file| file.path().to_str()?.strip_suffix(".expected.json")).map(case)
}

/// The report, and the bytes of all its outputs.
pub async fn run(engine: &mut Engine, experiment: &Experiment, backend: Backend) -> Result<(Report, Vec<u8>), String> {
    let report = engine.run(experiment, &Options { backend, ..Options::default() }).await?;
    let outputs = report.outputs.iter().flat_map(IndexMap::values);
    let bytes = outputs.flat_map(|output| output.bytes(&Sizes::default()).unwrap()).collect();
    Ok((report, bytes))
}

/// `quick` seeds from 0, or as many times more as `LANELAB_ROUNDS` said when the tests were built.
pub fn seeds(quick: u64) -> std::ops::Range<u64> {
    0..quick * option_env!("LANELAB_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap())
}

/// Runs every correct or refused case on `backend`, and on the stepper the faulty ones too.
pub async fn check_cases(backend: Backend) {
    let (mut engine, mut failures, mut tried) = (Engine::new(|| 0.0), vec![], 0);
    for Case { name, experiment, expected } in cases() {
        if backend != Backend::Step && expected.findings.iter().any(|it| it.kind > Kind::Unsupported) {
            continue;
        }
        tried += 1;
        let report = engine.run(&experiment, &Options { backend, ..Options::default() }).await;
        let outcome = match (report, expected.refused_by_gpu.as_ref().filter(|_| backend == Backend::Gpu)) {
            (Err(reason), Some(words)) if reason.contains(words) => Ok(()),
            (Ok(_), Some(_)) => Err("it ran, and should have been refused".into()),
            (report, _) => report.and_then(|report| expected.check(&report)),
        };
        failures.extend(outcome.err().map(|reason| format!("{name}: {reason}")));
    }
    assert!(tried > 100 && failures.is_empty(), "{} of {tried} failed:\n{}", failures.len(), failures.join("\n"));
}

impl Expected {
    pub fn check(&self, report: &Report) -> Result<(), String> {
        if let Some(error) = report.findings.iter().find(|it| it.kind.is_error() && self.findings.is_empty()) {
            return Err(format!("a correct kernel got: {}", error.message));
        }
        for ExpectedFinding { kind, lines } in &self.findings {
            let found: Vec<_> = report.findings.iter().filter(|it| it.kind == *kind).collect();
            if found.is_empty() || !lines.iter().all(|line| found.iter().any(|it| it.lines.contains(line))) {
                return Err(format!("no {} on lines {lines:?} among {:?}", kind.name(), report.findings));
            }
        }
        let sizes = Sizes::default();
        for (name, wanted) in &self.outputs {
            let got =
                report.outputs.as_ref().and_then(|outputs| outputs.get(name)).ok_or(format!("no output {name}"))?;
            let (got, bytes) = (got.bytes(&sizes)?, wanted.bytes(&sizes)?);
            if got.len() != bytes.len() {
                return Err(format!("{name} has {} bytes, not {}", got.len(), bytes.len()));
            }
            let mut at = 0;
            for scalar in wanted.shape(&sizes)?.into_iter().flat_map(|(scalar, len)| vec![scalar; len as usize]) {
                let bits = [&got, &bytes].map(|bytes| scalar.read(&bytes[at..]));
                let [a, b] = bits.map(|bits| scalar.to_f64(bits));
                let is_near = (a - b).abs() <= self.tolerance * b.abs().max(1.0) || (a.is_nan() && b.is_nan());
                if bits[0] != bits[1] && !(scalar.is_float() && is_near) {
                    return Err(format!(
                        "{name} at byte {at} is {}, not {}",
                        scalar.show(bits[0]),
                        scalar.show(bits[1])
                    ));
                }
                at += scalar.size() as usize;
            }
        }
        Ok(())
    }
}
