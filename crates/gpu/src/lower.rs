//! Rewrites a kernel into what WGSL can say: memory as 32-bit words, and every barrier in uniform control flow.
//! Subgroup operations go through workgroup memory, so that they have the learner's width on any hardware.

use ir::simplify::{Names, simplify};
use ir::uniformity::{Among, Uniformity};
use ir::*;
use rustc_hash::FxHashMap;

/// In the result, an address's offset counts words.
pub fn lower(program: &Program, kernel: &Kernel) -> Result<(Builder, Names), String> {
    let (mut b, body) = Builder::reopen(program.memories.clone(), kernel.clone());
    let names = simplify(&mut b, body, simplify::Aim::Legibility);
    let mut exchange = Exchange { width: program.subgroup_size, slots: FxHashMap::default() };
    rewrite(&mut b, &mut |b, inst| exchange.inst(b, inst))?;
    if Uniformity::new(&b.kernel, &b.memories, Among::Workgroup).has_divergent_barrier {
        // A gang's shuffle can read a lane that is switched off.
        let slots =
            exchange.slots.iter().filter(|(ty, _)| **ty != Scalar::Bool && kernel.lock_step);
        converge::converge(&mut b, &slots.map(|(_, &memory)| memory).collect::<Vec<_>>());
    }
    let mut words = Words::default();
    for_each_inst(&b.kernel.body, &mut |inst| {
        if let Inst::Compute { to, op, args } = *inst {
            words.definitions.insert(to, (op, args));
        }
    });
    rewrite(&mut b, &mut |b, inst| words.inst(b, inst))?;
    simplify::remove_dead_code(&mut b.kernel);
    Ok((b, names))
}

/// A kernel for a row of `count` workgroups that is too long to dispatch, to be launched as rows of `width`.
pub fn folded(program: &Program, kernel: KernelId, count: u32, width: u32) -> Kernel {
    let (mut b, mut body) =
        Builder::reopen(vec![], Kernel { as_written: None, ..program.kernel(kernel).clone() });
    let ([x, y], width) = ([0, 1].map(|axis| b.builtin(Builtin::WorkgroupId(axis))), b.u32(width));
    let (index, [zero, one, count]) =
        (b.multiply_add(y, width, x), [0, 1, count].map(|value| b.u32(value)));
    let is_spare = b.binary(Op::Ge, index, count);
    b.branch(is_spare, vec![Stmt::Exit(Label::KERNEL)], vec![]);
    for_each_block_mut(&mut body, &mut |block| {
        for stmt in block {
            if let Stmt::Inst(Inst::Builtin { to, builtin }, span) = *stmt {
                let value = match builtin {
                    Builtin::WorkgroupId(axis @ ..2) => [index, zero][axis],
                    Builtin::WorkgroupCount(axis @ ..2) => [count, one][axis],
                    _ => continue,
                };
                *stmt = Stmt::Inst(Inst::Compute { to, op: Op::Copy, args: [value; 3] }, span);
            }
        }
    });
    b.kernel.body.append(&mut body);
    b.kernel
}

fn rewrite(
    b: &mut Builder,
    replace: &mut dyn FnMut(&mut Builder, Inst) -> Result<(), String>,
) -> Result<(), String> {
    let (mut body, mut outcome) = (std::mem::take(&mut b.kernel.body), Ok(()));
    for_each_block_mut(&mut body, &mut |block| {
        b.open();
        for stmt in block.drain(..) {
            match stmt {
                Stmt::Inst(inst, span) if outcome.is_ok() => {
                    b.span = span;
                    outcome = replace(b, inst);
                }
                other => b.push(other),
            }
        }
        *block = b.close();
    });
    b.kernel.body = body;
    outcome
}

/// Replaces what lanes do together with memory and barriers.
struct Exchange {
    width: u32,
    /// An array with a slot for each lane, by type. The one for `Bool` marks who takes part.
    slots: FxHashMap<Scalar, MemoryId>,
}

