//! The cases in `tests/cases`, and the check of a report against a case's expected result.

use base::finding::Kind;
use engine::{Backend, Engine, Options, Report};
use experiment::{Argument, Experiment, Sizes};
use include_dir::{Dir, include_dir};
use indexmap::IndexMap;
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
    experiment.source =
        Some(text(&format!("{folder}/{}", experiment.kernel.take().unwrap())).into());
    Case {
        name: name.into(),
        experiment,
        expected: serde_json::from_str(text(&format!("{name}.expected.json"))).unwrap(),
    }
}

pub fn names() -> impl Iterator<Item = &'static str> {
    let files = FILES.dirs().flat_map(Dir::files);
    files.filter_map(|file| file.path().to_str()?.strip_suffix(".expected.json"))
}

impl Case {
    /// Runs it, and says how the report differs from what is expected.
    pub async fn run(&self, engine: &mut Engine, backend: Backend) -> Result<(), String> {
        let report = engine.run(&self.experiment, &Options { backend, ..Options::default() }).await;
        let refusal = self.expected.refused_by_gpu.as_ref().filter(|_| backend == Backend::Gpu);
        match (report, refusal) {
            (Err(reason), Some(words)) if reason.to_string().contains(words) => Ok(()),
            (Err(reason), _) => Err(reason.to_string()),
            (Ok(_), Some(_)) => Err("it ran, and should have been refused".into()),
            (Ok(report), None) => self.expected.check(&report),
        }
    }
}

impl Expected {
    /// Whether it has a fault that only running it with every check on can find.
    pub fn needs_the_stepper(&self) -> bool {
        self.findings.iter().any(|finding| finding.kind > Kind::Unsupported)
    }

    pub fn check(&self, report: &Report) -> Result<(), String> {
        let is_expected = |kind| self.findings.iter().any(|expected| expected.kind == kind);
        let mut errors = report.findings.iter().filter(|finding| finding.kind.is_error());
        if let Some(extra) = errors.find(|error| !is_expected(error.kind)) {
            return Err(format!("an extra {}: {}", extra.kind.name(), extra.message));
        }
        for ExpectedFinding { kind, lines } in &self.findings {
            let found: Vec<_> = report.findings.iter().filter(|it| it.kind == *kind).collect();
            if found.is_empty()
                || !lines.iter().all(|line| found.iter().any(|it| it.lines.contains(line)))
            {
                return Err(format!(
                    "no {} on lines {lines:?} among {:?}",
                    kind.name(),
                    report.findings
                ));
            }
        }
        let sizes = Sizes::default();
        for (name, wanted) in &self.outputs {
            let got = report
                .outputs
                .as_ref()
                .and_then(|outputs| outputs.get(name))
                .ok_or(format!("no output {name}"))?;
            let (got, bytes) = (got.bytes(&sizes).unwrap(), wanted.bytes(&sizes).unwrap());
            if got.len() != bytes.len() {
                return Err(format!("{name} has {} bytes, not {}", got.len(), bytes.len()));
            }
            let mut at = 0;
            for scalar in wanted
                .shape(&sizes)
                .unwrap()
                .into_iter()
                .flat_map(|(scalar, len)| vec![scalar; len as usize])
            {
                let bits = [&got, &bytes].map(|bytes| scalar.read(&bytes[at..]));
                let [a, b] = bits.map(|bits| scalar.to_f64(bits));
                let is_near = (a - b).abs() <= self.tolerance * b.abs().max(1.0)
                    || (a.is_nan() && b.is_nan());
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
