//! The bar at the top of the page.

use super::file_menu::FileMenu;
use super::route::{CONTENTS, Screen};
use super::share::Share;
use super::state::State;
use super::theme;
use course::PLAYGROUND;
use leptos::prelude::*;

#[component]
pub fn Header() -> impl IntoView {
    let state = State::shared();
    let chapter = move || {
        let address = state.lesson.read().address.clone();
        let entry = course::contents().into_iter().find(|entry| entry.address == address)?;
        if state.is_in_lab() { Some(format!("{} › ", entry.chapter)) } else { None }
    };
    let title = move || match state.screen.get() {
        Screen::Lab => state.lesson.read().title.clone(),
        Screen::Contents => "Contents".to_owned(),
        Screen::Glossary => "Glossary".to_owned(),
    };
    Effect::new(move || document().set_title(&format!("{} · Lanelab", title())));
    theme::restore();

    view! {
        <header>
            <a class="brand" href="#/">"Lanelab"</a>
            <nav aria-label="Site">
                <a href=CONTENTS>"Lessons"</a>
                <a href=PLAYGROUND>"Playground"</a>
            </nav>
            <h1>
                <span>{chapter}</span>
                {title}
            </h1>
            <LabActions />
            <button
                aria-label="Switch between light and dark"
                title="Light or dark"
                on:click=|_| theme::switch()
            >
                "◐"
            </button>
        </header>
    }
}

#[component]
fn LabActions() -> impl IntoView {
    let state = State::shared();
    // A page without a lesson's text already shows everything.
    let has_no_text = move || state.lesson.read().sections.is_empty();
    let toggle_more = move |_| state.shows_more.update(|shows_more| *shows_more = !*shows_more);
    let present = move |_| state.is_presenting.set(true);
    view! {
        <div class="actions" hidden=move || !state.is_in_lab()>
            <button
                hidden=has_no_text
                aria-pressed=move || state.shows_more.get().to_string()
                title="Show every view and control"
                on:click=toggle_more
            >
                "More"
            </button>
            <FileMenu />
            <Share />
            <button class="presents" on:click=present>"Present"</button>
        </div>
    }
}
