//! The File menu.

use super::export::download_text;
use super::opening;
use super::state::State;
use super::storage::Backup;
use leptos::html::{Details, Input};
use leptos::prelude::*;
use serde_json::json;
use web_sys::HtmlInputElement;

#[component]
pub fn FileMenu() -> impl IntoView {
    let state = State::shared();
    let menu = NodeRef::<Details>::new();
    let chooser = NodeRef::<Input>::new();

    let close = move || {
        if let Some(menu) = menu.get() {
            _ = menu.remove_attribute("open");
        }
    };
    let choose_files = move |_| {
        close();
        if let Some(chooser) = chooser.get() {
            chooser.click();
        }
    };
    let save_kernel = move |_| {
        close();
        let experiment = state.experiment.get();
        let name = format!("kernel.{}", experiment.language.extension());
        download_text(&name, experiment.text());
    };
    let save_experiment = move |_| {
        close();
        download_text("experiment.json", &format!("{:#}\n", json!(state.experiment.get())));
    };
    let export_all = move |_| {
        close();
        download_text("lanelab-work.json", &json!(Backup::take()).to_string());
    };
    let open_chosen = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        opening::open(state, input.files());
        // Choosing the same files again must be a change too.
        input.set_value("");
    };

    view! {
        <details class="menu" node_ref=menu>
            <summary>"File ▾"</summary>
            <div>
                <button on:click=choose_files>"Open or import…"</button>
                <button on:click=save_kernel>"Save the kernel"</button>
                <button on:click=save_experiment>"Save the experiment"</button>
                <button on:click=export_all>"Export all drafts and progress"</button>
            </div>
        </details>
        <input
            type="file"
            multiple
            hidden
            aria-label="Files to open"
            node_ref=chooser
            on:change=open_chosen
        />
    }
    .into_any()
}
