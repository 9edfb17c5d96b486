//! Checking an answer to an exercise, and revealing the solution.

use super::driver::patiently;
use super::state::State;
use super::storage::{self, Kind};
use leptos::prelude::*;
use protocol::markup::prose;
use protocol::request;
use protocol::{Answer, Grade};

pub fn marking(state: State) -> AnyView {
    let grade = RwSignal::new(None::<Grade>);
    let marked = Memo::new(move |_| {
        (state.lesson.read().address.clone(), state.experiment.with(|it| it.text().to_owned()))
    });
    Effect::new(move || marked.with(|_| grade.set(None)));
    let check = move |_| {
        let (Some(exercise), experiment, asked) =
            (state.lesson.get().exercise, state.experiment.get(), marked.get())
        else {
            return;
        };
        leptos::task::spawn_local(async move {
            let request = request::Mark {
                exercise,
                language: experiment.language,
                source: experiment.text().into(),
            };
            let answer: Result<Grade, _> =
                patiently(state, state.client.get_value().ask(request)).await;
            if marked.try_get_untracked() == Some(asked) {
                grade.set(Some(
                    answer.inspect(|grade| act_on(state, grade)).unwrap_or_else(Grade::from),
                ));
            }
        });
    };
    let solution = move || {
        let (lesson, language) = (state.lesson.read(), state.experiment.read().language);
        lesson
            .files
            .kernels("solution")
            .min_by_key(|(name, own, _)| (*own != language, name.len()))
            .map(|(.., text)| text.to_owned())
    };
    let said = move || {
        let grade = grade.get()?;
        let shown =
            if grade.failing.is_some() { " That input is now open in the stepper." } else { "" };
        let (class, sign) = if grade.passed() { ("good", "✓ Passed.") } else { ("bad", "✗") };
        Some(
            view! { <p class=class inner_html=prose(&format!("{sign} {}{shown}", grade.message)) /> },
        )
    };
    view! {
        <div class="marking">
            <button class="primary" on:click=check>"Check my answer"</button>
            <details><summary class="chip">"Solution"</summary><pre tabindex="0">{solution}</pre></details>
            <div role="group" aria-label="Mark" aria-live="polite">{said}</div>
        </div>
    }
    .into_any()
}

fn act_on(state: State, grade: &Grade) {
    if grade.passed() {
        storage::save(Kind::Done, &state.lesson.read_untracked().address, Some(&true));
    }
    if let Some(failing) = grade.failing.as_deref().cloned() {
        state.replace(failing.experiment);
        state.show(&Answer {
            step: failing.step.or(Some(u32::MAX)),
            lane: failing.lane,
            ..Answer::default()
        });
        state.viewing.update(|viewing| viewing.element = failing.element);
    }
}
