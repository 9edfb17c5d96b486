//! Memories, and addresses in them.

use crate::{MemoryId, Reg, Type};
use base::source::Span;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
pub struct Memory {
    pub name: String,
    pub ty: Type,
    pub space: Space,
    /// In bytes.
    pub size: u32,
    /// Where it was declared.
    pub span: Span,
    pub writable: bool,
    pub contents: Contents,
}

impl Memory {
    /// The name of what an access of `bytes` bytes at `offset` touches, such as `tile[5]`.
    pub fn element(&self, offset: u32, bytes: u32) -> String {
        format!("{}{}", self.name, self.ty.leaf(i64::from(offset as i32), bytes).path)
    }

    /// The length of an outermost or open array.
    pub fn element_count(&self) -> Option<u32> {
        match (self.ty.open_array(), &self.ty) {
            (Some((offset, stride)), _) => Some(self.size.saturating_sub(offset) / stride),
            (None, Type::Array { len, .. }) => Some(*len),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// One for the whole program.
    Buffer,
    /// One for each workgroup.
    Workgroup,
    /// One for each lane.
    Private,
}

/// What a memory holds before anything writes to it.
#[derive(Clone, Debug, PartialEq)]
pub enum Contents {
    /// The experiment's argument, or the launch's buffer, at this position.
    Argument(usize),
    /// The arguments of a launch that are not compiled into its kernel. A real GPU has them in
    /// constant registers, so reading them is free and is not shown.
    Launch,
    Bytes(Rc<[u8]>),
    Zeros,
    /// Reading it is a fault. It reads as zeros.
    Unwritten,
}

#[derive(Clone, Debug)]
pub struct Address {
    pub memory: MemoryId,
    /// Bytes, as a `u32`.
    pub offset: Reg,
    /// The array indices that made the offset. Only the stepper looks.
    pub subscripts: Vec<Subscript>,
    /// Every active lane uses the same address and value, so the access counts as one.
    pub uniform: bool,
}

impl Address {
    /// An address that only the memory's size bounds.
    pub fn new(memory: MemoryId, offset: Reg) -> Address {
        Address { memory, offset, subscripts: vec![], uniform: false }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Subscript {
    pub index: Reg,
    /// 0 where only the memory bounds it.
    pub len: u32,
    pub stride: u32,
}

impl Subscript {
    /// An index so large that its offset would wrap round is out of bounds too.
    #[inline(always)]
    pub fn admits(self, index: i64) -> bool {
        if self.len > 0 {
            (0..self.len.into()).contains(&index)
        } else {
            index.unsigned_abs().saturating_mul(self.stride.into()) < 1 << 31
        }
    }
}
