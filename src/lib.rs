//! Lanelab shows what a data-parallel kernel does, lane by lane.
//!
//! [`engine`] is the way in. docs/architecture.md gives the map.

pub mod check;
#[cfg(not(target_arch = "wasm32"))]
pub mod cli;
pub mod course;
pub mod engine;
pub mod experiment;
pub mod finding;
pub mod front;
pub mod gpu;
pub mod ir;
pub mod limits;
pub mod link;
pub mod simd;
pub mod source;
pub mod step;
pub mod trace;
#[cfg(target_arch = "wasm32")]
pub mod ui;
pub mod view;
pub mod words;
pub mod worker;
