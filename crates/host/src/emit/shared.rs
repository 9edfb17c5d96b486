//! The globals and functions that every host module has, before the program's own.

use crate::image::{ENTRY_ADDRESS, ENTRY_BYTES, ENTRY_SIZE, Image, NUMBERS, control};
use wasm::Code;
use wasm::scalar::at;
use wasm_encoder::ValType::{I32, I64};
use wasm_encoder::{BlockType, ConstExpr, Function, InstructionSink};

/// The globals. The budget counts down, in passes of a loop.
pub(super) const STACK_POINTER: u32 = 0;
pub(super) const BUDGET: u32 = 1;
/// [`RUNNING`], [`RESUMING`], or on the way out the site of the request.
pub(super) const STATE: u32 = 2;

pub(super) const RUNNING: i32 = 0;
pub(crate) const RESUMING: i32 = -1;

/// It takes the first state, and gives the site of the request.
pub(crate) const ENTRY: &str = "run";

/// The functions, in the order in which they are added.
#[derive(Clone, Copy)]
pub(super) enum Shared {
    /// `(site, number, offset, bytes)` does not return.
    Fault,
    /// `(site, pointer, bytes)` gives the address of those bytes, or faults.
    Locate,
    Entry,
}

impl Shared {
    pub fn index(self) -> u32 {
        Code::index_of(self as usize)
    }
}

/// The index of one of the program's own functions.
pub(super) fn function_index(position: usize) -> u32 {
    Shared::Entry.index() + 1 + position as u32
}

pub(super) fn add_all(code: &mut Code, image: &Image, budget: u64) {
    code.add_global(I32, &ConstExpr::i32_const(0));
    code.add_global(I64, &ConstExpr::i64_const(budget as i64));
    code.add_global(I32, &ConstExpr::i32_const(RUNNING));
    code.add(&[I32; 4], &[], &fault(image));
    code.add(&[I32, I64, I64], &[I32], &locate(image));
    code.add_entry(ENTRY, &entry(image));
}

/// Turns the number on the stack into the offset of its entry in the table.
pub(super) fn find_entry(code: &mut InstructionSink) {
    code.i32_const(NUMBERS as i32 - 1).i32_and().i32_const(ENTRY_BYTES.ilog2() as i32).i32_shl();
}

fn fault(image: &Image) -> Function {
    use control::{FAULT_BYTES, FAULT_NUMBER, FAULT_OFFSET, FAULT_SITE};
    let mut function = Function::new([]);
    let mut code = function.instructions();
    for (parameter, word) in (0..).zip([FAULT_SITE, FAULT_NUMBER, FAULT_OFFSET, FAULT_BYTES]) {
        code.i32_const(0).local_get(parameter).i32_store(at(image.control + word));
    }
    code.unreachable().end();
    function
}

fn locate(image: &Image) -> Function {
    const SITE: u32 = 0;
    const POINTER: u32 = 1;
    const BYTES: u32 = 2;
    const NUMBER: u32 = 3;
    const OFFSET: u32 = 4;
    const ENTRY: u32 = 5;
    let mut function = Function::new([(3, I32)]);
    let mut code = function.instructions();
    // No bytes are nowhere, whatever the pointer.
    code.local_get(BYTES).i64_eqz().if_(BlockType::Empty).i32_const(0).return_().end();
    code.local_get(POINTER).i32_wrap_i64().local_set(OFFSET);
    code.local_get(POINTER).i64_const(32).i64_shr_u().i32_wrap_i64().local_tee(NUMBER);
    find_entry(&mut code);
    code.local_set(ENTRY);

    // A count that needs more than 32 bits is cut down to one that is still too large.
    let most = i64::from(u32::MAX);
    code.local_get(BYTES).i64_const(most).local_get(BYTES).i64_const(most).i64_lt_u().select();
    code.local_tee(BYTES).local_get(OFFSET).i64_extend_i32_u().i64_add();
    code.local_get(ENTRY)
        .i64_load32_u(at(image.table + ENTRY_SIZE))
        .i64_gt_u()
        .if_(BlockType::Empty);
    code.local_get(SITE).local_get(NUMBER).local_get(OFFSET).local_get(BYTES).i32_wrap_i64();
    code.call(Shared::Fault.index()).end();

    code.local_get(ENTRY)
        .i32_load(at(image.table + ENTRY_ADDRESS))
        .local_get(OFFSET)
        .i32_add()
        .end();
    function
}

fn entry(image: &Image) -> Function {
    let mut function = Function::new([]);
    let mut code = function.instructions();
    code.local_get(0).global_set(STATE);
    code.i32_const(image.stack as i32).global_set(STACK_POINTER);
    code.call(function_index(0)).global_get(STATE).end();
    function
}
