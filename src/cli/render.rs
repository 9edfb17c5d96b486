//! A report as text for the terminal.

use base::finding::Finding;
use base::source::Source;
use base::words;
use codespan_reporting::diagnostic::{Diagnostic, Label, LabelStyle, Severity};
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term;
use engine::Report;
use experiment::{Argument, Experiment, Values};

/// The values of an output that are printed.
pub const SHOWN: usize = 32;

pub fn report(report: &Report, file_name: &str, experiment: &Experiment) -> String {
    let source = experiment.sources();
    let mut lines: Vec<String> =
        report.findings.iter().map(|finding| self::finding(finding, file_name, &source)).collect();
    lines.extend(report.printed.iter().map(|it| {
        format!("[workgroup {}, lane {}] {}", it.workgroup, it.lane, it.text.trim_end())
    }));
    lines.extend(report.replay.iter().map(|replay| replay.sentence() + "\n"));
    for (name, argument) in report.outputs.iter().flatten() {
        let shape = experiment.args.get(name).and_then(|given| given.shape(&experiment.sizes).ok());
        lines.push(format!(
            "{name} = {}",
            values(argument, shape.iter().flatten().map(|&(_, len)| len as usize).sum())
        ));
    }
    if let Some(cost) = report.cost {
        let (instructions, sectors) = (
            words::count(cost.warp_instructions, "warp instruction"),
            words::count(cost.global_sectors, "global sector"),
        );
        lines.push(format!(
            "Cost: {instructions}, {:.0}% utilisation, {sectors}, {}.",
            cost.utilisation * 100.0,
            words::count(cost.bank_conflicts, "bank conflict")
        ));
    }
    let errors = report.findings.iter().filter(|finding| finding.kind.is_error()).count();
    let adapter =
        report.adapter.as_ref().map(|adapter| format!(" ({adapter})")).unwrap_or_default();
    let time = format!(
        "compiled in {:.1} ms, ran in {:.1} ms",
        report.milliseconds.compile, report.milliseconds.run
    );
    let verdict = match (report.outputs.is_some(), report.cost.is_some()) {
        (false, _) => words::count(errors, "error"),
        (true, true) => format!("{}; {time}", words::count(errors, "error")),
        (true, false) => format!("{time}. Only the stepper looks for races and other faults"),
    };
    lines.push(format!("{}{adapter}: {verdict}.", report.backend.title()));
    printable(&lines.join("\n"))
}

fn finding(finding: &Finding, file_name: &str, source: &Source) -> String {
    let style = |index: usize| if index == 0 { LabelStyle::Primary } else { LabelStyle::Secondary };
    let labels = finding.labels.iter().enumerate().map(|(index, label)| {
        Label::new(style(index), (), label.span.range()).with_message(&label.text)
    });
    let repeats =
        (finding.count > 1).then(|| format!("It happens {}.", words::count(finding.count, "time")));
    let diagnostic =
        Diagnostic::new(if finding.kind.is_error() { Severity::Error } else { Severity::Note })
            .with_code(finding.kind.name())
            .with_message(&finding.message)
            .with_labels_iter(labels)
            .with_notes_iter(finding.help.clone().into_iter().chain(repeats));
    let rendered = term::emit_into_string(
        &term::Config::default(),
        &SimpleFile::new(file_name, source.text()),
        &diagnostic,
    );
    rendered.unwrap_or(finding.message.clone()).trim_end().to_owned() + "\n"
}

fn values(argument: &Argument, count: usize) -> String {
    let lists = argument
        .parts
        .iter()
        .filter_map(|part| if let Values::List(list) = &part.values { Some(list) } else { None });
    let shown: Vec<String> =
        lists.flatten().take(SHOWN).map(|value| value.to_string().replace('"', "")).collect();
    match count {
        1 => shown.concat(),
        0..=SHOWN => format!("[{}]", shown.join(", ")),
        count => format!(
            "[{}, …] ({}; --json gives all)",
            shown.join(", "),
            words::count(count, "value")
        ),
    }
}

/// A kernel's text must not be able to drive the terminal.
pub fn printable(text: &str) -> String {
    text.replace('\r', "").replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}
