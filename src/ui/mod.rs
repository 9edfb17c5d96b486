//! The page. It stores the experiment and what is being looked at; the worker derives the rest.

mod api;
mod driver;
mod editor;
mod export;
mod field;
mod findings;
mod inputs;
mod launch;
mod real;
mod stage;
mod state;
mod storage;
mod transport;

use crate::course::Lesson;
use crate::view::markup::prose;
use leptos::prelude::*;
use state::State;

pub fn start() {
    console_error_panic_hook::set_once();
    api::install();
    document().get_element_by_id("loading").inspect(|loading| loading.remove());
    leptos::mount::mount_to_body(App);
}

#[component]
fn App() -> impl IntoView {
    let state = State::new();
    provide_context(state);
    let follow_address = move || state.navigate(&location().hash().unwrap_or_default());
    follow_address();
    window_event_listener(leptos::ev::hashchange, move |_| follow_address());
    driver::start(state);
    let html = Memo::new(move |_| state.lesson.with(|lesson| lesson.html.clone()));
    view! {
        <Header />
        <p class="notice" role="alert" hidden=move || state.notice.with(String::is_empty) inner_html=move || prose(&state.notice.get()) />
        <main>
            <div class="column source">
                <section class="card lesson" aria-label="Lesson" hidden=move || html.with(String::is_empty) inner_html=html />
                <editor::Kernel />
                <inputs::Inputs />
            </div>
            <div class="column results">
                <stage::Stage />
                <findings::Findings />
                <real::RunForReal />
            </div>
        </main>
        <transport::Transport />
    }
}

#[component]
fn Header() -> impl IntoView {
    let state = State::shared();
    let menu = NodeRef::<leptos::html::Details>::new();
    let close_menu = move |_| _ = menu.get().map(|menu| menu.remove_attribute("open"));
    let pages = Lesson::all().unwrap_or_default().into_iter().chain(Lesson::playground());
    let links = pages.map(|lesson| view! { <a href=lesson.address on:click=close_menu><small>{lesson.chapter}</small>{lesson.title}</a> }).collect_view();
    let chapter = move || {
        state
            .lesson
            .with(|lesson| if lesson.chapter.is_empty() { String::new() } else { format!("{} › ", lesson.chapter) })
    };
    let title = move || state.lesson.with(|lesson| lesson.title.clone());
    Effect::new(move || document().set_title(&format!("{} · Lanelab", title())));
    let set_theme = |theme: &str| _ = document().document_element().map(|root| root.set_attribute("data-theme", theme));
    storage::theme().inspect(|theme| set_theme(theme));
    let switch_theme = move |_| {
        let theme = if export::is_dark() { "light" } else { "dark" };
        set_theme(theme);
        storage::save_theme(theme);
    };
    view! {
        <header>
            <a class="brand" href="#/">"Lanelab"</a>
            <details class="menu" node_ref=menu>
                <summary>"Lessons ▾"</summary>
                <nav aria-label="Lessons">{links}</nav>
            </details>
            <h1><span>{chapter}</span>{title}</h1>
            <button hidden=move || state.lesson.with(|lesson| lesson.chapter.is_empty()) aria-pressed=move || state.more.get().to_string() title="Show every view and control" on:click=move |_| state.more.update(|more| *more = !*more)>"More"</button>
            <button aria-label="Switch between light and dark" title="Light or dark" on:click=switch_theme>"◐"</button>
        </header>
    }
}
