//! The kernel's card, round the editor that `src/editor/editor.ts` provides.

use super::state::State;
use crate::source::{Source, Span};
use crate::view::View;
use leptos::prelude::*;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = lanelabEditor)]
extern "C" {
    type Editor;
    #[wasm_bindgen(constructor)]
    fn new(parent: &web_sys::Element, on_text: JsValue, on_cursor: JsValue, on_breakpoints: JsValue) -> Editor;
    #[wasm_bindgen(method, js_name = setText)]
    fn set_text(this: &Editor, text: &str);
    #[wasm_bindgen(method, js_name = showStep)]
    fn show_step(this: &Editor, step: JsValue);
    #[wasm_bindgen(method, js_name = showRun)]
    fn show_run(this: &Editor, run: JsValue);
}

fn to_js(value: Value) -> JsValue {
    js_sys::JSON::parse(&value.to_string()).unwrap_or_default()
}

/// The editor counts UTF-16 units.
fn range(text: &str, span: Span) -> Value {
    let units = |offset: u32| text[..text.floor_char_boundary(offset as usize)].encode_utf16().count();
    json!({ "from": units(span.start), "to": units(span.end) })
}

fn connect(state: State, parent: &web_sys::Element) {
    let on_text =
        Closure::<dyn Fn(String)>::new(move |text: String| state.edit(|experiment| experiment.source = Some(text)));
    let on_cursor = Closure::<dyn Fn(u32)>::new(move |line| state.cursor_line.set(line));
    let on_breakpoints = Closure::<dyn Fn(Vec<u32>)>::new(move |lines| state.breakpoints.set(lines));
    let editor = StoredValue::new_local(Editor::new(
        parent,
        on_text.into_js_value(),
        on_cursor.into_js_value(),
        on_breakpoints.into_js_value(),
    ));
    let text = Memo::new(move |_| state.experiment.with(|experiment| Source::new(experiment.text()).text().to_owned()));
    Effect::new(move || editor.read_value().set_text(&text.read()));
    Effect::new(move || {
        let (frame, text) = (state.frame.read(), text.read_untracked());
        let marked = |span: Option<Span>| span.filter(|_| state.is_current.get()).map(|span| range(&text, span));
        editor.read_value().show_step(to_js(
            json!({ "statement": marked(frame.statement), "part": marked(frame.part), "hovers": frame.hovers }),
        ));
    });
    let shows_cost = Memo::new(move |_| state.panes.with(|panes| panes.iter().any(|pane| pane.view == View::Cost)));
    Effect::new(move || {
        let (findings, summary, text) = (state.findings.read(), state.summary.read(), text.read_untracked());
        let problems = findings.iter().flat_map(|finding| {
            let message = [Some(&finding.message), finding.help.as_ref()]
                .into_iter()
                .flatten()
                .cloned()
                .collect::<Vec<_>>()
                .join("\n");
            let severity = if finding.kind.is_error() { "error" } else { "info" };
            let text = &text;
            finding.labels.iter().enumerate().map(move |(index, label)| {
                let (message, severity) = if index == 0 { (&message, severity) } else { (&label.text, "warning") };
                json!({ "range": range(text, label.span), "severity": severity, "message": message.replace('`', "") })
            })
        });
        let costs = summary.lines.iter().filter(|(_, cost)| cost.warp_instructions > 0 && state.is_current.get()).map(|(line, cost)| {
            let title = format!("{} warp instructions, with {:.0}% of their lanes active", cost.warp_instructions, cost.utilisation * 100.0);
            json!({ "line": line, "share": cost.utilisation, "count": if shows_cost.get() { cost.warp_instructions.to_string() } else { String::new() }, "title": title })
        });
        editor
            .read_value()
            .show_run(to_js(json!({ "problems": problems.collect::<Vec<_>>(), "costs": costs.collect::<Vec<_>>() })));
    });
}

#[component]
pub fn Kernel() -> impl IntoView {
    let (state, parent) = (State::shared(), NodeRef::<leptos::html::Div>::new());
    parent.on_load(move |parent| connect(state, &parent));
    let is_changed = Memo::new(move |_| *state.experiment.read() != state.lesson.read().experiment);
    let reset = move |_| {
        let before = state.experiment.get_untracked();
        let (restored, undo) = if is_changed.get() {
            (Some(state.lesson.get_untracked().experiment), Some(before))
        } else {
            (state.before_reset.get(), None)
        };
        state.before_reset.set(undo);
        state.interface.set(None);
        restored.into_iter().for_each(|restored| state.edit(|experiment| *experiment = restored));
    };
    view! {
        <section class="card kernel">
            <div class="bar">
                <h2>"Kernel"</h2>
                <button class="chip" hidden=move || !is_changed.get() && state.before_reset.with(Option::is_none) on:click=reset>
                    {move || if is_changed.get() { "Reset" } else { "Undo reset" }}
                </button>
                <span class="aside">{move || state.experiment.with(|experiment| experiment.language.name())}</span>
            </div>
            <div class="editor" node_ref=parent />
        </section>
    }
}
