//! The SIMD128 back end: compiles a program to a wasm module, and runs it.
//!
//! Each kernel becomes a function that runs one workgroup. The stretches between barriers are loops over chunks of
//! lanes ([`regions`]), with masks for the branches on which lanes disagree ([`control`]). A value that is uniform or
//! linear in the lane index is one scalar, which also tells when a load is contiguous ([`memory`]).

mod arithmetic;
mod control;
mod emitter;
#[cfg_attr(target_arch = "wasm32", path = "host_web.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "host_native.rs")]
mod host;
mod memory;
mod prepare;
mod regions;

pub use host::Host;

use crate::ir::{KernelId, MemoryId, Op, Program, Scalar, Space};
use crate::source::Span;
use wasm_encoder::*;

/// Spare bytes on both sides of each memory. Indices are clamped into them, so that no access needs a branch and none
/// can reach another memory.
const GUARD: u32 = 8192;
/// Shuffles go through this many bytes at address 0.
const SCRATCH: u32 = 1024;
const PAGE: u32 = 1 << 16;

pub struct Compiled {
    pub wasm: Vec<u8>,
    pub pages: u32,
    /// Where each buffer starts, by memory id.
    addresses: Vec<u32>,
    /// A kernel that runs out of budget returns the position here, from 1, of the loop that it was in.
    loops: Vec<Span>,
    /// For each kernel's function, the source of the code from each offset on.
    origins: Vec<Vec<(u32, Span)>>,
}

pub fn compile(program: &Program) -> Compiled {
    let (mut top, mut addresses) = (SCRATCH, vec![0; program.memories.len()]);
    for (id, memory) in program.memories_in(Space::Buffer) {
        addresses[id.index()] = reserve(&mut top, memory.size);
    }
    let (mut functions, mut exports, mut code) = (FunctionSection::new(), ExportSection::new(), CodeSection::new());
    let (mut loops, mut origins, mut end) = (vec![], vec![], top);
    for (id, kernel) in program.device_kernels() {
        let prepared = prepare::prepare(program, kernel);
        let emitted = emitter::emit(&prepared, &addresses, top, &mut loops);
        end = end.max(emitted.top);
        let workgroup = 1 + functions.len();
        functions.function(1).function(2);
        code.function(&emitted.function).function(&grid_loop(workgroup));
        exports.export(&entry_name(id), ExportKind::Func, workgroup + 1);
        origins.push(emitted.origins);
    }
    let pages = end.div_ceil(PAGE);
    let mut types = TypeSection::new();
    types.ty().function([ValType::I32, ValType::I64, ValType::I64, ValType::I64], [ValType::I64]);
    types.ty().function([ValType::I32; 6], [ValType::I32]);
    types.ty().function([ValType::I32; 3], [ValType::I32]);
    let mut imports = ImportSection::new();
    imports.import("lanelab", "evaluate", EntityType::Function(0));
    imports.import(
        "lanelab",
        "memory",
        MemoryType { minimum: pages.into(), maximum: None, memory64: false, shared: false, page_size_log2: None },
    );
    let mut module = Module::new();
    module.section(&types).section(&imports).section(&functions).section(&exports).section(&code);
    Compiled { wasm: module.finish(), pages, addresses, loops, origins }
}

impl Compiled {
    pub fn address(&self, buffer: MemoryId) -> usize {
        self.addresses[buffer.index()] as usize
    }

    /// The loop that a kernel's result names, if it ran out of budget.
    pub fn runaway(&self, result: u32) -> Option<Span> {
        self.loops.get(result.checked_sub(1)? as usize).copied()
    }

    /// The module as text, each line with the source that it came from.
    pub fn listing(&self) -> Vec<(String, Option<Span>)> {
        let mut text = String::new();
        let Ok(lines) = wasmprinter::Config::new().offsets_and_lines(&self.wasm, &mut text) else { return vec![] };
        let (mut functions, mut body_start) = (0, None);
        let located = |(offset, line): (Option<_>, &str)| {
            let (code, offset) = (line.trim_start(), offset.map(|offset| offset as u32));
            if code.starts_with("(func") {
                (functions, body_start) = (functions + 1, None);
            } else if !code.starts_with('(') && body_start.is_none() {
                body_start = offset;
            }
            // Each kernel has two functions, and the second is the loop over the grid.
            let origins = self.origins.get(functions / 2).filter(|_| functions % 2 == 1);
            let span = origins.zip(offset.zip(body_start)).and_then(|(origins, (offset, start))| {
                origins[..origins.partition_point(|(from, _)| *from <= offset - start)].last().map(|(_, span)| *span)
            });
            (line.trim_end().to_owned(), span.filter(|span| !span.is_empty()))
        };
        lines.map(located).collect()
    }
}

fn entry_name(kernel: KernelId) -> String {
    format!("launch{}", kernel.0)
}

/// Takes `size` bytes and their guards from `top`, and returns where they start.
fn reserve(top: &mut u32, size: u32) -> u32 {
    let start = *top + GUARD;
    *top = (start + size + GUARD).next_multiple_of(64);
    start
}

/// Calls `workgroup` for each position in a grid that is not empty, until one runs out of budget.
fn grid_loop(workgroup: u32) -> Function {
    let mut function = Function::new([(4, ValType::I32)]);
    let (mut code, first_id, result) = (function.instructions(), 3, 6);
    for axis in (0..3).rev() {
        code.i32_const(0).local_set(first_id + axis).loop_(BlockType::Empty);
    }
    (0..6).for_each(|local| _ = code.local_get(local));
    code.call(workgroup).local_tee(result).if_(BlockType::Empty).local_get(result).return_().end();
    for axis in 0..3 {
        code.local_get(first_id + axis)
            .i32_const(1)
            .i32_add()
            .local_tee(first_id + axis)
            .local_get(axis)
            .i32_lt_u()
            .br_if(0)
            .end();
    }
    code.i32_const(0).end();
    function
}

fn operation_code(op: Op, ty: Scalar, to: Scalar) -> i32 {
    i32::from_le_bytes([op as u8, ty as u8, to as u8, 0])
}

/// What the module calls for operations that wasm lacks, so that they mean exactly what they do in the stepper.
extern "C" fn evaluate(code: u32, a: u64, b: u64, c: u64) -> u64 {
    let [op, ty, to, _] = code.to_le_bytes().map(usize::from);
    Op::ALL[op].eval(Scalar::ALL[ty], Scalar::ALL[to], [a, b, c])
}
