//! Runs a compiled module on the browser's own wasm engine. Further threads are more workers of the engine, which
//! share only that module's memory.

use super::{Compiled, Launch, evaluate};
use futures_channel::mpsc::{UnboundedReceiver, unbounded};
use js_sys::{Array, Function, Object, Reflect, Uint8Array, WebAssembly};
use std::cell::RefCell;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Worker};

/// A larger shared memory is not kept for the next run.
const MOST_KEPT_PAGES: u32 = 4096;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = lanelabEngine)]
    static ENGINE: JsValue;
    #[wasm_bindgen(thread_local_v2, js_name = crossOriginIsolated)]
    static IS_ISOLATED: JsValue;
    #[wasm_bindgen(thread_local_v2, js_namespace = navigator, js_name = hardwareConcurrency)]
    static CORES: JsValue;
}

thread_local! {
    /// The browser optimises a module while it runs, so the last one is kept for the next run of the same kernel.
    static LAST: RefCell<Option<(Vec<u8>, WebAssembly::Module)>> = const { RefCell::new(None) };
    /// A shared memory is freed only once every worker has collected its garbage, so one is used again and again.
    static TEAM: RefCell<Team> = RefCell::default();
}

#[derive(Default)]
struct Team {
    helpers: Vec<Helper>,
    memory: Option<(u32, WebAssembly::Memory)>,
}

struct Helper {
    worker: Worker,
    replies: UnboundedReceiver<JsValue>,
    _listener: Closure<dyn Fn(MessageEvent)>,
}

impl Helper {
    async fn start() -> Result<Helper, JsValue> {
        let (worker, (sender, replies)) =
            (Worker::new(&ENGINE.with(JsValue::as_string).unwrap_or_default())?, unbounded());
        let listener = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
            _ = sender.unbounded_send(event.data())
        });
        worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        worker.set_onerror(Some(listener.as_ref().unchecked_ref()));
        let mut helper = Helper { worker, replies, _listener: listener };
        if helper.replies.recv().await.is_ok_and(|ready| ready.is_array()) {
            Ok(helper)
        } else {
            Err("a thread did not start".into())
        }
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

pub struct Host {
    exports: Object,
    bytes: Uint8Array,
    team: Option<Team>,
}

pub fn cores() -> u32 {
    CORES
        .with(JsValue::as_f64)
        .filter(|_| IS_ISOLATED.with(JsValue::is_truthy))
        .map_or(1, |cores| cores as u32)
}

fn object(entries: &[(&str, &JsValue)]) -> Result<Object, JsValue> {
    let object = Object::new();
    entries
        .iter()
        .try_for_each(|(key, value)| Reflect::set(&object, &(*key).into(), value).map(drop))?;
    Ok(object)
}

fn reason(error: JsValue) -> String {
    format!("The SIMD128 module could not run: {}", String::from(Object::from(error).to_string()))
}

fn instantiate(module: &WebAssembly::Module, memory: &JsValue) -> Result<Object, JsValue> {
    // A function pointer is an index into the engine's table, so the module calls it with no JavaScript between.
    let evaluate = wasm_bindgen::function_table()
        .unchecked_into::<WebAssembly::Table>()
        .get(evaluate as *const () as u32)?;
    let imports = object(&[("evaluate", &evaluate), ("memory", memory)])?;
    Ok(WebAssembly::Instance::new(module, &object(&[("lanelab", &imports)])?)?.exports())
}

fn call(exports: &Object, entry: &JsValue, arguments: &Array) -> Result<JsValue, JsValue> {
    Reflect::get(exports, entry)?.unchecked_into::<Function>().apply(&JsValue::NULL, arguments)
}

