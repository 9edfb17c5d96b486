//! What is known of offsets before a kernel runs: how large they can be, and which are neighbours.

use ir::{Builtin, Inst, Kernel, Op, Reg, Scalar, Stmt, for_each_inst};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Offsets {
    /// As a `u32`, in any lane of a chunk, idle or not.
    greatest: FxHashMap<Reg, u32>,
    /// Temporaries that are another plus a constant.
    sums: FxHashMap<Reg, (Reg, u32)>,
}

impl Offsets {
    pub fn new(kernel: &Kernel, chunk: u32) -> Offsets {
        let mut found = Offsets::default();
        let is_word = |reg: Reg| matches!(kernel.ty(reg), Scalar::I32 | Scalar::U32);
        let is_stable = |reg: Reg| is_word(reg) && !kernel.registers[reg.index()].is_variable;
        let constants = (0..).map(Reg).zip(&kernel.registers).filter(|(reg, _)| is_word(*reg));
        found
            .greatest
            .extend(constants.filter_map(|(reg, register)| Some((reg, register.constant? as u32))));
        for_each_inst(&kernel.body, &mut |inst| {
            let (to, greatest) = match *inst {
                Inst::Builtin { to, builtin: Builtin::LaneIndex } => {
                    (to, Some(kernel.lanes().next_multiple_of(chunk) - 1))
                }
                Inst::Builtin { to, builtin: Builtin::LaneId(axis) } => {
                    (to, Some(kernel.workgroup_size[axis] - 1))
                }
                Inst::Compute { to, op, args: [a, b, _] } if is_stable(a) && is_stable(to) => {
                    let right = kernel.constant(b).map(|bits| bits as u32);
                    found
                        .sums
                        .extend(right.filter(|_| op == Op::Add).map(|right| (to, (a, right))));
                    (to, bound(op, kernel.ty(a), [a, b].map(|reg| found.greatest(reg)), right))
                }
                _ => return,
            };
            found
                .greatest
                .extend(greatest.filter(|_| is_stable(to)).map(|greatest| (to, greatest)));
        });
        found
    }

    pub fn greatest(&self, reg: Reg) -> u32 {
        self.greatest.get(&reg).copied().unwrap_or(u32::MAX)
    }

    /// `reg` as another and a constant to add.
    pub fn split(&self, reg: Reg) -> (Reg, u32) {
        self.sums.get(&reg).copied().unwrap_or((reg, 0))
    }

    /// If `block` starts by loading a word, and loads the three after it before anything could change them: where to.
    pub fn four_words(&self, kernel: &Kernel, block: &[Stmt]) -> Option<[Reg; 4]> {
        const REACH: usize = 64;
        let Stmt::Inst(Inst::Load { address: first, .. }, _) = &block[0] else { return None };

        let is_harmless = |stmt: &&Stmt| matches!(stmt, Stmt::Inst(inst, _) if inst.is_pure() || inst.memory().is_some_and(|it| it != first.memory));
        let (base, start) = self.split(first.offset);
        let word = |index: u32| {
            block.iter().take(REACH).take_while(is_harmless).find_map(|stmt| match stmt {
                Stmt::Inst(Inst::Load { to, scalar, address }, _) => {
                    let is_there = address.memory == first.memory
                        && self.split(address.offset) == (base, start.wrapping_add(4 * index));
                    (is_there && scalar.size() == 4).then_some(to[0])
                }
                _ => None,
            })
        };
        let four = [word(0)?, word(1)?, word(2)?, word(3)?];
        let is_temporary = |reg: &Reg| !kernel.registers[reg.index()].is_variable;
        (four.iter().chain([&base]).all(is_temporary) && block[0].results() == &four[..1])
            .then_some(four)
    }
}

/// The greatest result, from the greatest operands and the second's value if that is constant.
fn bound(op: Op, ty: Scalar, [a, b]: [u32; 2], right: Option<u32>) -> Option<u32> {
    let is_natural = ty == Scalar::U32 || a <= i32::MAX as u32;
    match op {
        Op::Copy | Op::Convert | Op::Bitcast => Some(a),
        Op::Add => a.checked_add(b),
        Op::Mul => a.checked_mul(b),
        Op::And => Some(a.min(b)),
        Op::Shl => a.checked_mul(1u32.checked_shl(right?)?),
        Op::Shr if is_natural => a.checked_shr(right?),
        Op::Rem if is_natural => {
            right.filter(|&divisor| divisor <= i32::MAX as u32)?.checked_sub(1)
        }
        _ => None,
    }
}
