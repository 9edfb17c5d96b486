//! Turns accesses through pointers into accesses of named memories.
//!
//! A pointer is two registers: an offset, and a number that stands for its memory. Where the
//! lowerer does not know that number, the access goes [through](MemoryId::through) its register.
//! No GPU language can do that, so this pass removes it in two stages:
//!
//! 1. [`Reach`] finds which memories' numbers can get into each register. Numbers start as
//!    constants, and travel by copies, selections, shuffles, stores and loads. The kernels are
//!    walked again and again, in no regard of control flow, until no set grows.
//! 2. An access with one possible memory is aimed at it. With several, it becomes a branch for
//!    each, which compares the number. With none, the pointer is null, and it is out of bounds.

use ir::{Address, Builder, Contents, Inst, Kernel, Memory, MemoryId, Op, Reg, Scalar, Space};
use ir::{Type, for_each_inst};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Far from any value that a kernel is likely to compute with.
const FIRST_NUMBER: u32 = 0x5A00_0000;

pub fn number(memory: MemoryId) -> u32 {
    FIRST_NUMBER + memory.0
}

pub fn numbered(bits: u64, memories: &[Memory]) -> Option<MemoryId> {
    let index = bits.checked_sub(FIRST_NUMBER.into())?;
    (index < memories.len() as u64).then_some(MemoryId(index as u32))
}

/// Resolves the pointers of kernels that share `memories`, and finishes each.
pub fn resolve(mut memories: Vec<Memory>, kernels: Vec<Kernel>) -> (Vec<Memory>, Vec<Kernel>) {
    let reach = Reach::of(&kernels, &memories);
    let mut finished = vec![];
    for (position, kernel) in kernels.into_iter().enumerate() {
        let (mut builder, body) = Builder::reopen(memories, kernel);
        builder.kernel.body = body;
        builder.rewrite(
            |_, inst| pointer_of(inst).is_some(),
            |builder, inst| {
                let pointer = pointer_of(&inst).expect("only such accesses are rewritten");
                let within =
                    Within { position, kernel: &builder.kernel, memories: &builder.memories };
                let targets = reach.held(within, pointer);
                dispatch(builder, &inst, pointer, targets);
            },
        );
        let kernel;
        (memories, kernel) = builder.finish();
        finished.push(kernel);
    }
    (memories, finished)
}

fn pointer_of(inst: &Inst) -> Option<Reg> {
    inst.memory()?.pointer()
}

type Targets = BTreeSet<MemoryId>;

/// The kernel that a register belongs to.
#[derive(Clone, Copy)]
struct Within<'a> {
    position: usize,
    kernel: &'a Kernel,
    memories: &'a [Memory],
}

/// The memories whose numbers each register and each word of memory may hold.
#[derive(Default)]
struct Reach {
    /// By the kernel's position, and register.
    registers: FxHashMap<(usize, Reg), Targets>,
    /// By memory, then by offset where that is constant.
    cells: FxHashMap<MemoryId, FxHashMap<Option<u32>, Targets>>,
    has_grown: bool,
}

/// Whether `targets` gained any.
fn grow(targets: &mut Targets, more: &Targets) -> bool {
    let before = targets.len();
    targets.extend(more);
    targets.len() > before
}

impl Reach {
    fn of(kernels: &[Kernel], memories: &[Memory]) -> Reach {
        let mut reach = Reach { has_grown: true, ..Reach::default() };
        while std::mem::take(&mut reach.has_grown) {
            for (position, kernel) in kernels.iter().enumerate() {
                let within = Within { position, kernel, memories };
                for_each_inst(&kernel.body, &mut |inst| reach.follow(within, inst));
            }
        }
        reach
    }

    fn held(&self, within: Within, reg: Reg) -> Targets {
        match within.kernel.constant(reg) {
            Some(bits) => numbered(bits, within.memories).into_iter().collect(),
            None => self.registers.get(&(within.position, reg)).cloned().unwrap_or_default(),
        }
    }

    fn give(&mut self, within: Within, reg: Reg, targets: &Targets) {
        if !targets.is_empty() {
            let held = self.registers.entry((within.position, reg)).or_default();
            self.has_grown |= grow(held, targets);
        }
    }

    fn follow(&mut self, within: Within, inst: &Inst) {
        match inst {
            Inst::Compute { to, op: Op::Copy | Op::Select, args: [first, second, _] } => {
                self.give(within, *to, &self.held(within, *first));
                self.give(within, *to, &self.held(within, *second));
            }
            Inst::Collective { to, value, .. } => {
                self.give(within, *to, &self.held(within, *value));
            }
            Inst::Load { to, scalar: Scalar::U32, address } => {
                for (word, &reg) in (0..).zip(to) {
                    let loaded = self.loaded(within, address, word);
                    self.give(within, reg, &loaded);
                }
            }
            Inst::Store { values, scalar: Scalar::U32, address } => {
                for (word, &reg) in (0..).zip(values) {
                    self.store(within, address, word, &self.held(within, reg));
                }
            }
            _ => {}
        }
    }

    fn memories_at(&self, within: Within, address: &Address) -> Targets {
        match address.memory.pointer() {
            Some(pointer) => self.held(within, pointer),
            None => Targets::from([address.memory]),
        }
    }

