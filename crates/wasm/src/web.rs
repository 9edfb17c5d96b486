//! Runs modules on the browser's own wasm engine. Further threads are more workers of Lanelab's
//! engine, which share only the arena's memory.

use crate::Error;
use crate::code::evaluate;
use futures_channel::mpsc::{UnboundedReceiver, unbounded};
use js_sys::{Array, Function, Object, Reflect, Uint8Array, WebAssembly};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Worker};

/// A larger shared memory is not kept for the next run.
const MOST_KEPT_PAGES: u32 = 4096;
const MOST_KEPT_MODULES: usize = 8;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = lanelabEngine)]
    static ENGINE_URL: JsValue;
    #[wasm_bindgen(thread_local_v2, js_name = crossOriginIsolated)]
    static IS_ISOLATED: JsValue;
    #[wasm_bindgen(thread_local_v2, js_namespace = navigator, js_name = hardwareConcurrency)]
    static CORES: JsValue;
}

thread_local! {
    /// The browser optimises a module while it runs, so the last few are kept for the next run.
    static COMPILED: RefCell<VecDeque<Compiled>> = RefCell::default();
    /// A shared memory is freed only once every worker has collected its garbage, so one is used
    /// again and again, with the same helpers.
    static SPARE_TEAM: RefCell<Option<Team>> = RefCell::default();
    static MODULES_LOADED: Cell<u32> = Cell::default();
    /// In a helper: the number of the module that it last ran, and its instance's exports.
    static LAST_RUN: RefCell<Option<(JsValue, Object)>> = RefCell::default();
}

struct Compiled {
    bytes: Vec<u8>,
    module: WebAssembly::Module,
}

pub fn cores() -> u32 {
    let is_isolated = IS_ISOLATED.with(JsValue::is_truthy);
    CORES.with(JsValue::as_f64).filter(|_| is_isolated).map_or(1, |cores| cores as u32)
}

impl From<JsValue> for Error {
    fn from(error: JsValue) -> Error {
        Error::Failed(Object::from(error).to_string().into())
    }
}

/// Browsers disagree on what they throw when the stack is full, but it is never what a trap throws.
fn thrown_by_call(error: JsValue) -> Error {
    if error.is_instance_of::<WebAssembly::RuntimeError>() {
        error.into()
    } else {
        Error::StackOverflow
    }
}

fn object(entries: &[(&str, &JsValue)]) -> Result<Object, JsValue> {
    let object = Object::new();
    for (key, value) in entries {
        Reflect::set(&object, &(*key).into(), value)?;
    }
    Ok(object)
}

/// Gives the instance's exports.
fn instantiate(module: &WebAssembly::Module, memory: &JsValue) -> Result<Object, JsValue> {
    // A function pointer is an index into the engine's table, so the module calls `evaluate` with
    // no JavaScript in between.
    let table: WebAssembly::Table = wasm_bindgen::function_table().unchecked_into();
    let evaluate = table.get(evaluate as *const () as u32)?;
    let imports = object(&[("evaluate", &evaluate), ("memory", memory)])?;
    Ok(WebAssembly::Instance::new(module, &object(&[("lanelab", &imports)])?)?.exports())
}

fn call(exports: &Object, entry: &JsValue, argument: &JsValue) -> Result<JsValue, JsValue> {
    Reflect::get(exports, entry)?.unchecked_into::<Function>().call1(&JsValue::NULL, argument)
}

/// What a helper does with a message from [`Memory::call`]. It replies with the result, or null.
pub fn assist(job: &Array) -> JsValue {
    let [number, module, memory, entry, argument] = [0, 1, 2, 3, 4].map(|index| job.get(index));
    let run = || {
        let exports = match LAST_RUN.take() {
            Some((last, exports)) if last == number => exports,
            _ => instantiate(module.unchecked_ref(), &memory)?,
        };
        LAST_RUN.set(Some((number.clone(), exports.clone())));
        call(&exports, &entry, &argument)
    };
    run().unwrap_or(JsValue::NULL)
}

struct Helper {
    worker: Worker,
    replies: UnboundedReceiver<JsValue>,
    _listener: Closure<dyn Fn(MessageEvent)>,
}

