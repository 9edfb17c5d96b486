//! Turns accesses through pointers into accesses of named memories.
//!
//! A pointer is two registers: an offset, and a number that stands for its memory. Where the lowerer does not know that
//! number, it leaves the register in the access in place of a memory. This finds which numbers can reach each such
//! register, and branches between them where there are several.

use ir::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

const FIRST_NUMBER: u32 = 0x5A00_0000;
const INDIRECT: u32 = 1 << 31;

pub fn number(memory: MemoryId) -> u32 {
    FIRST_NUMBER + memory.0
}

pub fn numbered(bits: u64, memories: &[Memory]) -> Option<MemoryId> {
    bits.checked_sub(FIRST_NUMBER.into())
        .filter(|&index| index < memories.len() as u64)
        .map(|index| MemoryId(index as u32))
}

/// The memory whose number is in `reg`.
pub fn indirect(reg: Reg) -> MemoryId {
    MemoryId(INDIRECT | reg.0)
}

pub fn register_of(memory: MemoryId) -> Option<Reg> {
    memory.0.checked_sub(INDIRECT).map(Reg)
}

type Targets = BTreeSet<MemoryId>;

#[derive(Default)]
struct Reach {
    /// By kernel and register.
    registers: FxHashMap<(usize, Reg), Targets>,
    /// By memory, then by offset where that is constant.
    cells: FxHashMap<MemoryId, FxHashMap<Option<u32>, Targets>>,
    has_grown: bool,
}

fn grow(targets: &mut Targets, more: Targets) -> bool {
    let before = targets.len();
    targets.extend(more);
    targets.len() > before
}

impl Reach {
    fn held(&self, (index, kernel): (usize, &Kernel), reg: Reg, memories: &[Memory]) -> Targets {
        match kernel.constant(reg) {
            Some(bits) => numbered(bits, memories).into_iter().collect(),
            None => self.registers.get(&(index, reg)).cloned().unwrap_or_default(),
        }
    }

    fn inst(&mut self, within: (usize, &Kernel), inst: &Inst, memories: &[Memory]) {
        let mut incoming = vec![];
        match inst {
            Inst::Compute { op: Op::Copy | Op::Select, args, .. } => incoming
                .push(args[..2].iter().flat_map(|&arg| self.held(within, arg, memories)).collect()),
            Inst::Collective { value, .. } => incoming.push(self.held(within, *value, memories)),
            Inst::Load { to: regs, scalar: Scalar::U32, address }
            | Inst::Store { values: regs, scalar: Scalar::U32, address } => {
                let targets = register_of(address.memory)
                    .map_or([address.memory].into(), |reg| self.held(within, reg, memories));
                for (step, &reg) in (0..).step_by(4).zip(regs) {
                    let (offset, stored) = (
                        within
                            .1
                            .constant(address.offset)
                            .map(|start| (start as u32).wrapping_add(step)),
                        self.held(within, reg, memories),
                    );
                    if matches!(inst, Inst::Load { .. }) {
                        let cells =
                            targets.iter().filter_map(|target| self.cells.get(target)).flatten();
                        incoming.push(
                            cells
                                .filter(|(at, _)| at.zip(offset).is_none_or(|(a, b)| a == b))
                                .flat_map(|(_, held)| held.clone())
                                .collect(),
                        );
                    } else if !stored.is_empty() {
                        for &target in &targets {
                            self.has_grown |= grow(
                                self.cells.entry(target).or_default().entry(offset).or_default(),
                                stored.clone(),
                            );
                        }
                    }
                }
            }
            _ => {}
        }
        for (&to, targets) in
            inst.results().iter().zip(incoming).filter(|(_, targets)| !Targets::is_empty(targets))
        {
            self.has_grown |= grow(self.registers.entry((within.0, to)).or_default(), targets);
        }
    }
}

/// Resolves the pointers of kernels that share `memories`, and finishes each.
pub fn resolve(mut memories: Vec<Memory>, kernels: Vec<Kernel>) -> (Vec<Memory>, Vec<Kernel>) {
    let mut reach = Reach { has_grown: true, ..Reach::default() };
    while std::mem::take(&mut reach.has_grown) {
        kernels.iter().enumerate().for_each(|within| {
            for_each_inst(&within.1.body, &mut |inst| reach.inst(within, inst, &memories))
        });
    }
    let mut finished = vec![];
    for (index, kernel) in kernels.into_iter().enumerate() {
        let (mut b, mut body) = Builder::reopen(memories, kernel);
        for_each_block_mut(&mut body, &mut |block| {
            b.open();
            for stmt in block.drain(..) {
                match &stmt {
                    Stmt::Inst(inst, span)
                        if let Some(reg) = inst.memory().and_then(register_of) =>
                    {
                        let targets = reach.held((index, &b.kernel), reg, &b.memories);
                        b.span = *span;
                        dispatch(&mut b, inst, reg, targets.into_iter().collect());
                    }
                    _ => b.push(stmt),
                }
            }
            *block = b.close();
        });
        b.kernel.body = body;
        let kernel;
        (memories, kernel) = b.finish();
        finished.push(kernel);
    }
    (memories, finished)
}

fn dispatch(b: &mut Builder, inst: &Inst, pointer: Reg, mut targets: Vec<MemoryId>) {
    if targets.is_empty() {
        // Every access to a memory of no bytes is out of bounds.
        targets.push(b.memory(
            "",
            &Type::array(Type::Scalar(Scalar::U8), 0, 1),
            Space::Private,
            Contents::Zeros,
        ));
    }
    let aimed = |memory: MemoryId| {
        let mut inst = inst.clone();
        inst.address_mut().into_iter().for_each(|address| address.memory = memory);
        inst
    };
    if let [only] = targets[..] {
        return b.emit(aimed(only));
    }
    let joined: Vec<Reg> = inst.results().iter().map(|&reg| b.mutable(b.ty(reg))).collect();
    for &reg in &joined {
        let zero = b.like(reg, 0.0);
        b.assign(reg, zero);
    }
    for target in targets {
        let is_it = b.with(Op::Eq, pointer, number(target));
        b.when(is_it, |b| {
            let (mut inst, own) = (
                aimed(target),
                joined.iter().map(|&reg| b.temporary(b.ty(reg))).collect::<Vec<_>>(),
            );
            inst.results_mut().copy_from_slice(&own);
            b.emit(inst);
            joined.iter().zip(own).for_each(|(&variable, value)| b.assign(variable, value));
        });
    }
    inst.results().iter().zip(joined).for_each(|(&to, variable)| b.assign(to, variable));
}
