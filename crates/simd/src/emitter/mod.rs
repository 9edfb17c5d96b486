//! The wasm function that runs one workgroup of a kernel, and the state of its emission.
//!
//! The function works on a *chunk* of neighbouring lanes at a time. The [`Emitter`]'s methods are
//! spread over modules by topic; those named `push_…` leave one value on wasm's stack.
//!
//! Besides the buffers, the function uses an *area* of memory: room for shuffles, then the
//! workgroup's memories, then spilled registers. Each thread has its own.

mod home;
#[cfg(test)]
mod tests;

pub use home::{Home, LANES_PER_VECTOR, lanes_constant};

use crate::control::Target;
use crate::launch::BUFFER_BASES;
use crate::prepare::Prepared;
use crate::{GUARD, regions, reserve};
use base::limits;
use base::source::Span;
use ir::{Builtin, Contents, Inst, Kernel, MemoryId, Reg, Space, Stmt, for_each_stmt};
use rustc_hash::FxHashMap;
use wasm::scalar::at;
use wasm_encoder::{Function, InstructionSink, Ordering, ValType};

/// Three parameters: the grid's size.
const WORKGROUP_COUNT: u32 = 0;
/// Three parameters: the workgroup's position in the grid.
const WORKGROUP_ID: u32 = 3;
/// The last parameter: the address of this thread's area.
const AREA: u32 = 6;
pub const PARAMETERS: u32 = 7;
/// The local with the index of the chunk's first lane.
pub const FIRST_LANE: u32 = PARAMETERS;
/// The local with what is left of the budget for loops.
pub const FUEL: u32 = PARAMETERS + 1;
/// The first of the vectors that are all ones in the active lanes.
pub const MASK: u32 = PARAMETERS + 2;

/// Keeps the areas of two threads off the same cache lines.
const AREA_ALIGNMENT: u32 = 128;
/// Shuffles go through the start of the area: eight bytes for each lane of the widest subgroup.
const EXCHANGE_BYTES: u32 = 512;

pub struct Emitter<'a> {
    pub prepared: &'a Prepared,
    pub kernel: &'a Kernel,
    /// Lanes in a chunk.
    pub lanes: u32,
    /// The vectors that a chunk fills: none, for a chunk of one lane.
    pub vectors: u32,
    pub placements: FxHashMap<MemoryId, Placement>,
    /// Where the area ends so far.
    pub top: u32,
    /// The source of each loop in the module.
    pub loops: &'a mut Vec<Span>,
    /// Whether every lane of the chunk is known to be active.
    pub is_full: bool,
    /// How many wasm blocks are open.
    pub depth: u32,
    /// The enclosing blocks and loops, outermost first.
    pub targets: Vec<Target>,
    bytes: Vec<u8>,
    locals: Vec<ValType>,
    homes: FxHashMap<Reg, Home>,
    scratch: FxHashMap<(ValType, Scratch), u32>,
    origins: Vec<(u32, Span)>,
}

/// A memory starts `offset` bytes past the address in a local. The offset is at least a guard's.
#[derive(Clone, Copy)]
pub struct Placement {
    pub base_local: u32,
    pub offset: u32,
}

/// The jobs of locals that hold nothing from one IR instruction to the next.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scratch {
    /// A result that is being put together: a total, a gathered vector, or an atomic's old value.
    Result,
    /// The clamped offset of the first lane.
    Offset,
    /// The clamped offsets of one vector's lanes.
    Offsets(u32),
    /// An `f16` on its way to or from memory.
    Half,
    /// The address of an atomic's cell.
    Cell,
    /// The bits that an atomic found in its cell.
    OldBits,
    /// What it wants to leave there, as a value and as bits.
    NewValue,
    NewBits,
    /// The two stages of a transposition.
    Row(u32),
    Interleaved(u32),
}

pub struct Emitted {
    pub function: Function,
    pub area_bytes: u32,
    /// Those whose addresses it reads from the launch's record, in order.
    pub buffers: Vec<MemoryId>,
    /// The source of the code from each offset on.
    pub origins: Vec<(u32, Span)>,
    /// Whether a browser will compile it.
    pub is_within_limits: bool,
}

pub fn emit(prepared: &Prepared, loops: &mut Vec<Span>) -> Emitted {
    let mut emitter = Emitter {
        prepared,
        kernel: &prepared.kernel,
        lanes: prepared.chunk,
        vectors: prepared.chunk / LANES_PER_VECTOR,
        placements: FxHashMap::default(),
        top: EXCHANGE_BYTES,
        loops,
        is_full: true,
        depth: 0,
        targets: vec![],
        bytes: vec![],
        locals: vec![],
        homes: FxHashMap::default(),
        scratch: FxHashMap::default(),
        origins: vec![],
    };
    // These are `FIRST_LANE` and `FUEL`, then `MASK`.
    emitter.new_locals(ValType::I32, 2);
    emitter.new_locals(ValType::V128, emitter.vectors);
    emitter.code().i32_const(limits::SIMD_ITERATIONS as i32).local_set(FUEL);
    let buffers = emitter.place_memories();
    regions::emit_workgroup(&mut emitter);
    // A result of zero says that no loop ran out of budget.
    emitter.code().i32_const(0).end();

    let is_within_limits = emitter.is_within_limits();
    let mut function = Function::new_with_locals_types(emitter.locals);
    function.raw(emitter.bytes);
    let area_bytes = emitter.top.next_multiple_of(AREA_ALIGNMENT);
    Emitted { function, area_bytes, buffers, origins: emitter.origins, is_within_limits }
}

