//! Checking an answer to an exercise, and revealing the solution.

use super::driver::patiently;
use super::state::{END, State};
use super::storage;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::markup::prose;
use protocol::{Grade, Reason, request};

/// What a mark is about. It is withdrawn when either changes.
#[derive(Clone, PartialEq)]
struct Submission {
    address: String,
    source: String,
}

#[component]
pub fn Marking() -> impl IntoView {
    let state = State::shared();
    let grade = RwSignal::new(None::<Grade>);
    let submission = Memo::new(move |_| Submission {
        address: state.lesson.read().address.clone(),
        source: state.experiment.read().text().to_owned(),
    });
    // A memo notifies only those who have read it, so `track` alone would not do.
    Effect::new(move || submission.with(|_| grade.set(None)));

    let check = move |_| {
        let Some(exercise) = state.lesson.get().exercise else { return };
        let submitted = submission.get();
        let language = state.experiment.read().language;
        let request = request::Mark { exercise, language, source: submitted.source.clone() };
        spawn_local(async move {
            let outcome = patiently(state, state.client.get_value().ask(request)).await;
            // The learner may have typed on, or left the exercise.
            if submission.try_get_untracked() != Some(submitted) {
                return;
            }
            let mark = outcome.unwrap_or_else(|error| Grade::new(Reason::DoesNotFit, error));
            act_on(state, &mark);
            grade.set(Some(mark));
        });
    };

    view! {
        <div class="marking">
            <button class="primary" on:click=check>"Check my answer"</button>
            <details>
                <summary class="chip">"Solution"</summary>
                <pre tabindex="0">{move || solution(state)}</pre>
            </details>
            <div role="group" aria-label="Mark" aria-live="polite">
                {move || grade.get().map(|grade| view! { <Mark grade /> })}
            </div>
        </div>
    }
    .into_any()
}

#[component]
fn Mark(grade: Grade) -> impl IntoView {
    let class = if grade.passed() { "good" } else { "bad" };
    let sign = if grade.passed() { "✓ Passed." } else { "✗" };
    let mut sentences = format!("{sign} {}", grade.message);
    if grade.failing.is_some() {
        sentences += " That input is now open in the stepper.";
    }
    view! { <p class=class inner_html=prose(&sentences) /> }
}

/// In the learner's language if there is one, and `solution.cu` before `solution-other.cu`.
fn solution(state: State) -> Option<String> {
    let lesson = state.lesson.read();
    let language = state.experiment.read().language;
    let solutions = lesson.files.kernels("solution");
    let best = solutions.min_by_key(|file| (file.language != language, file.name.len()))?;
    Some(best.source.to_owned())
}

/// Records a pass, or opens the failing input at the step that went wrong.
fn act_on(state: State, grade: &Grade) {
    if grade.passed() {
        storage::mark_done(&state.lesson.read_untracked().address);
    }
    if let Some(failing) = &grade.failing {
        state.replace(failing.experiment.clone());
        state.look_at(Some(failing.step.unwrap_or(END)), failing.lane);
        state.viewing.update(|viewing| viewing.element = failing.element.clone());
    }
}
