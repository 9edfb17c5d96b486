//! The whole programs in `tests/programs`, each with what it printed on a real GPU.

use engine::{Backend, Engine, Options, Report};
use experiment::{Experiment, Language};
use include_dir::{Dir, include_dir};
use serde::Deserialize;

static PROGRAMS: Dir = include_dir!("$CARGO_MANIFEST_DIR/tests/programs");

pub struct Program {
    pub name: &'static str,
    pub experiment: Experiment,
    pub expected: Expected,
}

#[derive(Deserialize)]
pub struct Expected {
    #[serde(default)]
    args: Vec<String>,
    /// `None` for a faulty program, whose output means nothing.
    stdout: Option<String>,
    exit: Option<u8>,
    pub findings: Vec<ExpectedFinding>,
}

#[derive(Deserialize)]
pub struct ExpectedFinding {
    kind: String,
    lines: Vec<u32>,
}

pub fn names() -> impl Iterator<Item = &'static str> {
    PROGRAMS.files().filter_map(|file| file.path().to_str()?.strip_suffix(".cu"))
}

pub fn program(name: &'static str) -> Program {
    let text = |ending: &str| {
        PROGRAMS.get_file(format!("{name}.{ending}")).unwrap().contents_utf8().unwrap()
    };
    let expected: Expected = serde_json::from_str(text("expected.json")).unwrap();
    let main = Some(expected.args.clone());
    let experiment = Experiment { main, ..Experiment::new(Language::Cuda, text("cu")) };
    Program { name, experiment, expected }
}

/// Lines that give a time or describe the device cannot be the same.
fn varies(line: &str) -> bool {
    ["ms", "seconds", "GB/s", "GFLOP", "Device"].iter().any(|word| line.contains(word))
}

impl Program {
    /// Fails unless the report has the expected output, and each expected finding.
    pub async fn run(&self, engine: &mut Engine, backend: Backend) -> Report {
        // In a browser each further thread loads the site's engine, which a test's worker lacks.
        let threads = cfg!(target_arch = "wasm32").then_some(1);
        let options = Options { backend, threads, ..Options::default() };
        let report = engine.run(&self.experiment, &options).await.unwrap();
        let name = self.name;
        assert_eq!(
            report.findings.len(),
            self.expected.findings.len(),
            "{name}: {:#?}",
            report.findings
        );
        for (found, wanted) in report.findings.iter().zip(&self.expected.findings) {
            assert_eq!(found.kind.name(), wanted.kind, "{name}");
            assert!(
                wanted.lines.iter().all(|line| found.lines.contains(line)),
                "{name}: {found:#?}"
            );
        }

        let run = report.program.as_ref().expect("main has run");
        if let Some(wanted) = &self.expected.stdout {
            let steady = |text: &str| {
                let lines = text.lines().zip(wanted.lines()).filter(|(_, wanted)| !varies(wanted));
                lines.map(|(line, _)| format!("{line}\n")).collect::<String>()
            };
            let verdict = engine::compare_printed(&steady(&run.stdout), &steady(wanted));
            assert!(!matches!(verdict, engine::Verdict::Differs(_)), "{name}: {verdict:?}");
            assert_eq!(run.stdout.lines().count(), wanted.lines().count(), "{name}");
            assert_eq!(run.exit_code, self.expected.exit, "{name}");
        }
        report
    }
}
