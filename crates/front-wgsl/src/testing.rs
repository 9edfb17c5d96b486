//! Compiles tiny sources for the tests, and shows all of what is found.

use crate::Unit;
use base::finding::Finding;
use base::source::Source;
use expect_test::Expect;
use experiment::{Experiment, Setup};
use front::{Failure, Linker};
use ir::Program;

/// Keeps the snapshots inside the line limit.
const COLUMNS: usize = 80;

/// A source whose kernel has `body`, and knows its lane's index as `lane`.
pub fn kernel(declarations: &str, body: &str) -> String {
    let header = "@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) lane: u32)";
    format!("{declarations}\n{header} {{ {body} }}")
}

/// Compares the findings for `text`, or "ok".
pub fn check(text: &str, expected: Expect) {
    let source = Source::new(text);
    let lines = match compile(&source) {
        Ok(_) => vec!["ok".to_owned()],
        Err(Failure::Kernel(findings)) => {
            findings.iter().flat_map(|finding| describe(finding, &source)).collect()
        }
        Err(other) => vec![other.to_string()],
    };
    let options = textwrap::Options::new(COLUMNS).subsequent_indent("  ");
    let wrapped: Vec<String> = lines.iter().map(|line| textwrap::fill(line, &options)).collect();
    expected.assert_eq(&wrapped.join("\n"));
}

pub fn compile(source: &Source) -> Result<Program, Failure> {
    let unit = Unit::parse(source)?;
    let experiment = Experiment::default();
    let program = Program { subgroup_size: 4, ..Program::default() };
    let mut linker = Linker { experiment: &experiment, program };
    unit.lower(&mut linker, &Setup::default())?;
    Ok(linker.program)
}

fn describe(finding: &Finding, source: &Source) -> Vec<String> {
    let mut lines = vec![format!("{}: {}", finding.kind.title(), finding.message)];
    for label in &finding.labels {
        let line = source.line(label.span);
        let place = format!("- line {line}, `{}` {}", source.quote(label.span), label.text);
        lines.push(place.trim_end().to_owned());
    }
    if let Some(help) = &finding.help {
        lines.push(format!("Help: {help}"));
    }
    lines
}
