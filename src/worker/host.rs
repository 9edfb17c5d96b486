//! The worker's side: answers requests one at a time, in order.

use super::Service;
use js_sys::Array;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

fn post(message: &JsValue) {
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    _ = scope.post_message(message);
}

fn post_reply(has_succeeded: bool, text: &str) {
    post(&Array::of2(&has_succeeded.into(), &text.into()));
}

/// The first reply, which answers nothing, says that the worker is ready.
pub fn serve() {
    // A panic inside a future would otherwise leave the page waiting for ever.
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        post(&JsValue::NULL);
    }));
    let (sender, mut requests) = futures_channel::mpsc::unbounded::<String>();
    let listener = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        match event.data().as_string() {
            Some(request) => _ = sender.unbounded_send(request),
            // Another worker of the engine is sharing out a launch.
            None => post(&wasm::assist(event.data().unchecked_ref())),
        }
    });
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    scope.set_onmessage(Some(listener.into_js_value().unchecked_ref()));

    wasm_bindgen_futures::spawn_local(async move {
        let mut service = Service::new(now);
        post_reply(true, "");
        while let Ok(request) = requests.recv().await {
            match service.answer(&request).await {
                Ok(reply) => post_reply(true, &reply),
                Err(error) => post_reply(false, &error.to_string()),
            }
        }
    });
}
