//! "Run for real": each back end's result, and whether they agree.

use super::driver::run_for_real;
use super::state::{Progress, State};
use experiment::report::{Backend, Difference, Verdict};
use leptos::prelude::*;
use protocol::RealRun;
use protocol::markup::prose;

#[component]
pub fn RunForReal() -> impl IntoView {
    let state = State::shared();
    let run = move |_| {
        leptos::task::spawn_local(async move {
            if !matches!(state.simd.get_untracked(), Progress::Done(Ok(_))) {
                run_for_real(state, Backend::Simd).await;
            }
            // What has not ended on the CPU is not sent to the GPU.
            if matches!(state.simd.get_untracked(), Progress::Done(Ok(_))) {
                run_for_real(state, Backend::Gpu).await;
            }
        });
    };
    let stepper = move || {
        let result =
            state.summary.with(|summary| summary.result.clone()).filter(|_| state.is_current.get());
        result.map_or_else(
            || view! { <p class="aside">"No result."</p> }.into_any(),
            |result| view! { <pre>{result}</pre> }.into_any(),
        )
    };
    let sequential = move || state.lesson.with(|lesson| lesson.sequential().map(str::to_owned));
    let cannot_run =
        move || state.findings.with(|findings| !findings.is_empty()) && !state.is_current.get();
    view! {
        <section class="card real">
            <div class="bar">
                <h2>"Run for real"</h2>
                {move || sequential().map(|source| view! { <details class="menu upward"><summary class="chip">"The sequential code"</summary><pre tabindex="0">{source}</pre></details> })}
                <button class="primary" disabled=move || cannot_run() || state.gpu.get() == Progress::Running on:click=run>"Run"</button>
            </div>
            <div class="backends">
                <div role="group" aria-label="Stepper"><h3>"Stepper"</h3>{stepper}</div>
                {move || backend(Backend::Gpu.title(), state.gpu.get())}
                {move || backend(Backend::Simd.title(), state.simd.get())}
                {move || sequential().map(|_| backend("Sequential", state.sequential.get()))}
            </div>
        </section>
    }
}

fn backend(title: &'static str, progress: Progress) -> AnyView {
    let note = |text: String| view! { <p class="aside" inner_html=prose(&text) /> }.into_any();
    let (facts, body) = match progress {
        Progress::Idle if title == "Sequential" => (String::new(), note(String::new())),
        Progress::Idle => (String::new(), note("Waits for you to press Run.".into())),
        Progress::Running => (String::new(), note("Running…".into())),
        Progress::Done(Err(reason)) if title == Backend::Gpu.title() => {
            (String::new(), note(format!("{reason} The kernel ran on SIMD128 instead.")))
        }
        Progress::Done(Err(reason)) => (String::new(), note(reason)),
        Progress::Done(Ok(RealRun { result, adapter, milliseconds, verdict })) => {
            let facts: Vec<String> = adapter
                .into_iter()
                .chain(milliseconds.map(|time| format!("{time:.1} ms")))
                .collect();
            (facts.join(", "), view! { <pre>{result}</pre> {verdict.map(agreement)} }.into_any())
        }
    };
    view! { <div role="group" aria-label=title><h3>{title} <small>{facts}</small></h3>{body}</div> }
        .into_any()
}

fn agreement((other, verdict): (Backend, Verdict)) -> AnyView {
    let first = |Difference { element, values: [theirs, own] }| {
        format!(
            "`{element}` is {own} here and {theirs} on {}",
            if other == Backend::Step { "the stepper" } else { other.title() }
        )
    };
    let (class, text) = match verdict {
        Verdict::Identical => ("good", "✓ agrees".to_owned()),
        Verdict::Rounding(difference) => {
            ("good", format!("≈ agrees up to rounding: {}", first(difference)))
        }
        Verdict::Differs(difference) => ("bad", format!("✗ differs: {}", first(difference))),
    };
    view! { <p class=class inner_html=prose(&text) /> }.into_any()
}
