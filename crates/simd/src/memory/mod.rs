//! Loads and stores: a vector at a time where lanes touch neighbouring words, once where they all
//! touch the same place, and otherwise lane by lane.

mod address;
mod atomic;

use crate::arithmetic::Operand;
use crate::emitter::{Emitter, Home, LANES_PER_VECTOR, MASK, Scratch};
use address::Addresses;
use ir::{Address, Op, Reg, Scalar};
use wasm::Scalars;
use wasm::scalar::{self, value_type};
use wasm_encoder::{BlockType, MemArg, ValType};

/// The bytes in one lane of a vector.
const WORD: u32 = 4;

impl Emitter<'_> {
    /// Takes an address from the stack, and pushes the scalar there as its register holds it.
    pub fn load_scalar(&mut self, scalar: Scalar, place: MemArg) {
        scalar::load(&mut self.code(), scalar, place);
        if scalar == Scalar::F16 {
            self.convert_half(Op::UnpackHalf, Scalar::U32, Scalar::F32);
        }
    }

    /// Takes an address and a value from the stack.
    pub fn store_scalar(&mut self, scalar: Scalar, place: MemArg) {
        if scalar == Scalar::F16 {
            self.convert_half(Op::PackHalf, Scalar::F32, Scalar::U32);
        }
        scalar::store(&mut self.code(), scalar, place);
    }

    fn convert_half(&mut self, op: Op, from: Scalar, to: Scalar) {
        let local = self.scratch(value_type(from), Scratch::Half);
        self.code().local_set(local);
        self.push_evaluated(op, to, [Operand::Local(local, from); 3]);
    }

    pub fn load(&mut self, to: Reg, scalar: Scalar, address: &Address) {
        let addresses = self.addresses(address);
        if scalar.size() != WORD || !matches!(self.home(to), Home::Vectors(_)) {
            self.define_lanes(to, |emitter, lane| {
                let place = emitter.push_address(addresses, lane);
                emitter.load_scalar(scalar, place);
            });
            return;
        }
        let gathered = self.scratch(ValType::V128, Scratch::Result);
        self.define_vectors(to, |emitter, vector| {
            let first_lane = vector * LANES_PER_VECTOR;
            let place = emitter.push_address(addresses, first_lane);
            if let Addresses::Strided { stride: WORD, .. } = addresses {
                emitter.code().v128_load(place);
                return;
            }
            emitter.code().v128_load32_zero(place);
            for within in 1..LANES_PER_VECTOR {
                // The next address must lie under the vector on the stack.
                emitter.code().local_set(gathered);
                let place = emitter.push_address(addresses, first_lane + within);
                emitter.code().local_get(gathered).v128_load32_lane(place, within as u8);
            }
        });
    }

    /// Each lane's four neighbouring words come in one load, and a transposition deals them out.
    ///
    /// ```text
    /// rows            interleaved     to
    /// x0 y0 z0 w0     x0 x1 y0 y1     x0 x1 x2 x3
    /// x1 y1 z1 w1     x2 x3 y2 y3     y0 y1 y2 y3
    /// x2 y2 z2 w2     z0 z1 w0 w1     z0 z1 z2 z3
    /// x3 y3 z3 w3     z2 z3 w2 w3     w0 w1 w2 w3
    /// ```
    pub fn load_four(&mut self, to: [Reg; 4], address: &Address) {
        const ZIP_LOW: [u8; 4] = [0, 4, 1, 5];
        const ZIP_HIGH: [u8; 4] = [2, 6, 3, 7];
        const LOW_HALVES: [u8; 4] = [0, 1, 4, 5];
        const HIGH_HALVES: [u8; 4] = [2, 3, 6, 7];

        let addresses = self.addresses(address);
        let rows = [0, 1, 2, 3].map(|row| self.scratch(ValType::V128, Scratch::Row(row)));
        let [xy01, xy23, zw01, zw23] =
            [0, 1, 2, 3].map(|row| self.scratch(ValType::V128, Scratch::Interleaved(row)));
        let [x, y, z, w] = to;
        for vector in 0..self.vectors {
            for (lane, row) in (vector * LANES_PER_VECTOR..).zip(rows) {
                let place = self.push_address(addresses, lane);
                self.code().v128_load(place).local_set(row);
            }
            self.pick_words(xy01, [rows[0], rows[1]], ZIP_LOW);
            self.pick_words(xy23, [rows[2], rows[3]], ZIP_LOW);
            self.pick_words(zw01, [rows[0], rows[1]], ZIP_HIGH);
            self.pick_words(zw23, [rows[2], rows[3]], ZIP_HIGH);

            let mut deal = |to: Reg, sources: [u32; 2], words: [u8; 4]| {
                if let Home::Vectors(first) = self.home(to) {
                    self.pick_words(first + vector, sources, words);
                }
            };
            deal(x, [xy01, xy23], LOW_HALVES);
            deal(y, [xy01, xy23], HIGH_HALVES);
            deal(z, [zw01, zw23], LOW_HALVES);
            deal(w, [zw01, zw23], HIGH_HALVES);
        }
    }

    /// Sets the local `to` to these of the eight words in two others.
    fn pick_words(&mut self, to: u32, [low, high]: [u32; 2], words: [u8; 4]) {
        let bytes = std::array::from_fn(|byte| 4 * words[byte / 4] + byte as u8 % 4);
        self.code().local_get(low).local_get(high).i8x16_shuffle(bytes).local_set(to);
    }

    pub fn store(&mut self, value: Reg, scalar: Scalar, address: &Address) {
        let stride = self.prepared.stride(address.offset);
        if scalar.size() == WORD && stride == Some(WORD as i32) {
            self.store_contiguous(value, scalar, address);
        } else if stride == Some(0) && self.is_uniform(value) {
            // Some lane is active, and it does not matter which.
            let addresses = self.addresses(address);
            self.store_lane(value, scalar, addresses, 0);
        } else {
            let addresses = self.addresses_to_write(address);
            for lane in 0..self.lanes {
                self.store_lane(value, scalar, addresses, lane);
            }
        }
    }

    fn store_lane(&mut self, value: Reg, scalar: Scalar, addresses: Addresses, lane: u32) {
        let place = self.push_address(addresses, lane);
        self.push_lane(value, lane);
        self.store_scalar(scalar, place);
    }

    fn store_contiguous(&mut self, value: Reg, scalar: Scalar, address: &Address) {
        let addresses = self.addresses(address);
        for vector in 0..self.vectors {
            if self.is_full {
                self.store_vector(value, addresses, vector);
            } else if self.is_contested(address) {
                // Writing back what idle lanes' cells hold could undo another thread's store.
                self.store_only_active(value, scalar, addresses, vector);
            } else {
                self.store_blended(value, addresses, vector);
            }
        }
    }

    fn store_vector(&mut self, value: Reg, addresses: Addresses, vector: u32) {
        let place = self.push_address(addresses, vector * LANES_PER_VECTOR);
        self.push_vector(value, vector);
        self.code().v128_store(place);
    }

    /// Idle lanes write back what their cells hold.
    fn store_blended(&mut self, value: Reg, addresses: Addresses, vector: u32) {
        let first_lane = vector * LANES_PER_VECTOR;
        let place = self.push_address(addresses, first_lane);
        self.push_vector(value, vector);
        self.push_address(addresses, first_lane);
        self.code().v128_load(place).local_get(MASK + vector).v128_bitselect().v128_store(place);
    }

    fn store_only_active(&mut self, value: Reg, scalar: Scalar, addresses: Addresses, vector: u32) {
        self.code().local_get(MASK + vector).i32x4_all_true().if_(BlockType::Empty);
        self.store_vector(value, addresses, vector);
        self.code().else_();
        for lane in vector * LANES_PER_VECTOR..(vector + 1) * LANES_PER_VECTOR {
            self.push_is_active(lane);
            self.code().if_(BlockType::Empty);
            self.store_lane(value, scalar, addresses, lane);
            self.code().end();
        }
        self.code().end();
    }
}
