//! The addresses of a chunk's access, kept safe without a branch.
//!
//! Each memory has a guard on both sides. An offset that is out of bounds is clamped to the
//! memory's size, which lands in the guard after it. That holds for idle lanes too, so they may
//! load whatever they like. Their stores are diverted to the far end of the guard.
//!
//! Where offsets are linear only the first lane's is clamped, and a guard is wide enough for the
//! rest of the chunk.

use crate::GUARD;
use crate::emitter::{Emitter, LANES_PER_VECTOR, MASK, Placement, Scratch, lanes_constant};
use ir::{Address, Memory, Space};
use wasm::scalar::at;
use wasm_encoder::{MemArg, ValType};

const WIDEST_SCALAR: u32 = 8;
/// Idle lanes store this far into the guard, which leaves its start zero for reads out of bounds.
const DUMP: u32 = GUARD - WIDEST_SCALAR;

/// Clamped addresses for a chunk.
#[derive(Clone, Copy)]
pub(super) enum Addresses {
    /// A lane is at `base + lane * stride`, plus the offset in `local`.
    Strided { local: u32, base: u32, stride: u32 },
    /// A lane is at `base`, plus its part of [`Scratch::Offsets`].
    Scattered { base: u32 },
}

impl Emitter<'_> {
    fn memory(&self, address: &Address) -> &Memory {
        &self.prepared.memories[address.memory.index()]
    }

    /// Whether other threads use this memory too.
    pub(super) fn is_contested(&self, address: &Address) -> bool {
        self.prepared.is_threaded && self.memory(address).space == Space::Buffer
    }

    fn needs_clamp(&self, address: &Address) -> bool {
        self.prepared.offsets.greatest(address.offset) > self.memory(address).size
    }

    /// Addresses at which idle lanes may be anywhere.
    pub(super) fn addresses(&mut self, address: &Address) -> Addresses {
        match self.strided(address) {
            Some(strided) => strided,
            None => self.scattered(address, false),
        }
    }

    /// Addresses that every lane may write to, idle or not.
    pub(super) fn addresses_to_write(&mut self, address: &Address) -> Addresses {
        if self.is_full { self.addresses(address) } else { self.scattered(address, true) }
    }

    /// Emits nothing unless the offsets rise evenly, and by so little that a chunk fits in a guard.
    fn strided(&mut self, address: &Address) -> Option<Addresses> {
        let stride = u32::try_from(self.prepared.stride(address.offset)?).ok()?;
        if stride >= GUARD / self.lanes - WIDEST_SCALAR {
            return None;
        }
        let local = self.scratch(ValType::I32, Scratch::Offset);
        let needs_clamp = self.needs_clamp(address);
        // The first lane may lie before the memory while later ones are inside it. Counting from
        // the start of the guard there makes such an offset positive.
        let lead = if needs_clamp && stride != 0 { GUARD } else { 0 };
        self.push_lane(address.offset, 0);
        if needs_clamp {
            let end = (self.memory(address).size + lead) as i32;
            // `min(offset + lead, end)`
            self.code().i32_const(lead as i32).i32_add().local_tee(local).i32_const(end);
            self.code().local_get(local).i32_const(end).i32_lt_u().select();
        }
        let Placement { base_local, offset } = self.placements[&address.memory];
        self.code().local_get(base_local).i32_add().local_set(local);
        Some(Addresses::Strided { local, base: offset - lead, stride })
    }

    fn scattered(&mut self, address: &Address, diverts_idle_lanes: bool) -> Addresses {
        let size = self.memory(address).size;
        let Placement { base_local, offset } = self.placements[&address.memory];
        for vector in 0..self.vectors {
            let local = self.scratch(ValType::V128, Scratch::Offsets(vector));
            self.push_vector(address.offset, vector);
            if self.needs_clamp(address) {
                self.code().v128_const(lanes_constant(|_| size)).i32x4_min_u();
            }
            if diverts_idle_lanes {
                let dump = lanes_constant(|_| size + DUMP);
                self.code().v128_const(dump).local_get(MASK + vector).v128_bitselect();
            }
            self.code().local_get(base_local).i32x4_splat().i32x4_add().local_set(local);
        }
        Addresses::Scattered { base: offset }
    }

    /// Pushes the part of a lane's address that is computed, and returns the part that is constant.
    pub(super) fn push_address(&mut self, addresses: Addresses, lane: u32) -> MemArg {
        match addresses {
            Addresses::Strided { local, base, stride } => {
                self.code().local_get(local);
                at(base + lane * stride)
            }
            Addresses::Scattered { base } => {
                let local = self.scratch(ValType::V128, Scratch::Offsets(lane / LANES_PER_VECTOR));
                self.code().local_get(local).i32x4_extract_lane((lane % LANES_PER_VECTOR) as u8);
                at(base)
            }
        }
    }
}
