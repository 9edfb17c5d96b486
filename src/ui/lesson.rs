//! The lesson's card, which shows one section at a time.

use super::exercise::Marking;
use super::lesson_text::LessonText;
use super::state::State;
use super::storage;
use leptos::prelude::*;

#[component]
pub fn LessonCard() -> impl IntoView {
    let state = State::shared();
    let section_count = Memo::new(move |_| state.lesson.read().sections.len());
    let section = Memo::new(move |_| {
        state.lesson.read().sections.get(state.section.get()).cloned().unwrap_or_default()
    });
    let is_exercise = Memo::new(move |_| state.lesson.read().exercise.is_some());

    // Reaching its last section finishes a lesson. An exercise has to be passed.
    Effect::new(move || {
        if state.section.get() + 1 == section_count.get() && !is_exercise.get() {
            storage::mark_done(&state.lesson.read_untracked().address);
        }
    });

    let has_no_text = move || section_count.get() == 0;
    let has_no_heading = move || section.read().heading.is_empty();
    let marking = move || is_exercise.get().then(|| view! { <Marking /> });
    view! {
        <section class="card lesson" aria-label="Lesson" hidden=has_no_text>
            <h2 hidden=has_no_heading>{move || section.get().heading}</h2>
            <LessonText section />
            {marking}
            <Pager section_count is_exercise />
        </section>
    }
}

#[component]
fn Pager(section_count: Memo<usize>, is_exercise: Memo<bool>) -> impl IntoView {
    let state = State::shared();
    let position = move || format!("{} of {}", state.section.get() + 1, section_count.get());
    let is_first = move || state.section.get() == 0;
    let is_last = move || state.section.get() + 1 >= section_count.get();
    let page_back = move |_| state.section.update(|section| *section -= 1);
    let page_on = move |_| state.section.update(|section| *section += 1);
    let onward_label = move || if is_exercise.get() { "A hint" } else { "Read on" };
    view! {
        <nav class="pages" aria-label="Pages">
            <Neighbour offset=-1 label="‹ Previous" />
            <span class="aside">{position}</span>
            <button class="chip" hidden=is_first on:click=page_back>"Page back"</button>
            <button
                class="chip"
                class:primary=move || !is_exercise.get()
                hidden=is_last
                on:click=page_on
            >
                {onward_label}
            </button>
            <Neighbour offset=1 label="Next ›" />
        </nav>
    }
    .into_any()
}

/// A link to the entry that lies `offset` places from this lesson in the contents, if any does.
#[component]
fn Neighbour(offset: isize, label: &'static str) -> impl IntoView {
    let state = State::shared();
    move || {
        let entries = course::contents();
        let address = state.lesson.read().address.clone();
        let position = entries.iter().position(|entry| entry.address == address)?;
        let entry = entries.get(position.checked_add_signed(offset)?)?;
        Some(view! { <a href=entry.address.clone() title=entry.title>{label}</a> })
    }
}
