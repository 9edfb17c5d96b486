//! A report as text for the terminal.

use base::cost::Cost;
use base::finding::{Finding, Repair};
use base::source::{Source, Span};
use base::words;
use codespan_reporting::diagnostic::{Diagnostic, Label, LabelStyle, Severity};
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term;
use engine::{Backend, Report};
use experiment::report::ProgramReport;
use experiment::{Argument, Experiment, Values};

/// The values of an output that are printed.
pub const SHOWN: usize = 32;

/// All but what a program itself printed.
pub fn report(report: &Report, file_name: &str, experiment: &Experiment) -> String {
    let source = experiment.sources();
    let mut lines = vec![];
    for finding in &report.findings {
        lines.push(diagnostic(finding, file_name, &source));
    }
    for printed in &report.printed {
        let text = printed.text.trim_end();
        lines.push(format!("[workgroup {}, lane {}] {text}", printed.workgroup, printed.lane));
    }
    if let Some(replay) = &report.replay {
        lines.push(replay.sentence() + "\n");
    }
    for (name, argument) in report.outputs.iter().flatten() {
        let shape = experiment.args[name].shape(&experiment.sizes).unwrap_or_default();
        let count = shape.iter().map(|&(_, len)| len as usize).sum();
        lines.push(format!("{name} = {}", values(argument, count)));
    }
    lines.extend(report.cost.as_ref().map(cost));
    if let Some(program) = &report.program {
        lines.push(program.ending());
        lines.extend(program.coverage.note().filter(|_| report.backend == Backend::Step));
        lines.extend(program.notes());
    }
    let adapter = report.adapter.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
    lines.push(format!("{}{adapter}: {}.", report.backend.title(), verdict(report)));
    printable(&lines.join("\n"))
}

fn cost(cost: &Cost) -> String {
    format!(
        "Cost: {}, {:.0}% utilisation, {}, {}.",
        words::count(cost.warp_instructions, "warp instruction"),
        cost.utilisation * 100.0,
        words::count(cost.global_sectors, "global sector"),
        words::count(cost.bank_conflicts, "bank conflict"),
    )
}

fn verdict(report: &Report) -> String {
    let count = report.findings.iter().filter(|finding| finding.kind.is_error()).count();
    let errors = words::count(count, "error");
    let times = report.milliseconds;
    let times = format!("compiled in {:.1} ms, ran in {:.1} ms", times.compile, times.run);
    let is_checked = report.backend == Backend::Step;
    match &report.program {
        None if report.outputs.is_none() => errors,
        Some(ProgramReport { coverage, .. }) if is_checked && count == 0 => {
            format!("{}; {times}", coverage.all_clear())
        }
        _ if is_checked || count > 0 => format!("{errors}; {times}"),
        _ => format!("{times}. Only the stepper looks for races and other faults"),
    }
}

fn diagnostic(finding: &Finding, file_name: &str, source: &Source) -> String {
    let mut files = SimpleFiles::new();
    files.add(file_name, source.text());
    for header in source.headers() {
        files.add(&header.name, source.slice(header.span));
    }
    // The file that a span is in, and its bytes there.
    let located = |span: Span| {
        let Some(position) = source.headers().iter().position(|own| own.span.contains(span)) else {
            return (0, span.range());
        };
        let start = source.headers()[position].span.start as usize;
        (1 + position, span.start as usize - start..span.end as usize - start)
    };
    let labels = finding.labels.iter().enumerate().map(|(index, label)| {
        let style = if index == 0 { LabelStyle::Primary } else { LabelStyle::Secondary };
        let (file, range) = located(label.span);
        Label::new(style, file, range).with_message(&label.text)
    });

    let mut notes: Vec<String> = finding.help.iter().cloned().collect();
    if finding.repair == Some(Repair::KernelAlone) {
        notes.push("Name it with `--entry`.".into());
    }
    if finding.count > 1 {
        notes.push(format!("It happens {}.", words::count(finding.count, "time")));
    }
    let severity = if finding.kind.is_error() { Severity::Error } else { Severity::Note };
    let diagnostic = Diagnostic::new(severity)
        .with_code(finding.kind.name())
        .with_message(&finding.message)
        .with_labels_iter(labels)
        .with_notes(notes);
    let rendered = term::emit_into_string(&term::Config::default(), &files, &diagnostic);
    rendered.unwrap_or(finding.message.clone()).trim_end().to_owned() + "\n"
}

/// `count` is how many the buffer has, of which the report may list only the first.
fn values(argument: &Argument, count: usize) -> String {
    let mut shown = vec![];
    for part in &argument.parts {
        if let Values::List(list) = &part.values {
            shown.extend(list.iter().map(|value| value.to_string().replace('"', "")));
        }
    }
    shown.truncate(SHOWN);
    let listed = shown.join(", ");
    match count {
        1 => listed,
        0..=SHOWN => format!("[{listed}]"),
        _ => format!("[{listed}, …] ({}; --json gives all)", words::count(count, "value")),
    }
}

/// A kernel's text must not be able to drive the terminal.
pub fn printable(text: &str) -> String {
    text.replace('\r', "").replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}
