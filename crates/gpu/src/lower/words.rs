//! Turns every access into accesses of whole 32-bit words.
//!
//! The IR's memory is bytes that any type may read, and WGSL's is typed. So each memory is printed
//! as an array of words, and this pass makes each offset an index into it. Then:
//!
//! - A 64-bit value is two words, low first.
//! - A value narrower than a word is shifted out of it, or masked into it.
//! - An atomic that WGSL lacks becomes a loop of compare-and-exchange.

use crate::Refusal;
use ir::{
    Address, AtomicOp, Builder, Inst, Kernel, Op, Place, Reg, Scalar, Space, Stmt, Type,
    for_each_inst,
};
use rustc_hash::FxHashMap;

const WORD_BYTES: u32 = 4;

pub struct Words {
    definitions: FxHashMap<Reg, Definition>,
}

/// The operation that computes a register.
#[derive(Clone, Copy)]
struct Definition {
    op: Op,
    args: [Reg; 3],
}

/// How to read an offset whose top bit is set.
#[derive(Clone, Copy)]
enum Sign {
    Unsigned,
    /// One term of a sum may be negative, as in `pointer[-1]`.
    Signed,
}

impl Words {
    pub fn new(kernel: &Kernel) -> Words {
        let mut definitions = FxHashMap::default();
        for_each_inst(&kernel.body, &mut |inst| {
            if let Inst::Compute { to, op, args } = *inst {
                definitions.insert(to, Definition { op, args });
            }
        });
        Words { definitions }
    }

    pub fn replace(&self, builder: &mut Builder, mut inst: Inst) -> Result<(), Refusal> {
        let Some(address) = inst.address_mut() else {
            builder.emit(inst);
            return Ok(());
        };
        let byte_offset = address.offset;
        address.offset = self.in_words(builder, byte_offset, Sign::Unsigned);
        let word = word_at(address.clone());

        match inst {
            Inst::Load { to, scalar, .. } if scalar.size() > WORD_BYTES => {
                let value = load_wide(builder, &word, scalar);
                builder.assign(to[0], value);
            }
            Inst::Load { to, scalar, .. } if scalar.size() < WORD_BYTES => {
                let value = load_narrow(builder, &word, byte_offset, scalar);
                builder.assign(to[0], value);
            }
            Inst::Store { values, scalar, .. } if scalar.size() > WORD_BYTES => {
                store_wide(builder, &word, scalar, values[0]);
            }
            Inst::Store { values, scalar, .. } if scalar.size() < WORD_BYTES => {
                store_narrow(builder, &word, byte_offset, scalar, values[0]);
            }
            Inst::Atomic { to, .. } if builder.ty(to).size() > WORD_BYTES => {
                return Err(Refusal::WideAtomic);
            }
            Inst::Atomic { to, op: AtomicOp::Update(op), value, .. }
                if needs_retries(builder.ty(to), op) =>
            {
                let old = update_with_retries(builder, &word.address, op, value);
                builder.assign(to, old);
            }
            other => builder.emit(other),
        }
        Ok(())
    }

    /// A quarter of `offset`. Where that was made by multiplying, the stride is divided instead, so
    /// that the learner reads `data[i]` and not `data[(i * 4u) >> 2u]`.
    fn in_words(&self, builder: &mut Builder, offset: Reg, sign: Sign) -> Reg {
        match self.lasting_definition(builder, offset) {
            Some(Definition { op: Op::Mul, args: [index, stride, _] })
                if is_constant_words(builder, stride) =>
            {
                let stride = builder.with(Op::Shr, stride, 2);
                builder.binary(Op::Mul, index, stride)
            }
            Some(Definition { op: Op::Add, args: [left, right, _] })
                if self.is_whole_words(builder, right) =>
            {
                let left = self.in_words(builder, left, Sign::Signed);
                let right = self.in_words(builder, right, Sign::Signed);
                builder.binary(Op::Add, left, right)
            }
            _ => match sign {
                Sign::Unsigned => builder.with(Op::Shr, offset, 2),
                Sign::Signed => {
                    let signed = builder.convert(offset, Scalar::I32);
                    let words = builder.with(Op::Shr, signed, 2);
                    builder.convert(words, Scalar::U32)
                }
            },
        }
    }

    /// The definition of `reg`, unless a variable may have changed since it was computed.
    fn lasting_definition(&self, builder: &Builder, reg: Reg) -> Option<Definition> {
        let is_variable = |reg: Reg| builder.kernel.registers[reg.index()].is_variable;
        let definition = *self.definitions.get(&reg)?;
        if is_variable(reg) || definition.args.into_iter().any(is_variable) {
            return None;
        }
        Some(definition)
    }

