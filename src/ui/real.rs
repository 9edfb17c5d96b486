//! "Run for real": each back end's result, and whether they agree.

use super::driver::run_for_real;
use super::state::{Progress, State};
use experiment::report::{Backend, Difference, Verdict};
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::RealRun;
use protocol::markup::prose;

#[component]
pub fn RunForReal() -> impl IntoView {
    let state = State::shared();
    let is_disabled = move || {
        let does_not_compile = !state.findings.read().is_empty() && !state.is_current.get();
        does_not_compile || state.gpu.get() == Progress::Running
    };
    let run = move |_| spawn_local(run_on_gpu(state));
    let sequential_code = move || {
        let source = state.lesson.read().sequential()?.to_owned();
        Some(view! {
            <details class="menu upward">
                <summary class="chip">"The sequential code"</summary>
                <pre tabindex="0">{source}</pre>
            </details>
        })
    };
    let column = move |runner: Runner| {
        let progress = runner.progress(state).get();
        view! { <Column runner progress /> }
    };
    let sequential_column = move || {
        let has_sequential = state.lesson.read().sequential().is_some();
        has_sequential.then(|| column(Runner::Sequential))
    };

    // Until then it would only repeat the program's output.
    let has_nothing_to_compare = move || state.is_program() && state.simd.get() == Progress::Idle;

    view! {
        <section class="card real">
            <div class="bar">
                <h2>"Run for real"</h2>
                {sequential_code}
                <button class="primary" disabled=is_disabled on:click=run>"Run"</button>
            </div>
            <div class="backends" hidden=has_nothing_to_compare>
                <StepperColumn />
                {move || column(Runner::Gpu)}
                {move || column(Runner::Simd)}
                {sequential_column}
            </div>
        </section>
    }
}

/// A GPU cannot be stopped, so it gets only what has been seen to end on the CPU.
async fn run_on_gpu(state: State) {
    let has_ended = || matches!(state.simd.get_untracked(), Progress::Done(Ok(_)));
    if !has_ended() {
        run_for_real(state, Backend::Simd).await;
    }
    if has_ended() {
        run_for_real(state, Backend::Gpu).await;
    }
}

#[component]
fn StepperColumn() -> impl IntoView {
    let state = State::shared();
    let result = move || {
        let result = state.summary.read().result.clone();
        match result {
            Some(result) if state.is_current.get() => view! { <pre>{result}</pre> }.into_any(),
            _ => view! { <p class="aside">"No result."</p> }.into_any(),
        }
    };
    view! {
        <div role="group" aria-label="Stepper">
            <h3>"Stepper"</h3>
            {result}
        </div>
    }
}

/// What the stepper is compared with.
#[derive(Clone, Copy)]
enum Runner {
    Gpu,
    Simd,
    /// The lesson's plain C++.
    Sequential,
}

impl Runner {
    fn title(self) -> &'static str {
        match self {
            Runner::Gpu => Backend::Gpu.title(),
            Runner::Simd => Backend::Simd.title(),
            Runner::Sequential => "Sequential",
        }
    }

    fn progress(self, state: State) -> RwSignal<Progress> {
        match self {
            Runner::Gpu => state.gpu,
            Runner::Simd => state.simd,
            Runner::Sequential => state.sequential,
        }
    }
}

#[component]
fn Column(runner: Runner, progress: Progress) -> impl IntoView {
    let conditions = match &progress {
        Progress::Done(Ok(run)) => conditions(run),
        _ => String::new(),
    };
    let note = |text: &str| view! { <p class="aside" inner_html=prose(text) /> }.into_any();
    let body = match (progress, runner) {
        (Progress::Idle, Runner::Sequential) => note(""),
        (Progress::Idle, Runner::Gpu | Runner::Simd) => note("Waits for you to press Run."),
        (Progress::Running, _) => note("Running…"),
        (Progress::Done(Err(error)), Runner::Gpu) => {
            note(&format!("{error} The kernel ran on SIMD128 instead."))
        }
        (Progress::Done(Err(error)), Runner::Simd | Runner::Sequential) => note(&error.to_string()),
        (Progress::Done(Ok(run)), _) => view! {
            <pre>{run.result}</pre>
            {run.verdict.map(|(reference, verdict)| view! { <Agreement reference verdict /> })}
        }
        .into_any(),
    };
    view! {
        <div role="group" aria-label=runner.title()>
            <h3>
                {runner.title()}
                <small>{conditions}</small>
            </h3>
            {body}
        </div>
    }
    .into_any()
}

/// The adapter and the time, as far as they are known.
fn conditions(run: &RealRun) -> String {
    let mut parts = Vec::new();
    if let Some(adapter) = &run.adapter {
        parts.push(adapter.clone());
    }
    if let Some(milliseconds) = run.milliseconds {
        parts.push(format!("{milliseconds:.1} ms"));
    }
    parts.join(", ")
}

#[component]
fn Agreement(reference: Backend, verdict: Verdict) -> impl IntoView {
    let reference = if reference == Backend::Step { "the stepper" } else { reference.title() };
    let describe = |difference: &Difference| {
        let Difference { element, values: [there, here] } = difference;
        format!("`{element}` is {here} here and {there} on {reference}")
    };
    let class = match verdict {
        Verdict::Identical | Verdict::Rounding(_) => "good",
        Verdict::Differs(_) => "bad",
    };
    let sentence = match &verdict {
        Verdict::Identical => "✓ agrees".to_owned(),
        Verdict::Rounding(first) => format!("≈ agrees up to rounding: {}", describe(first)),
        Verdict::Differs(first) => format!("✗ differs: {}", describe(first)),
    };
    view! { <p class=class inner_html=prose(&sentence) /> }.into_any()
}
