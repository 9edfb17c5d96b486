//! Loads and stores, each checked against the bounds of its variable or allocation.

use super::shared::{Shared, find_entry};
use super::{Emitter, OwnLocals};
use crate::image::{ENTRY_ADDRESS, ENTRY_SIZE};
use crate::site::SiteKind;
use ir::{Address, Contents, MemoryId, Reg, Scalar};
use wasm::Scalars;
use wasm::scalar::{self, at};
use wasm_encoder::BlockType;

impl Emitter<'_> {
    pub(super) fn load(&mut self, results: &[Reg], scalar: Scalar, address: &Address) {
        let local = self.own.address;
        let start = self.locate(address, scalar.size() * results.len() as u32, false);
        for (component, &result) in (0..).zip(results) {
            self.code().local_get(local);
            scalar::load(&mut self.code(), scalar, at(start + component * scalar.size()));
            self.set(result);
        }
    }

    pub(super) fn store(&mut self, values: &[Reg], scalar: Scalar, address: &Address) {
        let local = self.own.address;
        let start = self.locate(address, scalar.size() * values.len() as u32, true);
        for (component, &value) in (0..).zip(values) {
            self.code().local_get(local);
            self.push_operand(value);
            scalar::store(&mut self.code(), scalar, at(start + component * scalar.size()));
        }
    }

    /// A variable without a value keeps what the stack held, as on a real processor.
    pub(super) fn reset(&mut self, id: MemoryId) {
        let memory = &self.program.memories[id.index()];
        if let Some(offset) =
            self.frame.offset_of(id).filter(|_| memory.contents == Contents::Zeros)
        {
            let (frame, size) = (self.own.frame, memory.size);
            self.code().local_get(frame).i32_const(offset as i32).i32_add();
            self.code().i32_const(0).i32_const(size as i32).memory_fill(0);
        }
    }

    /// Faults unless `bytes` bytes at `address` are there to touch. They then start at the sum of
    /// the `address` local and the constant that is returned.
    fn locate(&mut self, address: &Address, bytes: u32, writes: bool) -> u32 {
        match address.memory.pointer() {
            Some(number) => self.locate_through(number, address.offset, bytes, writes),
            None => self.locate_in(address.memory, address.offset, bytes, writes),
        }
    }

    fn locate_through(&mut self, number: Reg, offset: Reg, bytes: u32, writes: bool) -> u32 {
        let local = self.own.address;
        let table = self.image.table;
        self.push_end(offset, bytes);
        self.push_operand(number);
        find_entry(&mut self.code());
        self.code().local_tee(local).i64_load32_u(at(table + ENTRY_SIZE));
        self.fault_if_past(
            Some(number),
            offset,
            bytes,
            SiteKind::Access { writes, variable: None },
        );

        self.code().local_get(local).i32_load(at(table + ENTRY_ADDRESS));
        self.push_operand(offset);
        self.code().i32_add().local_set(local);
        0
    }

    fn locate_in(&mut self, id: MemoryId, offset: Reg, bytes: u32, writes: bool) -> u32 {
        let OwnLocals { frame, address: local, .. } = self.own;
        let size = self.program.memories[id.index()].size;
        let is_inside = |known: u64| known + u64::from(bytes) <= size.into();
        if !self.constant_of(offset).is_some_and(is_inside) {
            self.push_end(offset, bytes);
            self.code().i64_const(size.into());
            self.fault_if_past(
                None,
                offset,
                bytes,
                SiteKind::Access { writes, variable: Some(id) },
            );
        }

        self.push_operand(offset);
        let start = match self.frame.offset_of(id) {
            Some(in_frame) => {
                self.code().local_get(frame).i32_add();
                in_frame
            }
            None => self.image.globals[&id].address,
        };
        self.code().local_set(local);
        start
    }

    /// In 64 bits, so that a negative offset cannot wrap round.
    fn push_end(&mut self, offset: Reg, bytes: u32) {
        self.push_operand(offset);
        self.code().i64_extend_i32_u().i64_const(bytes.into()).i64_add();
    }

    /// Takes an access's end and its memory's size from the stack.
    fn fault_if_past(&mut self, number: Option<Reg>, offset: Reg, bytes: u32, kind: SiteKind) {
        let site = self.site(kind);
        self.code().i64_gt_u().if_(BlockType::Empty).i32_const(site);
        match number {
            Some(number) => self.push_operand(number),
            None => _ = self.code().i32_const(0),
        }
        self.push_operand(offset);
        self.code().i32_const(bytes as i32).call(Shared::Fault.index()).unreachable().end();
    }
}
