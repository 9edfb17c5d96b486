//! What the two compilers to wasm share, that of kernels and that of host code.
//!
//! Both make a [`Code`], whose scalar operations come from [`Scalars`]. It runs in an [`Arena`]:
//! one linear memory for all the modules of a run, so that a buffer is never copied between them.
//! The command line runs modules on wasmtime, and the page on the browser's own engine.

mod arena;
mod code;
mod compute;
mod free_list;
#[cfg_attr(target_arch = "wasm32", path = "web.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native.rs")]
mod platform;
pub mod scalar;

pub use arena::Arena;
pub use code::Code;
pub use compute::Scalars;
#[cfg(target_arch = "wasm32")]
pub use platform::assist;
pub use platform::{Module, cores};

const PAGE_BYTES: u32 = 1 << 16;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("There is not enough memory for this run.")]
    OutOfMemory,
    #[error("The compiled code ran out of stack.")]
    StackOverflow,
    /// With the wasm engine's own words.
    #[error("The compiled code could not run: {0}")]
    Failed(String),
}
