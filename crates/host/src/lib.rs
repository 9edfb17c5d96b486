//! Compiles a program's host code to wasm, and runs it until it needs something.
//!
//! A [`Process`] does arithmetic, calls and memory accesses by itself. For anything else, such as a
//! launch or a `printf`, it *suspends* with a [`Request`], and is resumed with the answer. So
//! whoever drives it can wait for a GPU in between, and nothing is ever called back.
//!
//! | Module | Explains |
//! | --- | --- |
//! | `image` | What is where in memory, and how a pointer is checked. |
//! | `plan` | Which calls may suspend, and which values must outlive them. |
//! | `emit` | The wasm, and how a function is left and entered again in its middle. |

mod emit;
mod image;
mod plan;
mod process;
mod site;

pub use image::{Entry, HEAP_NUMBERS, Pointer, STACK_BYTES};
pub use process::{Fault, Process, Request, Stop, Unmet, Value};
