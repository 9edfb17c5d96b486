//! The lesson's card: one section at a time, with its facts filled in from the run and its links acting on the page.

use super::state::State;
use super::storage::{self, Kind};
use course::Script;
use leptos::prelude::*;
use protocol::request;
use protocol::{Answer, Fact};
use wasm_bindgen::JsCast;
use web_sys::Element;

#[component]
pub fn Card() -> impl IntoView {
    let (state, body) = (State::shared(), NodeRef::<leptos::html::Div>::new());
    let count = Memo::new(move |_| state.lesson.with(|lesson| lesson.sections.len()));
    let section = Memo::new(move |_| {
        state
            .lesson
            .with(|lesson| lesson.sections.get(state.section.get()).cloned().unwrap_or_default())
    });
    let is_exercise = Memo::new(move |_| state.lesson.with(|lesson| lesson.exercise.is_some()));
    Effect::new(move || {
        if let Some(body) = body.get() {
            body.set_inner_html(&section.read().html);
            body.set_scroll_top(0);
            fill(&body, &state.answers.read_untracked());
        }
    });
    Effect::new(move || body.get().into_iter().for_each(|body| fill(&body, &state.answers.read())));
    Effect::new(move || {
        if state.section.get() + 1 == count.get() && !is_exercise.get() {
            storage::save(Kind::Done, &state.lesson.read_untracked().address, Some(&true));
        }
    });
    let click = move |event: web_sys::MouseEvent| {
        let link = event_target::<Element>(&event).get_attribute("data-link").and_then(|index| {
            state.lesson.with(|it| it.links.get(index.parse::<usize>().ok()?).cloned())
        });
        link.and_then(|(script, _)| follow(state, &script).err())
            .into_iter()
            .for_each(|reason| state.notice.set(reason));
    };
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        reveal(state, &event_target::<Element>(&event));
    };
    view! {
        <section class="card lesson" aria-label="Lesson" hidden=move || count.get() == 0>
            <h2 hidden=move || section.read().heading.is_empty()>{move || section.get().heading}</h2>
            <div class="prose" tabindex="0" node_ref=body on:click=click on:submit=submit />
            {move || is_exercise.get().then(|| super::exercise::marking(state))}
            {pager(state, count, is_exercise)}
        </section>
    }
}

fn pager(state: State, count: Memo<usize>, is_exercise: Memo<bool>) -> AnyView {
    let neighbour = move |by: isize, label: &'static str| {
        let entries = course::contents();
        let at = entries
            .iter()
            .position(|entry| state.lesson.with(|lesson| lesson.address == entry.address))?;
        let entry = entries.get(at.checked_add_signed(by)?)?;
        Some(view! { <a href=entry.address.clone() title=entry.title>{label}</a> })
    };
    let is_last = move || state.section.get() + 1 >= count.get();
    view! {
        <nav class="pages" aria-label="Pages">
            {move || neighbour(-1, "‹ Previous")}
            <span class="aside">{move || format!("{} of {}", state.section.get() + 1, count.get())}</span>
            <button class="chip" hidden=move || state.section.get() == 0 on:click=move |_| state.section.update(|at| *at -= 1)>"Page back"</button>
            <button class="chip" class:primary=move || !is_exercise.get() hidden=is_last on:click=move |_| state.section.update(|at| *at += 1)>
                {move || if is_exercise.get() { "A hint" } else { "Read on" }}
            </button>
            {move || neighbour(1, "Next ›")}
        </nav>
    }
    .into_any()
}

fn answer_for(element: &Element, answers: &[Option<Answer>]) -> Option<Answer> {
    answers.get(element.get_attribute("data-fact")?.parse::<usize>().ok()?)?.clone()
}

fn fill(body: &Element, answers: &[Option<Answer>]) {
    let outputs = body
        .query_selector_all("output[data-fact]")
        .into_iter()
        .flat_map(|list| (0..list.length()).filter_map(move |index| list.get(index)));
    for output in outputs.map(JsCast::unchecked_into::<Element>) {
        output.set_text_content(Some(
            &answer_for(&output, answers).map_or("?".into(), |answer| answer.text),
        ));
    }
}

/// Answers a prediction, and goes to the step that shows it.
fn reveal(state: State, form: &Element) {
    let part = |selector| form.query_selector(selector).ok().flatten();
    let guess = part("input")
        .map(|input| input.unchecked_into::<web_sys::HtmlInputElement>().value())
        .unwrap_or_default();
    let said = match state.answers.with(|answers| answer_for(form, answers)) {
        Some(answer) => {
            // An answer about another of the lesson's experiments can be seen only there.
            let about = form.get_attribute("data-fact").and_then(|index| {
                state.lesson.read().facts.get(index.parse::<usize>().ok()?)?.about.clone()
            });
            let variant = state.lesson.read().variants.iter().position(|it| {
                about.as_ref().is_some_and(|about| about.source == it.experiment.source)
            });
            variant
                .filter(|&variant| variant != state.variant.get())
                .inspect(|&variant| state.visit(&state.address_of(variant)));
            if about.is_none() || variant.is_some() {
                state.show(&answer);
            }
            _ = form.set_attribute("class", "predict revealed");
            let verdict = if guess.trim().is_empty() {
                ""
            } else if answer.matches(&guess) {
                "✓ Yes: "
            } else {
                "✗ No: "
            };
            format!("{verdict}{}", answer.text)
        }
        None => "The kernel has changed too much to tell. Reset it to see.".into(),
    };
    part("output").inspect(|output| output.set_text_content(Some(&said)));
}

fn follow(state: State, text: &str) -> Result<(), String> {
    let opened = Script::opens(text).and_then(|name| {
        state.lesson.with(|it| it.variants.iter().position(|variant| variant.name == name))
    });
    if let Some(variant) = opened.filter(|&variant| variant != state.variant.get()) {
        state.visit(&state.address_of(variant));
    }
    let mut experiment = state.experiment.get();
    let script = Script::perform(text, &mut experiment, &state.original())?;
    state.notice.set(String::new());
    if experiment != state.experiment.get() {
        state.replace(experiment.clone());
    }
    if !script.views.is_empty() {
        state.show_views(&script.views);
    }
    state.viewing.update(|viewing| {
        (viewing.radix, viewing.lane) =
            (script.radix.unwrap_or(viewing.radix), script.lane.or(viewing.lane));
        viewing.value = script.bits.or(viewing.value.take());
    });
    if let Some(query) = script.step {
        let request = request::AnswerFacts { facts: vec![Fact { query, about: Some(experiment) }] };
        leptos::task::spawn_local(async move {
            if let Ok([Some(answer)]) = state.client.get_value().ask(request).await.as_deref() {
                state.show(&Answer { lane: script.lane.or(answer.lane), ..answer.clone() });
            }
        });
    }
    Ok(())
}