    /// Whether `bytes` is sure to be a whole number of words.
    fn is_whole_words(&self, builder: &Builder, bytes: Reg) -> bool {
        match self.definitions.get(&bytes) {
            Some(&Definition { op: Op::Mul, args: [_, stride, _] }) => {
                is_constant_words(builder, stride)
            }
            _ => is_constant_words(builder, bytes),
        }
    }
}

fn is_constant_words(builder: &Builder, bytes: Reg) -> bool {
    builder.known(bytes).is_some_and(|bytes| bytes.is_multiple_of(WORD_BYTES.into()))
}

fn word_at(address: Address) -> Place {
    Place { address, ty: Type::Scalar(Scalar::U32) }
}

fn word_after(builder: &mut Builder, word: &Place) -> Place {
    word_at(builder.displaced(&word.address, 1))
}

fn load_wide(builder: &mut Builder, low_word: &Place, scalar: Scalar) -> Reg {
    let high_word = word_after(builder, low_word);
    let high = builder.load(&high_word)[0];
    let low = builder.load(low_word)[0];
    builder.reinterpret(&[low, high], Scalar::U32, scalar)[0]
}

fn store_wide(builder: &mut Builder, low_word: &Place, scalar: Scalar, value: Reg) {
    let high_word = word_after(builder, low_word);
    let halves = builder.reinterpret(&[value], scalar, Scalar::U32);
    builder.store(low_word, &[halves[0]]);
    builder.store(&high_word, &[halves[1]]);
}

/// Where in its word the byte at `byte_offset` starts.
fn bit_position(builder: &mut Builder, byte_offset: Reg) -> Reg {
    let byte_in_word = builder.with(Op::And, byte_offset, WORD_BYTES - 1);
    builder.with(Op::Shl, byte_in_word, 3)
}

fn load_narrow(builder: &mut Builder, word: &Place, byte_offset: Reg, scalar: Scalar) -> Reg {
    let whole = builder.load(word)[0];
    let position = bit_position(builder, byte_offset);
    let shifted = builder.binary(Op::Shr, whole, position);
    if scalar == Scalar::Bool {
        let byte = builder.with(Op::And, shifted, 0xFF);
        return builder.with(Op::Ne, byte, 0);
    }
    builder.reinterpret(&[shifted], Scalar::U32, scalar)[0]
}

/// Clears the value's bits in the word, and then sets them.
fn store_narrow(builder: &mut Builder, word: &Place, byte_offset: Reg, scalar: Scalar, value: Reg) {
    let bits = if scalar == Scalar::Bool {
        builder.convert(value, Scalar::U32)
    } else {
        builder.reinterpret(&[value], scalar, Scalar::U32)[0]
    };
    let position = bit_position(builder, byte_offset);
    let ones = builder.u32((1 << scalar.bits()) - 1);
    let mask = builder.binary(Op::Shl, ones, position);
    let placed = builder.binary(Op::Shl, bits, position);
    let other_bits = builder.unary(Op::Not, mask);
    update_word(builder, word, Op::And, other_bits);
    update_word(builder, word, Op::Or, placed);
}

fn update_word(builder: &mut Builder, word: &Place, op: Op, operand: Reg) {
    if builder.memories[word.address.memory.index()].space == Space::Private {
        let old = builder.load(word)[0];
        let new = builder.binary(op, old, operand);
        builder.store(word, &[new]);
    } else {
        // A plain update would race with the lanes that store the word's other bytes.
        builder.atomic(AtomicOp::Update(op), &word.address, operand, None);
    }
}

/// The printer's atomics are all `u32`. These are the updates for which that gives other bits.
fn needs_retries(ty: Scalar, op: Op) -> bool {
    ty == Scalar::F32 || (ty == Scalar::I32 && matches!(op, Op::Min | Op::Max))
}

