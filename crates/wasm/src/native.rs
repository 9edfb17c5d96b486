//! Runs modules on wasmtime, with an instance for each thread.

use crate::Error;
use crate::code::evaluate;
use std::cell::UnsafeCell;
use std::sync::LazyLock;
use wasmtime::{Config, Engine, Func, Instance, MemoryType, SharedMemory, Store, Trap};

/// About what a browser gives a worker, and half of the least that Rust gives a thread.
const STACK_BYTES: usize = 1 << 20;

static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let mut config = Config::new();
    config.shared_memory(true).max_wasm_stack(STACK_BYTES).wasm_backtrace_max_frames(None);
    Engine::new(&config).expect("these settings are valid")
});

pub fn cores() -> u32 {
    std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32)
}

impl From<wasmtime::Error> for Error {
    fn from(error: wasmtime::Error) -> Error {
        match error.downcast_ref() {
            Some(Trap::StackOverflow) => Error::StackOverflow,
            _ => Error::Failed(format!("{error:#}")),
        }
    }
}

pub struct Module {
    compiled: wasmtime::Module,
    /// As many as have been needed.
    threads: Vec<Thread>,
}

struct Thread {
    store: Store<()>,
    instance: Instance,
}

impl Thread {
    fn new(module: &wasmtime::Module, memory: &SharedMemory) -> Result<Thread, Error> {
        let mut store = Store::new(&ENGINE, ());
        let evaluate = Func::wrap(&mut store, |code: u32, first: u64, second: u64, third: u64| {
            evaluate(code, first, second, third)
        });
        let instance =
            Instance::new(&mut store, module, &[evaluate.into(), memory.clone().into()])?;
        Ok(Thread { store, instance })
    }

    fn call(&mut self, entry: &str, argument: u32) -> Result<u32, Error> {
        let function = self.instance.get_typed_func::<u32, u32>(&mut self.store, entry)?;
        Ok(function.call(&mut self.store, argument)?)
    }
}

/// It is always shared, since any other would belong to one instance's store.
pub(crate) struct Memory(SharedMemory);

impl Memory {
    pub fn new(most_pages: u32, _threads: u32) -> Result<Memory, Error> {
        Ok(Memory(SharedMemory::new(&ENGINE, MemoryType::shared(1, most_pages))?))
    }

    pub fn is_shared(&self) -> bool {
        true
    }

    pub fn pages(&self) -> u32 {
        self.0.size() as u32
    }

    pub fn grow(&mut self, pages: u32) -> Result<(), Error> {
        self.0.grow(pages.into()).map(drop).map_err(|_| Error::OutOfMemory)
    }

    fn bytes(&mut self) -> &mut [u8] {
        let cells = self.0.data();
        // SAFETY: other threads touch the memory only inside `call`, which also needs `&mut self`.
        unsafe { std::slice::from_raw_parts_mut(UnsafeCell::raw_get(cells.as_ptr()), cells.len()) }
    }

    pub fn read(&self, address: u32, len: u32) -> Vec<u8> {
        let cells = &self.0.data()[address as usize..][..len as usize];
        // SAFETY: all that writes to the memory needs `&mut self`.
        unsafe { std::slice::from_raw_parts(cells.as_ptr().cast::<u8>(), cells.len()) }.to_vec()
    }

    pub fn write(&mut self, address: u32, bytes: &[u8]) {
        self.bytes()[address as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    pub fn copy(&mut self, to: u32, from: u32, len: u32) {
        self.bytes().copy_within(from as usize..(from + len) as usize, to as usize);
    }

    pub fn fill(&mut self, address: u32, len: u32, byte: u8) {
        self.bytes()[address as usize..][..len as usize].fill(byte);
    }

    pub async fn load(&self, bytes: Vec<u8>) -> Result<Module, Error> {
        Ok(Module { compiled: wasmtime::Module::new(&ENGINE, bytes)?, threads: vec![] })
    }

    pub async fn call(
        &mut self,
        module: &mut Module,
        entry: &str,
        arguments: &[u32],
    ) -> Result<u32, Error> {
        while module.threads.len() < arguments.len() {
            module.threads.push(Thread::new(&module.compiled, &self.0)?);
        }
        let mut jobs = module.threads.iter_mut().zip(arguments.iter().copied());
        let Some((own_thread, own_argument)) = jobs.next() else { return Ok(0) };
        std::thread::scope(|scope| {
            let mut helpers = vec![];
            for (thread, argument) in jobs {
                helpers.push(scope.spawn(move || thread.call(entry, argument)));
            }
            let mut greatest = own_thread.call(entry, own_argument)?;
            for helper in helpers {
                greatest = greatest.max(helper.join().expect("a trap is an error, not a panic")?);
            }
            Ok(greatest)
        })
    }
}
