//! Lanelab shows what a data-parallel kernel does, lane by lane.
//!
//! This package holds the page, its worker and the command. The engine is in `crates/`, and
//! docs/architecture.md gives the map.

#[cfg(all(feature = "command", not(target_arch = "wasm32")))]
pub mod cli;
#[cfg(all(feature = "page", target_arch = "wasm32"))]
pub mod ui;
#[cfg(feature = "engine")]
pub mod worker;

pub use base::finding;
#[cfg(feature = "engine")]
pub use engine;
pub use experiment;
