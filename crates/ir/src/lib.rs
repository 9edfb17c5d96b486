//! The lane IR: what one lane of a kernel does, in scalars.
//!
//! Front ends inline every call and take vectors and structs apart, so a [`Kernel`] is one tree of
//! [`Stmt`]s over registers and memories. An address is a memory and a byte offset, so its bounds
//! are always known. [`mod@print`] shows a kernel as text, and [`validate`] lists its rules.
//!
//! # Registers
//!
//! - A *constant* has its value from the start, and no instruction writes it.
//! - A *temporary* has one defining instruction. It is in scope from there to the end of that
//!   instruction's block, nested blocks included. A loop defines it anew on each pass.
//! - A *variable* is in scope everywhere, and carries values out of branches and round loops.
//!   Values are copied into it and out of it; nothing else computes with it.
//!
//! # Control flow
//!
//! It is structured as in wasm: branches, blocks, loops, and exits from an enclosing block or loop.
//! `break`, `continue` and `return` are all exits. A lane is *active* at a statement that it
//! reaches together with the others, and *idle* while it waits for them somewhere further on.
//!
//! # The source
//!
//! What the learner wrote stays beside the code: [`Inst::Step`] begins a source statement, and
//! [`Variable`] and [`Inst::Note`] say which registers hold a name or an expression.
//!
//! # Passes
//!
//! | Pass | Leaves the [`Form`] | Which is for |
//! | --- | --- | --- |
//! | [`Builder::finish`] | `Lowered` | The stepper. |
//! | [`log::Log::add_to`] | `Lowered` | A program's kernels that print, once compiled. |
//! | [`simplify`] | `Simplified` | The compilers, and the [`uniformity`] analysis. |
//! | [`converge`] | `Converged` | The compilers, where lanes might part at a barrier. |

mod builder;
mod code;
pub mod converge;
mod eval;
mod handle;
pub mod host;
mod kernel;
pub mod log;
mod memory;
mod op;
pub mod print;
mod program;
mod promote;
pub mod simplify;
mod site;
#[cfg(test)]
mod testing;
pub mod uniformity;
pub mod validate;
mod walk;

pub use base::layout::{Field, Leaf, Record, Run, Type};
pub use base::scalar::Scalar;
pub use builder::{Builder, Place};
pub use code::{Block, Builtin, Fences, Inst, Stmt};
pub use handle::{KernelId, Label, MemoryId, Reg, SiteId, VariableId};
pub use kernel::{Access, AsWritten, Binding, Form, Kernel, Register, TooManyLanes};
pub use memory::{Address, Contents, Memory, Space, Subscript};
pub use op::{AtomicOp, Collective, Op};
pub use program::Program;
pub use site::{Site, SiteKind, Variable};
pub use walk::{any_inst, any_stmt, for_each_block_mut, for_each_inst, for_each_stmt};
