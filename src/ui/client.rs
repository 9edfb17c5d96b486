//! The page's side: a worker that starts when it is first needed, and can be stopped and replaced.

use futures_channel::oneshot;
use js_sys::Array;
use protocol::request::{Envelope, Request};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Worker};

const CRASHED: &str = "The engine stopped unexpectedly. Your kernel and inputs are unchanged.";

#[wasm_bindgen]
extern "C" {
    /// The address of the worker's script, which the page's loader and the worker itself both set.
    #[wasm_bindgen(thread_local_v2, js_name = lanelabEngine)]
    static ENGINE: JsValue;
}

#[derive(Clone, Default)]
pub struct Client(Rc<RefCell<Option<Connection>>>);

struct Connection {
    worker: Worker,
    /// Requests made before the worker said that it was ready.
    held: Option<Vec<String>>,
    waiting: VecDeque<oneshot::Sender<Result<String, String>>>,
    _listener: Closure<dyn Fn(MessageEvent)>,
}

impl Client {
    pub async fn ask<R: Request>(&self, request: R) -> Result<R::Reply, String> {
        serde_json::from_str(&self.ask_for_text(&request.into()).await?)
            .map_err(|error| error.to_string())
    }

    async fn ask_for_text(&self, request: &Envelope) -> Result<String, String> {
        let (text, (sender, answer)) = (
            serde_json::to_string(request).map_err(|error| error.to_string())?,
            oneshot::channel(),
        );
        let mut connection = self.0.take().map_or_else(|| self.connect(), Ok)?;
        connection.waiting.push_back(sender);
        match &mut connection.held {
            Some(held) => held.push(text),
            None => _ = connection.worker.post_message(&text.into()),
        }
        self.0.replace(Some(connection));
        answer.await.unwrap_or(Err(CRASHED.into()))
    }

    /// Whether a worker has started, and holds what it was last told.
    pub fn is_running(&self) -> bool {
        self.0.borrow().as_ref().is_some_and(|connection| connection.held.is_none())
    }

    /// Ends the worker. Every request under way fails with `reason`.
    pub fn stop(&self, reason: &str) {
        if let Some(connection) = self.0.take() {
            connection.worker.terminate();
            connection.waiting.into_iter().for_each(|sender| _ = sender.send(Err(reason.into())));
        }
    }

    fn connect(&self) -> Result<Connection, String> {
        let worker = Worker::new(&ENGINE.with(JsValue::as_string).unwrap_or_default())
            .map_err(|_| "This browser could not start a worker.")?;
        let client = self.clone();
        let listener = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
            client.receive(event.data())
        });
        worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        worker.set_onerror(Some(listener.as_ref().unchecked_ref()));
        Ok(Connection { worker, held: Some(vec![]), waiting: VecDeque::new(), _listener: listener })
    }

    /// Anything but a reply is an error event or a panic.
    fn receive(&self, data: JsValue) {
        let Ok(reply) = data.dyn_into::<Array>() else { return self.stop(CRASHED) };
        let mut connection = self.0.borrow_mut();
        let Some(Connection { worker, held, waiting, .. }) = connection.as_mut() else { return };
        if let Some(held) = held.take() {
            held.into_iter().for_each(|text| _ = worker.post_message(&text.into()));
        } else if let Some(sender) = waiting.pop_front() {
            let text = reply.get(1).as_string().unwrap_or_default();
            _ = sender.send(if reply.get(0).is_truthy() { Ok(text) } else { Err(text) });
        }
    }
}
