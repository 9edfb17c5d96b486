//! The card that holds the step's sentence and one or two views.

use super::export::{self, Format};
use super::field::chip;
use super::state::State;
use course::Control;
use leptos::prelude::*;
use protocol::{Action, Pane, Seek, View, Viewing};
use wasm_bindgen::prelude::*;

#[component]
pub fn Stage() -> impl IntoView {
    let state = State::shared();
    let count = Memo::new(move |_| state.panes.with(Vec::len));
    // The other schedule goes when the race does.
    Effect::new(move || {
        if !state.offers_view(View::Rival)
            && state.panes.with(|panes| panes.iter().any(|pane| pane.view == View::Rival))
        {
            state.panes.update(|panes| *panes = vec![Pane { view: View::Flow, ..panes[0] }]);
        }
    });
    let sentence = Memo::new(move |_| state.frame.with(|frame| frame.sentence.clone()));
    view! {
        <section class="card stage" aria-label="The run" class:stale=move || !state.is_current.get()>
            <div class="bar">{tabs(state, 0)}<super::findings::Verdict /></div>
            <p class="sentence" role="status" inner_html=sentence />
            <div class="panes"><For each=move || 0..count.get() key=|index| *index children=move |index| pane(state, index) /></div>
        </section>
    }
}

fn view_of(state: State, index: usize) -> Memo<Option<View>> {
    Memo::new(move |_| state.panes.with(|panes| panes.get(index).map(|pane| pane.view)))
}

fn tabs(state: State, index: usize) -> AnyView {
    let shown = view_of(state, index);
    let tab = move |view: View| {
        let choose = move |_| {
            state
                .panes
                .update(|panes| panes[index] = Pane { view, scroll: [0.0; 2], ..panes[index] })
        };
        view! { <button role="tab" hidden=move || !state.offers_view(view) aria-selected=move || (shown.get() == Some(view)).to_string() on:click=choose>{view.title()}</button> }
    };
    let views = View::TABS.into_iter().chain([[View::Scale, View::Rival][index]]);
    view! { <div role="tablist" aria-label=["View", "Second view"][index]>{views.map(tab).collect_view()}</div> }
        .into_any()
}

fn act(state: State, event: &web_sys::MouseEvent, scroller: Option<web_sys::HtmlDivElement>) {
    let clicked = event_target::<web_sys::Element>(event).closest("[data-action]").ok().flatten();
    match clicked
        .and_then(|element| serde_json::from_str(&element.get_attribute("data-action")?).ok())
    {
        Some(Action::Line(line)) => state.seek(Seek::Line(line)),
        Some(Action::Scroll([x, y])) => {
            _ = scroller.inspect(|scroller| scroller.scroll_to_with_x_and_y(x.into(), y.into()))
        }
        Some(action) => state.viewing.update(|viewing| viewing.apply(action)),
        None => {}
    }
}

#[wasm_bindgen(js_namespace = lanelabGlue)]
extern "C" {
    fn redraw(element: &web_sys::Element, markup: &str);
}

/// A `div` that follows `markup`.
pub fn drawn(markup: impl Fn() -> String + Send + Sync + 'static) -> NodeRef<leptos::html::Div> {
    let (element, markup) = (NodeRef::<leptos::html::Div>::new(), Memo::new(move |_| markup()));
    Effect::new(move || {
        element.get().into_iter().for_each(|element| redraw(&element, &markup.read()))
    });
    element
}

