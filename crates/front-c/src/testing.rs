//! Compiles tiny sources for the tests, and shows all of what comes out.

use crate::{Unit, WholeProgram};
use base::finding::{Finding, Kind};
use base::language::Language;
use base::source::Source;
use expect_test::Expect;
use experiment::{Argument, Experiment, Role, Size};
use front::{Failure, Linker};
use ir::{Program, Scalar};

/// Keeps the snapshots inside the line limit.
const COLUMNS: usize = 80;
/// The lanes of a subgroup, and the elements of each buffer.
const WIDTH: u32 = 4;

/// A kernel with `body` that writes to `int *out`, after a line of `declarations`.
pub fn kernel(language: Language, declarations: &str, body: &str) -> Experiment {
    let heading = match language {
        Language::Opencl => "__kernel void test(__global int *out)",
        Language::Cuda => "__global__ void test(int *out)",
        Language::Ispc => "export void test(uniform int out[])",
        Language::Amp | Language::Wgsl => "void test(array_view<int, 1> out)",
    };
    let mut experiment =
        Experiment::new(language, &format!("{declarations}\n{heading} {{ {body} }}"));
    experiment.subgroup_size = Some(WIDTH);
    experiment.workgroup_size = vec![Size::from_text("8")];
    experiment
}

/// A CUDA source whose `main` is run.
pub fn program(text: &str) -> Experiment {
    Experiment { main: Some(vec![]), ..Experiment::new(Language::Cuda, text) }
}

/// Lowers its one kernel, with zeros in each buffer.
pub fn compile(experiment: &Experiment) -> Result<Program, Failure> {
    let source = experiment.sources();
    let setup = experiment.first_setup()?;
    let unit = Unit::parse(experiment, &setup, &source)?;
    let mut experiment = experiment.clone();
    for parameter in unit.interface(&setup)?.parameters {
        let len = if parameter.role == Role::Value { 1 } else { WIDTH };
        experiment.args.insert(parameter.name, Argument::list(Scalar::I32, vec![0; len as usize]));
    }
    let program = Program { source, subgroup_size: WIDTH, ..Program::default() };
    let mut linker = Linker { experiment: &experiment, program };
    unit.lower(&mut linker, &setup)?;
    Ok(linker.program)
}

/// Compares the findings for a kernel or a program, or "ok".
pub fn check_findings(experiment: &Experiment, expected: Expect) {
    let source = experiment.sources();
    let failure = match experiment.main {
        Some(_) => WholeProgram::compile(experiment, &source).err(),
        None => compile(experiment).err(),
    };
    expected.assert_eq(&match failure {
        Some(failure) => describe_failure(&failure, &source),
        None => "ok".to_owned(),
    });
}

pub fn describe_failure(failure: &Failure, source: &Source) -> String {
    match failure {
        Failure::Kernel(findings) => describe(findings, source),
        Failure::Experiment(error) => wrapped(&error.to_string()),
    }
}

/// Each as its line, the text that it points at in «marks», and what it says.
pub fn describe(findings: &[Finding], source: &Source) -> String {
    let mut lines = vec![];
    for finding in findings {
        let span = finding.labels[0].span;
        let place = format!("{} «{}»", source.line_name(span), source.quote(span));
        lines.push(wrapped(&match finding.kind {
            Kind::CompileError => format!("{place} {}", finding.message),
            other => format!("{place} {}: {}", other.name(), finding.message),
        }));
        if let Some(help) = &finding.help {
            lines.push(wrapped(&format!("Help: {help}")));
        }
    }
    lines.join("\n")
}

pub fn wrapped(mut text: &str) -> String {
    let mut lines = vec![];
    while text.len() > COLUMNS
        && let Some(space) = text[..text.floor_char_boundary(COLUMNS)].rfind(' ')
    {
        lines.push(&text[..space]);
        text = &text[space + 1..];
    }
    lines.push(text);
    lines.join("\n  ")
}