impl Helper {
    async fn start() -> Result<Helper, JsValue> {
        let worker = Worker::new(&ENGINE_URL.with(JsValue::as_string).unwrap_or_default())?;
        let (sender, replies) = unbounded();
        let listener = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
            _ = sender.unbounded_send(event.data());
        });
        worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        worker.set_onerror(Some(listener.as_ref().unchecked_ref()));
        let mut helper = Helper { worker, replies, _listener: listener };
        let is_ready = helper.replies.recv().await.is_ok_and(|greeting| greeting.is_array());
        if is_ready { Ok(helper) } else { Err("a thread did not start".into()) }
    }

    async fn result(&mut self) -> Result<u32, Error> {
        let reply = self.replies.recv().await.ok().and_then(|reply| reply.as_f64());
        Ok(reply.ok_or(JsValue::from("a thread failed"))? as u32)
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

/// A shared memory, and the workers that have been given it.
struct Team {
    memory: WebAssembly::Memory,
    most_pages: u32,
    helpers: Vec<Helper>,
}

pub struct Module {
    /// Tells it from every other that a helper has run.
    number: u32,
    compiled: WebAssembly::Module,
    exports: Object,
}

pub(crate) struct Memory {
    memory: WebAssembly::Memory,
    bytes: Uint8Array,
    /// `None` unless it is shared.
    team: Option<Team>,
}

impl Memory {
    pub fn new(most_pages: u32, threads: u32) -> Result<Memory, Error> {
        let create = |is_shared: bool| {
            let (initial, maximum, shared) = (1.into(), most_pages.into(), is_shared.into());
            let limits =
                object(&[("initial", &initial), ("maximum", &maximum), ("shared", &shared)])?;
            WebAssembly::Memory::new(&limits).map_err(|_| Error::OutOfMemory)
        };
        let team = match SPARE_TEAM.with_borrow_mut(|spare| spare.take_if(|_| threads > 1)) {
            Some(spare) if spare.most_pages >= most_pages => Some(spare),
            Some(spare) => Some(Team { memory: create(true)?, most_pages, helpers: spare.helpers }),
            None if threads > 1 => {
                Some(Team { memory: create(true)?, most_pages, helpers: vec![] })
            }
            None => None,
        };
        let memory = match &team {
            Some(team) => team.memory.clone(),
            None => create(false)?,
        };
        Ok(Memory { bytes: Uint8Array::new(&memory.buffer()), memory, team })
    }

    pub fn is_shared(&self) -> bool {
        self.team.is_some()
    }

    pub fn pages(&self) -> u32 {
        self.bytes.length() / crate::PAGE_BYTES
    }

    pub fn grow(&mut self, pages: u32) -> Result<(), Error> {
        // The binding's own `grow` cannot fail, but the browser's can.
        let grow: Function = Reflect::get(&self.memory, &"grow".into())?.unchecked_into();
        grow.call1(&self.memory, &pages.into()).map_err(|_| Error::OutOfMemory)?;
        self.bytes = Uint8Array::new(&self.memory.buffer());
        Ok(())
    }

    pub fn read(&self, address: u32, len: u32) -> Vec<u8> {
        self.bytes.subarray(address, address + len).to_vec()
    }

    pub fn write(&mut self, address: u32, bytes: &[u8]) {
        self.bytes.subarray(address, address + bytes.len() as u32).copy_from(bytes);
    }

    pub fn copy(&mut self, to: u32, from: u32, len: u32) {
        self.bytes.copy_within(to as i32, from as i32, (from + len) as i32);
    }

    pub fn fill(&mut self, address: u32, len: u32, byte: u8) {
        self.bytes.fill(byte, address, address + len);
    }

    pub async fn load(&self, bytes: Vec<u8>) -> Result<Module, Error> {
        let kept = COMPILED.with_borrow_mut(|kept| {
            let position = kept.iter().position(|compiled| compiled.bytes == bytes)?;
            kept.remove(position)
        });
        let module: WebAssembly::Module = match kept {
            Some(compiled) => compiled.module,
            None => WebAssembly::compile(&Uint8Array::from(&bytes[..])).await?.unchecked_into(),
        };
        COMPILED.with_borrow_mut(|kept| {
            kept.push_front(Compiled { bytes, module: module.clone() });
            kept.truncate(MOST_KEPT_MODULES);
        });
        let number = MODULES_LOADED.replace(MODULES_LOADED.get() + 1);
        Ok(Module { number, exports: instantiate(&module, &self.memory)?, compiled: module })
    }

    pub async fn call(
        &mut self,
        module: &mut Module,
        entry: &str,
        arguments: &[u32],
    ) -> Result<u32, Error> {
        let Some((&own_argument, others)) = arguments.split_first() else { return Ok(0) };
        let entry = JsValue::from(entry);
        let mut helpers: &mut [Helper] = &mut [];
        if let Some(team) = &mut self.team {
            while team.helpers.len() < others.len() {
                team.helpers.push(Helper::start().await?);
            }
            helpers = &mut team.helpers[..others.len()];
        }
        for (helper, &argument) in helpers.iter().zip(others) {
            let number = module.number.into();
            let job = Array::of5(&number, &module.compiled, &self.memory, &entry, &argument.into());
            helper.worker.post_message(&job)?;
        }

        let own = call(&module.exports, &entry, &own_argument.into()).map_err(thrown_by_call);
        let mut results = vec![own.map(|result| result.as_f64().unwrap_or(0.0) as u32)];
        // Every reply is awaited, so that none is left for the next call.
        for helper in helpers {
            results.push(helper.result().await);
        }
        results.into_iter().try_fold(0, |greatest, result| Ok(greatest.max(result?)))
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.pages() <= MOST_KEPT_PAGES
            && let Some(team) = self.team.take()
        {
            SPARE_TEAM.set(Some(team));
        }
    }
}
