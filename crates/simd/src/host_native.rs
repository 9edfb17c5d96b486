//! Runs a compiled module on wasmtime, with an instance for each thread.

use super::{Compiled, Launch, evaluate};
use wasmtime::{Config, Engine, Func, Instance, MemoryType, Module, SharedMemory, Store};

pub struct Host {
    instances: Vec<(Store<()>, Instance)>,
    memory: SharedMemory,
}

pub fn cores() -> u32 {
    std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32)
}

impl Host {
    pub async fn new(compiled: &Compiled) -> Result<Host, String> {
        let start = || -> wasmtime::Result<Host> {
            let engine = Engine::new(Config::new().shared_memory(true))?;
            let module = Module::new(&engine, &compiled.wasm)?;
            let memory =
                SharedMemory::new(&engine, MemoryType::shared(compiled.pages, compiled.pages))?;
            let instantiate = |_| {
                let mut store = Store::new(&engine, ());
                let evaluate = Func::wrap(&mut store, |code: u32, a: u64, b: u64, c: u64| {
                    evaluate(code, a, b, c)
                });
                Instance::new(&mut store, &module, &[evaluate.into(), memory.clone().into()])
                    .map(|instance| (store, instance))
            };
            Ok(Host {
                instances: (0..compiled.threads).map(instantiate).collect::<Result<_, _>>()?,
                memory,
            })
        };
        start().map_err(|error| format!("The SIMD128 module could not be started: {error:#}"))
    }

    fn bytes(&mut self, address: usize, len: usize) -> &mut [u8] {
        let cells = &self.memory.data()[address..][..len];
        // SAFETY: other threads touch the memory only inside `launch`, which also needs `&mut self`.
        unsafe {
            std::slice::from_raw_parts_mut(std::cell::UnsafeCell::raw_get(cells.as_ptr()), len)
        }
    }

    pub fn write(&mut self, address: usize, bytes: &[u8]) {
        self.bytes(address, bytes.len()).copy_from_slice(bytes);
    }

    pub fn read(&mut self, address: usize, len: usize) -> Vec<u8> {
        self.bytes(address, len).to_vec()
    }

    /// The greatest of the threads' results.
    pub(super) async fn launch(&mut self, launch: &Launch) -> Result<u32, String> {
        let run = |(store, instance): &mut (Store<()>, Instance), arguments: [u32; 5]| {
            instance
                .get_typed_func::<(u32, u32, u32, u32, u32), u32>(&mut *store, &launch.entry)?
                .call(store, arguments.into())
        };
        let (own, others) = self.instances.split_at_mut(1);
        let results = std::thread::scope(|scope| {
            let helpers: Vec<_> = others
                .iter_mut()
                .zip(&launch.threads[1..])
                .map(|(instance, &arguments)| scope.spawn(move || run(instance, arguments)))
                .collect();
            let first = run(&mut own[0], launch.threads[0]);
            helpers
                .into_iter()
                .map(|helper| helper.join().expect("a trap is an error, not a panic"))
                .chain([first])
                .collect::<Result<Vec<_>, _>>()
        });
        results
            .map(|results| results.into_iter().max().unwrap_or(0))
            .map_err(|error| format!("The SIMD128 module failed: {error:#}"))
    }
}
