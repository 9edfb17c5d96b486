//! What ties a kernel's code to the statements and names of its source.

use crate::{MemoryId, Reg, VariableId};
use base::source::Span;
use std::rc::Rc;

/// A source statement, at one place in the inlined kernel.
#[derive(Clone, Debug, Default)]
pub struct Site {
    pub span: Span,
    pub kind: SiteKind,
    /// The innermost variable in scope once the statement has run.
    pub scope: Option<VariableId>,
    /// The names of the functions that it is inlined from, outermost first.
    pub calls: Vec<Rc<str>>,
    /// The statement's text after macro expansion, where that differs.
    pub expansion: Option<Rc<str>>,
    /// It tests or advances a loop that is unrolled this many times; 0 means wholly.
    pub unrolled: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SiteKind {
    #[default]
    Statement,
    /// The condition of a branch or loop, or the selector of a switch.
    Condition,
    /// The rest of a statement, after a call in it has returned.
    Resumed,
}

/// A name in the source. The variables in scope form a chain, from the innermost outwards.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub memory: MemoryId,
    /// The variable declared before it in the same function.
    pub outer: Option<VariableId>,
    /// The registers that replaced its memory, by byte offset.
    pub registers: Option<Vec<(u32, Reg)>>,
}