fn pane(state: State, index: usize) -> AnyView {
    let (scroller, shown) = (NodeRef::<leptos::html::Div>::new(), view_of(state, index));
    let measure = move || {
        let (Some(Some(element)), Some(Some(old))) = (
            scroller.try_get_untracked(),
            state.panes.try_with_untracked(|panes| panes.get(index).copied()),
        ) else {
            return;
        };
        let new = Pane {
            size: [element.client_width(), element.client_height()].map(|side| side as f32),
            scroll: [element.scroll_left(), element.scroll_top()].map(|by| by as f32),
            ..old
        };
        // Only the views that draw a window need to hear of scrolling.
        if new.size != old.size
            || (new != old && matches!(old.view, View::Flow | View::Rival | View::Compiled))
        {
            state.panes.update(|panes| panes[index] = new);
        }
    };
    scroller.on_load(move |element| {
        _ = web_sys::ResizeObserver::new(
            Closure::<dyn Fn()>::new(measure).into_js_value().unchecked_ref(),
        )
        .map(|observer| observer.observe(&element))
    });
    let picture = Memo::new(move |_| {
        state.frame.with(|frame| frame.pictures.get(index).cloned().unwrap_or_default())
    });
    Effect::new(move || {
        if let Some(element) = scroller.get() {
            let picture = picture.read();
            redraw(&element, &picture.markup);
            picture.scroll.inspect(|&[x, y]| element.scroll_to_with_x_and_y(x.into(), y.into()));
        }
    });
    Effect::new(move || {
        shown.track();
        scroller.get().inspect(|element| element.scroll_to_with_x_and_y(0.0, 0.0));
    });
    let caption = drawn(move || picture.with(|picture| picture.caption.clone()));
    view! {
        <div class="pane" on:click=move |event| act(state, &event, scroller.get())>
            {(index == 1).then(|| view! { <div class="bar">{tabs(state, 1)}</div> })}
            {move || (shown.get() == Some(View::Scale)).then(|| super::scale::view(state))}
            <div class="scroller" role="tabpanel" tabindex="0" aria-label=move || shown.get().map(View::title) node_ref=scroller on:scroll=move |_| measure() />
            <div class="caption" node_ref=caption />
            {tools(state, index, shown, scroller)}
        </div>
    }
    .into_any()
}

fn tools(
    state: State,
    index: usize,
    shown: Memo<Option<View>>,
    scroller: NodeRef<leptos::html::Div>,
) -> AnyView {
    let zoom = move |factor: f32| {
        state.viewing.update(|viewing| {
            viewing.zoom = Some(
                (viewing.zoom.filter(|&zoom| zoom > 0.0).unwrap_or(1.0) * factor)
                    .clamp(0.02, 200.0),
            )
        })
    };
    let toggle = move |text: &'static str,
                       title: &'static str,
                       flag: fn(&mut Viewing) -> &mut bool| {
        let flip = move |_| state.viewing.update(|viewing| *flag(viewing) ^= true);
        view! { <button class="chip" title=title aria-pressed=move || flag(&mut state.viewing.get()).to_string() on:click=flip>{text}</button> }
    };
    let save = move |format| _ = scroller.get().inspect(|scroller| export::save(scroller, format));
    let split = move |_| {
        state.panes.update(|panes| match panes[..] {
            [only] => panes.push(Pane {
                view: if only.view == View::Lanes { View::Flow } else { View::Lanes },
                ..only
            }),
            _ => panes.truncate(1),
        });
    };
    let is_flow = move || matches!(shown.get(), Some(View::Flow | View::Rival));
    let is_split = move || state.panes.with(Vec::len) > 1;
    view! {
        <div class="tools" hidden=move || { !state.offers(Control::Picture) && index == 0 && !is_split() }>
            <span hidden=move || !is_flow()>
                {chip("−", "Zoom out", move || zoom(1.0 / 1.6))}
                {chip("+", "Zoom in", move || zoom(1.6))}
                {chip("Fit", "Show every lane, or go back to the usual size", move || state.viewing.update(|viewing| viewing.zoom = viewing.zoom.is_none().then_some(0.0)))}
                {toggle("Indices", "Also draw indices and loop counters", |viewing| &mut viewing.show_indices)}
            </span>
            <span hidden=move || shown.get() != Some(View::Memory)>{toggle("Heat map", "Show values as shades", |viewing| &mut viewing.heat)}</span>
            <span hidden=move || !is_flow() && shown.get() != Some(View::Memory)>{toggle("Table", "Show this picture as a table", |viewing| &mut viewing.as_table)}</span>
            {chip("SVG", "Save this picture as SVG", move || save(Format::Svg))}
            {chip("PNG", "Save this picture as PNG", move || save(Format::Png))}
            <button class="chip" hidden=move || { is_split() && index == 0 } on:click=split>{move || if is_split() { "One view" } else { "Two views" }}</button>
        </div>
    }
    .into_any()
}
