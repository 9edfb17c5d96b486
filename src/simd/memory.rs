//! Loads, stores and atomics. Offsets are clamped into the guards round each memory instead of being tested.

use super::GUARD;
use super::arithmetic::Operand;
use super::emitter::{Emitter, Home, lanes_constant, value_type};
use crate::ir::{Address, AtomicOp, Op, Reg, Scalar};
use wasm_encoder::{MemArg, ValType};

/// Idle lanes store this far into the guard, which leaves its start zero for reads out of bounds.
const DUMP: u32 = GUARD - 8;

pub fn at(offset: u32) -> MemArg {
    MemArg { offset: offset.into(), align: 0, target: wasm_encoder::MemArgTarget::Memory(0), ordering: None }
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
    fn strided(&mut self, address: &Address) -> Option<Addresses> {
        let stride =
            u32::try_from(self.stride(address.offset)?).ok().filter(|&stride| stride < GUARD / self.lanes - 8)?;
        let (local, size) = (self.scratch(ValType::I32, 1), self.prepared.memories[address.memory.index()].size);
        // The first lane may lie before the memory while later ones are inside it.
        let lead = if stride == 0 { 0 } else { GUARD };
        self.push_lane(address.offset, 0);
        let end = (size + lead) as i32;
        self.code()
            .i32_const(lead as i32)
            .i32_add()
            .local_tee(local)
            .i32_const(end)
            .local_get(local)
            .i32_const(end)
            .i32_lt_u()
            .select()
            .local_set(local);
        Some(Addresses::Strided { local, base: self.addresses[address.memory.index()] - lead, stride })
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
            self.code().v128_const(lanes_constant(|_| size)).i32x4_min_u();
            if diverts_idle {
                self.code().v128_const(lanes_constant(|_| size + DUMP)).local_get(mask + k).v128_bitselect();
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

    pub fn store(&mut self, value: Reg, scalar: Scalar, address: &Address) {
        let is_contiguous = scalar.size() == 4 && self.stride(address.offset) == Some(4);
        let is_single = self.stride(address.offset) == Some(0) && self.stride(value) == Some(0);
        let strided = (is_contiguous || is_single).then(|| self.strided(address)).flatten();
        let (addresses, mask) = (strided.unwrap_or_else(|| self.addresses(address, true)), self.mask);
        if is_contiguous {
            for k in 0..self.vectors {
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

    /// One thread runs every lane, so taking turns is all that an atomic needs.
    pub fn atomic(&mut self, to: Reg, op: AtomicOp, [value, expected]: [Reg; 2], address: &Address) {
        let ty = self.kernel.ty(to);
        if op == AtomicOp::Load {
            return self.load(to, ty, address);
        }
        let (addresses, old) = (self.addresses(address, true), self.scratch(value_type(ty), 0));
        self.define_lanes(to, |e, lane| {
            let place = e.push_address(addresses, lane);
            e.push_address(addresses, lane);
            e.load_scalar(ty, place);
            e.code().local_set(old);
            let [value, expected] = [value, expected].map(|reg| Operand::Lane(reg, lane));
            match op {
                AtomicOp::Update(combine) => e.scalar(combine, ty, ty, [Operand::Local(old), value, value]),
                AtomicOp::CompareExchange => {
                    [value, Operand::Local(old)].into_iter().for_each(|operand| e.push(operand));
                    e.scalar(Op::Eq, ty, Scalar::Bool, [Operand::Local(old), expected, expected]);
                    e.code().select();
                }
                _ => e.push(value),
            }
            e.store_scalar(ty, place);
            e.code().local_get(old);
        });
    }
}
