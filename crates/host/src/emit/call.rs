//! Calls: of the program's functions, and of the world outside.

use super::shared::{RUNNING, STATE, Shared, function_index};
use super::{Emitter, Target};
use crate::image::control;
use crate::site::SiteKind;
use ir::Reg;
use ir::host::Callee;
use wasm::Scalars;
use wasm::scalar::{self, at};
use wasm_encoder::BlockType;

/// A request takes about as long as this many passes of a short loop.
const REQUEST_COST: i64 = 2000;
/// And a pass about as long as copying this many bytes.
const BYTES_PER_PASS: i64 = 16;

impl Emitter<'_> {
    pub(super) fn call(&mut self, results: &[Reg], callee: Callee, arguments: &[Reg]) {
        match (callee, arguments) {
            (Callee::Function(position), _) => self.call_function(results, position, arguments),
            (Callee::Service(_) | Callee::Launch(_), _) => self.request(results, callee, arguments),
            (Callee::CopyBytes, &[to, from, bytes]) => {
                self.push_located(to, bytes, true);
                self.push_located(from, bytes, false);
                self.push_length(bytes);
                self.code().memory_copy(0, 0);
            }
            (Callee::FillBytes, &[to, byte, bytes]) => {
                self.push_located(to, bytes, true);
                self.push_operand(byte);
                self.push_length(bytes);
                self.code().memory_fill(0);
            }
            _ => unreachable!("the library gives these three arguments"),
        }
    }

    fn push_bits(&mut self, reg: Reg) {
        let ty = self.type_of(reg);
        self.push_operand(reg);
        scalar::to_bits(&mut self.code(), ty);
    }

    fn push_located(&mut self, pointer: Reg, bytes: Reg, writes: bool) {
        let site = self.site(SiteKind::Access { writes, variable: None });
        self.code().i32_const(site);
        self.push_operand(pointer);
        self.push_bits(bytes);
        self.code().call(Shared::Locate.index());
    }

    /// Pushes the length of a copy or a fill, and charges for it.
    fn push_length(&mut self, bytes: Reg) {
        self.push_bits(bytes);
        self.code().i64_const(BYTES_PER_PASS).i64_div_u();
        self.charge();
        self.push_bits(bytes);
        self.code().i32_wrap_i64();
    }

    /// Leaves word of a call that the learner wrote.
    fn note_call(&mut self) {
        if !self.span.is_empty() {
            let site = self.site(SiteKind::Call);
            self.set_control_word(control::CALL_SITE, site);
        }
    }

    /// Leaves the function, to come back to the call that is being emitted.
    fn suspend(&mut self) {
        self.suspensions += 1;
        let (number, resume) = (self.suspensions, self.own.resume);
        self.code().i32_const(number as i32).local_set(resume);
        self.branch_to(Target::Suspend);
    }

    fn call_function(&mut self, results: &[Reg], position: usize, arguments: &[Reg]) {
        self.note_call();
        self.push_operands(arguments);
        self.code().call(function_index(position));
        for &result in results.iter().rev() {
            self.set(result);
        }
        if self.suspending.includes(position) {
            let resume = self.own.resume;
            self.open(Target::Other).global_get(STATE).if_(BlockType::Empty);
            self.suspend();
            self.close();
            self.code().i32_const(0).local_set(resume);
        }
    }

    fn request(&mut self, results: &[Reg], callee: Callee, arguments: &[Reg]) {
        let resume = self.own.resume;
        let control = self.image.control;
        let types = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let site = self.site(SiteKind::Request { callee, arguments: types });

        self.open(Target::Other).local_get(resume).i32_eqz().if_(BlockType::Empty);
        for (slot, &argument) in (0..).zip(arguments) {
            self.code().i32_const(0);
            self.push_bits(argument);
            self.code().i64_store(at(control + control::ARGUMENTS + 8 * slot));
        }
        self.code().i64_const(REQUEST_COST);
        self.charge();
        self.code().i32_const(site).global_set(STATE);
        self.suspend();
        self.close();

        self.code().i32_const(0).local_set(resume).i32_const(RUNNING).global_set(STATE);
        if let &[result] = results {
            let ty = self.type_of(result);
            self.code().i32_const(0).i64_load(at(control + control::ANSWER));
            scalar::from_bits(&mut self.code(), ty);
            self.set(result);
        }
    }
}
