//! Loads, stores and atomics. Offsets are clamped into the guards round each memory instead of being tested.

use super::GUARD;
use super::arithmetic::Operand;
use super::emitter::{AREA, Emitter, Home, lanes_constant, value_type};
use ir::{Address, AtomicOp, Op, Reg, Scalar, Space};
use wasm_encoder::{BlockType, MemArg, ValType};

/// Idle lanes store this far into the guard, which leaves its start zero for reads out of bounds.
const DUMP: u32 = GUARD - 8;

pub fn at(offset: u32) -> MemArg {
    MemArg {
        offset: offset.into(),
        align: 0,
        target: wasm_encoder::MemArgTarget::Memory(0),
        ordering: None,
    }
}

pub fn atomically_at(offset: u32, bytes: u32) -> MemArg {
    MemArg { align: bytes.ilog2(), ..at(offset) }
}

/// The shuffle that takes these of two vectors' eight words.
fn picking(words: [u8; 4]) -> [u8; 16] {
    std::array::from_fn(|byte| 4 * words[byte / 4] + byte as u8 % 4)
}

/// Clamped addresses for a chunk.
#[derive(Clone, Copy)]
enum Addresses {
    /// Lane `i` is at `local + base + i * stride`.
    Strided { local: u32, base: u32, stride: u32 },
    /// Offsets from `base` are in the scratch vectors from 1 on.
    Scattered { base: u32 },
}