/// Computes the update from the bits last seen, and stores it if they are still there. Returns the
/// old value.
fn update_with_retries(builder: &mut Builder, address: &Address, op: Op, operand: Reg) -> Reg {
    let ty = builder.ty(operand);
    let seen = builder.mutable(Scalar::U32);
    let label = builder.label();
    let zero = builder.u32(0);
    let first_seen = builder.atomic(AtomicOp::Load, address, zero, None);
    builder.assign(seen, first_seen);

    let body = builder.block(|builder| {
        let expected = builder.unary(Op::Copy, seen);
        let old = builder.bitcast(expected, ty);
        let new = builder.binary(op, old, operand);
        let new_bits = builder.bitcast(new, Scalar::U32);
        // A minimum or maximum that changes nothing need not wait for its turn.
        let is_unchanged = builder.binary(Op::Eq, new_bits, expected);
        builder.branch(is_unchanged, vec![Stmt::Exit(label)], vec![]);

        let found = builder.atomic(AtomicOp::CompareExchange, address, new_bits, Some(expected));
        let is_stored = builder.binary(Op::Eq, found, expected);
        builder.branch(is_stored, vec![Stmt::Exit(label)], vec![]);
        builder.assign(seen, found);
    });
    builder.push(Stmt::Loop { label, body, span: builder.span });
    let old = builder.unary(Op::Copy, seen);
    builder.bitcast(old, ty)
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, own_element, update};
    use expect_test::{Expect, expect};
    use ir::{AtomicOp, Builder, Op, Scalar};

    fn check_load_and_store(ty: Scalar, expected: Expect) {
        let square = |builder: &mut Builder, value| builder.binary(Op::Mul, value, value);
        check(|builder| update(builder, ty, square), expected);
    }

    fn check_atomic(ty: Scalar, op: Op, expected: Expect) {
        let kernel = |builder: &mut Builder| {
            let place = own_element(builder, "data", ty);
            let one = builder.constant(ty, ty.encode(1.0));
            builder.atomic(AtomicOp::Update(op), &place.address, one, None);
        };
        check(kernel, expected);
    }

    #[test]
    fn a_word_keeps_its_index() {
        check_load_and_store(
            Scalar::I32,
            expect![[r#"
                @group(0) @binding(0) var<storage, read_write> data: array<i32>;

                @compute @workgroup_size(8, 1, 1)
                fn main(@builtin(local_invocation_index) lane_index: u32) {
                    let t = data[lane_index];
                    data[lane_index] = t * t;
                }
            "#]],
        );
    }

    #[test]
    fn a_byte_is_masked_into_its_word() {
        check_load_and_store(
            Scalar::U8,
            expect![[r#"
            @group(0) @binding(0) var<storage, read_write> data: array<atomic<u32>>;

            @compute @workgroup_size(8, 1, 1)
            fn main(@builtin(local_invocation_index) lane_index: u32) {
                let t = (atomicLoad(&data[lane_index >> 2u]) >> ((lane_index & 3u) << 3u)) & 255u;
                let t_9 = t * t;
                let t_8 = lane_index >> 2u;
                let t_10 = (lane_index & 3u) << 3u;
                let t_11 = t_9 << t_10;
                atomicAnd(&data[t_8], ~(255u << t_10));
                atomicOr(&data[t_8], t_11);
            }
            "#]],
        );
    }

    #[test]
    fn a_wide_value_is_two_words() {
        check_load_and_store(
            Scalar::U64,
            expect![[r#"
                @group(0) @binding(0) var<storage, read_write> data: array<u32>;

                @compute @workgroup_size(8, 1, 1)
                fn main(@builtin(local_invocation_index) lane_index: u32) {
                    let t = lane_index * 2u;
                    let t_8 = u32_to_u64(data[t]) | u64_shl(u32_to_u64(data[t + 1u]), 32u);
                    let t_9 = u64_mul(t_8, t_8);
                    let t_10 = lane_index * 2u;
                    let t_11 = t_10 + 1u;
                    let t_12 = u32(u64_shr(t_9, 32u).x);
                    data[t_10] = u32(t_9.x);
                    data[t_11] = t_12;
                }
                fn u32_to_u64…
                fn u64_mul…
                fn u64_shl…
                fn u64_shr…
                fn u32_wide_mul…
            "#]],
        );
    }

    #[test]
    fn a_signed_sum_uses_the_unsigned_atomic() {
        check_atomic(
            Scalar::I32,
            Op::Add,
            expect![[r#"
            @group(0) @binding(0) var<storage, read_write> data: array<atomic<u32>>;

            @compute @workgroup_size(8, 1, 1)
            fn main(@builtin(local_invocation_index) lane_index: u32) {
                _ = bitcast<i32>(atomicAdd(&data[lane_index], bitcast<u32>(1i)));
            }
        "#]],
        );
    }

    #[test]
    fn a_float_sum_is_retried() {
        check_atomic(
            Scalar::F32,
            Op::Add,
            expect![[r#"
            @group(0) @binding(0) var<storage, read_write> data: array<atomic<u32>>;

            @compute @workgroup_size(8, 1, 1)
            fn main(@builtin(local_invocation_index) lane_index: u32) {
                var t_8: u32;
                let t = atomicLoad(&data[lane_index]);
                t_8 = t;
                loop {
                    let t_9 = t_8;
                    let t_10 = bitcast<u32>(bitcast<f32>(t_9) + 1.0f);
                    if t_10 == t_9 {
                        break;
                    }
                    var found: u32;
                    loop {
                        let attempt = atomicCompareExchangeWeak(&data[lane_index], t_9, t_10);
                        found = attempt.old_value;
                        if attempt.exchanged || found != t_9 { break; }
                    }
                    let t_12 = found;
                    if t_12 == t_9 {
                        break;
                    }
                    t_8 = t_12;
                }
            }
        "#]],
        );
    }

    #[test]
    fn a_wide_atomic_is_refused() {
        check_atomic(Scalar::U64, Op::Add, expect!["it has 64-bit atomics, which WebGPU does not"]);
    }
}
