//! The bar at the top of the page.

use super::route::{CONTENTS, Screen};
use super::state::State;
use super::storage::{self, Kind};
use super::{export, files, share};
use course::{self, PLAYGROUND};
use leptos::prelude::*;

#[component]
pub fn Header() -> impl IntoView {
    let state = State::shared();
    let chapter = move || {
        let entry = course::contents()
            .into_iter()
            .find(|entry| state.lesson.with(|lesson| lesson.address == entry.address));
        entry
            .filter(|_| state.screen.get() == Screen::Lab)
            .map(|entry| format!("{} › ", entry.chapter))
    };
    let title = move || match state.screen.get() {
        Screen::Lab => state.lesson.with(|lesson| lesson.title.clone()),
        other => format!("{other:?}"),
    };
    Effect::new(move || document().set_title(&format!("{} · Lanelab", title())));
    let set_theme = |theme: &str| {
        _ = document().document_element().map(|root| root.set_attribute("data-theme", theme))
    };
    storage::load::<String>(Kind::Theme, "").inspect(|theme| set_theme(theme));
    let switch_theme = move |_| {
        let theme = if export::is_dark() { "light" } else { "dark" };
        set_theme(theme);
        storage::save(Kind::Theme, "", Some(&theme));
    };
    let has_all = move || state.lesson.with(|lesson| lesson.sections.is_empty());
    view! {
        <header>
            <a class="brand" href="#/">"Lanelab"</a>
            <nav aria-label="Site"><a href=CONTENTS>"Lessons"</a><a href=PLAYGROUND>"Playground"</a></nav>
            <h1><span>{chapter}</span>{title}</h1>
            <div class="actions" hidden=move || state.screen.get() != Screen::Lab>
                <button hidden=has_all aria-pressed=move || state.more.get().to_string() title="Show every view and control" on:click=move |_| state.more.update(|more| *more = !*more)>"More"</button>
                {files::menu(state)}
                {share::dialog(state)}
                <button class="presents" on:click=move |_| state.is_presenting.set(true)>"Present"</button>
            </div>
            <button aria-label="Switch between light and dark" title="Light or dark" on:click=switch_theme>"◐"</button>
        </header>
    }
}
