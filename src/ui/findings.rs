//! Errors and advice, each with a way to go and see it happen.

use super::client::ClientError;
use super::controls::Chip;
use super::state::{END, State};
use base::finding::{Finding, Kind, Moment, Position, Repair};
use base::source::Source;
use base::{typography, words};
use experiment::Schedule;
use experiment::report::{Difference, Focus, Replay};
use leptos::prelude::*;
use protocol::markup::{prose, put};
use protocol::{Console, View};

/// The short answer, beside the tabs.
#[component]
pub fn Verdict() -> impl IntoView {
    let state = State::shared();
    let status = Memo::new(move |_| Status::of(state));
    let class = move || format!("verdict {}", status.get().class());
    let text = move || status.get().text(&state.summary.read().console);
    let stop = move || state.client.get_value().stop(ClientError::Stopped);
    view! {
        <span class=class>{text}</span>
        <span hidden=move || !state.is_slow.get()>
            <Chip text="Stop" title="Stop the engine" press=stop />
        </span>
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Starting,
    Running,
    NotRun,
    Clean,
    /// No fault was found, but some of a program's blocks were not checked.
    PartlyChecked,
    /// No fault was found in one kernel of a source that has a `main()`.
    CleanAlone,
    /// No fault was found, but the program itself says that something is wrong.
    ProgramFailed,
    OneError(Kind),
    Errors(usize),
}

impl Status {
    fn of(state: State) -> Status {
        let findings = state.findings.read();
        if state.is_slow.get() {
            return Status::Running;
        }
        if state.problem.read().is_some() {
            return Status::NotRun;
        }
        let kinds = findings.iter().map(|finding| finding.kind);
        let errors: Vec<Kind> = kinds.filter(|kind| kind.is_error()).collect();
        let summary = state.summary.read();
        let console = summary.console.as_ref();
        let has_main = state.interface.read().as_ref().is_some_and(|own| own.has_main);
        match errors[..] {
            [] if !state.is_current.get() => Status::Starting,
            [] if console.is_some_and(|own| own.has_failed) => Status::ProgramFailed,
            [] if console.is_some_and(|own| !own.is_all_checked) => Status::PartlyChecked,
            [] if console.is_none() && has_main => Status::CleanAlone,
            [] => Status::Clean,
            [kind] => Status::OneError(kind),
            _ => Status::Errors(errors.len()),
        }
    }

    fn class(self) -> &'static str {
        match self {
            Status::Starting | Status::Running => "aside",
            Status::Clean => "good",
            Status::PartlyChecked | Status::CleanAlone => "partial",
            Status::NotRun | Status::ProgramFailed | Status::OneError(_) | Status::Errors(_) => {
                "bad"
            }
        }
    }

    fn text(self, console: &Option<Console>) -> String {
        let all_clear = console.as_ref().map_or("No races or bad accesses", |own| &own.all_clear);
        match self {
            Status::Starting => "Starting…".to_owned(),
            Status::Running => "Running…".to_owned(),
            Status::ProgramFailed => "✗ The program reports a failure".into(),
            Status::NotRun => "✗ Not run".to_owned(),
            Status::Clean => format!("✓ {all_clear}"),
            Status::PartlyChecked => all_clear.to_owned(),
            Status::CleanAlone => "No faults in this kernel; main() was not run".to_owned(),
            Status::OneError(kind) => format!("✗ {}", kind.title()),
            Status::Errors(count) => format!("✗ {}", words::count(count, "error")),
        }
    }
}

#[component]
pub fn Findings() -> impl IntoView {
    let state = State::shared();
    let has_nothing = move || {
        state.findings.read().is_empty()
            && state.problem.read().is_none()
            && state.summary.read().printed.is_empty()
    };
    let problem = move || {
        let html = prose(&state.problem.get()?);
        Some(view! { <article class="error"><p inner_html=html /></article> })
    };
    let replay = move || {
        let replay = state.summary.read().replay.clone()?;
        let shown = state.summary.read().schedule;
        state.is_current.get().then(|| view! { <OtherSchedules replay shown /> })
    };
    let articles = move |is_wanted: fn(Kind) -> bool| {
        let wanted = state.findings.get().into_iter().filter(|finding| is_wanted(finding.kind));
        wanted.map(|finding| view! { <FindingArticle finding /> }).collect_view()
    };
    let errors = move || articles(|kind| kind.is_error());
    let advice = move || articles(|kind| !kind.is_error());
    view! {
        <section
            class="card findings"
            class:stale=state.is_slow
            aria-label="Findings"
            tabindex="0"
            hidden=has_nothing
        >
            {problem}
            {replay}
            {errors}
            {advice}
            <PrintedSoFar />
        </section>
    }
}

#[component]
fn FindingArticle(finding: Finding) -> impl IntoView {
    let state = State::shared();
    let source = state.experiment.read_untracked().sources();
    let is_error = finding.kind.is_error();
    let class = if is_error { "error" } else { "advice" };
    let prefix = if is_error { "✗ " } else { "Advice: " };
    let place = place(&finding, &source);
    let causes = causes(&finding, &source);
    let causes = causes.iter().map(|cause| view! { <li inner_html=prose(cause) /> }).collect_view();
    let help = finding.help.unwrap_or_default();
    view! {
        <article class=class>
            <h3>
                {prefix}
                {finding.kind.title()}
                <small>{place}</small>
                {finding.first.map(|moment| view! { <ShowMe moment /> })}
                {finding.repair.map(|repair| view! { <RepairChip repair /> })}
            </h3>
            <p inner_html=prose(&finding.message) />
            <ul>{causes}</ul>
            <p class="help" inner_html=prose(&help) />
        </article>
    }
    .into_any()
}

