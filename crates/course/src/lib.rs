//! The course: lessons and exercises as Markdown beside real kernel files. docs/teaching.md gives
//! the format.
//!
//! Nothing here runs a kernel, so the page can read a lesson before the engine has arrived.

mod catalogue;
mod error;
mod exercise;
mod files;
mod header;
mod lesson;
mod markdown;
mod script;

pub use catalogue::{Entry, OPENING, PLAYGROUND, built_in, contents, glossary};
pub use error::Error;
pub use files::{Files, KernelFile};
pub use lesson::{Control, Expectation, Lesson, ScriptLink, Variant};
pub use markdown::{Section, to_html};
pub use script::{Script, ScriptError};
