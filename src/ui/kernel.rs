//! The kernel's card: the editor, and above it the ways to another version of the kernel.

use super::controls::{Chip, Choice};
use super::editor::{SourceEditor, Typed};
use super::state::State;
use experiment::{Experiment, Language, Size};
use leptos::prelude::*;

#[component]
pub fn KernelCard() -> impl IntoView {
    let state = State::shared();
    let labels = Memo::new(move |_| {
        state.lesson.read().variants.iter().map(|variant| variant.label.clone()).collect()
    });
    view! {
        <section class="card kernel">
            <div class="bar">
                <h2>{move || if state.is_program() { "Program" } else { "Kernel" }}</h2>
                <Undo />
                <Reset />
                <Variants labels />
                <LanguageChoice labels />
            </div>
            <SourceEditor on_typed=move |typed| accept_text(state, typed) />
        </section>
    }
}

#[component]
fn Undo() -> impl IntoView {
    let state = State::shared();
    let can_undo =
        move || state.undo.read().as_ref().is_some_and(|undo| *undo != *state.experiment.read());
    let undo = move || {
        if let Some(before) = state.undo.get() {
            state.replace(before);
        }
    };
    view! {
        <span hidden=move || !can_undo()>
            <Chip
                text="Undo"
                title="Go back to what the last reset, link or paste replaced"
                press=undo
            />
        </span>
    }
}

#[component]
fn Reset() -> impl IntoView {
    let state = State::shared();
    let is_changed = Memo::new(move |_| *state.experiment.read() != state.original());
    let reset = move || state.replace(state.original());
    view! {
        <span hidden=move || !is_changed.get()>
            <Chip text="Reset" title="Go back to this page's own kernel and inputs" press=reset />
        </span>
    }
}

#[component]
fn Variants(labels: Memo<Vec<String>>) -> impl IntoView {
    let state = State::shared();
    // Beside a pasted CUDA file, a button named CUDA would seem to throw it away.
    let is_hidden = move || labels.read().len() < 2 || !is_in_original_language(state);
    let button = |(index, label): (usize, String)| view! { <VariantButton index label /> };
    let buttons = move || labels.get().into_iter().enumerate().map(button).collect_view();
    view! {
        <span class="variants" role="group" aria-label="Versions" hidden=is_hidden>
            {buttons}
        </span>
    }
}

#[component]
fn VariantButton(index: usize, label: String) -> impl IntoView {
    let state = State::shared();
    let is_open = move || state.variant.get() == index;
    let open = move |_| state.visit(&state.address_of(index));
    view! {
        <button class="chip" aria-pressed=move || is_open().to_string() on:click=open>
            {label}
        </button>
    }
}

#[component]
fn LanguageChoice(labels: Memo<Vec<String>>) -> impl IntoView {
    let state = State::shared();
    // Where a lesson has variants, they are the plain way to another language.
    let is_redundant = move || {
        labels.read().len() > 1 && !state.shows_more.get() && is_in_original_language(state)
    };
    let options = Language::ALL.map(|language| language.name().to_owned());
    let chosen = Signal::derive(move || {
        let own = state.experiment.read().language;
        Language::ALL.iter().position(|&language| language == own).unwrap_or(0)
    });
    let choose = Callback::new(move |index: usize| {
        let translation = translated(state, Language::ALL[index]);
        state.edit(|experiment| *experiment = translation);
    });
    view! {
        <span hidden=is_redundant>
            <Choice label="Language" options chosen choose />
        </span>
    }
}

fn is_in_original_language(state: State) -> bool {
    state.experiment.read().language == state.original().language
}

/// A pasted kernel brings its language. If it is another kernel, it also starts from inputs of its
/// own, except in an exercise, whose inputs are part of the task.
fn accept_text(state: State, Typed { text, is_pasted }: Typed) {
    let mut translation = None;
    if is_pasted && let Some(language) = Language::of_source(&text) {
        let is_exercise = state.lesson.read().exercise.is_some();
        if !is_exercise && !is_same_kernel(state, language, &text) {
            // The worker corrects this guess. Until then the page shows the right cards.
            let main = may_be_program(language, &text).then(Vec::new);
            state.replace(Experiment { main, ..Experiment::new(language, &text) });
            return;
        }
        if language != state.experiment.read().language {
            translation = Some(translated(state, language));
        }
    }
    state.edit(|experiment| {
        if let Some(translation) = translation {
            *experiment = translation;
        }
        experiment.source = Some(text);
    });
}

/// A guess, since only the worker can compile `text`: it names the entry and every parameter, or
/// for a program every kernel. One that brings a `main()` is never the same.
fn is_same_kernel(state: State, language: Language, text: &str) -> bool {
    let before = state.experiment.read();
    if may_be_program(language, text) && !may_be_program(before.language, before.text()) {
        return false;
    }
    let mentions = |name: &str| has_word(text, name);
    let Some(interface) = state.interface.get() else { return true };
    if state.is_program() {
        let stem = |entry: &String| entry.split('<').next().is_some_and(mentions);
        return mentions("main")
            && !interface.entries.is_empty()
            && interface.entries.iter().all(stem);
    }
    mentions(&interface.entry)
        && interface.parameters.iter().all(|parameter| mentions(&parameter.name))
}

fn may_be_program(language: Language, text: &str) -> bool {
    language.rules().has_programs && has_word(text, "main")
}

fn has_word(text: &str, word: &str) -> bool {
    let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
    text.split(is_separator).any(|own| own == word)
}

/// The experiment in another language, with the same inputs.
fn translated(state: State, language: Language) -> Experiment {
    let mut experiment = state.experiment.get();
    experiment.language = language;
    if !language.has_workgroup_size() {
        experiment.workgroup_size.clear();
    } else if experiment.workgroup_size.is_empty() {
        experiment.workgroup_size = implied_workgroup_size(state);
    }
    experiment
}

/// The exercise's, or else the one that the old kernel's source stated.
fn implied_workgroup_size(state: State) -> Vec<Size> {
    if let Some(exercise) = &state.lesson.read().exercise {
        return exercise.experiment.workgroup_size.clone();
    }
    match state.interface.get().and_then(|interface| interface.workgroup_size) {
        Some(lanes) => lanes.map(Size::from).to_vec(),
        None => Vec::new(),
    }
}