    fn loaded(&self, within: Within, address: &Address, word: u32) -> Targets {
        let offset = known_offset(within, address, word);
        let mut loaded = Targets::new();
        for memory in self.memories_at(within, address) {
            for (stored_at, stored) in self.cells.get(&memory).into_iter().flatten() {
                if offset.is_none() || stored_at.is_none() || offset == *stored_at {
                    loaded.extend(stored);
                }
            }
        }
        loaded
    }

    fn store(&mut self, within: Within, address: &Address, word: u32, stored: &Targets) {
        if stored.is_empty() {
            return;
        }
        let offset = known_offset(within, address, word);
        for memory in self.memories_at(within, address) {
            let cell = self.cells.entry(memory).or_default().entry(offset).or_default();
            self.has_grown |= grow(cell, stored);
        }
    }
}

/// That of the `word`th word at `address`.
fn known_offset(within: Within, address: &Address, word: u32) -> Option<u32> {
    let start = within.kernel.constant(address.offset)?;
    Some((start as u32).wrapping_add(4 * word))
}

/// Appends `inst` for whichever of `targets` has the number in `pointer`.
fn dispatch(builder: &mut Builder, inst: &Inst, pointer: Reg, mut targets: Targets) {
    if targets.is_empty() {
        // Every access to a memory of no bytes is out of bounds.
        let no_bytes = Type::array(Type::Scalar(Scalar::U8), 0, 1);
        targets.insert(builder.memory("", &no_bytes, Space::Private, Contents::Zeros));
    }
    if let (Some(&only), 1) = (targets.first(), targets.len()) {
        return builder.emit(aimed(inst, only));
    }

    let mut joined = vec![];
    for &result in inst.results() {
        joined.push(builder.mutable(builder.ty(result)));
    }
    for &variable in &joined {
        let zero = builder.like(variable, 0.0);
        builder.assign(variable, zero);
    }
    for target in targets {
        let is_target = builder.with(Op::Eq, pointer, number(target));
        builder.when(is_target, |builder| {
            let mut access = aimed(inst, target);
            for result in access.results_mut() {
                *result = builder.temporary(builder.ty(*result));
            }
            builder.emit(access.clone());
            for (&variable, &result) in joined.iter().zip(access.results()) {
                builder.assign(variable, result);
            }
        });
    }
    for (&result, variable) in inst.results().iter().zip(joined) {
        builder.assign(result, variable);
    }
}

fn aimed(inst: &Inst, memory: MemoryId) -> Inst {
    let mut inst = inst.clone();
    if let Some(address) = inst.address_mut() {
        address.memory = memory;
    }
    inst
}

#[cfg(test)]
mod tests {
    use crate::testing;
    use base::language::Language;
    use expect_test::{Expect, expect};

    /// Shows the branches and the accesses of a kernel that has the shared arrays `a` and `b`.
    fn check(body: &str, expected: Expect) {
        let body = format!("__shared__ int a[4], b[4]; {body}");
        let listing = testing::listing(&testing::kernel(Language::Cuda, "", &body));
        let is_shown = |line: &&str| line.contains(['@', '{', '}']) && !line.contains("forget");
        expected.assert_eq(&listing.lines().filter(is_shown).collect::<Vec<_>>().join("\n"));
    }

    #[test]
    fn a_pointer_with_one_memory_is_aimed_at_it() {
        check(
            "int *p = a; while (*p) p++;",
            expect![[r#"
            loop '1 {
                %6: i32 = load.i32 @a[%4]
                if %8 {
                } else {
                }
            }"#]],
        );
    }

    #[test]
    fn one_with_several_becomes_a_branch_for_each() {
        check(
            "int *p = threadIdx.x ? a : b; *p = 1;",
            expect![[r#"
            if %14 {
                store.i32 @a[%12], 1i32
            }
            if %15 {
                store.i32 @b[%12], 1i32
            }"#]],
        );
        check(
            "int *p = a, *q = b; for (;;) { swap(p, q); out[0] = *p; }",
            expect![[r#"
            loop '1 {
                if %14 {
                    %15: i32 = load.i32 @a[%9]
                }
                if %16 {
                    %17: i32 = load.i32 @b[%9]
                }
                store.i32 @out[0u32], %11
            }"#]],
        );
    }

    #[test]
    fn numbers_travel_through_memory() {
        check(
            "int *all[] = {a, b, out}; *all[threadIdx.x] = 1;",
            expect![[r#"
            store.u32 @all[0u32], 0u32
            store.u32 @all[4u32], 1509949442u32
            store.u32 @all[8u32], 0u32
            store.u32 @all[12u32], 1509949443u32
            store.u32 @all[16u32], 0u32
            store.u32 @all[20u32], 1509949440u32
            %14: u32 = load.u32 @all[%13] (index %11 < 3)
            %16: u32 = load.u32 @all[%15] (index %11 < 3)
            if %17 {
                store.i32 @out[%14], 1i32
            }
            if %18 {
                store.i32 @a[%14], 1i32
            }
            if %19 {
                store.i32 @b[%14], 1i32
            }"#]],
        );
    }

    #[test]
    fn a_constant_offset_tells_two_cells_apart() {
        check(
            "__shared__ int *all[2]; all[0] = a; all[1] = b; *all[1] = 1;",
            expect!["store.i32 @b[%10], 1i32"],
        );
    }

    #[test]
    fn a_null_pointer_reaches_a_memory_of_no_bytes() {
        check("int *p = nullptr; *p = 1;", expect!["store.i32 @.5[0u32], 1i32"]);
    }
}
