//! A program's host code: `main`, and every function that it reaches.
//!
//! It is made of the same statements as a kernel, and runs as one lane. Three things differ:
//!
//! - Functions are called ([`Inst::Call`](crate::Inst::Call)) and not inlined, so they may recurse.
//! - Pointers are not resolved. A pointer is an offset and the *number* of an allocation, and an
//!   address may go [through](crate::MemoryId::through) a number that is only known at run time.
//! - A private memory belongs to one call of its function, and a buffer is a global variable.

mod launch;
mod service;

pub use launch::{Argument, LaunchSite, PointerParameter, Shape};
pub use service::{Allocator, Service};

use crate::{Kernel, Memory, MemoryId, Reg};
use base::source::{Source, Span};

#[derive(Clone, Debug, Default)]
pub struct HostProgram {
    pub source: Source,
    pub memories: Vec<Memory>,
    /// The first starts the program, and ends with [`Service::Exit`].
    pub functions: Vec<Function>,
    /// One for each kernel that is launched.
    pub sites: Vec<LaunchSite>,
    pub symbols: Vec<Symbol>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub code: Kernel,
    /// That of its name. Empty in the library.
    pub span: Span,
    /// The variables that hold its arguments when it begins.
    pub parameters: Vec<Reg>,
    /// The variables that hold its result when it ends.
    pub results: Vec<Reg>,
}

/// A global variable that kernels can reach.
#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    pub memory: MemoryId,
    /// The host may read and write it too.
    pub is_managed: bool,
}

/// All but a function take and give a pointer as one `u64`, with its number in the upper half.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// One of the program's `functions`.
    Function(usize),
    Service(Service),
    /// One of the program's `sites`. It takes the grid's three sizes, the block's three, the bytes
    /// of dynamic shared memory, and then the site's `scalars`.
    Launch(usize),
    /// `(to, from, bytes)`, which may overlap.
    CopyBytes,
    /// `(to, byte, bytes)`.
    FillBytes,
}
