//! Moves private variables out of memory and into registers.
//!
//! Front ends put every variable in a memory of its own, which makes pointers and references
//! simple. One whose accesses all name whole scalars by a constant offset needs no memory.
//!
//! A first walk finds those memories, and gives each of their scalars a variable register as its
//! *home*. A second turns loads into copies from a home, and stores into copies to it. Variables
//! may be assigned any number of times, so nothing has to be merged where branches meet.

use crate::{Address, Builder, Contents, Inst, MemoryId, Reg, Scalar, Space, for_each_inst};
use rustc_hash::{FxHashMap, FxHashSet};

/// Larger variables stay in memory, where a reset is one instruction.
const MOST_SCALARS: u64 = 256;

/// The scalars of a memory, by byte offset.
type Layout = Vec<(u32, Scalar)>;
/// The registers that replace each memory, by byte offset.
type Homes = FxHashMap<MemoryId, Vec<(u32, Reg)>>;

pub(crate) fn promote(builder: &mut Builder) {
    let mut homes = Homes::default();
    for (memory, layout) in promotable_memories(builder) {
        let registers = layout.into_iter().map(|(offset, ty)| (offset, builder.mutable(ty)));
        homes.insert(memory, registers.collect());
    }
    builder.rewrite(
        |_, inst| inst.memory().is_some_and(|memory| homes.contains_key(&memory)),
        |builder, inst| replace_access(builder, &inst, &homes),
    );
    for variable in &mut builder.kernel.variables {
        if let Some(registers) = homes.get(&variable.memory) {
            variable.registers = Some(registers.clone());
        }
    }
}

/// In order of declaration.
fn promotable_memories(builder: &Builder) -> Vec<(MemoryId, Layout)> {
    let mut candidates: FxHashMap<MemoryId, Layout> = FxHashMap::default();
    let mut pinned = FxHashSet::default();
    for_each_inst(&builder.kernel.body, &mut |inst| {
        let Some(id) = inst.memory().filter(|id| id.pointer().is_none()) else { return };
        let memory = &builder.memories[id.index()];
        if memory.space != Space::Private || memory.ty.scalar_count() > MOST_SCALARS {
            return;
        }
        let layout = candidates.entry(id).or_insert_with(|| memory.ty.scalars());
        if !is_direct(builder, inst, layout) {
            pinned.insert(id);
        }
    });
    candidates.retain(|id, layout| !pinned.contains(id) && !overlaps(layout));
    let mut promotable: Vec<_> = candidates.into_iter().collect();
    promotable.sort_unstable();
    promotable
}

/// Whether `inst` touches only whole scalars of `layout`, and it is known which.
fn is_direct(builder: &Builder, inst: &Inst, layout: &Layout) -> bool {
    match inst {
        Inst::Load { to: regs, scalar, address }
        | Inst::Store { values: regs, scalar, address } => {
            let Some(start) = builder.known(address.offset) else { return false };
            let is_whole = |component: u32| {
                let offset = (start as u32).wrapping_add(component * scalar.size());
                layout.contains(&(offset, *scalar))
            };
            address.subscripts.is_empty() && (0..regs.len() as u32).all(is_whole)
        }
        Inst::Reset(_) => true,
        _ => false,
    }
}

/// The members of a union overlap.
fn overlaps(layout: &Layout) -> bool {
    layout.array_windows().any(|&[(offset, scalar), (next, _)]| offset + scalar.size() > next)
}

fn replace_access(builder: &mut Builder, inst: &Inst, homes: &Homes) {
    match inst {
        Inst::Load { to, address, .. } => {
            for (&to, home) in to.iter().zip(homes_from(builder, address, homes)) {
                builder.assign(to, home);
            }
        }
        Inst::Store { values, address, .. } => {
            for (&value, home) in values.iter().zip(homes_from(builder, address, homes)) {
                builder.assign(home, value);
            }
        }
        Inst::Reset(memory) => {
            for &(_, home) in &homes[memory] {
                if builder.memories[memory.index()].contents == Contents::Unwritten {
                    builder.emit(Inst::Forget { to: home, variable: *memory });
                } else {
                    let zero = builder.like(home, 0.0);
                    builder.assign(home, zero);
                }
            }
        }
        _ => unreachable!("any other access keeps its variable in memory"),
    }
}

