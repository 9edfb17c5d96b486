//! Presenting: only the code and the picture, driven by a clicker's keys.

use super::keyboard;
use super::state::State;
use super::storage::{self, Kind};
use leptos::ev;
use leptos::prelude::*;
use web_sys::KeyboardEvent;

#[component]
pub fn PresenterControls() -> impl IntoView {
    let state = State::shared();
    let presenter = Presenter {
        state,
        step: Memo::new(move |_| state.viewing.read().step),
        hides_values: RwSignal::new(false),
        is_revealed: RwSignal::new(false),
    };
    // Each step starts with its values hidden again.
    Effect::new(move || presenter.step.with(|_| presenter.is_revealed.set(false)));
    Effect::new(move || presenter.set_body_classes());
    window_event_listener(ev::keydown, move |event| presenter.on_key(&event));

    let is_stop = move || state.stops.read().contains(&presenter.step.get());
    let toggle_stop = move |_| presenter.toggle_stop();
    let toggle_hiding = move |_| presenter.toggle_hiding();
    let exit = move |_| state.is_presenting.set(false);
    view! {
        <span class="presenter" hidden=move || !state.is_presenting.get()>
            <button
                title="S. Page Down and Page Up move between stops."
                aria-pressed=move || is_stop().to_string()
                on:click=toggle_stop
            >
                "Stop here"
            </button>
            <button
                title="H. Page Down reveals them."
                aria-pressed=move || presenter.hides_values.get().to_string()
                on:click=toggle_hiding
            >
                "Hide values"
            </button>
            <button title="Escape" on:click=exit>"Exit"</button>
        </span>
    }
    .into_any()
}

#[derive(Clone, Copy)]
struct Presenter {
    state: State,
    step: Memo<u32>,
    /// So that the audience can guess them first.
    hides_values: RwSignal<bool>,
    /// Whether this step's values are shown all the same.
    is_revealed: RwSignal<bool>,
}

impl Presenter {
    fn is_concealing(self) -> bool {
        self.hides_values.get() && !self.is_revealed.get()
    }

    /// style/modes.css does the rest.
    fn set_body_classes(self) {
        let Some(body) = document().body() else { return };
        let classes = body.class_list();
        let is_presenting = self.state.is_presenting.get();
        _ = classes.toggle_with_force("presenting", is_presenting);
        _ = classes.toggle_with_force("concealed", is_presenting && self.is_concealing());
        _ = classes.toggle_with_force("embedded", self.state.embedded.read().is_some());
    }

    fn on_key(self, event: &KeyboardEvent) {
        if !self.state.is_presenting.get() {
            return;
        }
        match event.key().as_str() {
            // A clicker's keys work even while the editor has the focus.
            "PageDown" => self.forward(),
            "PageUp" => self.back(),
            "Escape" => self.state.is_presenting.set(false),
            _ if keyboard::is_typing(event) => return,
            "s" => self.toggle_stop(),
            "h" | "." => self.toggle_hiding(),
            _ => return,
        }
        event.prevent_default();
    }

    /// Reveals hidden values, or else goes to the next stop. Past the last, a press is one step.
    fn forward(self) {
        if self.is_concealing() {
            self.is_revealed.set(true);
            return;
        }
        let step = self.step.get();
        let next_stop = self.state.stops.get().into_iter().find(|&stop| stop > step);
        self.state.go_to(next_stop.unwrap_or(step.saturating_add(1)));
    }

    fn back(self) {
        let step = self.step.get();
        let previous_stop = self.state.stops.get().into_iter().rfind(|&stop| stop < step);
        self.state.go_to(previous_stop.unwrap_or(step.saturating_sub(1)));
    }

    fn toggle_stop(self) {
        let state = self.state;
        let step = self.step.get();
        state.stops.update(|stops| match stops.binary_search(&step) {
            Ok(position) => {
                stops.remove(position);
            }
            Err(position) => stops.insert(position, step),
        });
        _ = storage::save(Kind::Stops, &state.address(), &state.stops.get());
    }

    fn toggle_hiding(self) {
        self.hides_values.update(|hides_values| *hides_values = !*hides_values);
    }
}
