//! What is known of offsets before a kernel runs: how large they can be, and which are neighbours.
//!
//! One walk in order does it, since only constants and temporaries of 32 bits are followed, and a
//! temporary is defined before it is used. Branches teach nothing, because idle lanes compute
//! offsets too.

use ir::{Builtin, Inst, Kernel, Op, Reg, Scalar, Stmt, for_each_inst};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Offsets {
    /// As a `u32`, in any lane of a chunk, idle or not.
    greatest: FxHashMap<Reg, u32>,
    /// Temporaries that are another plus a constant.
    sums: FxHashMap<Reg, Sum>,
}

/// `base + bytes`.
#[derive(Clone, Copy, PartialEq)]
pub struct Sum {
    pub base: Reg,
    pub bytes: u32,
}

impl Offsets {
    pub fn new(kernel: &Kernel, chunk: u32) -> Offsets {
        let mut offsets = Offsets::default();
        for (reg, register) in (0..).map(Reg).zip(&kernel.registers) {
            if let Some(bits) = register.constant
                && is_followed(kernel, reg)
            {
                offsets.greatest.insert(reg, bits as u32);
            }
        }
        for_each_inst(&kernel.body, &mut |inst| offsets.learn(kernel, chunk, inst));
        offsets
    }

    fn learn(&mut self, kernel: &Kernel, chunk: u32, inst: &Inst) {
        let [to] = *inst.results() else { return };
        if !is_followed(kernel, to) {
            return;
        }
        let greatest = match *inst {
            Inst::Builtin { builtin: Builtin::LaneIndex, .. } => {
                Some(kernel.lanes().next_multiple_of(chunk) - 1)
            }
            Inst::Builtin { builtin: Builtin::LaneId(axis), .. } => {
                Some(kernel.workgroup_size[axis] - 1)
            }
            Inst::Compute { op, args: [left, right, _], .. } if is_followed(kernel, left) => {
                if op == Op::Add
                    && let Some(bytes) = kernel.constant(right)
                {
                    self.sums.insert(to, Sum { base: left, bytes: bytes as u32 });
                }
                self.greatest_result(kernel, op, left, right)
            }
            _ => None,
        };
        if let Some(greatest) = greatest {
            self.greatest.insert(to, greatest);
        }
    }

    fn greatest_result(&self, kernel: &Kernel, op: Op, left: Reg, right: Reg) -> Option<u32> {
        let is_positive_if_signed = |bits: u32| bits <= i32::MAX as u32;
        let is_natural =
            kernel.ty(left) == Scalar::U32 || is_positive_if_signed(self.greatest(left));
        let constant = kernel.constant(right).map(|bits| bits as u32);
        let left = self.greatest(left);
        let right = self.greatest(right);
        match op {
            Op::Copy | Op::Convert | Op::Bitcast => Some(left),
            Op::Add => left.checked_add(right),
            Op::Mul => left.checked_mul(right),
            Op::And => Some(left.min(right)),
            Op::Shl => left.checked_mul(1u32.checked_shl(constant?)?),
            Op::Shr if is_natural => left.checked_shr(constant?),
            Op::Rem if is_natural && is_positive_if_signed(constant?) => constant?.checked_sub(1),
            _ => None,
        }
    }

    pub fn greatest(&self, reg: Reg) -> u32 {
        self.greatest.get(&reg).copied().unwrap_or(u32::MAX)
    }

    /// `reg` as another and a constant to add.
    pub fn split(&self, reg: Reg) -> Sum {
        self.sums.get(&reg).copied().unwrap_or(Sum { base: reg, bytes: 0 })
    }

    /// If `block` starts by loading a word, and loads the three after it before anything could
    /// change them: the registers that the four go to.
    pub fn four_words(&self, kernel: &Kernel, block: &[Stmt]) -> Option<[Reg; 4]> {
        const REACH: usize = 64;
        let Stmt::Inst(Inst::Load { to: first_to, address: first, .. }, _) = &block[0] else {
            return None;
        };
        let Sum { base, bytes: start } = self.split(first.offset);
        let is_harmless = |inst: &Inst| {
            inst.is_pure() || inst.memory().is_some_and(|memory| memory != first.memory)
        };
        let ahead = block.iter().take(REACH).map_while(|stmt| match stmt {
            Stmt::Inst(inst, _) if is_harmless(inst) => Some(inst),
            _ => None,
        });
        let word = |index: u32| {
            let wanted = Sum { base, bytes: start.wrapping_add(4 * index) };
            ahead.clone().find_map(|inst| {
                let Inst::Load { to, scalar, address } = inst else { return None };
                let is_there =
                    address.memory == first.memory && self.split(address.offset) == wanted;
                (is_there && scalar.size() == 4).then_some(to[0])
            })
        };
        let four = [word(0)?, word(1)?, word(2)?, word(3)?];
        // A variable could be read or written between the loads.
        let has_variable = four.iter().chain([&base]).any(|&reg| kernel.is_variable(reg));
        (four[0] == first_to[0] && !has_variable).then_some(four)
    }
}

fn is_followed(kernel: &Kernel, reg: Reg) -> bool {
    matches!(kernel.ty(reg), Scalar::I32 | Scalar::U32) && !kernel.is_variable(reg)
}

#[cfg(test)]
mod tests {
    use super::Offsets;
    use crate::testing::{DATA, load, start, store};
    use ir::{Builder, Op, Reg, Scalar};

    const UNBOUNDED: u32 = u32::MAX;

    /// In a workgroup of six lanes, and chunks of four.
    #[track_caller]
    fn check_greatest(build: impl FnOnce(&mut Builder, Reg) -> Reg, expected: u32) {
        let (mut builder, lane) = start(6);
        let reg = build(&mut builder, lane);
        assert_eq!(Offsets::new(&builder.kernel, 4).greatest(reg), expected);
    }

    #[test]
    fn bounds_follow_arithmetic_and_count_idle_lanes() {
        check_greatest(|_, lane| lane, 7);
        check_greatest(|builder, lane| builder.with(Op::Mul, lane, 4), 28);
        check_greatest(|builder, lane| builder.with(Op::Shl, lane, 30), UNBOUNDED);
        check_greatest(|builder, lane| builder.with(Op::Sub, lane, 1), UNBOUNDED);
    }

    #[test]
    fn only_a_remainder_that_cannot_be_negative_is_bounded() {
        let remainder = |ty: Scalar| {
            move |builder: &mut Builder, lane| {
                let unknown = load(builder, DATA, lane, 4);
                let typed = builder.convert(unknown, ty);
                builder.with(Op::Rem, typed, 10)
            }
        };
        check_greatest(remainder(Scalar::U32), 9);
        check_greatest(remainder(Scalar::I32), UNBOUNDED);
    }

    #[test]
    fn four_words_are_found_unless_a_store_comes_between() {
        for stores in [false, true] {
            let (mut builder, lane) = start(4);
            let base = builder.with(Op::Mul, lane, 16);
            let first_load = builder.kernel.body.len();
            let words = [0, 4, 8, 12].map(|bytes| {
                if stores && bytes == 8 {
                    store(&mut builder, DATA, lane, 4, lane);
                }
                let offset = builder.with(Op::Add, base, bytes);
                load(&mut builder, DATA, offset, 1)
            });
            let kernel = &builder.kernel;
            let found = Offsets::new(kernel, 4).four_words(kernel, &kernel.body[first_load..]);
            assert_eq!(found, if stores { None } else { Some(words) });
        }
    }
}
