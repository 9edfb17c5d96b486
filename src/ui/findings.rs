//! Errors and advice, each with a way to go and see it happen.

use super::field::chip;
use super::state::State;
use base::finding::{Finding, Kind};
use base::source::Source;
use base::words;
use experiment::Schedule;
use leptos::prelude::*;
use protocol::markup::prose;
use protocol::{Pane, View};

/// The short answer, beside the tabs.
#[component]
pub fn Verdict() -> impl IntoView {
    let state = State::shared();
    let verdict = Memo::new(move |_| {
        let findings = state.findings.read();
        let errors: Vec<&Finding> =
            findings.iter().filter(|finding| finding.kind.is_error()).collect();
        match errors[..] {
            _ if state.is_slow.get() => ("aside", "Running…".to_owned()),
            _ if state.problem.with(Option::is_some) => ("bad", "✗ Not run".to_owned()),
            [] if !state.is_current.get() => ("aside", "Starting…".to_owned()),
            [] => ("good", "✓ No races or bad accesses".to_owned()),
            [only] => ("bad", format!("✗ {}", only.kind.title())),
            _ => ("bad", format!("✗ {}", words::count(errors.len(), "error"))),
        }
    });
    view! {
        <span class=move || format!("verdict {}", verdict.get().0)>{move || verdict.get().1}</span>
        <span hidden=move || !state.is_slow.get()>{chip("Stop", "Stop the engine", move || state.client.get_value().stop(super::driver::STOPPED))}</span>
    }
}

#[component]
pub fn Findings() -> impl IntoView {
    let state = State::shared();
    let list = move |errors: bool| {
        state
            .findings
            .get()
            .into_iter()
            .filter(|it| it.kind.is_error() == errors)
            .map(|it| finding(state, it))
            .collect_view()
    };
    view! {
        <section class="card findings" aria-label="Findings" tabindex="0" hidden=move || state.findings.with(Vec::is_empty) && state.problem.with(Option::is_none) && state.summary.read().printed.is_empty()>
            {move || state.problem.get().map(|problem| view! { <article class="error"><p inner_html=prose(&problem) /></article> })}
            {move || replay(state)}
            {move || list(true)}
            {move || list(false)}
            {move || printed(state)}
        </section>
    }
}

fn finding(state: State, finding: Finding) -> AnyView {
    let source = state.experiment.with_untracked(|experiment| Source::new(experiment.text()));
    let is_chain = finding.kind == Kind::CompileError;
    let chain = finding.labels.iter().skip(1).filter(|label| is_chain && !label.text.is_empty()).map(|label| {
        view! { <li inner_html=prose(&format!("{} (line {})", label.text, source.line(label.span))) /> }
    });
    let lines = if is_chain {
        finding.labels.iter().take(1).map(|label| source.line(label.span)).collect()
    } else {
        finding.lines.clone()
    };
    let mut place =
        format!("{} {}", if lines.len() == 1 { "line" } else { "lines" }, words::numbers(&lines));
    place.extend((finding.count > 1).then(|| format!(", {}", words::count(finding.count, "time"))));
    let visit = finding.first.map(|first| {
        chip("Show me", "Go to the step where this first happens", move || {
            state.go_to(first.step);
            state.viewing.update(|viewing| {
                (viewing.lane, viewing.element) =
                    (first.lanes.first().copied().or(viewing.lane), first.element.clone())
            });
            if first.element.is_some() {
                state.panes.update(|panes| {
                    *panes = [View::Flow, View::Memory].map(|view| Pane { view, ..panes[0] }).into()
                });
            }
        })
    });
    let mend = (finding.repair == Some(base::finding::Repair::PlainCharacters)).then(|| {
        chip("Replace them all", "Put plain characters in their place", move || {
            state.edit(|it| it.source = Some(base::typography::with_plain_characters(it.text())))
        })
    });
    let is_error = finding.kind.is_error();
    view! {
        <article class=if is_error { "error" } else { "advice" }>
            <h3>{if is_error { "✗ " } else { "Advice: " }} {finding.kind.title()} <small>{place}</small> {visit} {mend}</h3>
            <p inner_html=prose(&finding.message) />
            <ul>{chain.collect_view()}</ul>
            <p class="help" inner_html=prose(&finding.help.unwrap_or_default()) />
        </article>
    }
    .into_any()
}

/// What `printf` has printed up to this step.
fn printed(state: State) -> Option<AnyView> {
    let (summary, step) = (state.summary.read(), state.frame.read().step);
    let line = |it: &base::finding::Printed| {
        format!("workgroup {}, lane {:<3} │ {}\n", it.workgroup, it.lane, it.text.trim_end())
    };
    let lines: String = summary.printed.iter().filter(|it| it.step <= step).map(line).collect();
    (!summary.printed.is_empty()).then(|| {
        view! { <article><h3>"Printed so far"</h3><pre>{lines}</pre></article> }.into_any()
    })
}

fn replay(state: State) -> Option<AnyView> {
    let (replay, shown) = state
        .summary
        .with(|summary| Some((summary.replay.clone()?, summary.schedule)))
        .filter(|_| state.is_current.get())?;
    let outcome = |(schedule, value): (Schedule, String), element: &str| {
        let watch = move |_| state.edit(|experiment| experiment.schedule = Some(schedule));
        view! { <button class="outcome" title="Step through this schedule" aria-pressed=(schedule == shown).to_string() on:click=watch>{schedule.name()} ": " <code>{format!("{element} = {value}")}</code></button> }
    };
    let compare = move || {
        state.panes.update(|panes| {
            *panes = [View::Flow, View::Rival].map(|view| Pane { view, ..panes[0] }).into()
        });
        state.go_to(u32::MAX);
    };
    let content = match replay.schedules.zip(replay.difference.clone()) {
        Some((schedules, difference)) => {
            let outcomes = schedules
                .into_iter()
                .zip(difference.values)
                .map(|pair| outcome(pair, &difference.element))
                .collect_view();
            view! { <strong>"Two legal schedules, two answers:"</strong> {outcomes} {chip("Side by side", "Show both runs", compare)} }.into_any()
        }
        None => replay.sentence().into_any(),
    };
    Some(view! { <article class="replay">{content}</article> }.into_any())
}
