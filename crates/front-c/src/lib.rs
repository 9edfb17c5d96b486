//! The front end for OpenCL C, CUDA, ISPC and C++ AMP.
//!
//! ```text
//! text ─► token ─► preprocess ─► parse ─► ast ─► sema ─► tree ─► lower ─► IR
//!                                                  ▲       │
//!                                                  └─ constant
//! ```
//!
//! [`Unit`] is the way in for a kernel that an experiment launches, and [`WholeProgram`] for a file
//! whose `main` is run.

mod ast;
mod constant;
mod layout;
mod library;
mod lower;
mod missing;
mod parameters;
mod parse;
mod pointers;
mod preprocess;
mod program;
mod sema;
mod stated;
mod syntax;
#[cfg(test)]
mod testing;
mod token;
mod tree;
mod types;
mod unit;

pub use program::WholeProgram;
pub use unit::Unit;

use base::finding::Finding;
use base::limits;
use base::source::Span;
use syntax::Syntax;

/// What was asked for, or the finding that stopped it.
type Found<T> = Result<T, Box<Finding>>;

fn too_deep(span: Span) -> Box<Finding> {
    let most = limits::INLINED_NESTING;
    let what = format!("recursion, or code nested more than {most} deep once calls are inlined");
    Finding::unsupported(span, what)
}

fn too_large(what: &str, span: Span) -> Box<Finding> {
    let most = limits::BUFFER_BYTES >> 20;
    Finding::error(span, format!("This {what} is larger than the limit of {most} MiB."))
}
