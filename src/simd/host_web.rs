//! Runs a compiled module on the browser's own wasm engine.

use super::{Compiled, entry_name, evaluate};
use crate::ir::KernelId;
use js_sys::{Function, Object, Reflect, Uint8Array, WebAssembly};
use std::cell::RefCell;
use wasm_bindgen::{JsCast, JsValue};

thread_local! {
    /// The browser optimises a module while it runs, so the last one is kept for the next run of the same kernel.
    static LAST: RefCell<Option<(Vec<u8>, WebAssembly::Module)>> = const { RefCell::new(None) };
}

pub struct Host {
    exports: Object,
    bytes: Uint8Array,
}

fn object(entries: &[(&str, &JsValue)]) -> Result<Object, JsValue> {
    let object = Object::new();
    entries.iter().try_for_each(|(key, value)| Reflect::set(&object, &(*key).into(), value).map(drop))?;
    Ok(object)
}

fn reason(error: JsValue) -> String {
    format!("The SIMD128 module could not run: {}", String::from(Object::from(error).to_string()))
}

impl Host {
    pub async fn new(compiled: &Compiled) -> Result<Host, String> {
        Host::start(compiled).await.map_err(reason)
    }

    async fn start(compiled: &Compiled) -> Result<Host, JsValue> {
        let module = match LAST.take().filter(|(wasm, _)| *wasm == compiled.wasm) {
            Some((_, module)) => module,
            None => WebAssembly::compile(&Uint8Array::from(&compiled.wasm[..])).await?.unchecked_into(),
        };
        LAST.set(Some((compiled.wasm.clone(), module.clone())));
        let memory = WebAssembly::Memory::new(&object(&[("initial", &compiled.pages.into())])?)?;
        // A function pointer is an index into the engine's table, so the module calls it with no JavaScript between.
        let evaluate =
            wasm_bindgen::function_table().unchecked_into::<WebAssembly::Table>().get(evaluate as *const () as u32)?;
        let imports = object(&[("evaluate", &evaluate), ("memory", &memory)])?;
        let instance = WebAssembly::Instance::new(&module, &object(&[("lanelab", &imports)])?)?;
        Ok(Host { exports: instance.exports(), bytes: Uint8Array::new(&memory.buffer()) })
    }

    pub fn write(&mut self, address: usize, bytes: &[u8]) {
        self.bytes.subarray(address as u32, (address + bytes.len()) as u32).copy_from(bytes);
    }

    pub fn read(&self, address: usize, len: usize) -> Vec<u8> {
        self.bytes.subarray(address as u32, (address + len) as u32).to_vec()
    }

    pub fn launch(&mut self, kernel: KernelId, [x, y, z]: [u32; 3]) -> Result<u32, String> {
        let entry: Function = Reflect::get(&self.exports, &entry_name(kernel).into()).map_err(reason)?.unchecked_into();
        Ok(entry.call3(&JsValue::NULL, &x.into(), &y.into(), &z.into()).map_err(reason)?.as_f64().unwrap_or(0.0) as u32)
    }
}
