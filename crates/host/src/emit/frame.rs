//! A function's frame: the variables that need an address, and room for what a suspension saves.

use super::shared::{RESUMING, STACK_POINTER, STATE};
use super::{Emitter, OwnLocals};
use crate::image::{ENTRY_ADDRESS, ENTRY_BYTES, ENTRY_SIZE, ENTRY_VARIABLE};
use crate::image::{STACK_BYTES, STACK_NUMBERS, STACK_SLOT, variable_word};
use crate::plan::Locals;
use crate::site::SiteKind;
use ir::host::{Callee, Function, HostProgram};
use ir::{Builtin, Inst, MemoryId, Scalar, Space, any_inst, for_each_inst};
use std::collections::{BTreeMap, BTreeSet};
use wasm::scalar::{self, at};
use wasm_encoder::{BlockType, MemArg, ValType};

/// A saved local has this many bytes, and so has `resume`, which comes first.
const SAVED_BYTES: u32 = 8;

pub(super) struct Frame {
    /// A whole number of slots. It may be more than the stack has.
    bytes: u64,
    offsets: BTreeMap<MemoryId, u32>,
    /// The variables that a pointer is made to, which need an entry in the table.
    numbered: BTreeSet<MemoryId>,
    /// Each saved local, with a scalar of its type, in the frame's order.
    saved: Vec<(u32, Scalar)>,
}

impl Frame {
    pub fn lay_out(program: &HostProgram, function: &Function, locals: &Locals) -> Frame {
        let mut saved = vec![(OwnLocals::after(locals).resume, Scalar::U32)];
        for (index, local) in (0..).zip(&locals.all).filter(|(_, local)| local.is_saved) {
            saved.push((index, scalar_like(local.ty)));
        }

        let in_slots = |bytes: u32| u64::from(bytes.max(1)).next_multiple_of(STACK_SLOT.into());
        let mut bytes = in_slots(SAVED_BYTES * saved.len() as u32);
        let mut offsets = BTreeMap::new();
        for id in function.code.memories() {
            let memory = &program.memories[id.index()];
            if memory.space == Space::Private {
                // The code of a frame that does not fit is never reached.
                offsets.insert(id, bytes.min(STACK_BYTES.into()) as u32);
                bytes += in_slots(memory.size);
            }
        }

        let mut numbered = BTreeSet::new();
        for_each_inst(&function.code.body, &mut |inst| {
            if let Inst::Builtin { builtin: Builtin::NumberOf(memory), .. } = inst
                && offsets.contains_key(memory)
            {
                numbered.insert(*memory);
            }
        });
        Frame { bytes, offsets, numbered, saved }
    }

    /// `None` for a global.
    pub fn offset_of(&self, memory: MemoryId) -> Option<u32> {
        self.offsets.get(&memory).copied()
    }
}

fn scalar_like(ty: ValType) -> Scalar {
    match ty {
        ValType::F32 => Scalar::F32,
        ValType::F64 => Scalar::F64,
        ValType::I64 => Scalar::U64,
        _ => Scalar::U32,
    }
}

impl Emitter<'_> {
    fn has_frame(&self) -> bool {
        !self.frame.offsets.is_empty() || self.suspending.count_in(&self.function.code.body) > 0
    }

    pub(super) fn enter(&mut self, may_suspend: bool) {
        if self.has_frame() {
            self.take_frame();
        }
        if may_suspend {
            self.code().global_get(STATE).i32_const(RESUMING).i32_eq().if_(BlockType::Empty);
            self.load_locals();
            self.code().else_();
        }
        for memory in self.frame.numbered.clone() {
            self.open_entry(memory);
        }
        // A recursion can run for ever without a loop.
        let calls_on = |inst: &Inst| matches!(inst, Inst::Call { callee: Callee::Function(_), .. });
        if any_inst(&self.function.code.body, calls_on) {
            self.spend_budget(1, false);
        }
        if may_suspend {
            self.code().end();
        }
    }

    fn take_frame(&mut self) {
        let frame = self.own.frame;
        let bytes = self.frame.bytes.min((STACK_BYTES + STACK_SLOT).into()) as i32;
        let stack_end = (self.image.stack + STACK_BYTES) as i32;
        let site = self.site(SiteKind::Frame { bytes: self.frame.bytes });
        self.code().global_get(STACK_POINTER).local_tee(frame).i32_const(bytes).i32_add();
        self.code().global_set(STACK_POINTER);
        self.code().global_get(STACK_POINTER).i32_const(stack_end).i32_gt_u();
        self.fault_if(site);
    }

    pub(super) fn leave(&mut self) {
        // A pointer that outlives its variable finds no bytes.
        for memory in self.frame.numbered.clone() {
            let size = self.push_entry_word(memory, ENTRY_SIZE);
            self.code().i32_const(0).i32_store(size);
        }
        if self.has_frame() {
            let frame = self.own.frame;
            self.code().local_get(frame).global_set(STACK_POINTER);
        }
    }

    pub(super) fn push_number(&mut self, memory: MemoryId) {
        let Some(offset) = self.frame.offset_of(memory) else {
            let number = self.image.globals[&memory].number;
            self.code().i32_const(number as i32);
            return;
        };
        let frame = self.own.frame;
        let first = STACK_NUMBERS.start + offset / STACK_SLOT;
        let before_stack = self.image.stack / STACK_SLOT;
        self.code().local_get(frame).i32_const(STACK_SLOT.ilog2() as i32).i32_shr_u();
        self.code().i32_const(first.wrapping_sub(before_stack) as i32).i32_add();
    }

    /// Pushes the computed part of the address of a word in a variable's entry, and gives the rest.
    fn push_entry_word(&mut self, memory: MemoryId, word: u32) -> MemArg {
        self.push_number(memory);
        self.code().i32_const(ENTRY_BYTES as i32).i32_mul();
        at(self.image.table + word)
    }

    fn open_entry(&mut self, memory: MemoryId) {
        let frame = self.own.frame;
        let offset = self.frame.offsets[&memory];
        let size = self.program.memories[memory.index()].size;
        let place = self.push_entry_word(memory, ENTRY_ADDRESS);
        self.code().local_get(frame).i32_const(offset as i32).i32_add().i32_store(place);
        for (word, value) in [(ENTRY_SIZE, size), (ENTRY_VARIABLE, variable_word(memory))] {
            let place = self.push_entry_word(memory, word);
            self.code().i32_const(value as i32).i32_store(place);
        }
    }

    pub(super) fn save_locals(&mut self) {
        let frame = self.own.frame;
        for (slot, (local, ty)) in (0..).zip(self.frame.saved.clone()) {
            self.code().local_get(frame).local_get(local);
            scalar::store(&mut self.code(), ty, at(SAVED_BYTES * slot));
        }
    }

    fn load_locals(&mut self) {
        let frame = self.own.frame;
        for (slot, (local, ty)) in (0..).zip(self.frame.saved.clone()) {
            self.code().local_get(frame);
            scalar::load(&mut self.code(), ty, at(SAVED_BYTES * slot));
            self.code().local_set(local);
        }
    }
}
