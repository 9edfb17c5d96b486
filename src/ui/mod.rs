//! The page. It stores the experiment and what is being looked at; the worker derives the rest.
//!
//! Components change the signals of one [`State`], which they get from the context. The `driver`
//! watches those signals, asks the worker, and writes its answers into other signals, which the
//! components show. Pictures arrive from the worker as markup.
//!
//! Many components end with `.into_any()`, which keeps the types of their parents' views shallow.

// The state, and how it is kept and brought up to date.
mod api;
mod client;
mod driver;
mod loader;
mod opening;
mod route;
mod state;
mod storage;

// What several components use.
mod controls;
mod export;
mod keyboard;
mod markup;
mod theme;

// The components.
mod argument;
mod console;
mod contents;
mod editor;
mod exercise;
mod file_menu;
mod findings;
mod header;
mod inputs;
mod kernel;
mod launch;
mod lesson;
mod lesson_text;
mod pane;
mod present;
mod real;
mod scale;
mod scale_plot;
mod share;
mod stage;
mod strip;
mod timeline;
mod tools;
mod tour;
mod transport;

use console::Output;
use contents::{Contents, Glossary};
use controls::Alert;
use findings::Findings;
use header::Header;
use inputs::Inputs;
use kernel::KernelCard;
use leptos::ev;
use leptos::prelude::*;
use lesson::LessonCard;
use real::RunForReal;
use route::Screen;
use stage::Stage;
use state::State;
use tour::Tour;
use transport::Transport;

pub fn start() {
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(App);
}

#[component]
fn App() -> impl IntoView {
    let state = State::new();
    provide_context(state);

    let follow_address = move || state.navigate(&location().hash().unwrap_or_default());
    follow_address();
    window_event_listener(ev::hashchange, move |_| follow_address());
    window_event_listener(ev::storage, move |event| state.follow_other_tab(event.key()));
    api::install(state);
    opening::accept_drops(state);
    driver::start(state);

    let other_screen = move || match state.screen.get() {
        Screen::Lab => None,
        Screen::Contents => Some(view! { <Contents /> }.into_any()),
        Screen::Glossary => Some(view! { <Glossary /> }.into_any()),
    };
    let is_program = Memo::new(move |_| state.is_program());
    // The lab is hidden rather than removed, so that the editor keeps its history.
    view! {
        <Header />
        <Tour />
        <Alert class="notice" message=state.notice />
        {other_screen}
        <main hidden=move || !state.is_in_lab()>
            <div class="column source">
                <LessonCard />
                <KernelCard />
                <Show when=move || is_program.get() fallback=Inputs>
                    <Output />
                </Show>
            </div>
            <div class="column results">
                <Stage />
                <Findings />
                <RunForReal />
            </div>
        </main>
        <Transport />
    }
}
