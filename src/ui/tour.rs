//! A few sentences for a first visit, each beside the part of the page that it outlines.

use super::controls::Chip;
use super::state::State;
use super::storage::{self, Kind};
use leptos::prelude::*;

/// Under which the tour is stored as done.
const ADDRESS: &str = "tour";

struct Stop {
    /// By which the style sheet finds what to outline.
    part: &'static str,
    sentence: &'static str,
}

const STOPS: [Stop; 4] = [
    Stop {
        part: "kernel",
        sentence: "A kernel is one function that many lanes run at once. You can edit this one, \
                   and its inputs below.",
    },
    Stop {
        part: "stage",
        sentence: "The picture is drawn from that kernel's run: lanes across, time down. Click a \
                   value to see where it came from.",
    },
    Stop {
        part: "footer",
        sentence: "Step, or press the arrow keys, to go through the run one statement at a time.",
    },
    Stop {
        part: "real",
        sentence: "Run tries the same kernel on this device's GPU. Lessons, above, starts from \
                   the beginning.",
    },
];
/// The position of a tour that is over.
const OVER: usize = STOPS.len();

#[component]
pub fn Tour() -> impl IntoView {
    let state = State::shared();
    let is_first_visit = storage::load::<bool>(Kind::Done, ADDRESS).is_none()
        && !storage::is_framed()
        && state.embedded.with(Option::is_none);
    let position = RwSignal::new(if is_first_visit { 0 } else { OVER });

    let go_to = move |new_position: usize| {
        position.set(new_position);
        storage::mark_done(ADDRESS);
    };
    let go_on = move || go_to(position.get() + 1);
    let skip = move || go_to(OVER);

    move || {
        let stop = STOPS.get(position.get())?;
        if !state.is_in_lab() {
            return None;
        }
        let heading = format!("Tour, {} of {}. ", position.get() + 1, STOPS.len());
        Some(view! {
            <aside class="tour" aria-label="Tour" data-part=stop.part>
                <p>
                    <strong>{heading}</strong>
                    {stop.sentence}
                </p>
                <Chip text="Got it" title="Go on with the tour" press=go_on />
                <Chip text="Skip the tour" title="Close the tour" press=skip />
            </aside>
        })
    }
}
