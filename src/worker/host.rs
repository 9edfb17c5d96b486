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

fn own_scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

/// Each reply is `[succeeded, text]`. The first, which answers nothing, says that the worker is ready.
pub fn serve() {
    let scope = own_scope();
    // A panic inside a future would otherwise leave the page waiting for ever.
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        _ = own_scope().post_message(&JsValue::NULL);
    }));
    let (sender, mut requests) = futures_channel::mpsc::unbounded::<String>();
    let listener = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        match event.data().as_string() {
            Some(request) => _ = sender.unbounded_send(request),
            // Another worker of the engine is sharing out a launch.
            None => _ = own_scope().post_message(&simd::assist(event.data().unchecked_ref())),
        }
    });
    scope.set_onmessage(Some(listener.into_js_value().unchecked_ref()));
    wasm_bindgen_futures::spawn_local(async move {
        let (mut service, mut answer) = (Service::new(now), Ok(String::new()));
        loop {
            let (Ok(text) | Err(text)) = &answer;
            _ = scope.post_message(&Array::of2(&answer.is_ok().into(), &text.into()));
            let Ok(request) = requests.recv().await else { return };
            answer = service.answer(&request).await;
        }
    });
}
