//! The places at which compiled code may stop, or has something to tell. It names them by number.

use base::source::Span;
use ir::host::Callee;
use ir::{MemoryId, Scalar};
use std::rc::Rc;

pub(crate) struct Site {
    /// Empty in the library.
    pub span: Span,
    pub kind: SiteKind,
}

pub(crate) enum SiteKind {
    /// Without a `variable`, it goes through a pointer.
    Access {
        writes: bool,
        variable: Option<MemoryId>,
    },
    /// A function's entry, where the stack may be full.
    Frame {
        bytes: u64,
    },
    /// The end of a loop, or a function's entry, where the budget may be spent.
    Budget {
        is_loop: bool,
    },
    Requirement {
        otherwise: Rc<str>,
    },
    Call,
    Request {
        callee: Callee,
        arguments: Vec<Scalar>,
    },
}

#[derive(Default)]
pub(crate) struct Sites(Vec<Site>);

impl Sites {
    /// Returns its number, which is never 0.
    pub fn add(&mut self, span: Span, kind: SiteKind) -> i32 {
        self.0.push(Site { span, kind });
        self.0.len() as i32
    }

    pub fn get(&self, number: u32) -> Option<&Site> {
        self.0.get(number.checked_sub(1)? as usize)
    }
}
