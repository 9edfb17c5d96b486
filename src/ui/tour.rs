//! A few sentences for a first visit, each beside the part of the page that it outlines.

use super::field::chip;
use super::route::Screen;
use super::state::State;
use super::storage::{self, Kind};
use leptos::prelude::*;

const ADDRESS: &str = "tour";
const STOPS: [(&str, &str); 4] = [
    (
        "kernel",
        "A kernel is one function that many lanes run at once. You can edit this one, and its inputs below.",
    ),
    (
        "stage",
        "The picture is drawn from that kernel's run: lanes across, time down. Click a value to see where it came from.",
    ),
    ("footer", "Step, or press the arrow keys, to go through the run one statement at a time."),
    (
        "real",
        "Run tries the same kernel on this device's GPU. Lessons, above, starts from the beginning.",
    ),
];

#[component]
pub fn Tour() -> impl IntoView {
    let state = State::shared();
    let is_new = storage::load::<bool>(Kind::Done, ADDRESS).is_none()
        && !storage::is_framed()
        && state.embedded.with(Option::is_none);
    let at = RwSignal::new(if is_new { 0 } else { STOPS.len() });
    let stop = move || STOPS.get(at.get()).filter(|_| state.screen.get() == Screen::Lab);
    let go = move |to: usize| {
        at.set(to);
        storage::save(Kind::Done, ADDRESS, Some(&true));
    };
    move || {
        stop().map(|&(part, sentence)| {
            view! {
                <aside class="tour" aria-label="Tour" data-part=part>
                    <p><strong>{format!("Tour, {} of {}. ", at.get() + 1, STOPS.len())}</strong>{sentence}</p>
                    {chip("Got it", "Go on with the tour", move || go(at.get() + 1))}
                    {chip("Skip the tour", "Close the tour", move || go(STOPS.len()))}
                </aside>
            }
        })
    }
}
