//! The pictures, as markup. Each is a function of the trace and of what the learner is looking at.
//!
//! A picture is made in two stages. Its *layout* is plain typed values: which things are shown,
//! where, and with what labels. *Rendering* writes a layout as HTML or SVG, and sees nothing of the
//! run. Text in a layout is raw; only rendering escapes it.
//!
//! Pictures are drawn in the worker, where the trace is, and hold only what is on screen. An
//! element that can be clicked carries a [`protocol::Action`] for the page to apply.

mod compiled;
mod console;
mod cost;
mod flow;
mod frame;
mod geometry;
mod lanes;
mod memory;
mod numbers;
mod scene;
mod seek;
mod sentence;
mod strip;
mod summary;
mod table;
#[cfg(test)]
mod testing;

pub use frame::{frame, frame_of_run};
pub use seek::seek;
pub use summary::summary;
