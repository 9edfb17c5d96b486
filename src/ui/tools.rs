//! The buttons under a picture: zoom, ways of drawing it, saving it, and a second view.

use super::controls::Chip;
use super::export::{self, Format};
use super::state::State;
use course::Control;
use leptos::html::Div;
use leptos::prelude::*;
use protocol::{Pane, View, Viewing};

const ZOOM_FACTOR: f32 = 1.6;
const LEAST_ZOOM: f32 = 0.02;
const MOST_ZOOM: f32 = 200.0;
/// The zoom at which Flow fits every lane into its pane, however many there are.
const FIT_ALL: f32 = 0.0;

#[component]
pub fn Tools(index: usize, shown: Memo<Option<View>>, scroller: NodeRef<Div>) -> impl IntoView {
    let state = State::shared();
    let is_flow = move || matches!(shown.get(), Some(View::Flow | View::Rival));
    let is_memory = move || shown.get() == Some(View::Memory);
    let is_split = move || state.panes.read().len() > 1;
    // A second view can be opened by a link, and must always have a way to be closed.
    let is_offered = move || state.offers(Control::Picture) || index > 0 || is_split();

    let save = move |format: Format| {
        if let Some(scroller) = scroller.get() {
            export::download_picture(scroller.into(), format);
        }
    };
    let toggle_split = move |_| state.panes.update(split_or_join);
    let split_label = move || if is_split() { "One view" } else { "Two views" };
    let is_first_of_two = move || is_split() && index == 0;

    view! {
        <div class="tools" hidden=move || !is_offered()>
            <span hidden=move || !is_flow()>
                <Zoom />
                <Toggle
                    text="Indices"
                    title="Also draw indices and loop counters"
                    flag=|viewing| &mut viewing.show_indices
                />
            </span>
            <span hidden=move || !is_memory()>
                <Toggle
                    text="Heat map"
                    title="Show values as shades"
                    flag=|viewing| &mut viewing.heat
                />
            </span>
            <span hidden=move || !is_flow() && !is_memory()>
                <Toggle
                    text="Table"
                    title="Show this picture as a table"
                    flag=|viewing| &mut viewing.as_table
                />
            </span>
            <Chip text="SVG" title="Save this picture as SVG" press=move || save(Format::Svg) />
            <Chip text="PNG" title="Save this picture as PNG" press=move || save(Format::Png) />
            <button class="chip" hidden=is_first_of_two on:click=toggle_split>{split_label}</button>
        </div>
    }
    .into_any()
}

fn split_or_join(panes: &mut Vec<Pane>) {
    if let [only] = panes[..] {
        let view = if only.view == View::Lanes { View::Flow } else { View::Lanes };
        panes.push(Pane { view, ..only });
    } else {
        panes.truncate(1);
    }
}

#[component]
fn Zoom() -> impl IntoView {
    let state = State::shared();
    let zoom_by = move |factor: f32| {
        state.viewing.update(|viewing| {
            let current = viewing.zoom.filter(|&zoom| zoom > FIT_ALL).unwrap_or(1.0);
            viewing.zoom = Some((current * factor).clamp(LEAST_ZOOM, MOST_ZOOM));
        });
    };
    let zoom_out = move || zoom_by(1.0 / ZOOM_FACTOR);
    let zoom_in = move || zoom_by(ZOOM_FACTOR);
    let toggle_fit = move || {
        state.viewing.update(|viewing| {
            viewing.zoom = if viewing.zoom.is_none() { Some(FIT_ALL) } else { None };
        });
    };
    view! {
        <Chip text="−" title="Zoom out" press=zoom_out />
        <Chip text="+" title="Zoom in" press=zoom_in />
        <Chip text="Fit" title="Show every lane, or go back to the usual size" press=toggle_fit />
    }
}

/// A button that is pressed while one flag of the viewing is set.
#[component]
fn Toggle(
    text: &'static str,
    title: &'static str,
    flag: fn(&mut Viewing) -> &mut bool,
) -> impl IntoView {
    let state = State::shared();
    let is_set = move || *flag(&mut state.viewing.get());
    let flip = move |_| {
        state.viewing.update(|viewing| {
            let is_set = flag(viewing);
            *is_set = !*is_set;
        });
    };
    view! {
        <button class="chip" title=title aria-pressed=move || is_set().to_string() on:click=flip>
            {text}
        </button>
    }
}
