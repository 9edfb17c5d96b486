//! The page's end of a worker, which starts when it is first needed, and can be stopped and
//! replaced.
//!
//! A worker answers its requests in order, so a reply belongs to the oldest request that is still
//! waiting. Its first message answers nothing, and says that it is ready.

use futures_channel::oneshot;
use js_sys::Array;
use protocol::request::{Envelope, Request};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Worker};

#[wasm_bindgen]
extern "C" {
    /// The address of the worker's script, which the page's loader and the worker itself both set.
    #[wasm_bindgen(thread_local_v2, js_name = lanelabEngine)]
    static ENGINE: JsValue;
}

#[derive(Clone, Default)]
pub struct Client {
    connection: Rc<RefCell<Option<Connection>>>,
}

/// Why a request has no reply.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ClientError {
    /// The learner stopped a slow run.
    #[error("Stopped. Change anything to run again.")]
    Stopped,
    /// The learner cancelled a timing, or left its view.
    #[error("Cancelled.")]
    Cancelled,
    #[error("Overtaken by an edit.")]
    Overtaken,
    #[error("The engine stopped unexpectedly. Your kernel and inputs are unchanged.")]
    Crashed,
    #[error("This browser could not start a worker.")]
    NoWorker,
    /// With the worker's own sentence.
    #[error("{0}")]
    Refused(String),
    /// The request or its reply did not survive as JSON.
    #[error("{0}")]
    Garbled(String),
}

impl From<serde_json::Error> for ClientError {
    fn from(error: serde_json::Error) -> ClientError {
        ClientError::Garbled(error.to_string())
    }
}

/// The JSON of a reply.
type Outcome = Result<String, ClientError>;

struct Connection {
    worker: Worker,
    is_ready: bool,
    /// Requests made before the worker was ready.
    unsent: Vec<String>,
    /// Oldest first.
    waiting: VecDeque<oneshot::Sender<Outcome>>,
    /// The worker can call this only for as long as it is kept.
    _listener: Closure<dyn Fn(MessageEvent)>,
}

impl Client {
    pub async fn ask<R: Request>(&self, request: R) -> Result<R::Reply, ClientError> {
        let reply = self.send(&request.into())?.await.unwrap_or(Err(ClientError::Crashed))?;
        Ok(serde_json::from_str(&reply)?)
    }

    /// Whether a worker has started, and holds what it was last told.
    pub fn is_running(&self) -> bool {
        self.connection.borrow().as_ref().is_some_and(|connection| connection.is_ready)
    }

    /// Ends the worker. Every request under way fails with `reason`.
    pub fn stop(&self, reason: ClientError) {
        let Some(connection) = self.connection.take() else { return };
        connection.worker.terminate();
        for sender in connection.waiting {
            _ = sender.send(Err(reason.clone()));
        }
    }

    fn send(&self, request: &Envelope) -> Result<oneshot::Receiver<Outcome>, ClientError> {
        let text = serde_json::to_string(request)?;
        let mut connection = match self.connection.take() {
            Some(connection) => connection,
            None => self.connect()?,
        };
        let (sender, receiver) = oneshot::channel();
        connection.waiting.push_back(sender);
        if connection.is_ready {
            _ = connection.worker.post_message(&text.into());
        } else {
            connection.unsent.push(text);
        }
        self.connection.replace(Some(connection));
        Ok(receiver)
    }

    fn connect(&self) -> Result<Connection, ClientError> {
        let script = ENGINE.with(JsValue::as_string).unwrap_or_default();
        let worker = Worker::new(&script).map_err(|_| ClientError::NoWorker)?;
        let client = self.clone();
        let receive = move |event: MessageEvent| client.receive(event.data());
        let listener = Closure::<dyn Fn(MessageEvent)>::new(receive);
        worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        worker.set_onerror(Some(listener.as_ref().unchecked_ref()));
        Ok(Connection {
            worker,
            is_ready: false,
            unsent: Vec::new(),
            waiting: VecDeque::new(),
            _listener: listener,
        })
    }

    /// A reply is `[succeeded, text]`. Anything else comes from an error event or a panic.
    fn receive(&self, message: JsValue) {
        let Ok(reply) = message.dyn_into::<Array>() else {
            self.stop(ClientError::Crashed);
            return;
        };
        if let Some(connection) = self.connection.borrow_mut().as_mut() {
            connection.accept(&reply);
        }
    }
}

impl Connection {
    fn accept(&mut self, reply: &Array) {
        if !self.is_ready {
            self.is_ready = true;
            for text in self.unsent.drain(..) {
                _ = self.worker.post_message(&text.into());
            }
        } else if let Some(sender) = self.waiting.pop_front() {
            let succeeded = reply.get(0).is_truthy();
            let text = reply.get(1).as_string().unwrap_or_default();
            _ = sender.send(if succeeded { Ok(text) } else { Err(ClientError::Refused(text)) });
        }
    }
}
