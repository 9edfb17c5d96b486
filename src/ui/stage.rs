//! The card that holds the step's sentence and one or two views.

use super::findings::Verdict;
use super::pane::{PaneView, Tabs};
use super::state::State;
use super::strip::{FocusPicker, Stages};
use leptos::prelude::*;
use protocol::{Pane, View};

#[component]
pub fn Stage() -> impl IntoView {
    let state = State::shared();
    let pane_count = Memo::new(move |_| state.panes.read().len());
    let sentence = Memo::new(move |_| state.frame.read().sentence.clone());

    let strip = Memo::new(move |_| state.summary.read().strip.clone());
    let has_strip = Memo::new(move |_| strip.read().is_some());

    // The other schedule goes when the race does.
    Effect::new(move || {
        if !state.offers_view(View::Rival) && state.is_showing(View::Rival) {
            state.panes.update(|panes| *panes = vec![Pane { view: View::Flow, ..panes[0] }]);
        }
    });

    let is_stale = move || !state.is_current.get();
    view! {
        <section class="card stage" aria-label="The run" class:stale=is_stale>
            <Show when=move || has_strip.get()>
                <Stages strip />
            </Show>
            <div class="bar">
                <Tabs index=0 />
                <Show when=move || has_strip.get() fallback=Verdict>
                    <FocusPicker strip />
                </Show>
            </div>
            <p class="sentence" role="status" inner_html=sentence />
            <div class="panes">
                <For
                    each=move || 0..pane_count.get()
                    key=|index| *index
                    children=|index| view! { <PaneView index /> }
                />
            </div>
        </section>
    }
}
