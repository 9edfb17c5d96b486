//! One view of the run, and the tabs that choose it. `index` is a position in the state's panes.
//!
//! The worker draws the picture, so the pane reports its size and scrolling to the state, shows
//! the markup that comes back, and turns clicks on that into actions.

use super::markup::{following, redraw};
use super::scale::Scale;
use super::state::State;
use super::tools::Tools;
use leptos::html::Div;
use leptos::prelude::*;
use protocol::{Action, Pane, Seek, View};
use wasm_bindgen::prelude::*;
use web_sys::{Element, MouseEvent, ResizeObserver};

#[component]
pub fn Tabs(index: usize) -> impl IntoView {
    let shown = shown_view(State::shared(), index);
    let label = if index == 0 { "View" } else { "Second view" };
    let mut views = View::TABS.to_vec();
    views.push(if index == 0 { View::Scale } else { View::Rival });
    let tabs = views.into_iter().map(|view| view! { <Tab index view shown /> }).collect_view();
    view! { <div role="tablist" aria-label=label>{tabs}</div> }.into_any()
}

#[component]
fn Tab(index: usize, view: View, shown: Memo<Option<View>>) -> impl IntoView {
    let state = State::shared();
    let is_selected = move || shown.get() == Some(view);
    let select = move |_| {
        state.panes.update(|panes| {
            panes[index].view = view;
            panes[index].scroll = [0.0, 0.0];
        });
    };
    view! {
        <button
            role="tab"
            hidden=move || !state.offers_view(view)
            aria-selected=move || is_selected().to_string()
            on:click=select
        >
            {view.title()}
        </button>
    }
}

#[component]
pub fn PaneView(index: usize) -> impl IntoView {
    let state = State::shared();
    let shown = shown_view(state, index);
    let scroller = NodeRef::<Div>::new();
    let picture =
        Memo::new(move |_| state.frame.read().pictures.get(index).cloned().unwrap_or_default());

    let measure = move || report_geometry(state, index, scroller);
    scroller.on_load(move |element| observe_size(&element, measure));
    Effect::new(move || {
        if let Some(element) = scroller.get() {
            let picture = picture.read();
            redraw(&element, &picture.markup);
            if let Some(position) = picture.scroll {
                scroll_to(&element, position);
            }
        }
    });
    // Another view starts from its top.
    Effect::new(move || {
        shown.track();
        if let Some(element) = scroller.get() {
            scroll_to(&element, [0.0, 0.0]);
        }
    });
    let caption = following(move || picture.read().caption.clone());

    let on_click = move |event: MouseEvent| {
        if let Some(action) = clicked_action(&event) {
            perform(state, action, scroller);
        }
    };
    // The first pane's tabs are in the stage's own bar.
    let own_tabs = (index == 1).then(|| view! { <div class="bar"><Tabs index /></div> });
    let scale = move || (shown.get() == Some(View::Scale)).then(|| view! { <Scale /> });

    view! {
        <div class="pane" on:click=on_click>
            {own_tabs}
            {scale}
            <div
                class="scroller"
                role="tabpanel"
                tabindex="0"
                aria-label=move || shown.get().map(View::title)
                node_ref=scroller
                on:scroll=move |_| measure()
            />
            <div class="caption" node_ref=caption />
            <Tools index shown scroller />
        </div>
    }
    .into_any()
}

/// Nothing for a second pane that has just been closed.
fn shown_view(state: State, index: usize) -> Memo<Option<View>> {
    Memo::new(move |_| state.panes.read().get(index).map(|pane| pane.view))
}

fn observe_size(element: &Element, on_resize: impl Fn() + 'static) {
    let callback = Closure::<dyn Fn()>::new(on_resize).into_js_value();
    if let Ok(observer) = ResizeObserver::new(callback.unchecked_ref()) {
        observer.observe(element);
    }
}

fn report_geometry(state: State, index: usize, scroller: NodeRef<Div>) {
    // The observer also fires when the pane is removed, and then its signals are gone.
    let Some(element) = scroller.try_get_untracked().flatten() else { return };
    let Some(old) = state.panes.with_untracked(|panes| panes.get(index).copied()) else { return };
    let size = [element.client_width() as f32, element.client_height() as f32];
    let scroll = [element.scroll_left() as f32, element.scroll_top() as f32];
    // The other views draw their whole picture, and need not hear of scrolling.
    let draws_a_window = matches!(old.view, View::Flow | View::Rival | View::Compiled);
    if size != old.size || (draws_a_window && scroll != old.scroll) {
        state.panes.update(|panes| panes[index] = Pane { size, scroll, ..old });
    }
}

fn scroll_to(element: &Element, [x, y]: [f32; 2]) {
    element.scroll_to_with_x_and_y(x.into(), y.into());
}

fn clicked_action(event: &MouseEvent) -> Option<Action> {
    let element = event_target::<Element>(event).closest("[data-action]").ok()??;
    serde_json::from_str(&element.get_attribute("data-action")?).ok()
}

fn perform(state: State, action: Action, scroller: NodeRef<Div>) {
    match action {
        Action::Line(line) => state.seek(Seek::Line(line)),
        Action::Scroll(position) => {
            if let Some(element) = scroller.get() {
                scroll_to(&element, position);
            }
        }
        action => state.viewing.update(|viewing| viewing.apply(action)),
    }
}
