//! The words that every other crate shares: places in the source, findings, types, languages and
//! limits.

pub mod cost;
pub mod finding;
pub mod format;
pub mod grid;
pub mod language;
pub mod layout;
pub mod limits;
pub mod ranges;
pub mod scalar;
pub mod schedule;
pub mod source;
pub mod typography;
pub mod words;