impl Emitter<'_> {
    pub fn code(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.bytes)
    }

    /// Says that the code from here on comes from `span`.
    pub fn locate(&mut self, span: Span) {
        self.origins.push((self.bytes.len() as u32, span));
    }

    /// Returns the first of them.
    pub fn new_locals(&mut self, ty: ValType, count: u32) -> u32 {
        let first = PARAMETERS + self.locals.len() as u32;
        self.locals.extend(std::iter::repeat_n(ty, count as usize));
        first
    }

    pub fn scratch(&mut self, ty: ValType, job: Scratch) -> u32 {
        if let Some(&local) = self.scratch.get(&(ty, job)) {
            return local;
        }
        let local = self.new_locals(ty, 1);
        self.scratch.insert((ty, job), local);
        local
    }

    /// Moves the address on the stack into this thread's area.
    pub fn add_area(&mut self) {
        self.code().local_get(AREA).i32_add();
    }

    fn is_within_limits(&self) -> bool {
        let locals = u64::from(PARAMETERS) + self.locals.len() as u64;
        let mut branches = 0;
        for_each_stmt(&self.kernel.body, &mut |stmt| {
            if !matches!(stmt, Stmt::Inst(..)) {
                branches += 1;
            }
        });
        locals <= limits::SIMD_LOCALS && locals * branches <= limits::SIMD_LOCALS_AT_BRANCHES
    }

    /// Returns the buffers.
    fn place_memories(&mut self) -> Vec<MemoryId> {
        let mut buffers = vec![];
        for id in self.kernel.memories() {
            let memory = &self.prepared.memories[id.index()];
            let placement = if memory.space == Space::Buffer {
                let base_local = self.new_locals(ValType::I32, 1);
                let in_record = at(BUFFER_BASES + 4 * buffers.len() as u32);
                self.code().i32_const(0).i32_load(in_record).local_set(base_local);
                buffers.push(id);
                Placement { base_local, offset: GUARD }
            } else {
                let offset = reserve(&mut self.top, memory.size);
                if memory.contents == Contents::Zeros {
                    self.clear(offset, memory.size);
                }
                Placement { base_local: AREA, offset }
            };
            self.placements.insert(id, placement);
        }
        buffers
    }

    /// `memory.fill` is a call out of the module, which takes longer than clearing a small tile.
    fn clear(&mut self, start: u32, bytes: u32) {
        const SMALL: u32 = 2048;
        if bytes > SMALL {
            self.code().i32_const(start as i32);
            self.add_area();
            self.code().i32_const(0).i32_const(bytes as i32).memory_fill(0);
            return;
        }
        for offset in (0..bytes).step_by(16) {
            self.code().i32_const(start as i32);
            self.add_area();
            self.code().v128_const(0).v128_store(at(offset));
        }
    }

    pub fn inst(&mut self, inst: &Inst) {
        match inst {
            Inst::Compute { to, op, args } => self.compute(*to, *op, *args),
            Inst::Builtin { to, builtin } => {
                self.define_lanes(*to, |emitter, lane| emitter.push_builtin(*builtin, lane));
            }
            Inst::Load { to, scalar, address } => self.load(to[0], *scalar, address),
            Inst::Store { values, scalar, address } => self.store(values[0], *scalar, address),
            Inst::Atomic { to, op, value, expected, address } => {
                self.atomic(*to, *op, *value, *expected, address);
            }
            Inst::Collective { to, op, value, lane } => self.collective(*to, *op, *value, *lane),
            Inst::Fence { is_local: false } if self.prepared.is_threaded => {
                self.code().atomic_fence(Ordering::SeqCst);
            }
            // One thread runs a workgroup, and a subgroup's lanes together, so these order nothing.
            Inst::Fence { .. } | Inst::SubgroupBarrier { .. } => {}
            // The kernel has been cut at its barriers, and only the host routine launches.
            Inst::Barrier(_) | Inst::Launch { .. } | Inst::Call { .. } => {}
            // A simplified kernel has none of these.
            Inst::Forget { .. }
            | Inst::Reset(_)
            | Inst::Require { .. }
            | Inst::Print { .. }
            | Inst::Step(_)
            | Inst::Note { .. } => {}
        }
    }

    fn push_builtin(&mut self, builtin: Builtin, lane: u32) {
        match builtin {
            Builtin::NumberOf(_) => unreachable!("host code has its own compiler"),
            Builtin::WorkgroupCount(axis) => {
                self.code().local_get(WORKGROUP_COUNT + axis as u32);
            }
            Builtin::WorkgroupId(axis) => {
                self.code().local_get(WORKGROUP_ID + axis as u32);
            }
            Builtin::LaneIndex => {
                self.code().local_get(FIRST_LANE);
                if lane > 0 {
                    self.code().i32_const(lane as i32).i32_add();
                }
            }
            Builtin::LaneId(axis) => {
                let size = self.kernel.workgroup_size;
                let lanes_per_step: u32 = size[..axis].iter().product();
                self.push_builtin(Builtin::LaneIndex, lane);
                self.code().i32_const(lanes_per_step as i32).i32_div_u();
                self.code().i32_const(size[axis] as i32).i32_rem_u();
            }
        }
    }
}