impl Exchange {
    fn slot(&mut self, b: &mut Builder, key: Scalar, lane: Reg) -> Place {
        let ty = Type::Scalar(if key == Scalar::Bool { Scalar::U32 } else { key });
        let array = Type::array(
            ty.clone(),
            b.kernel.lanes().next_multiple_of(self.width),
            ty.size() as u32,
        );
        let name =
            if key == Scalar::Bool { "takes_part".into() } else { format!("exchange_{key}") };
        let memory = *self
            .slots
            .entry(key)
            .or_insert_with(|| b.memory(&name, &array, Space::Workgroup, Contents::Zeros));
        let whole = b.whole(memory, &array);
        Place { address: b.indexed(&whole.address, lane, ty.size() as u32, 0), ty }
    }

    fn inst(&mut self, b: &mut Builder, inst: Inst) -> Result<(), String> {
        match inst {
            Inst::Fence { is_local: false } => {
                return Err(
                    "it relies on a fence between workgroups, which WebGPU does not have".into()
                );
            }
            Inst::SubgroupBarrier { .. } => b.emit(Inst::Barrier(Fences::ALL)),
            Inst::Collective { to, op, value, lane } => {
                let result = self.collective(b, op, value, lane);
                b.assign(to, result);
            }
            Inst::Store { ref address, .. } | Inst::Atomic { ref address, .. }
                if b.kernel.lock_step
                    && b.memories[address.memory.index()].space != Space::Private =>
            {
                [Inst::Barrier(Fences::ALL), inst, Inst::Barrier(Fences::ALL)]
                    .into_iter()
                    .for_each(|inst| b.emit(inst));
            }
            // A gang's uniform load is an ordinary one; only a workgroup's is a broadcast.
            Inst::Load { to, scalar, address } if b.kernel.lock_step => {
                b.emit(Inst::Load { to, scalar, address: Address { uniform: false, ..address } })
            }
            other => b.emit(other),
        }
        Ok(())
    }

    fn collective(&mut self, b: &mut Builder, op: Collective, value: Reg, wanted: Reg) -> Reg {
        let original = b.ty(value);
        let ty = if original == Scalar::Bool { Scalar::U32 } else { original };
        let (lane, value, [zero, one]) =
            (b.builtin(Builtin::LaneIndex), b.convert(value, ty), [0, 1].map(|n| b.u32(n)));
        let (first, own) = (b.with(Op::And, lane, !(self.width - 1)), self.slot(b, ty, lane));
        let mark = (op != Collective::Shuffle).then(|| self.slot(b, Scalar::Bool, lane));
        b.store(&own, &[value]);
        mark.iter().for_each(|mark| b.store(mark, &[one]));
        b.emit(Inst::Barrier(Fences::WORKGROUP));
        let result = if op == Collective::Shuffle {
            let within = b.with(Op::And, wanted, self.width - 1);
            let source = b.binary(Op::Or, first, within);
            let slot = self.slot(b, ty, source);
            b.load(&slot)[0]
        } else {
            self.combine(b, op, ty, first, lane)
        };
        b.emit(Inst::Barrier(Fences::WORKGROUP));
        mark.iter().for_each(|mark| b.store(mark, &[zero]));
        b.convert(result, original)
    }