/// Such as "lines 4 and 5, 64 times".
fn place(finding: &Finding, source: &Source) -> String {
    // A compile error is at its first label, and the others are its causes.
    let lines: Vec<u32> = if finding.kind == Kind::CompileError {
        finding.labels.iter().take(1).map(|label| source.line(label.span)).collect()
    } else {
        finding.lines.clone()
    };
    let noun = if lines.len() == 1 { "line" } else { "lines" };
    let mut place = format!("{noun} {}", words::numbers(&lines));
    if let Some(file) = &finding.file {
        put!(place, " of {file}");
    }
    if finding.count > 1 {
        put!(place, ", {}", words::count(finding.count, "time"));
    }
    place
}

/// The chain that leads to a compile error, such as why a value differs between lanes.
fn causes(finding: &Finding, source: &Source) -> Vec<String> {
    if finding.kind != Kind::CompileError {
        return Vec::new();
    }
    let labels = finding.labels.iter().skip(1).filter(|label| !label.text.is_empty());
    labels.map(|label| format!("{} (line {})", label.text, source.line_name(label.span))).collect()
}

#[component]
fn ShowMe(moment: Moment) -> impl IntoView {
    let state = State::shared();
    let show = move || {
        let summary = state.summary.get_untracked();
        let is_whole = summary.strip.is_none_or(|strip| strip.focus.is_none());
        let is_within_reach = is_whole && moment.step <= summary.steps;
        let position = moment.position.filter(|_| !is_within_reach);
        state.focus_on(
            position.map(|Position { launch, workgroup, .. }| Focus { launch, workgroup }),
        );
        state.viewing.update(|viewing| {
            viewing.step = position.map_or(moment.step, |position| position.step);
            viewing.lane = moment.lanes.first().copied().or(viewing.lane);
            viewing.element = moment.element.clone();
        });
        if moment.element.is_some() {
            state.show_beside_flow(View::Memory);
        }
    };
    view! { <Chip text="Show me" title="Go to the step where this first happens" press=show /> }
}

#[component]
fn RepairChip(repair: Repair) -> impl IntoView {
    let state = State::shared();
    let use_plain_characters = move || {
        state.edit(|experiment| {
            experiment.source = Some(typography::with_plain_characters(experiment.text()));
        });
    };
    match repair {
        Repair::PlainCharacters => view! {
            <Chip
                text="Replace them all"
                title="Put plain characters in their place"
                press=use_plain_characters
            />
        }
        .into_any(),
        Repair::KernelAlone => view! {
            <Chip
                text="Run the kernel alone"
                title="Run it on made-up inputs, without main()"
                press=move || state.run_main(false)
            />
        }
        .into_any(),
    }
}

/// What `printf` has printed up to this step.
#[component]
fn PrintedSoFar() -> impl IntoView {
    let state = State::shared();
    move || {
        let summary = state.summary.read();
        let step = state.frame.read().step;
        if summary.printed.is_empty() {
            return None;
        }
        let mut lines = String::new();
        for printed in summary.printed.iter().filter(|printed| printed.step <= step) {
            let text = printed.text.trim_end();
            put!(lines, "workgroup {}, lane {:<3} │ {text}\n", printed.workgroup, printed.lane);
        }
        Some(view! {
            <article>
                <h3>"Printed so far"</h3>
                <pre>{lines}</pre>
            </article>
        })
    }
}

/// What came of running a racy kernel under other schedules than the one that is `shown`.
#[component]
fn OtherSchedules(replay: Replay, shown: Schedule) -> impl IntoView {
    let content = match replay {
        Replay { schedules: Some(schedules), difference: Some(difference), .. } => {
            view! { <TwoAnswers schedules difference shown /> }.into_any()
        }
        _ => replay.sentence().into_any(),
    };
    view! { <article class="replay">{content}</article> }.into_any()
}

#[component]
fn TwoAnswers(schedules: [Schedule; 2], difference: Difference, shown: Schedule) -> impl IntoView {
    let state = State::shared();
    let Difference { element, values } = difference;
    let outcome = |(schedule, value): (Schedule, String)| {
        let watch = move |_| state.edit(|experiment| experiment.schedule = Some(schedule));
        let is_shown = schedule == shown;
        view! {
            <button
                class="outcome"
                title="Step through this schedule"
                aria-pressed=is_shown.to_string()
                on:click=watch
            >
                {schedule.name()}
                ": "
                <code>{format!("{element} = {value}")}</code>
            </button>
        }
    };
    let outcomes = schedules.into_iter().zip(values).map(outcome).collect_view();
    let compare = move || {
        state.show_beside_flow(View::Rival);
        state.go_to(END);
    };
    view! {
        <strong>"Two legal schedules, two answers:"</strong>
        {outcomes}
        <Chip text="Side by side" title="Show both runs" press=compare />
    }
}
