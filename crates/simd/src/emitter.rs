//! The function being emitted, and where each register lives in it.

use super::control::Target;
use super::prepare::Prepared;
use super::reserve;
use base::limits;
use base::source::Span;
use ir::uniformity::Shape;
use ir::{Builtin, Contents, Inst, Kernel, Reg, Scalar, Space, Stmt, for_each_stmt};
use rustc_hash::FxHashMap;
use wasm_encoder::{Function, InstructionSink, ValType};

/// The function's parameters are the grid's size, the workgroup's position, and the offset of the thread's area.
const PARAMETERS: u32 = 7;
pub const AREA: u32 = 6;
/// Shuffles go through this many bytes.
const EXCHANGE_BYTES: u32 = 512;

/// The first of the locals that hold a register.
#[derive(Clone, Copy)]
pub enum Home {
    Constant(u64),
    /// The first lane's value, and what each further lane adds.
    Scalar(u32, i32),
    /// A `v128` for every four lanes. Truth is all ones.
    Vectors(u32),
    /// A scalar for each lane, for 64-bit types.
    Lanes(u32),
}

pub struct Emitter<'a> {
    pub prepared: &'a Prepared,
    pub kernel: &'a Kernel,
    /// Lanes in a chunk, and the vectors that they fill.
    pub lanes: u32,
    pub vectors: u32,
    pub addresses: Vec<u32>,
    pub top: u32,
    pub exchange: u32,
    pub loops: &'a mut Vec<Span>,
    /// Locals: the index of the chunk's first lane, the loop budget, and the active lanes' mask.
    pub first_lane: u32,
    pub fuel: u32,
    pub mask: u32,
    /// Whether every lane of the chunk is known to be active.
    pub is_full: bool,
    /// How many wasm blocks are open.
    pub depth: u32,
    pub targets: Vec<Target>,
    bytes: Vec<u8>,
    locals: Vec<ValType>,
    homes: FxHashMap<Reg, Home>,
    scratch: FxHashMap<(ValType, u32), u32>,
    origins: Vec<(u32, Span)>,
}

pub struct Emitted {
    pub function: Function,
    pub top: u32,
    pub origins: Vec<(u32, Span)>,
    pub is_within_limits: bool,
}

pub fn emit(prepared: &Prepared, buffers: &[u32], top: u32, loops: &mut Vec<Span>) -> Emitted {
    let (kernel, lanes) = (&prepared.kernel, prepared.chunk);
    let (bytes, locals, homes, scratch, origins, targets) = Default::default();
    let (first_lane, fuel, mask, addresses) =
        (PARAMETERS, PARAMETERS + 1, PARAMETERS + 2, buffers.to_vec());
    let mut e = Emitter {
        prepared,
        kernel,
        lanes,
        vectors: lanes / 4,
        addresses,
        top: top + EXCHANGE_BYTES,
        exchange: top,
        loops,
        first_lane,
        fuel,
        mask,
        is_full: true,
        depth: 0,
        targets,
        bytes,
        locals,
        homes,
        scratch,
        origins,
    };
    e.new_locals(ValType::I32, 2);
    e.new_locals(ValType::V128, e.vectors);
    e.code().i32_const(limits::SIMD_ITERATIONS as i32).local_set(fuel);
    e.addresses.resize(prepared.memories.len(), 0);
    for id in kernel.memories() {
        let memory = &prepared.memories[id.index()];
        if memory.space == Space::Workgroup {
            let start = reserve(&mut e.top, memory.size);
            e.addresses[id.index()] = start;
            if memory.contents == Contents::Zeros {
                e.clear(start, memory.size);
            }
        }
    }
    super::regions::emit_workgroup(&mut e);
    e.code().i32_const(0).end();
    let (mut branches, locals) = (0, u64::from(PARAMETERS) + e.locals.len() as u64);
    for_each_stmt(&kernel.body, &mut |stmt| branches += u64::from(!matches!(stmt, Stmt::Inst(..))));
    let is_within_limits =
        locals <= limits::SIMD_LOCALS && locals * branches <= limits::SIMD_LOCALS_AT_BRANCHES;
    let mut function = Function::new_with_locals_types(e.locals);
    function.raw(e.bytes);
    Emitted { function, top: e.top, origins: e.origins, is_within_limits }
}

pub fn value_type(ty: Scalar) -> ValType {
    match ty {
        Scalar::F32 => ValType::F32,
        Scalar::F64 => ValType::F64,
        Scalar::I64 | Scalar::U64 => ValType::I64,
        _ => ValType::I32,
    }
}

