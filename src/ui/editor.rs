//! The editor that `src/glue/editor.ts` provides, and what it is told to show.

use super::state::State;
use base::finding::Finding;
use base::source::{Source, Span};
use experiment::Language;
use leptos::html::Div;
use leptos::prelude::*;
use protocol::View;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::Element;

#[wasm_bindgen(js_namespace = lanelabGlue)]
extern "C" {
    type Editor;
    #[wasm_bindgen(constructor)]
    fn new(
        parent: &Element,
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

/// A change that the learner has made to the text.
pub struct Typed {
    pub text: String,
    /// Whether most of the text has just arrived at once.
    pub is_pasted: bool,
}

#[component]
pub fn SourceEditor(on_typed: impl Fn(Typed) + 'static) -> impl IntoView {
    let state = State::shared();
    let parent = NodeRef::<Div>::new();
    parent.on_load(move |parent| keep_up_to_date(state, create(state, &parent, on_typed)));
    view! { <div class="editor" node_ref=parent /> }
}

fn create(state: State, parent: &Element, on_typed: impl Fn(Typed) + 'static) -> Editor {
    let on_text = move |text: String, is_pasted: bool| on_typed(Typed { text, is_pasted });
    let on_cursor = move |line: u32| state.cursor_line.set(line);
    let on_breakpoints = move |lines: Vec<u32>| state.breakpoints.set(lines);
    Editor::new(
        parent,
        Closure::<dyn Fn(String, bool)>::new(on_text).into_js_value(),
        Closure::<dyn Fn(u32)>::new(on_cursor).into_js_value(),
        Closure::<dyn Fn(Vec<u32>)>::new(on_breakpoints).into_js_value(),
    )
}

fn keep_up_to_date(state: State, editor: Editor) {
    let editor = StoredValue::new_local(editor);
    // As the engine sees it, without a byte order mark.
    let text = Memo::new(move |_| Source::new(state.experiment.read().text()).text().to_owned());
    let language = Memo::new(move |_| state.experiment.read().language);
    let shows_cost = Memo::new(move |_| state.is_showing(View::Cost));

    Effect::new(move || {
        let text = text.get();
        let is_wgsl = language.get() == Language::Wgsl;
        let page = state.address_of(state.variant.get());
        editor.read_value().set_text(&text, is_wgsl, &page);
    });

    // These two do not track the text. The editor moves its marks along with each edit, and the
    // spans would be wrong until the worker has answered.
    Effect::new(move || {
        let step = Step::current(state, &text.read_untracked());
        editor.read_value().show_step(to_js(&step));
    });
    Effect::new(move || {
        let run = Run {
            problems: problems(&state.findings.read(), &text.read_untracked()),
            costs: line_costs(state, shows_cost),
        };
        editor.read_value().show_run(to_js(&run));
    });
}

fn to_js(value: &impl Serialize) -> JsValue {
    let json = serde_json::to_string(value).unwrap_or_default();
    js_sys::JSON::parse(&json).unwrap_or_default()
}

// The types below are those of the same names in editor.ts.

/// In UTF-16 units.
#[derive(Serialize)]
struct Range {
    from: usize,
    to: usize,
}

#[derive(Serialize)]
struct Step {
    statement: Option<Range>,
    part: Option<Range>,
    hovers: Vec<(String, String)>,
}

#[derive(Serialize)]
struct Run {
    problems: Vec<Problem>,
    costs: Vec<LineCost>,
}

#[derive(Serialize)]
struct Problem {
    range: Range,
    severity: Severity,
    message: String,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Error,
    Warning,
    Info,
}

#[derive(Serialize)]
struct LineCost {
    line: u32,
    share: f64,
    /// Empty unless the Cost view is open.
    count: String,
    title: String,
}

impl Range {
    fn of(span: Span, text: &str) -> Range {
        let units_before = |offset: u32| {
            let end = text.floor_char_boundary(offset as usize);
            text[..end].encode_utf16().count()
        };
        Range { from: units_before(span.start), to: units_before(span.end) }
    }
}

impl Step {
    fn current(state: State, text: &str) -> Step {
        let frame = state.frame.read();
        let range_of = |span: Option<Span>| match span {
            Some(span) if state.is_current.get() => Some(Range::of(span, text)),
            _ => None,
        };
        Step {
            statement: range_of(frame.statement),
            part: range_of(frame.part),
            hovers: frame.hovers.clone(),
        }
    }
}

/// A finding's first label carries its message, and each other label its own text.
fn problems(findings: &[Finding], text: &str) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut underline = |span: Span, severity: Severity, message: &str| {
        // The headers lie after the text, and the editor does not show them.
        if span.start as usize > text.len() {
            return;
        }
        let message = message.replace('`', "");
        problems.push(Problem { range: Range::of(span, text), severity, message });
    };
    for finding in findings {
        let Some((place, others)) = finding.labels.split_first() else { continue };
        let severity = if finding.kind.is_error() { Severity::Error } else { Severity::Info };
        let message = match &finding.help {
            Some(help) => format!("{}\n{help}", finding.message),
            None => finding.message.clone(),
        };
        underline(place.span, severity, &message);
        for label in others {
            underline(label.span, Severity::Warning, &label.text);
        }
    }
    problems
}

fn line_costs(state: State, shows_cost: Memo<bool>) -> Vec<LineCost> {
    let mut costs = Vec::new();
    for (line, cost) in &state.summary.read().lines {
        let instructions = cost.warp_instructions;
        if instructions == 0 || !state.is_current.get() {
            continue;
        }
        let percent = cost.utilisation * 100.0;
        let title =
            format!("{instructions} warp instructions, with {percent:.0}% of their lanes active");
        let count = if shows_cost.get() { instructions.to_string() } else { String::new() };
        costs.push(LineCost { line: *line, share: cost.utilisation, count, title });
    }
    costs
}
