//! Moves private variables out of memory and into registers.
//!
//! Front ends put every variable in a memory of its own, which makes pointers and references simple. One whose
//! accesses all name a whole scalar by a constant offset needs no memory.

use super::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// Larger variables stay in memory, where a reset is one instruction.
const MOST_SCALARS: u64 = 256;

pub(super) fn promote(builder: &mut Builder) {
    let mut body = std::mem::take(&mut builder.kernel.body);
    let homes = choose_registers(builder, &body);
    for_each_block_mut(&mut body, &mut |block| {
        builder.open();
        for stmt in block.drain(..) {
            match &stmt {
                Stmt::Inst(inst, span)
                    if inst.memory().is_some_and(|memory| homes.contains_key(&memory)) =>
                {
                    builder.span = *span;
                    rewrite(builder, inst, &homes);
                }
                _ => builder.push(stmt),
            }
        }
        *block = builder.close();
    });
    builder.kernel.body = body;
    for variable in &mut builder.kernel.variables {
        variable.registers = homes.get(&variable.memory).cloned().or(variable.registers.take());
    }
}

type Homes = FxHashMap<MemoryId, Vec<(u32, Reg)>>;

fn choose_registers(builder: &mut Builder, body: &Block) -> Homes {
    let mut layouts: FxHashMap<MemoryId, Vec<(u32, Scalar)>> = FxHashMap::default();
    let mut pinned = FxHashSet::default();
    for_each_inst(body, &mut |inst| {
        let Some(id) = inst.memory() else { return };
        let memory = &builder.memories[id.index()];
        if memory.space != Space::Private || memory.ty.scalar_count() > MOST_SCALARS {
            return;
        }
        let layout = layouts.entry(id).or_insert_with(|| memory.ty.scalars());
        let direct = match inst {
            Inst::Load { to: regs, scalar, address }
            | Inst::Store { values: regs, scalar, address } => {
                let whole = |start: u64| {
                    (0..regs.len() as u32).all(|i| {
                        layout.contains(&((start as u32).wrapping_add(i * scalar.size()), *scalar))
                    })
                };
                address.subscripts.is_empty() && builder.known(address.offset).is_some_and(whole)
            }
            Inst::Reset(_) => true,
            _ => false,
        };
        // The members of a union overlap.
        let overlaps = layout.windows(2).any(|pair| pair[0].0 + pair[0].1.size() > pair[1].0);
        if !direct || overlaps {
            pinned.insert(id);
        }
    });
    let mut chosen: Vec<_> = layouts.into_iter().filter(|(id, _)| !pinned.contains(id)).collect();
    chosen.sort_unstable();
    let mut registers = |layout: Vec<(u32, Scalar)>| {
        layout.iter().map(|&(at, ty)| (at, builder.mutable(ty))).collect()
    };
    chosen.into_iter().map(|(id, layout)| (id, registers(layout))).collect()
}

fn rewrite(builder: &mut Builder, inst: &Inst, homes: &Homes) {
    let from = |builder: &Builder, address: &Address| {
        let start = builder.known(address.offset).unwrap_or(0) as u32;
        homes[&address.memory]
            .iter()
            .filter(move |(offset, _)| *offset >= start)
            .map(|(_, reg)| *reg)
    };
    match inst {
        Inst::Load { to, address, .. } => {
            to.iter().zip(from(builder, address)).for_each(|(&to, home)| builder.assign(to, home));
        }
        Inst::Store { values, address, .. } => {
            values
                .iter()
                .zip(from(builder, address))
                .for_each(|(&value, home)| builder.assign(home, value));
        }
        Inst::Reset(memory) => {
            for &(_, to) in &homes[memory] {
                if builder.memories[memory.index()].contents == Contents::Unwritten {
                    builder.emit(Inst::Forget { to, variable: *memory });
                } else {
                    let zero = builder.like(to, 0.0);
                    builder.assign(to, zero);
                }
            }
        }
        _ => {}
    }
}
