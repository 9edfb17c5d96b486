//! What an instruction does to memory.

use ir::{AtomicOp, Inst};
use step::Now;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    Atomic,
    AtomicRead,
}

impl Access {
    pub fn verb(self) -> &'static str {
        match self {
            Access::Read => "reads",
            Access::Write => "writes",
            Access::Atomic => "atomically updates",
            Access::AtomicRead => "atomically reads",
        }
    }

    pub fn is_atomic(self) -> bool {
        matches!(self, Access::Atomic | Access::AtomicRead)
    }
}

/// What `inst` does, and to how many bytes.
pub fn access_of(now: &Now, inst: &Inst) -> Option<(Access, u32)> {
    match inst {
        Inst::Load { to, scalar, .. } => Some((Access::Read, scalar.size() * to.len() as u32)),
        Inst::Store { values, scalar, .. } => {
            Some((Access::Write, scalar.size() * values.len() as u32))
        }
        Inst::Atomic { to, op, .. } => {
            let access = if *op == AtomicOp::Load { Access::AtomicRead } else { Access::Atomic };
            Some((access, now.kernel.ty(*to).size()))
        }
        _ => None,
    }
}