impl Emitter<'_> {
    /// Whether other threads use this memory too.
    fn is_contested(&self, address: &Address) -> bool {
        self.prepared.is_threaded
            && self.prepared.memories[address.memory.index()].space == Space::Buffer
    }

    fn is_inside(&self, address: &Address) -> bool {
        self.prepared.offsets.greatest(address.offset)
            <= self.prepared.memories[address.memory.index()].size
    }

    fn strided(&mut self, address: &Address) -> Option<Addresses> {
        let stride = u32::try_from(self.stride(address.offset)?)
            .ok()
            .filter(|&stride| stride < GUARD / self.lanes - 8)?;
        let (local, size) =
            (self.scratch(ValType::I32, 1), self.prepared.memories[address.memory.index()].size);
        let is_inside = self.is_inside(address);
        // The first lane may lie before the memory while later ones are inside it.
        let lead = if stride == 0 || is_inside { 0 } else { GUARD };
        self.push_lane(address.offset, 0);
        if !is_inside {
            let end = (size + lead) as i32;
            self.code().i32_const(lead as i32).i32_add().local_tee(local).i32_const(end);
            self.code().local_get(local).i32_const(end).i32_lt_u().select();
        }
        if !self.is_contested(address) {
            self.add_area();
        }
        self.code().local_set(local);
        Some(Addresses::Strided {
            local,
            base: self.addresses[address.memory.index()] - lead,
            stride,
        })
    }

    fn addresses(&mut self, address: &Address, writes: bool) -> Addresses {
        let diverts_idle = writes && !self.is_full;
        if let Some(strided) = (!diverts_idle).then(|| self.strided(address)).flatten() {
            return strided;
        }
        let (size, mask) = (self.prepared.memories[address.memory.index()].size, self.mask);
        for k in 0..self.vectors {
            let local = self.scratch(ValType::V128, 1 + k);
            self.push_vector(address.offset, k);
            if !self.is_inside(address) {
                self.code().v128_const(lanes_constant(|_| size)).i32x4_min_u();
            }
            if diverts_idle {
                self.code()
                    .v128_const(lanes_constant(|_| size + DUMP))
                    .local_get(mask + k)
                    .v128_bitselect();
            }
            if self.prepared.is_threaded && !self.is_contested(address) {
                self.code().local_get(AREA).i32x4_splat().i32x4_add();
            }
            self.code().local_set(local);
        }
        Addresses::Scattered { base: self.addresses[address.memory.index()] }
    }

    fn push_address(&mut self, addresses: Addresses, lane: u32) -> MemArg {
        match addresses {
            Addresses::Strided { local, base, stride } => {
                self.code().local_get(local);
                at(base + lane * stride)
            }
            Addresses::Scattered { base } => {
                let local = self.scratch(ValType::V128, 1 + lane / 4);
                self.code().local_get(local).i32x4_extract_lane((lane % 4) as u8);
                at(base)
            }
        }
    }

    pub fn load_scalar(&mut self, scalar: Scalar, place: MemArg) {
        let mut code = self.code();
        match scalar {
            Scalar::Bool => code.i32_load8_u(place).i32_eqz().i32_eqz(),
            Scalar::U8 => code.i32_load8_u(place),
            Scalar::I8 => code.i32_load8_s(place),
            Scalar::U16 | Scalar::F16 => code.i32_load16_u(place),
            Scalar::I16 => code.i32_load16_s(place),
            Scalar::I32 | Scalar::U32 => code.i32_load(place),
            Scalar::I64 | Scalar::U64 => code.i64_load(place),
            Scalar::F32 => code.f32_load(place),
            Scalar::F64 => code.f64_load(place),
        };
        if scalar == Scalar::F16 {
            self.convert_half(Op::UnpackHalf, Scalar::U32, Scalar::F32);
        }
    }

    pub fn store_scalar(&mut self, scalar: Scalar, place: MemArg) {
        if scalar == Scalar::F16 {
            self.convert_half(Op::PackHalf, Scalar::F32, Scalar::U32);
        }
        match (scalar.size(), scalar.is_float()) {
            (1, _) => self.code().i32_store8(place),
            (2, _) => self.code().i32_store16(place),
            (4, false) => self.code().i32_store(place),
            (4, true) => self.code().f32_store(place),
            (_, false) => self.code().i64_store(place),
            (_, true) => self.code().f64_store(place),
        };
    }

    fn convert_half(&mut self, op: Op, from: Scalar, to: Scalar) {
        let local = self.scratch(value_type(from), 2);
        self.code().local_set(local);
        self.call_evaluate(op, from, to, [Operand::Local(local); 3]);
    }

    pub fn load(&mut self, to: Reg, scalar: Scalar, address: &Address) {
        let addresses = self.addresses(address, false);
        if scalar.size() != 4 || !matches!(self.home(to), Home::Vectors(_)) {
            return self.define_lanes(to, |e, lane| {
                let place = e.push_address(addresses, lane);
                e.load_scalar(scalar, place);
            });
        }
        let gathered = self.scratch(ValType::V128, 0);
        self.define_vectors(to, |e, k| {
            let place = e.push_address(addresses, 4 * k);
            if let Addresses::Strided { stride: 4, .. } = addresses {
                e.code().v128_load(place);
                return;
            }
            e.code().v128_load32_zero(place);
            for i in 1..4 {
                e.code().local_set(gathered);
                let place = e.push_address(addresses, 4 * k + i);
                e.code().local_get(gathered).v128_load32_lane(place, i as u8);
            }
        });
    }

    /// Each lane's four neighbouring words come in one load, and a transposition deals them out.
    pub fn load_four(&mut self, to: [Reg; 4], address: &Address) {
        let addresses = self.addresses(address, false);
        let scratch: [u32; 8] =
            std::array::from_fn(|slot| self.scratch(ValType::V128, 32 + slot as u32));
        let (rows, pairs) = scratch.split_at(4);
        for k in 0..self.vectors {
            for (lane, &row) in (4 * k..).zip(rows) {
                let place = self.push_address(addresses, lane);
                self.code().v128_load(place).local_set(row);
            }
            for (i, &pair) in pairs.iter().enumerate() {
                let words = [[0, 4, 1, 5], [2, 6, 3, 7]][i / 2];
                self.code()
                    .local_get(rows[i % 2 * 2])
                    .local_get(rows[i % 2 * 2 + 1])
                    .i8x16_shuffle(picking(words))
                    .local_set(pair);
            }
            for (i, to) in to.into_iter().enumerate() {
                let (Home::Vectors(first), words) =
                    (self.home(to), [[0, 1, 4, 5], [2, 3, 6, 7]][i % 2])
                else {
                    continue;
                };
                self.code()
                    .local_get(pairs[i / 2 * 2])
                    .local_get(pairs[i / 2 * 2 + 1])
                    .i8x16_shuffle(picking(words))
                    .local_set(first + k);
            }
        }
    }

    pub fn store(&mut self, value: Reg, scalar: Scalar, address: &Address) {
        let is_contiguous = scalar.size() == 4 && self.stride(address.offset) == Some(4);
        let is_single = self.stride(address.offset) == Some(0) && self.stride(value) == Some(0);
        let strided = (is_contiguous || is_single).then(|| self.strided(address)).flatten();
        let (addresses, mask) =
            (strided.unwrap_or_else(|| self.addresses(address, true)), self.mask);
        if is_contiguous {
            for k in 0..self.vectors {
                // Writing back what idle lanes' cells hold could undo another thread's store.
                if !self.is_full && self.is_contested(address) {
                    self.store_active(value, scalar, addresses, k);
                    continue;
                }
                let place = self.push_address(addresses, 4 * k);
                self.push_vector(value, k);
                if !self.is_full {
                    self.push_address(addresses, 4 * k);
                    self.code().v128_load(place).local_get(mask + k).v128_bitselect();
                }
                self.code().v128_store(place);
            }
            return;
        }
        for lane in 0..if is_single { 1 } else { self.lanes } {
            let place = self.push_address(addresses, lane);
            self.push_lane(value, lane);
            self.store_scalar(scalar, place);
        }
    }

    fn store_active(&mut self, value: Reg, scalar: Scalar, addresses: Addresses, k: u32) {
        let mask = self.mask;
        self.code().local_get(mask + k).i32x4_all_true().if_(BlockType::Empty);
        let place = self.push_address(addresses, 4 * k);
        self.push_vector(value, k);
        self.code().v128_store(place).else_();
        for lane in 4 * k..4 * k + 4 {
            self.push_is_active(lane);
            self.code().if_(BlockType::Empty);
            let place = self.push_address(addresses, lane);
            self.push_lane(value, lane);
            self.store_scalar(scalar, place);
            self.code().end();
        }
        self.code().end();
    }

    /// Leaves on the stack what `op` makes of the value in `old`.
    fn push_updated(
        &mut self,
        op: AtomicOp,
        ty: Scalar,
        old: u32,
        [value, expected]: [Operand; 2],
    ) {
        match op {
            AtomicOp::Update(combine) => {
                self.scalar(combine, ty, ty, [Operand::Local(old), value, value])
            }
            AtomicOp::CompareExchange => {
                [value, Operand::Local(old)].into_iter().for_each(|operand| self.push(operand));
                self.scalar(Op::Eq, ty, Scalar::Bool, [Operand::Local(old), expected, expected]);
                self.code().select();
            }
            _ => self.push(value),
        }
    }

    /// Retries a compare-and-exchange of the cell's bits. What changes nothing is not written, and so never waits.
    fn contested_atomic(
        &mut self,
        op: AtomicOp,
        ty: Scalar,
        (addresses, lane): (Addresses, u32),
        old: u32,
        operands: [Operand; 2],
    ) {
        let (is_wide, raw) = (ty.size() == 8, Scalar::integer(ty.size(), false));
        let [cell, seen, new] = [(ValType::I32, 8), (value_type(raw), 9), (value_type(raw), 10)]
            .map(|(ty, slot)| self.scratch(ty, slot));
        let place = atomically_at(self.push_address(addresses, lane).offset as u32, ty.size());
        self.code()
            .i32_const(-(ty.size() as i32))
            .i32_and()
            .local_set(cell)
            .loop_(BlockType::Empty)
            .local_get(cell);
        let mut code = self.code();
        if is_wide { code.i64_atomic_load(place) } else { code.i32_atomic_load(place) }
            .local_set(seen);
        self.scalar(Op::Bitcast, raw, ty, [Operand::Local(seen); 3]);
        self.code().local_set(old);
        self.push_updated(op, ty, old, operands);
        let updated = self.scratch(value_type(ty), 11);
        self.code().local_set(updated);
        self.scalar(Op::Bitcast, ty, raw, [Operand::Local(updated); 3]);
        self.code().local_set(new);
        self.scalar(Op::Ne, raw, Scalar::Bool, [new, seen, seen].map(Operand::Local));
        let mut code = self.code();
        code.if_(BlockType::Empty).local_get(cell).local_get(seen).local_get(new);
        if is_wide {
            code.i64_atomic_rmw_cmpxchg(place).local_get(seen).i64_ne()
        } else {
            code.i32_atomic_rmw_cmpxchg(place).local_get(seen).i32_ne()
        };
        code.br_if(1).end().end();
    }

    /// Within one thread, taking turns is all that an atomic needs.
    pub fn atomic(
        &mut self,
        to: Reg,
        op: AtomicOp,
        [value, expected]: [Reg; 2],
        address: &Address,
    ) {
        let ty = self.kernel.ty(to);
        if op == AtomicOp::Load {
            return self.load(to, ty, address);
        }
        let (addresses, old) = (self.addresses(address, true), self.scratch(value_type(ty), 0));
        self.define_lanes(to, |e, lane| {
            let operands = [value, expected].map(|reg| Operand::Lane(reg, lane));
            if e.is_contested(address) {
                e.push_is_active(lane);
                e.code().if_(BlockType::Empty);
                e.contested_atomic(op, ty, (addresses, lane), old, operands);
                e.code().end();
            } else {
                let place = e.push_address(addresses, lane);
                e.push_address(addresses, lane);
                e.load_scalar(ty, place);
                e.code().local_set(old);
                e.push_updated(op, ty, old, operands);
                e.store_scalar(ty, place);
            }
            e.code().local_get(old);
        });
    }
}
