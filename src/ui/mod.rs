//! The page. It stores the experiment and what is being looked at; the worker derives the rest.

mod api;
mod client;
mod contents;
mod driver;
mod editor;
mod exercise;
mod export;
mod field;
mod files;
mod findings;
mod header;
mod inputs;
mod launch;
mod lesson;
mod loader;
mod present;
mod real;
mod route;
mod scale;
mod scale_plot;
mod share;
mod stage;
mod state;
mod storage;
mod tour;
mod transport;

use leptos::prelude::*;
use protocol::markup::prose;
use route::Screen;
use state::State;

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
    window_event_listener(leptos::ev::hashchange, move |_| follow_address());
    window_event_listener(leptos::ev::storage, move |event| state.follow_other_tab(event.key()));
    api::install(state);
    files::accept_drops(state);
    driver::start(state);
    let is_elsewhere = move || state.screen.get() != Screen::Lab;
    view! {
        <header::Header />
        <tour::Tour />
        <p class="notice" role="alert" hidden=move || state.notice.with(String::is_empty) inner_html=move || prose(&state.notice.get()) />
        {move || is_elsewhere().then(|| contents::page(state))}
        <main hidden=is_elsewhere>
            <div class="column source">
                <lesson::Card />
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
