//! The GPU back end: dispatches through wgpu, in the browser and natively.
//!
//! A [`Gpu`] is a device, and a [`Job`] is one program's kernels on it, each of which needs a
//! shader. A WGSL kernel goes to the device as the learner wrote it, where that gives the same
//! result. Any other is rewritten into what WGSL can say (`lower`), and then printed (`print`),
//! which needs no device.

mod buffers;
mod clock;
mod device;
mod error;
mod job;
mod lower;
mod pipeline;
mod print;
mod shader;
#[cfg(test)]
mod testing;

pub use buffers::Buffer;
pub use device::Gpu;
pub use error::{Error, Refusal, Resource};
pub use job::{Job, Launch};
pub use print::{Line, Printed, print};