    /// Walks over the slots of the lanes that take part, from `first` on.
    fn combine(
        &mut self,
        b: &mut Builder,
        op: Collective,
        ty: Scalar,
        first: Reg,
        lane: Reg,
    ) -> Reg {
        let (combine, end) = match op {
            Collective::ExclusiveScan(combine) => (combine, lane),
            Collective::InclusiveScan(combine) => (combine, b.with(Op::Add, lane, 1)),
            Collective::Reduce(combine) => (combine, b.with(Op::Add, first, self.width)),
            _ => (Op::Copy, b.with(Op::Add, lane, 1)),
        };
        let (total, cursor, label, identity) = (
            b.mutable(ty),
            b.mutable(Scalar::U32),
            b.label(),
            b.constant(ty, combine.identity(ty)),
        );
        b.assign(total, identity);
        b.assign(cursor, first);
        let body = b.block(|b| {
            let other = b.unary(Op::Copy, cursor);
            let done = b.binary(Op::Ge, other, end);
            b.branch(done, vec![Stmt::Exit(label)], vec![]);
            let (mark, slot) = (self.slot(b, Scalar::Bool, other), self.slot(b, ty, other));
            let mark = b.load(&mark)[0];
            let takes_part = b.with(Op::Ne, mark, 0);
            b.when(takes_part, |b| {
                let value = b.load(&slot)[0];
                let value =
                    if op == Collective::First { value } else { b.binary(combine, total, value) };
                b.assign(total, value);
                b.kernel.body.extend((op == Collective::First).then_some(Stmt::Exit(label)));
            });
            let next = b.with(Op::Add, other, 1);
            b.assign(cursor, next);
        });
        b.push(Stmt::Loop { label, body, span: b.span });
        b.unary(Op::Copy, total)
    }
}

/// Turns every access into accesses of whole words.
#[derive(Default)]
struct Words {
    definitions: FxHashMap<Reg, (Op, [Reg; 3])>,
}

impl Words {
    /// A quarter of `offset`, without a division where it was made by multiplying.
    fn quarter(&self, b: &mut Builder, offset: Reg, may_be_negative: bool) -> Reg {
        let is_whole = |b: &Builder, reg: Reg| b.known(reg).is_some_and(|bytes| bytes % 4 == 0);
        let is_stable = |b: &Builder, reg: Reg| !b.kernel.registers[reg.index()].is_variable;
        match self
            .definitions
            .get(&offset)
            .filter(|(_, args)| is_stable(b, offset) && args.iter().all(|&arg| is_stable(b, arg)))
        {
            Some(&(Op::Mul, [index, stride, _])) if is_whole(b, stride) => {
                let words = b.with(Op::Shr, stride, 2);
                b.binary(Op::Mul, index, words)
            }
            Some(&(Op::Add, [left, right, _]))
                if is_whole(b, right)
                    || matches!(self.definitions.get(&right), Some(&(Op::Mul, [_, stride, _])) if is_whole(b, stride)) =>
            {
                let (left, right) = (self.quarter(b, left, true), self.quarter(b, right, true));
                b.binary(Op::Add, left, right)
            }
            _ if may_be_negative => {
                let signed = b.convert(offset, Scalar::I32);
                let words = b.with(Op::Shr, signed, 2);
                b.convert(words, Scalar::U32)
            }
            _ => b.with(Op::Shr, offset, 2),
        }
    }