pub fn lanes_constant(lane: impl Fn(u32) -> u32) -> i128 {
    (0..4).fold(0, |bits, i| bits | i128::from(lane(i)) << (32 * i))
}

impl Emitter<'_> {
    pub fn code(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.bytes)
    }

    /// Moves the address on the stack into this thread's area.
    pub fn add_area(&mut self) {
        if self.prepared.is_threaded {
            self.code().local_get(AREA).i32_add();
        }
    }

    /// `memory.fill` is a call out of the module, which takes longer than clearing a small tile.
    fn clear(&mut self, start: u32, bytes: u32) {
        const SMALL: u32 = 2048;
        for at in (0..bytes).step_by(if bytes <= SMALL { 16 } else { bytes as usize }) {
            self.code().i32_const(start as i32);
            self.add_area();
            let mut code = self.code();
            if bytes <= SMALL {
                code.v128_const(0).v128_store(super::memory::at(at))
            } else {
                code.i32_const(0).i32_const(bytes as i32).memory_fill(0)
            };
        }
    }

    pub fn locate(&mut self, span: Span) {
        self.origins.push((self.bytes.len() as u32, span));
    }

    pub fn new_locals(&mut self, ty: ValType, count: u32) -> u32 {
        self.locals.extend((0..count).map(|_| ty));
        PARAMETERS + self.locals.len() as u32 - count
    }

    /// A local for use within one instruction.
    pub fn scratch(&mut self, ty: ValType, slot: u32) -> u32 {
        self.scratch.get(&(ty, slot)).copied().unwrap_or_else(|| {
            let local = self.new_locals(ty, 1);
            self.scratch.insert((ty, slot), local);
            local
        })
    }

    pub fn home(&mut self, reg: Reg) -> Home {
        if let Some(&home) = self.homes.get(&reg) {
            return home;
        }
        let ty = self.kernel.ty(reg);
        let home = match (self.kernel.constant(reg), self.prepared.in_chunk.shapes[reg.index()]) {
            (Some(bits), _) => Home::Constant(bits),
            (_, Shape::Linear(stride)) => Home::Scalar(self.new_locals(value_type(ty), 1), stride),
            _ if ty.size() == 8 => Home::Lanes(self.new_locals(value_type(ty), self.lanes)),
            _ => Home::Vectors(self.new_locals(ValType::V128, self.vectors)),
        };
        self.homes.insert(reg, home);
        home
    }

    /// What each lane adds to the one before, if that is constant.
    pub fn stride(&self, reg: Reg) -> Option<i32> {
        if let Shape::Linear(stride) = self.prepared.in_chunk.shapes[reg.index()] {
            Some(stride)
        } else {
            None
        }
    }

    pub fn push_constant(&mut self, ty: Scalar, bits: u64) {
        match value_type(ty) {
            ValType::F32 => self.code().f32_const(wasm_encoder::Ieee32::new(bits as u32)),
            ValType::F64 => self.code().f64_const(wasm_encoder::Ieee64::new(bits)),
            ValType::I64 => self.code().i64_const(bits as i64),
            _ => self.code().i32_const(bits as i32),
        };
    }

    /// Pushes one lane's value, as a scalar.
    pub fn push_lane(&mut self, reg: Reg, lane: u32) {
        let (ty, within) = (self.kernel.ty(reg), (lane % 4) as u8);
        match self.home(reg) {
            Home::Constant(bits) => self.push_constant(ty, bits),
            Home::Scalar(local, stride) if stride == 0 || lane == 0 => {
                _ = self.code().local_get(local)
            }
            Home::Scalar(local, stride) => {
                _ = self
                    .code()
                    .local_get(local)
                    .i32_const(stride.wrapping_mul(lane as i32))
                    .i32_add()
            }
            Home::Lanes(first) => _ = self.code().local_get(first + lane),
            Home::Vectors(first) => match (self.code().local_get(first + lane / 4), ty) {
                (code, Scalar::F32) => _ = code.f32x4_extract_lane(within),
                (code, Scalar::Bool) => _ = code.i32x4_extract_lane(within).i32_const(1).i32_and(),
                (code, _) => _ = code.i32x4_extract_lane(within),
            },
        }
    }

    /// Pushes the `k`th four lanes of a register that is not 64 bits wide.
    pub fn push_vector(&mut self, reg: Reg, k: u32) {
        let home = (self.home(reg), self.kernel.ty(reg));
        let mut code = self.code();
        match home {
            (Home::Constant(bits), Scalar::Bool) => code.v128_const(-i128::from(bits)),
            (Home::Constant(bits), _) => code.v128_const(lanes_constant(|_| bits as u32)),
            (Home::Scalar(local, _), Scalar::Bool) => {
                code.i32_const(0).local_get(local).i32_sub().i32x4_splat()
            }
            (Home::Scalar(local, _), Scalar::F32) => code.local_get(local).f32x4_splat(),
            (Home::Scalar(local, 0), _) => code.local_get(local).i32x4_splat(),
            (Home::Scalar(local, stride), _) => code
                .local_get(local)
                .i32x4_splat()
                .v128_const(lanes_constant(|i| (stride as u32).wrapping_mul(4 * k + i)))
                .i32x4_add(),
            (Home::Vectors(first) | Home::Lanes(first), _) => code.local_get(first + k),
        };
    }

    pub fn push_is_active(&mut self, lane: u32) {
        let mask = self.mask;
        self.code().local_get(mask + lane / 4).i32x4_extract_lane((lane % 4) as u8);
    }

    fn keeps_idle_lanes(&self, to: Reg) -> bool {
        !self.is_full && self.prepared.in_chunk.partly_assigned.contains(&to)
    }

    /// Sets a register of vectors from what `push` leaves on the stack for each.
    pub fn define_vectors(&mut self, to: Reg, mut push: impl FnMut(&mut Self, u32)) {
        let (Home::Vectors(first), mask) = (self.home(to), self.mask) else {
            unreachable!("the caller has looked")
        };
        for k in 0..self.vectors {
            push(self, k);
            if self.keeps_idle_lanes(to) {
                self.code().local_get(first + k).local_get(mask + k).v128_bitselect();
            }
            self.code().local_set(first + k);
        }
    }

    /// Sets any register from the scalars that `push` leaves on the stack, in lane order.
    pub fn define_lanes(&mut self, to: Reg, mut push: impl FnMut(&mut Self, u32)) {
        let ty = self.kernel.ty(to);
        match self.home(to) {
            Home::Constant(_) => {}
            Home::Scalar(local, _) => {
                push(self, 0);
                self.code().local_set(local);
            }
            Home::Lanes(first) => {
                for lane in 0..self.lanes {
                    push(self, lane);
                    if self.keeps_idle_lanes(to) {
                        self.code().local_get(first + lane);
                        self.push_is_active(lane);
                        self.code().select();
                    }
                    self.code().local_set(first + lane);
                }
            }
            Home::Vectors(_) => self.define_vectors(to, |e, k| {
                for i in 0..4 {
                    push(e, 4 * k + i);
                    match (ty, i as u8) {
                        (Scalar::F32, 0) => e.code().f32x4_splat(),
                        (Scalar::F32, i) => e.code().f32x4_replace_lane(i),
                        (_, 0) => e.code().i32x4_splat(),
                        (_, i) => e.code().i32x4_replace_lane(i),
                    };
                }
                if ty == Scalar::Bool {
                    e.code().i32x4_neg();
                }
            }),
        }
    }

    pub fn inst(&mut self, inst: &Inst) {
        match *inst {
            Inst::Compute { to, op, args } => self.compute(to, op, args),
            Inst::Builtin { to, builtin } => self.builtin(to, builtin),
            Inst::Load { ref to, scalar, ref address } => self.load(to[0], scalar, address),
            Inst::Store { ref values, scalar, ref address } => {
                self.store(values[0], scalar, address)
            }
            Inst::Atomic { to, op, value, expected, ref address } => {
                self.atomic(to, op, [value, expected], address)
            }
            Inst::Collective { to, op, value, lane } => self.collective(to, op, value, lane),
            Inst::Fence { is_local: false } if self.prepared.is_threaded => {
                _ = self.code().atomic_fence(wasm_encoder::Ordering::SeqCst)
            }
            // One thread runs the lanes of a subgroup together, so their order is already settled.
            _ => {}
        }
    }

    fn builtin(&mut self, to: Reg, builtin: Builtin) {
        let (first_lane, size) = (self.first_lane, self.kernel.workgroup_size);
        self.define_lanes(to, |e, lane| {
            let mut code = e.code();
            match builtin {
                Builtin::WorkgroupCount(axis) => code.local_get(axis as u32),
                Builtin::WorkgroupId(axis) => code.local_get(3 + axis as u32),
                Builtin::LaneIndex | Builtin::LaneId(_) if lane == 0 => code.local_get(first_lane),
                Builtin::LaneIndex | Builtin::LaneId(_) => {
                    code.local_get(first_lane).i32_const(lane as i32).i32_add()
                }
            };
            if let Builtin::LaneId(axis) = builtin {
                code.i32_const(size[..axis].iter().product::<u32>() as i32)
                    .i32_div_u()
                    .i32_const(size[axis] as i32)
                    .i32_rem_u();
            }
        });
    }
}
