//! The kernel's card, round the editor that `src/glue/editor.ts` provides.

use super::field::{chip, choice};
use super::state::State;
use base::source::{Source, Span};
use experiment::{Experiment, Language};
use leptos::prelude::*;
use protocol::View;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = lanelabGlue)]
extern "C" {
    type Editor;
    #[wasm_bindgen(constructor)]
    fn new(
        parent: &web_sys::Element,
        on_text: JsValue,
        on_cursor: JsValue,
        on_breakpoints: JsValue,
    ) -> Editor;
    #[wasm_bindgen(method, js_name = setText)]
    fn set_text(this: &Editor, text: &str, is_wgsl: bool, page: &str);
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
    let units =
        |offset: u32| text[..text.floor_char_boundary(offset as usize)].encode_utf16().count();
    json!({ "from": units(span.start), "to": units(span.end) })
}

/// The experiment in another language, with the same inputs.
fn translated(state: State, language: Language) -> Experiment {
    let (mut experiment, lanes) =
        (state.experiment.get(), state.interface.get().and_then(|it| it.workgroup_size));
    let stated = state
        .lesson
        .with(|lesson| lesson.exercise.as_ref().map(|it| it.experiment.workgroup_size.clone()));
    if !language.has_workgroup_size() {
        experiment.workgroup_size.clear();
    } else if experiment.workgroup_size.is_empty() {
        experiment.workgroup_size =
            stated.or(lanes.map(|size| size.map(Into::into).into())).unwrap_or_default();
    }
    Experiment { language, ..experiment }
}

/// `is_pasted` means that most of the text has just arrived at once. Another kernel then starts from inputs of its own.
fn typed(state: State, text: String, is_pasted: bool) {
    let own = state.experiment.read().language;
    let language = Language::of_source(&text).filter(|_| is_pasted).unwrap_or(own);
    let is_mentioned = |name: &str| {
        text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
    };
    let is_same_kernel = state.interface.with(|it| {
        it.as_ref().is_none_or(|it| {
            is_mentioned(&it.entry) && it.parameters.iter().all(|it| is_mentioned(&it.name))
        })
    });
    if is_pasted
        && !is_same_kernel
        && state.lesson.read().exercise.is_none()
        && Language::of_source(&text).is_some()
    {
        return state.replace(Experiment::new(language, &text));
    }
    let experiment = (language != own).then(|| translated(state, language));
    state.edit(|own| {
        *own = Experiment { source: Some(text), ..experiment.unwrap_or(std::mem::take(own)) }
    });
}

fn connect(state: State, parent: &web_sys::Element) {
    let on_text = Closure::<dyn Fn(String, bool)>::new(move |text: String, is_pasted| {
        typed(state, text, is_pasted)
    });
    let on_cursor = Closure::<dyn Fn(u32)>::new(move |line| state.cursor_line.set(line));
    let on_breakpoints =
        Closure::<dyn Fn(Vec<u32>)>::new(move |lines| state.breakpoints.set(lines));
    let editor = StoredValue::new_local(Editor::new(
        parent,
        on_text.into_js_value(),
        on_cursor.into_js_value(),
        on_breakpoints.into_js_value(),
    ));
    let text = Memo::new(move |_| {
        state.experiment.with(|experiment| Source::new(experiment.text()).text().to_owned())
    });
    let language = Memo::new(move |_| state.experiment.read().language);
    Effect::new(move || {
        editor.read_value().set_text(
            &text.read(),
            language.get() == Language::Wgsl,
            &state.address_of(state.variant.get()),
        )
    });
    Effect::new(move || {
        let (frame, text) = (state.frame.read(), text.read_untracked());
        let marked = |span: Option<Span>| {
            span.filter(|_| state.is_current.get()).map(|span| range(&text, span))
        };
        editor.read_value().show_step(to_js(
            json!({ "statement": marked(frame.statement), "part": marked(frame.part), "hovers": frame.hovers }),
        ));
    });
    let shows_cost = Memo::new(move |_| {
        state.panes.with(|panes| panes.iter().any(|pane| pane.view == View::Cost))
    });
    Effect::new(move || {
        let (findings, summary, text) =
            (state.findings.read(), state.summary.read(), text.read_untracked());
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
        editor.read_value().show_run(to_js(
            json!({ "problems": problems.collect::<Vec<_>>(), "costs": costs.collect::<Vec<_>>() }),
        ));
    });
}

#[component]
pub fn Kernel() -> impl IntoView {
    let (state, parent) = (State::shared(), NodeRef::<leptos::html::Div>::new());
    parent.on_load(move |parent| connect(state, &parent));
    let is_changed = Memo::new(move |_| *state.experiment.read() != state.original());
    let can_undo = move || {
        state.undo.with(|undo| undo.as_ref().is_some_and(|undo| *undo != *state.experiment.read()))
    };
    let labels = Memo::new(move |_| {
        state.lesson.with(|lesson| {
            lesson.variants.iter().map(|variant| variant.label.clone()).collect::<Vec<_>>()
        })
    });
    let is_own_language = move || state.experiment.read().language == state.original().language;
    let tab = move |(index, label): (usize, String)| {
        view! { <button class="chip" aria-pressed=move || (state.variant.get() == index && is_own_language()).to_string() on:click=move |_| state.visit(&state.address_of(index))>{label}</button> }
    };
    let language = Signal::derive(move || state.experiment.read().language as usize);
    let translate = Callback::new(move |index: usize| {
        Some(translated(state, Language::ALL[index]))
            .into_iter()
            .for_each(|new| state.edit(|own| *own = new))
    });
    let is_plain = move || labels.read().len() > 1 && !state.more.get() && is_own_language();
    view! {
        <section class="card kernel">
            <div class="bar">
                <h2>"Kernel"</h2>
                <span hidden=move || !can_undo()>{chip("Undo", "Go back to what the last reset, link or paste replaced", move || state.undo.get().into_iter().for_each(|before| state.replace(before)))}</span>
                <span hidden=move || !is_changed.get()>{chip("Reset", "Go back to this page's own kernel and inputs", move || state.replace(state.original()))}</span>
                <span class="variants" role="group" aria-label="Versions" hidden=move || { labels.read().len() < 2 }>{move || labels.get().into_iter().enumerate().map(tab).collect_view()}</span>
                <span hidden=is_plain>{choice("Language", Language::ALL.map(|it| it.name().to_owned()).into(), language, translate)}</span>
            </div>
            <div class="editor" node_ref=parent />
        </section>
    }
}