    fn inst(&self, b: &mut Builder, mut inst: Inst) -> Result<(), String> {
        let Some(address) = inst.address_mut() else {
            b.emit(inst);
            return Ok(());
        };
        let byte = address.offset;
        address.offset = self.quarter(b, byte, false);
        let word = Place { address: address.clone(), ty: Type::Scalar(Scalar::U32) };
        let mut next_word =
            || Place { address: b.displaced(&word.address, 1), ty: word.ty.clone() };
        match inst {
            Inst::Load { to, scalar, .. } if scalar.size() == 8 => {
                let halves = [next_word(), word].map(|place| b.load(&place)[0]);
                let value = b.reinterpret(&[halves[1], halves[0]], Scalar::U32, scalar)[0];
                b.assign(to[0], value);
            }
            Inst::Store { values, scalar, .. } if scalar.size() == 8 => {
                let (high, halves) = (next_word(), b.reinterpret(&values, scalar, Scalar::U32));
                b.store(&word, &halves[..1]);
                b.store(&high, &halves[1..]);
            }
            Inst::Load { to, scalar, .. } if scalar.size() < 4 => {
                let (whole, shift) = (b.load(&word)[0], bit_position(b, byte));
                let lowered = b.binary(Op::Shr, whole, shift);
                let value = b.reinterpret(&[lowered], Scalar::U32, scalar)[0];
                let value =
                    if scalar == Scalar::Bool { low_byte_is_set(b, lowered) } else { value };
                b.assign(to[0], value);
            }
            Inst::Store { values, scalar, .. } if scalar.size() < 4 => {
                let bits = if scalar == Scalar::Bool {
                    b.convert(values[0], Scalar::U32)
                } else {
                    b.reinterpret(&values, scalar, Scalar::U32)[0]
                };
                let (shift, ones) = (bit_position(b, byte), b.u32((1 << scalar.bits()) - 1));
                let (field, placed) =
                    (b.binary(Op::Shl, ones, shift), b.binary(Op::Shl, bits, shift));
                let rest = b.unary(Op::Not, field);
                for (op, operand) in [(Op::And, rest), (Op::Or, placed)] {
                    // A plain update would race with the lanes that store the word's other bytes.
                    if b.memories[word.address.memory.index()].space == Space::Private {
                        let old = b.load(&word)[0];
                        let new = b.binary(op, old, operand);
                        b.store(&word, &[new]);
                    } else {
                        b.atomic(AtomicOp::Update(op), &word.address, operand, None);
                    }
                }
            }
            Inst::Atomic { to, .. } if b.ty(to).size() == 8 => {
                return Err("it has 64-bit atomics, which WebGPU does not".into());
            }
            Inst::Atomic { to, op, value, .. } if needs_retries(b.ty(to), op) => {
                let old = retry(b, &word.address, op, value);
                b.assign(to, old);
            }
            other => b.emit(other),
        }
        Ok(())
    }
}

fn bit_position(b: &mut Builder, byte: Reg) -> Reg {
    let within = b.with(Op::And, byte, 3);
    b.with(Op::Shl, within, 3)
}

fn low_byte_is_set(b: &mut Builder, word: Reg) -> Reg {
    let byte = b.with(Op::And, word, 0xFF);
    b.with(Op::Ne, byte, 0)
}

/// Words are unsigned to the printer, so only these differ by type.
fn needs_retries(ty: Scalar, op: AtomicOp) -> bool {
    matches!(
        (ty, op),
        (Scalar::F32, AtomicOp::Update(_)) | (Scalar::I32, AtomicOp::Update(Op::Min | Op::Max))
    )
}

/// An atomic that WGSL lacks, as a loop of compare-and-exchange. Returns the old value.
fn retry(b: &mut Builder, address: &Address, op: AtomicOp, value: Reg) -> Reg {
    let (ty, seen, label, zero) = (b.ty(value), b.mutable(Scalar::U32), b.label(), b.u32(0));
    let first = b.atomic(AtomicOp::Load, address, zero, None);
    b.assign(seen, first);
    let body = b.block(|b| {
        let expected = b.unary(Op::Copy, seen);
        let old = b.bitcast(expected, ty);
        let new =
            if let AtomicOp::Update(combine) = op { b.binary(combine, old, value) } else { value };
        let bits = b.bitcast(new, Scalar::U32);
        // A minimum or maximum that changes nothing need not wait for its turn.
        let is_unchanged = b.binary(Op::Eq, bits, expected);
        b.branch(is_unchanged, vec![Stmt::Exit(label)], vec![]);
        let found = b.atomic(AtomicOp::CompareExchange, address, bits, Some(expected));
        let done = b.binary(Op::Eq, found, expected);
        b.branch(done, vec![Stmt::Exit(label)], vec![]);
        b.assign(seen, found);
    });
    b.push(Stmt::Loop { label, body, span: b.span });
    b.bitcast(seen, ty)
}
