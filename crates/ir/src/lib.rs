//! The lane IR: what one lane of a kernel does, in scalars.
//!
//! Front ends inline every call and take vectors and structs apart, so a kernel is one tree of [`Stmt`]s over
//! registers and memories. A register that is not a variable has one defining instruction, and is used only after it,
//! inside the same block. An address is a memory and a byte offset, so its bounds are always known.
//!
//! What the learner wrote stays beside the code: [`Inst::Step`] begins a source statement, and [`Variable`] and
//! [`Inst::Note`] say which registers hold a name or an expression.

mod builder;
mod compose;
pub mod converge;
mod op;
mod place;
mod promote;
pub mod simplify;
pub mod uniformity;
mod walk;

pub use base::layout::{Field, Leaf, Record, Run, Type};
pub use base::scalar::Scalar;
pub use builder::Builder;
pub use op::{AtomicOp, Collective, Op};
pub use place::Place;
pub use walk::{any_inst, for_each_block_mut, for_each_inst, for_each_stmt};

use base::source::{Source, Span};
use base::{limits, words};
use std::rc::Rc;

macro_rules! handles {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            #[inline(always)]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
handles!(Reg, MemoryId, Label, SiteId, VariableId, KernelId);

/// A host routine that issues launches, and the kernels that it launches.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub source: Source,
    pub memories: Vec<Memory>,
    pub kernels: Vec<Kernel>,
    /// Runs as one workgroup, always on the interpreter.
    pub host: KernelId,
    pub subgroup_size: u32,
    pub rules: &'static base::language::Rules,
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

#[derive(Clone, Debug, PartialEq)]
pub struct Memory {
    pub name: String,
    pub ty: Type,
    pub space: Space,
    pub size: u32,
    /// Where it was declared.
    pub span: Span,
    pub writable: bool,
    pub contents: Contents,
}

/// What a memory holds before anything writes to it.
#[derive(Clone, Debug, PartialEq)]
pub enum Contents {
    /// The experiment's argument at this position.
    Argument(usize),
    Bytes(Rc<[u8]>),
    Zeros,
    /// Reading it is a fault. It reads as zeros.
    Unwritten,
}

#[derive(Clone, Debug, Default)]
pub struct Kernel {
    pub name: String,
    pub workgroup_size: [u32; 3],
    pub body: Block,
    pub registers: Vec<Register>,
    pub sites: Vec<Site>,
    pub variables: Vec<Variable>,
    pub label_count: u32,
    /// Each store is visible to all its lanes at once.
    pub lock_step: bool,
    /// What the front end has to say about code that it accepts.
    pub advice: Vec<base::finding::Finding>,
    /// How a WGSL kernel is dispatched as the learner wrote it.
    pub as_written: Option<AsWritten>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Register {
    pub ty: Scalar,
    pub constant: Option<u64>,
    /// Assigned any number of times, and only in the active lanes.
    pub is_variable: bool,
}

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

impl Label {
    /// The kernel's whole body.
    pub const KERNEL: Label = Label(0);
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
    /// A private memory comes into scope, and gets its [`Contents`] again.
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
    /// Lanes take turns, lowest first.
    Atomic {
        to: Reg,
        op: AtomicOp,
        value: Reg,
        expected: Reg,
        address: Address,
    },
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
    Step(SiteId),
    /// The source expression at this span has just taken these values.
    Note {
        values: Vec<Reg>,
        is_call: bool,
    },
}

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

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub memory: MemoryId,
    /// The variable declared before it in the same function.
    pub outer: Option<VariableId>,
    /// The registers that replaced its memory, by byte offset.
    pub registers: Option<Vec<(u32, Reg)>>,
}

#[derive(Clone, Debug, Default)]
pub struct AsWritten {
    /// The source as native wgpu takes it, if it can.
    pub native_source: Option<String>,
    pub constants: Vec<(String, f64)>,
    pub bindings: Vec<Binding>,
    pub uses_f16: bool,
    pub uses_subgroups: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Binding {
    pub group: u32,
    pub binding: u32,
    pub memory: MemoryId,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Uniform,
    Read,
    ReadWrite,
}

impl Program {
    pub fn memory(&self, id: MemoryId) -> &Memory {
        &self.memories[id.index()]
    }

    pub fn kernel(&self, id: KernelId) -> &Kernel {
        &self.kernels[id.index()]
    }

    pub fn memories_in(&self, space: Space) -> impl Iterator<Item = (MemoryId, &Memory)> {
        (0..).map(MemoryId).zip(&self.memories).filter(move |(_, memory)| memory.space == space)
    }

    /// Every kernel but the host routine.
    pub fn device_kernels(&self) -> impl Iterator<Item = (KernelId, &Kernel)> {
        (0..).map(KernelId).zip(&self.kernels).filter(|(id, _)| *id != self.host)
    }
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

impl Kernel {
    pub fn lanes(&self) -> u32 {
        self.workgroup_size.iter().product()
    }

    pub fn check_grid(&self, workgroups: [u32; 3]) -> Result<(), String> {
        let lanes = workgroups
            .iter()
            .fold(u64::from(self.lanes()), |lanes, &count| lanes.saturating_mul(count.into()));
        if lanes > limits::LAUNCH_LANES {
            return Err(format!(
                "The launch has more than the limit of {}.",
                words::count(limits::LAUNCH_LANES, "lane")
            ));
        }
        Ok(())
    }

    #[inline(always)]
    pub fn ty(&self, reg: Reg) -> Scalar {
        self.registers[reg.index()].ty
    }

    pub fn constant(&self, reg: Reg) -> Option<u64> {
        self.registers[reg.index()].constant
    }

    pub fn site(&self, id: SiteId) -> &Site {
        &self.sites[id.index()]
    }

    /// The variables visible at `site`, innermost first. Shadowed ones come after those that hide them.
    pub fn scope(&self, site: SiteId) -> impl Iterator<Item = &Variable> {
        let variable = |id: Option<VariableId>| id.map(|id| &self.variables[id.index()]);
        std::iter::successors(variable(self.site(site).scope), move |inner| variable(inner.outer))
    }

    /// The memories that its code touches, in order of declaration.
    pub fn memories(&self) -> Vec<MemoryId> {
        let mut used = vec![];
        for_each_inst(&self.body, &mut |inst| used.extend(inst.memory()));
        used.sort_unstable();
        used.dedup();
        used
    }

    pub fn writes(&self, memory: MemoryId) -> bool {
        any_inst(&self.body, |inst| {
            inst.memory() == Some(memory) && !matches!(inst, Inst::Load { .. })
        })
    }

    pub fn uses_subgroups(&self) -> bool {
        any_inst(&self.body, |inst| {
            matches!(inst, Inst::Collective { .. } | Inst::SubgroupBarrier { .. })
        })
    }
}
