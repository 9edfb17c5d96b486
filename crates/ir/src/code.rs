//! Statements and instructions.

use crate::host::Callee;
use crate::{Address, AtomicOp, Collective, KernelId, Label, MemoryId, Op, Reg, Scalar, SiteId};
use base::source::Span;
use std::rc::Rc;

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub enum Stmt {
    Inst(Inst, Span),
    /// `span` is the condition's.
    If {
        condition: Reg,
        then: Block,
        otherwise: Block,
        span: Span,
    },
    /// Runs once; exits to it land after it.
    Block {
        label: Label,
        body: Block,
    },
    /// Runs until every lane has left by an exit.
    Loop {
        label: Label,
        body: Block,
        span: Span,
    },
    /// Leaves the enclosing block or loop with this label.
    Exit(Label),
}

#[derive(Clone, Debug)]
pub enum Inst {
    /// Operands past the operation's arity repeat the first.
    Compute {
        to: Reg,
        op: Op,
        args: [Reg; 3],
    },
    Builtin {
        to: Reg,
        builtin: Builtin,
    },
    /// A variable comes into scope without a value.
    Forget {
        to: Reg,
        variable: MemoryId,
    },
    /// A private memory comes into scope, and gets its [`Contents`](crate::Contents) again.
    Reset(MemoryId),
    /// Consecutive scalars, in one access. Out of bounds it gives zeros.
    Load {
        to: Vec<Reg>,
        scalar: Scalar,
        address: Address,
    },
    /// Out of bounds it does nothing.
    Store {
        values: Vec<Reg>,
        scalar: Scalar,
        address: Address,
    },
    /// Lanes take turns, lowest first. Only a compare-and-exchange looks at `expected`.
    Atomic {
        to: Reg,
        op: AtomicOp,
        value: Reg,
        expected: Reg,
        address: Address,
    },
    /// Only a shuffle looks at `lane`.
    Collective {
        to: Reg,
        op: Collective,
        value: Reg,
        lane: Reg,
    },
    /// The workgroup waits, and earlier accesses to the fenced spaces come before later ones.
    Barrier(Fences),
    /// The same, for every space, among the active lanes of a subgroup that give the same `party`.
    SubgroupBarrier {
        party: Reg,
    },
    /// This lane's earlier accesses come before those of any lane that sees its next atomic.
    Fence {
        /// Only for the lanes of its own workgroup.
        is_local: bool,
    },
    /// The language leaves the behaviour undefined unless `holds`. Only the stepper looks.
    Require {
        holds: Reg,
        otherwise: Rc<str>,
    },
    Print {
        format: Rc<str>,
        values: Vec<Reg>,
    },
    Launch {
        kernel: KernelId,
        workgroups: [Reg; 3],
    },
    /// Only in [host code](crate::host).
    Call {
        to: Vec<Reg>,
        callee: Callee,
        arguments: Vec<Reg>,
    },
    /// A source statement begins.
    Step(SiteId),
    /// The source expression at this span has just taken these values.
    Note {
        values: Vec<Reg>,
        is_call: bool,
    },
}

impl Inst {
    pub fn copy(to: Reg, from: Reg) -> Inst {
        Inst::Compute { to, op: Op::Copy, args: [from; 3] }
    }
}

/// The spaces whose accesses a barrier orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fences {
    pub workgroup: bool,
    pub buffers: bool,
}

impl Fences {
    pub const ALL: Fences = Fences { workgroup: true, buffers: true };
    pub const WORKGROUP: Fences = Fences { workgroup: true, buffers: false };
}

/// Each is a `u32`; the number is an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    LaneIndex,
    LaneId(usize),
    WorkgroupId(usize),
    WorkgroupCount(usize),
    /// The number that a pointer into this memory has. Only in [host code](crate::host).
    NumberOf(MemoryId),
}
