//! Runs a compiled module on wasmtime.

use super::{Compiled, entry_name, evaluate};
use crate::ir::KernelId;
use wasmtime::{Engine, Func, Instance, Memory, MemoryType, Module, Store};

pub struct Host {
    store: Store<()>,
    instance: Instance,
    memory: Memory,
}

impl Host {
    pub async fn new(compiled: &Compiled) -> Result<Host, String> {
        let start = || -> wasmtime::Result<Host> {
            let mut store = Store::new(&Engine::default(), ());
            let module = Module::new(store.engine(), &compiled.wasm)?;
            let memory = Memory::new(&mut store, MemoryType::new(compiled.pages, None))?;
            let evaluate = Func::wrap(&mut store, |code: u32, a: u64, b: u64, c: u64| evaluate(code, a, b, c));
            let instance = Instance::new(&mut store, &module, &[evaluate.into(), memory.into()])?;
            Ok(Host { store, instance, memory })
        };
        start().map_err(|error| format!("The SIMD128 module could not be started: {error:#}"))
    }

    pub fn write(&mut self, address: usize, bytes: &[u8]) {
        self.memory.data_mut(&mut self.store)[address..][..bytes.len()].copy_from_slice(bytes);
    }

    pub fn read(&self, address: usize, len: usize) -> Vec<u8> {
        self.memory.data(&self.store)[address..][..len].to_vec()
    }

    pub fn launch(&mut self, kernel: KernelId, [x, y, z]: [u32; 3]) -> Result<u32, String> {
        let entry = self.instance.get_typed_func::<(u32, u32, u32), u32>(&mut self.store, &entry_name(kernel));
        entry
            .and_then(|entry| entry.call(&mut self.store, (x, y, z)))
            .map_err(|error| format!("The SIMD128 module failed: {error:#}"))
    }
}
