//! Presenting: only the code and the picture, driven by a clicker's keys.

use super::state::State;
use super::storage::{self, Kind};
use leptos::prelude::*;

pub fn controls(state: State) -> AnyView {
    let (hides, is_revealed) = (RwSignal::new(false), RwSignal::new(false));
    let step = Memo::new(move |_| state.viewing.with(|viewing| viewing.step));
    Effect::new(move || step.with(|_| is_revealed.set(false)));
    Effect::new(move || {
        let is_concealed = state.is_presenting.get() && hides.get() && !is_revealed.get();
        for (class, holds) in [
            ("presenting", state.is_presenting.get()),
            ("concealed", is_concealed),
            ("embedded", state.embedded.with(Option::is_some)),
        ] {
            _ = document().body().map(|body| body.class_list().toggle_with_force(class, holds));
        }
    });
    let is_stop = move || state.stops.with(|stops| stops.contains(&step.get()));
    let toggle_stop = move || {
        state.stops.update(|stops| match stops.binary_search(&step.get()) {
            Ok(at) => _ = stops.remove(at),
            Err(at) => stops.insert(at, step.get()),
        });
        storage::save(Kind::Stops, &state.address(), Some(&state.stops.get()));
    };
    // Past the last stop, and where there are none, a press is one step.
    let forward = move || match state
        .stops
        .with(|stops| stops.iter().copied().find(|&stop| stop > step.get()))
    {
        _ if hides.get() && !is_revealed.get() => is_revealed.set(true),
        stop => state.go_to(stop.unwrap_or(step.get().saturating_add(1))),
    };
    let back = move || {
        state.go_to(
            state
                .stops
                .with(|stops| stops.iter().copied().rfind(|&stop| stop < step.get()))
                .unwrap_or(step.get().saturating_sub(1)),
        )
    };
    window_event_listener(leptos::ev::keydown, move |event| {
        match event.key().as_str() {
            _ if !state.is_presenting.get() => return,
            "PageDown" => forward(),
            "PageUp" => back(),
            "Escape" => state.is_presenting.set(false),
            _ if super::transport::is_typing(&event) => return,
            "s" => toggle_stop(),
            "h" | "." => hides.update(|hides| *hides = !*hides),
            _ => return,
        }
        event.prevent_default();
    });
    view! {
        <span class="presenter" hidden=move || !state.is_presenting.get()>
            <button title="S. Page Down and Page Up move between stops." aria-pressed=move || is_stop().to_string() on:click=move |_| toggle_stop()>"Stop here"</button>
            <button title="H. Page Down reveals them." aria-pressed=move || hides.get().to_string() on:click=move |_| hides.update(|hides| *hides = !*hides)>"Hide values"</button>
            <button title="Escape" on:click=move |_| state.is_presenting.set(false)>"Exit"</button>
        </span>
    }
    .into_any()
}
