//! Atomics. Lanes take turns, which within one thread is all that an atomic needs. Only a buffer
//! that threads share takes wasm's own atomic instructions.

use super::address::Addresses;
use crate::arithmetic::Operand;
use crate::emitter::{Emitter, Scratch};
use ir::{Address, AtomicOp, Op, Reg, Scalar};
use wasm::Scalars;
use wasm::scalar::{atomically_at, value_type};
use wasm_encoder::{BlockType, ValType};

/// One lane's part of an atomic.
#[derive(Clone, Copy)]
struct Turn {
    op: AtomicOp,
    ty: Scalar,
    addresses: Addresses,
    lane: u32,
    value: Operand,
    expected: Operand,
    /// The local that gets what the cell held.
    old: u32,
}

impl Emitter<'_> {
    pub fn atomic(&mut self, to: Reg, op: AtomicOp, value: Reg, expected: Reg, address: &Address) {
        let ty = self.kernel.ty(to);
        if op == AtomicOp::Load {
            self.load(to, ty, address);
            return;
        }
        let addresses = self.addresses_to_write(address);
        let old = self.scratch(value_type(ty), Scratch::Result);
        self.define_lanes(to, |emitter, lane| {
            let value = Operand::Lane(value, lane);
            let expected = Operand::Lane(expected, lane);
            let turn = Turn { op, ty, addresses, lane, value, expected, old };
            if emitter.is_contested(address) {
                emitter.push_is_active(lane);
                emitter.code().if_(BlockType::Empty);
                emitter.contested_turn(turn);
                emitter.code().end();
            } else {
                emitter.plain_turn(turn);
            }
            emitter.code().local_get(old);
        });
    }

    fn plain_turn(&mut self, turn: Turn) {
        // Once for the store, and once for the load.
        let place = self.push_address(turn.addresses, turn.lane);
        self.push_address(turn.addresses, turn.lane);
        self.load_scalar(turn.ty, place);
        self.code().local_set(turn.old);
        self.push_updated(turn);
        self.store_scalar(turn.ty, place);
    }

    /// Retries a compare-and-exchange of the cell's bits. What changes nothing is not written, and
    /// so never waits.
    fn contested_turn(&mut self, turn: Turn) {
        let Turn { ty, old, .. } = turn;
        let is_wide = ty.size() == 8;
        let bits = Scalar::integer(ty.size(), false);
        let cell = self.scratch(ValType::I32, Scratch::Cell);
        let old_bits = self.scratch(value_type(bits), Scratch::OldBits);
        let new_bits = self.scratch(value_type(bits), Scratch::NewBits);

        // wasm traps on an atomic that is not aligned, so the address is rounded down.
        let unaligned = self.push_address(turn.addresses, turn.lane);
        let place = atomically_at(unaligned.offset as u32, ty.size());
        self.code().i32_const(-(ty.size() as i32)).i32_and().local_set(cell);

        self.code().loop_(BlockType::Empty).local_get(cell);
        if is_wide {
            self.code().i64_atomic_load(place);
        } else {
            self.code().i32_atomic_load(place);
        }
        self.code().local_set(old_bits);
        self.push_computed(Op::Bitcast, ty, [Operand::Local(old_bits, bits); 3]);
        self.code().local_set(old);

        self.push_updated(turn);
        let new = self.scratch(value_type(ty), Scratch::NewValue);
        self.code().local_set(new);
        self.push_computed(Op::Bitcast, bits, [Operand::Local(new, ty); 3]);
        self.code().local_set(new_bits);

        let compared = [new_bits, old_bits, old_bits].map(|local| Operand::Local(local, bits));
        self.push_computed(Op::Ne, Scalar::Bool, compared);
        self.code().if_(BlockType::Empty).local_get(cell).local_get(old_bits).local_get(new_bits);
        if is_wide {
            self.code().i64_atomic_rmw_cmpxchg(place).local_get(old_bits).i64_ne();
        } else {
            self.code().i32_atomic_rmw_cmpxchg(place).local_get(old_bits).i32_ne();
        }
        // Another thread came between, so go round again.
        self.code().br_if(1).end().end();
    }

    /// Pushes what the cell is to hold.
    fn push_updated(&mut self, Turn { op, ty, value, expected, old, .. }: Turn) {
        let old = Operand::Local(old, ty);
        match op {
            AtomicOp::Update(combiner) => self.push_computed(combiner, ty, [old, value, value]),
            AtomicOp::CompareExchange => {
                self.push_operands(&[value, old]);
                self.push_computed(Op::Eq, Scalar::Bool, [old, expected, expected]);
                self.code().select();
            }
            AtomicOp::Store | AtomicOp::Exchange => self.push_operands(&[value]),
            AtomicOp::Load => self.push_operands(&[old]),
        }
    }
}
