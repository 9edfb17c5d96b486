//! A section's text, with its facts filled in from the run and its links acting on the page.
//!
//! The text is HTML from the `course` crate, so its parts are found in the DOM: `data-fact` and
//! `data-link` hold positions in the lesson's facts and links.

use super::state::State;
use course::{Script, ScriptError, Section};
use experiment::Experiment;
use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::{Answer, Fact, request};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement, MouseEvent, SubmitEvent};

#[component]
pub fn LessonText(section: Memo<Section>) -> impl IntoView {
    let state = State::shared();
    let body = NodeRef::<Div>::new();

    // New answers must not replace the HTML, which would lose a half-typed prediction.
    Effect::new(move || {
        if let Some(body) = body.get() {
            body.set_inner_html(&section.read().html);
            body.set_scroll_top(0);
            fill_in_facts(&body, &state.answers.read_untracked());
        }
    });
    Effect::new(move || {
        if let Some(body) = body.get() {
            fill_in_facts(&body, &state.answers.read());
        }
    });

    let on_click = move |event: MouseEvent| {
        if let Some(script) = script_of(state, &event_target::<Element>(&event))
            && let Err(error) = follow_link(state, &script)
        {
            state.announce(error);
        }
    };
    let on_submit = move |event: SubmitEvent| {
        event.prevent_default();
        reveal_prediction(state, &event_target::<Element>(&event));
    };
    view! { <div class="prose" tabindex="0" node_ref=body on:click=on_click on:submit=on_submit /> }
}

fn position_in(element: &Element, attribute: &str) -> Option<usize> {
    element.get_attribute(attribute)?.parse().ok()
}

fn answer_for(element: &Element, answers: &[Option<Answer>]) -> Option<Answer> {
    answers.get(position_in(element, "data-fact")?)?.clone()
}

fn fill_in_facts(body: &Element, answers: &[Option<Answer>]) {
    let Ok(outputs) = body.query_selector_all("output[data-fact]") else { return };
    for index in 0..outputs.length() {
        let Some(output) = outputs.get(index) else { continue };
        let output: Element = output.unchecked_into();
        match answer_for(&output, answers) {
            Some(answer) => output.set_text_content(Some(&answer.text)),
            None => output.set_text_content(Some("?")),
        }
    }
}

/// Answers a prediction, and goes to the step that shows it.
fn reveal_prediction(state: State, form: &Element) {
    let part = |selector| form.query_selector(selector).ok().flatten();
    let guess = match part("input") {
        Some(input) => input.unchecked_into::<HtmlInputElement>().value(),
        None => String::new(),
    };
    let answer = state.answers.with(|answers| answer_for(form, answers));
    let reply = match answer {
        Some(answer) => {
            show_answer(state, &answer, other_experiment(state, form));
            _ = form.set_attribute("class", "predict revealed");
            judge(&guess, &answer)
        }
        None => "The kernel has changed too much to tell. Reset it to see.".to_owned(),
    };
    if let Some(output) = part("output") {
        output.set_text_content(Some(&reply));
    }
}

/// What the form's fact is about, where that is not the experiment on the page.
fn other_experiment(state: State, form: &Element) -> Option<Experiment> {
    let position = position_in(form, "data-fact")?;
    state.lesson.read().facts.get(position)?.about.clone()
}

/// An answer about another experiment can be seen only there, and only if the lesson offers it.
fn show_answer(state: State, answer: &Answer, about: Option<Experiment>) {
    if let Some(about) = about {
        let variant = state.lesson.with(|lesson| {
            lesson.variants.iter().position(|variant| variant.experiment.source == about.source)
        });
        let Some(variant) = variant else { return };
        open_variant(state, variant);
    }
    state.look_at(answer.step, answer.lane);
}

fn judge(guess: &str, answer: &Answer) -> String {
    if guess.trim().is_empty() {
        answer.text.clone()
    } else if answer.matches(guess) {
        format!("✓ Yes: {}", answer.text)
    } else {
        format!("✗ No: {}", answer.text)
    }
}

fn open_variant(state: State, variant: usize) {
    if variant != state.variant.get() {
        state.visit(&state.address_of(variant));
    }
}

fn script_of(state: State, link: &Element) -> Option<String> {
    let position = position_in(link, "data-link")?;
    Some(state.lesson.read().links.get(position)?.script.clone())
}

fn follow_link(state: State, text: &str) -> Result<(), ScriptError> {
    if let Some(name) = Script::opens(text)
        && let Some(variant) = state.lesson.with(|lesson| lesson.variant_named(name))
    {
        open_variant(state, variant);
    }
    let mut experiment = state.experiment.get();
    let script = Script::perform(text, &mut experiment, &state.original())?;
    state.notice.set(None);
    if experiment != state.experiment.get() {
        state.replace(experiment.clone());
    }
    if !script.views.is_empty() {
        state.show_views(&script.views);
    }
    state.viewing.update(|viewing| {
        viewing.radix = script.radix.unwrap_or(viewing.radix);
        viewing.lane = script.lane.or(viewing.lane);
        if script.bits.is_some() {
            viewing.value = script.bits;
        }
    });
    if let Some(query) = script.step {
        // The worker may not have opened the changed experiment yet, so the fact brings it along.
        let fact = Fact { query, about: Some(experiment) };
        spawn_local(go_to_fact(state, fact, script.lane));
    }
    Ok(())
}

async fn go_to_fact(state: State, fact: Fact, lane: Option<u32>) {
    let request = request::AnswerFacts { facts: vec![fact] };
    let answers = state.client.get_value().ask(request).await;
    if let Ok([Some(answer)]) = answers.as_deref() {
        state.look_at(answer.step, lane.or(answer.lane));
    }
}
