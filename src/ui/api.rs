//! `window.lanelab`. It has a worker of its own, so it leaves the learner's work alone.

use crate::worker::Request;
use crate::worker::client::Client;
use js_sys::{JSON, Object, Promise, Reflect};
use wasm_bindgen::prelude::*;

pub fn install() {
    let client = Client::default();
    let run = Closure::<dyn Fn(JsValue, JsValue) -> Promise>::new(move |experiment: JsValue, options: JsValue| {
        let client = client.clone();
        wasm_bindgen_futures::future_to_promise(async move {
            let [experiment, options] = [experiment, options].map(|value| {
                if value.is_undefined() { Ok("{}".into()) } else { JSON::stringify(&value).map(String::from) }
            });
            let report = client.ask_for_text(&Request::Run(experiment?, options?)).await;
            JSON::parse(&report.map_err(|reason| js_sys::Error::new(&reason))?)
        })
    });
    let api = Object::new();
    _ = Reflect::set(&api, &"run".into(), &run.into_js_value());
    _ = Reflect::set(&js_sys::global(), &"lanelab".into(), &api);
}
