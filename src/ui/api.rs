//! What other programs can ask of the page: `window.lanelab`, and messages from a page that embeds it.
//! Their runs have a worker of their own, so they leave the learner's work alone.

use super::client::Client;
use super::state::State;
use experiment::Experiment;
use js_sys::{JSON, Object, Promise, Reflect};
use leptos::prelude::*;
use protocol::link::Link;
use protocol::request;
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

#[derive(Deserialize)]
#[serde(tag = "lanelab", rename_all = "lowercase")]
enum Message {
    Load { experiment: Option<Value>, address: Option<String> },
    Step { step: u32 },
    Run { backend: Option<String> },
}

fn text(value: &JsValue) -> Result<String, JsValue> {
    if value.is_undefined() { Ok("{}".into()) } else { JSON::stringify(value).map(String::from) }
}

pub fn install(state: State) {
    let client = Client::default();
    if state.embedded.with_untracked(Option::is_some) {
        listen(state, client.clone());
    }
    let run = Closure::<dyn Fn(JsValue, JsValue) -> Promise>::new(
        move |experiment: JsValue, options: JsValue| {
            let client = client.clone();
            wasm_bindgen_futures::future_to_promise(async move {
                let report = client
                    .ask(request::Run { experiment: text(&experiment)?, options: text(&options)? })
                    .await;
                JSON::parse(report.map_err(|reason| js_sys::Error::new(&reason))?.get())
            })
        },
    );
    let api = Object::new();
    _ = Reflect::set(&api, &"run".into(), &run.into_js_value());
    _ = Reflect::set(&js_sys::global(), &"lanelab".into(), &api);
}

/// An embedded page holds nothing but what its parent gave it, so any parent may hear from it.
fn tell_parent(message: Value) {
    _ = window()
        .parent()
        .ok()
        .flatten()
        .zip(JSON::parse(&message.to_string()).ok())
        .map(|(parent, message)| parent.post_message(&message, "*"));
}

fn listen(state: State, client: Client) {
    let position = Memo::new(move |_| {
        state.is_current.get().then(|| (state.frame.read().step, state.summary.read().steps))
    });
    Effect::new(move || {
        position.get().into_iter().for_each(|(step, steps)| {
            tell_parent(json!({ "lanelab": "position", "step": step, "steps": steps }))
        })
    });
    window_event_listener(leptos::ev::message, move |event| {
        let is_parent = event.source().map(JsValue::from)
            == window().parent().ok().flatten().map(JsValue::from);
        let Some(Ok(message)) = text(&event.data())
            .ok()
            .filter(|_| is_parent && super::storage::is_framed())
            .map(|text| serde_json::from_str::<Value>(&text))
        else {
            return;
        };
        let client = client.clone();
        if message.get("lanelab").is_some() {
            leptos::task::spawn_local(async move {
                _ = obey(state, client, message).await.map_err(|reason| {
                    tell_parent(json!({ "lanelab": "error", "message": reason }))
                });
            });
        }
    });
    tell_parent(json!({ "lanelab": "ready" }));
}

async fn obey(state: State, client: Client, message: Value) -> Result<(), String> {
    match serde_json::from_value(message).map_err(|error| error.to_string())? {
        Message::Load { experiment: Some(experiment), .. } => state.navigate(
            &Link {
                experiment: Experiment::from_json(&experiment.to_string())?,
                ..Link::default()
            }
            .fragment()?,
        ),
        Message::Load { address, .. } => {
            state.navigate(&address.ok_or("`load` needs an `experiment` or an `address`.")?);
            Some(state.notice.get_untracked())
                .filter(|notice| !notice.is_empty())
                .map_or(Ok(()), Err)?
        }
        Message::Step { step } => {
            state.show(&protocol::Answer { step: Some(step), ..Default::default() })
        }
        Message::Run { backend } => {
            let request = request::Run {
                experiment: json!(state.experiment.get_untracked()).to_string(),
                options: json!({ "backend": backend.as_deref().unwrap_or("simd") }).to_string(),
            };
            tell_parent(json!({ "lanelab": "report", "report": client.ask(request).await? }));
        }
    }
    Ok(())
}