/// A helper is first given a module and its memory, and then the entry's name and arguments for each launch.
pub fn assist(job: &Array) -> JsValue {
    thread_local!(static EXPORTS: RefCell<Object> = RefCell::default());
    let outcome = match job.get(0).dyn_into() {
        Ok(module) => {
            instantiate(&module, &job.get(1)).map(|exports| EXPORTS.set(exports)).map(|()| 0.into())
        }
        Err(entry) => {
            EXPORTS.with_borrow(|exports| call(exports, &entry, job.get(1).unchecked_ref()))
        }
    };
    outcome.unwrap_or(JsValue::NULL)
}

impl Host {
    pub async fn new(compiled: &Compiled) -> Result<Host, String> {
        Host::start(compiled).await.map_err(reason)
    }

    async fn start(compiled: &Compiled) -> Result<Host, JsValue> {
        let module = match LAST.take().filter(|(wasm, _)| *wasm == compiled.wasm) {
            Some((_, module)) => module,
            None => {
                WebAssembly::compile(&Uint8Array::from(&compiled.wasm[..])).await?.unchecked_into()
            }
        };
        LAST.set(Some((compiled.wasm.clone(), module.clone())));
        let (pages, mut team) = (compiled.pages, (compiled.threads > 1).then(|| TEAM.take()));
        let fresh = || {
            WebAssembly::Memory::new(&object(&[
                ("initial", &pages.into()),
                ("maximum", &pages.into()),
                ("shared", &(compiled.threads > 1).into()),
            ])?)
        };
        let memory = match &mut team {
            Some(Team { memory: Some((kept, memory)), .. }) if *kept >= pages => {
                Uint8Array::new(&memory.buffer()).fill(0, 0, pages << 16);
                memory.clone()
            }
            Some(team) => team.memory.insert((pages, fresh()?)).1.clone(),
            None => fresh()?,
        };
        while let Some(team) =
            team.as_mut().filter(|team| team.helpers.len() + 1 < compiled.threads as usize)
        {
            team.helpers.push(Helper::start().await?);
        }
        for helper in team.iter_mut().flat_map(|team| &mut team.helpers) {
            helper.worker.post_message(&Array::of2(&module, &memory))?;
            helper
                .replies
                .recv()
                .await
                .ok()
                .and_then(|reply| reply.as_f64())
                .ok_or("a thread did not start")?;
        }
        Ok(Host {
            exports: instantiate(&module, &memory)?,
            bytes: Uint8Array::new(&memory.buffer()),
            team,
        })
    }

    pub fn write(&mut self, address: usize, bytes: &[u8]) {
        self.bytes.subarray(address as u32, (address + bytes.len()) as u32).copy_from(bytes);
    }

    pub fn read(&mut self, address: usize, len: usize) -> Vec<u8> {
        self.bytes.subarray(address as u32, (address + len) as u32).to_vec()
    }

    /// The greatest of the threads' results.
    pub(super) async fn launch(&mut self, launch: &Launch) -> Result<u32, String> {
        let (entry, arguments) = (JsValue::from(&launch.entry), |thread: usize| {
            launch.threads[thread].map(JsValue::from).iter().collect::<Array>()
        });
        let helpers = self
            .team
            .as_mut()
            .map_or(&mut [][..], |team| &mut team.helpers[..launch.threads.len() - 1]);
        for (thread, helper) in (1..).zip(&*helpers) {
            helper.worker.post_message(&Array::of2(&entry, &arguments(thread))).map_err(reason)?;
        }
        let mut results = vec![call(&self.exports, &entry, &arguments(0))];
        for helper in helpers {
            results.push(helper.replies.recv().await.map_err(|_| JsValue::NULL));
        }
        let number = |result: Result<JsValue, JsValue>| {
            result
                .map_err(reason)?
                .as_f64()
                .ok_or("A thread of the SIMD128 module failed.".to_owned())
        };
        results.into_iter().try_fold(0, |greatest, result| Ok(greatest.max(number(result)? as u32)))
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        if let Some(team) = self
            .team
            .take()
            .filter(|team| team.memory.as_ref().is_some_and(|(pages, _)| *pages <= MOST_KEPT_PAGES))
        {
            TEAM.set(team);
        }
    }
}
