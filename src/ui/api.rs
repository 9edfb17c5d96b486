//! What other programs can ask of the page: `window.lanelab`, and messages from a page that embeds
//! it. Their runs have a worker of their own, so they leave the learner's work alone.

use super::client::{Client, ClientError};
use super::state::State;
use super::storage;
use experiment::Experiment;
use js_sys::{JSON, Object, Promise, Reflect};
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::link::{Link, LinkError};
use protocol::request;
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use web_sys::{MessageEvent, Window};

/// From the embedding page.
#[derive(Deserialize)]
#[serde(tag = "lanelab", rename_all = "lowercase")]
enum Message {
    Load { experiment: Option<Value>, address: Option<String> },
    Step { step: u32 },
    Run { backend: Option<String> },
}

#[derive(Debug, thiserror::Error)]
enum MessageError {
    #[error(transparent)]
    Unreadable(#[from] serde_json::Error),
    #[error("`load` needs an `experiment` or an `address`.")]
    NothingToLoad,
    #[error(transparent)]
    Experiment(#[from] experiment::Error),
    #[error(transparent)]
    Link(#[from] LinkError),
    /// What the page said on opening the address.
    #[error("{0}")]
    Notice(String),
    #[error(transparent)]
    Run(#[from] ClientError),
}

#[derive(Clone, Copy, PartialEq)]
struct Position {
    step: u32,
    steps: u32,
}

pub fn install(state: State) {
    let client = Client::default();
    if state.embedded.with_untracked(Option::is_some) {
        report_position(state);
        listen_to_parent(state, client.clone());
        tell_parent(json!({ "lanelab": "ready" }));
    }
    let start_run = move |experiment: JsValue, options: JsValue| {
        future_to_promise(run(client.clone(), experiment, options))
    };
    let start_run = Closure::<dyn Fn(JsValue, JsValue) -> Promise>::new(start_run);
    let api = Object::new();
    _ = Reflect::set(&api, &"run".into(), &start_run.into_js_value());
    _ = Reflect::set(&js_sys::global(), &"lanelab".into(), &api);
}

/// `lanelab.run(experiment, options)`.
async fn run(client: Client, experiment: JsValue, options: JsValue) -> Result<JsValue, JsValue> {
    let request = request::Run { experiment: to_json(&experiment)?, options: to_json(&options)? };
    match client.ask(request).await {
        Ok(report) => JSON::parse(report.get()),
        Err(error) => Err(js_sys::Error::new(&error.to_string()).into()),
    }
}

/// An argument that is left out counts as an empty object.
fn to_json(value: &JsValue) -> Result<String, JsValue> {
    if value.is_undefined() {
        return Ok("{}".to_owned());
    }
    JSON::stringify(value).map(String::from)
}

fn parent() -> Option<Window> {
    window().parent().ok().flatten()
}

/// An embedded page holds nothing but what its parent gave it, so any parent may hear from it.
fn tell_parent(message: Value) {
    if let Some(parent) = parent()
        && let Ok(message) = JSON::parse(&message.to_string())
    {
        _ = parent.post_message(&message, "*");
    }
}

fn report_position(state: State) {
    let position = Memo::new(move |_| {
        if !state.is_current.get() {
            return None;
        }
        Some(Position { step: state.frame.read().step, steps: state.summary.read().steps })
    });
    Effect::new(move || {
        if let Some(Position { step, steps }) = position.get() {
            tell_parent(json!({ "lanelab": "position", "step": step, "steps": steps }));
        }
    });
}

fn listen_to_parent(state: State, client: Client) {
    window_event_listener(ev::message, move |event| {
        let Some(message) = message_from_parent(&event) else { return };
        let client = client.clone();
        spawn_local(async move {
            if let Err(error) = obey(state, client, message).await {
                tell_parent(json!({ "lanelab": "error", "message": error.to_string() }));
            }
        });
    });
}

/// Nothing if the message comes from elsewhere, or is meant for another listener.
fn message_from_parent(event: &MessageEvent) -> Option<Value> {
    let is_from_parent = event.source().map(JsValue::from) == parent().map(JsValue::from);
    // A page that is not in a frame is its own parent.
    if !is_from_parent || !storage::is_framed() {
        return None;
    }
    let message: Value = serde_json::from_str(&to_json(&event.data()).ok()?).ok()?;
    if message.get("lanelab").is_some() { Some(message) } else { None }
}

async fn obey(state: State, client: Client, message: Value) -> Result<(), MessageError> {
    match serde_json::from_value(message)? {
        Message::Load { experiment: Some(experiment), .. } => {
            let experiment = Experiment::from_json(&experiment.to_string())?;
            let link = Link { experiment, ..Link::default() };
            state.navigate(&link.fragment()?);
        }
        Message::Load { experiment: None, address: Some(address) } => {
            state.navigate(&address);
            if let Some(notice) = state.notice.get_untracked() {
                return Err(MessageError::Notice(notice));
            }
        }
        Message::Load { experiment: None, address: None } => {
            return Err(MessageError::NothingToLoad);
        }
        Message::Step { step } => state.look_at(Some(step), None),
        Message::Run { backend } => {
            let backend = backend.as_deref().unwrap_or("simd");
            let request = request::Run {
                experiment: json!(state.experiment.get_untracked()).to_string(),
                options: json!({ "backend": backend }).to_string(),
            };
            let report = client.ask(request).await?;
            tell_parent(json!({ "lanelab": "report", "report": report }));
        }
    }
    Ok(())
}