/// The homes of the scalar at `address` and of those after it.
fn homes_from<'a>(
    builder: &Builder,
    address: &Address,
    homes: &'a Homes,
) -> impl Iterator<Item = Reg> + use<'a> {
    let start = builder.known(address.offset).expect("a direct access has a constant offset");
    let registers = homes[&address.memory].iter();
    registers.filter(move |(offset, _)| *offset >= start as u32).map(|(_, home)| *home)
}

#[cfg(test)]
mod tests {
    use crate::testing::{WORD, start};
    use crate::{Builder, Contents, Place, Reg, Scalar, Type, print};
    use expect_test::{Expect, expect};

    /// Declares `pair`, an array of two words, and stores to the part of it that `choose` gives.
    fn check(
        contents: Contents,
        choose: impl FnOnce(&mut Builder, Place, Reg) -> Place,
        expected: Expect,
    ) {
        let (mut builder, lane) = start();
        let pair = builder.local("pair", &Type::array(WORD, 2, 4), contents);
        let part = choose(&mut builder, pair, lane);
        builder.store(&part, &[lane]);
        builder.load(&part);
        let (memories, kernel) = builder.finish();
        expected.assert_eq(&print::body(&kernel, &memories));
    }

    fn element(builder: &mut Builder, pair: Place, index: Reg) -> Place {
        Place { address: builder.indexed(&pair.address, index, 4, 2), ty: WORD }
    }

    fn constant_element(index: u32) -> impl FnOnce(&mut Builder, Place, Reg) -> Place {
        move |builder, pair, _| {
            let index = builder.u32(index);
            element(builder, pair, index)
        }
    }

    #[test]
    fn constant_indices_become_registers() {
        check(
            Contents::Zeros,
            constant_element(1),
            expect![[r#"
                %0: u32 = lane_index
                $5: u32 = copy 0u32
                $6: u32 = copy 0u32
                $6: u32 = copy %0
                %4: u32 = copy $6
            "#]],
        );
    }

    #[test]
    fn a_variable_without_a_value_is_forgotten() {
        check(
            Contents::Unwritten,
            constant_element(0),
            expect![[r#"
                %0: u32 = lane_index
                $4: u32 = forget @pair
                $5: u32 = forget @pair
                $4: u32 = copy %0
                %3: u32 = copy $4
            "#]],
        );
    }

    #[test]
    fn a_computed_index_keeps_the_memory() {
        check(
            Contents::Zeros,
            element,
            expect![[r#"
                %0: u32 = lane_index
                reset @pair
                %3: u32 = mul %0, 4u32
                store.u32 @pair[%3] (index %0 < 2), %0
                %4: u32 = load.u32 @pair[%3] (index %0 < 2)
            "#]],
        );
    }

    #[test]
    fn an_index_out_of_bounds_keeps_the_memory() {
        check(
            Contents::Zeros,
            constant_element(2),
            expect![[r#"
                %0: u32 = lane_index
                reset @pair
                store.u32 @pair[8u32] (index 2u32 < 2), %0
                %5: u32 = load.u32 @pair[8u32] (index 2u32 < 2)
            "#]],
        );
    }

    #[test]
    fn part_of_a_scalar_keeps_the_memory() {
        let first_byte = |_: &mut Builder, pair, _| Place { ty: Type::Scalar(Scalar::U8), ..pair };
        check(
            Contents::Zeros,
            first_byte,
            expect![[r#"
                %0: u32 = lane_index
                reset @pair
                store.u8 @pair[0u32], %0
                %2: u32 = load.u8 @pair[0u32]
            "#]],
        );
    }
}
