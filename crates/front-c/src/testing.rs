//! Compiles tiny sources for the tests, and shows all of what comes out.

use crate::constant::Evaluator;
use crate::sema::Analyser;
use crate::syntax::{Pass, Syntax};
use crate::tree::{Side, StatementKind};
use crate::{Unit, WholeProgram};
use base::finding::{Finding, Kind};
use base::language::Language;
use base::source::Source;
use expect_test::Expect;
use experiment::{Argument, Experiment, Role, Size};
use front::{Failure, Linker};
use ir::{Program, Scalar};
use std::rc::Rc;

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

/// The IR of each kernel, or the findings.
pub fn listing(experiment: &Experiment) -> String {
    match compile(experiment) {
        Ok(program) => {
            let body = |kernel| without_noise(&ir::print::body(kernel, &program.memories));
            program.kernels.iter().map(body).collect::<Vec<_>>().join("\n--\n")
        }
        Err(failure) => describe_failure(&failure, &experiment.sources()),
    }
}

/// Leaves out the parameters, and what is only for the stepper to show.
fn without_noise(listing: &str) -> String {
    let is_step = |line: &str| line.trim_start().starts_with("step");
    let is_note = |line: &str| line.trim_start().starts_with("note");
    let parameters = listing.lines().take_while(|line| line.starts_with('$')).count();
    let statements = listing.lines().skip(parameters);
    statements.filter(|line| !is_step(line) && !is_note(line)).collect::<Vec<_>>().join("\n")
}

/// The type of a kernel's last expression, with its value if that can be worked out; or the errors.
pub fn last_expression(experiment: &Experiment, calls_any_function: bool) -> String {
    let source = experiment.sources();
    let setup = experiment.first_setup().unwrap();
    let syntax = match Syntax::read(experiment, &setup, &source, Pass::Device) {
        Ok(syntax) => Rc::new(syntax),
        Err(failure) => return describe_failure(&failure, &source),
    };
    let mut analyser = Analyser::new(Rc::clone(&syntax));
    let Ok(id) = analyser.entry(syntax.kernels()[0], &[]) else { panic!("the heading is valid") };
    if let Err(errors) = analyser.check(&[id], &[Side::Device, Side::Both]) {
        return describe(&errors, &source);
    }

    let module = &analyser.module;
    let kernel = module.function(id);
    let mut evaluator = Evaluator::new(module, &kernel.locals);
    evaluator.calls_any_function = calls_any_function;
    let last = kernel.body.iter().flatten().last().map(|statement| &statement.kind);
    let Some(StatementKind::Expr(expr)) = last else { return "ok".to_owned() };
    let variability = if expr.varies() { "varying " } else { "" };
    let ty = format!("{variability}{}", module.types.name_of(&expr.ty));
    let Some(bytes) = evaluator.constant(expr) else { return ty };
    let show =
        |(offset, scalar): (u32, Scalar)| scalar.show(scalar.read(&bytes[offset as usize..]));
    let values: Vec<String> =
        module.types.layout(&expr.ty).scalars().into_iter().map(show).collect();
    format!("{ty} = {}", values.join(", "))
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

pub fn wrapped(text: &str) -> String {
    textwrap::fill(text, textwrap::Options::new(COLUMNS).subsequent_indent("  "))
}
