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
mod maths;
mod memory;
mod offsets;
mod prepare;
mod regions;
mod scalar;
#[cfg(test)]
mod testing;

pub use host::Host;
#[cfg(target_arch = "wasm32")]
pub use host::assist;

use base::source::Span;
use ir::{KernelId, MemoryId, Op, Program, Scalar, Space};
use wasm_encoder::*;

/// Spare bytes on both sides of each memory. Indices are clamped into them, so that no access needs a branch and none
/// can reach another memory.
const GUARD: u32 = 8192;
/// Threads take workgroups by counting at address 0, which has these bytes to itself.
const COUNTER_BYTES: u32 = 128;
const PAGE: u32 = 1 << 16;

#[derive(Clone, Copy, Debug)]
pub struct Mode {
    pub threads: u32,
    /// No vectors, to show what they gain.
    pub one_lane: bool,
}

impl Mode {
    pub const PLAIN: Mode = Mode { threads: 1, one_lane: false };

    /// Threads are worth starting only for large buffers.
    pub fn fastest(program: &Program, most_threads: Option<u32>) -> Mode {
        const LARGE: u32 = 1 << 18;
        const MOST: u32 = 16;
        let is_large = program.memories_in(Space::Buffer).any(|(_, memory)| memory.size >= LARGE);
        Mode {
            threads: if is_large {
                host::cores().min(most_threads.unwrap_or(MOST)).clamp(1, MOST)
            } else {
                1
            },
            one_lane: false,
        }
    }
}

/// An exported function, and its arguments for each thread: the grid, the thread's area, and the workgroups in a batch.
struct Launch {
    entry: String,
    threads: Vec<[u32; 5]>,
}

pub struct Compiled {
    wasm: Vec<u8>,
    pages: u32,
    threads: u32,
    /// Each thread has this many bytes for its workgroup's memories and spills.
    area: u32,
    threaded: Vec<KernelId>,
    /// Where each buffer starts, by memory id.
    addresses: Vec<u32>,
    /// A kernel that runs out of budget returns the position here, from 1, of the loop that it was in.
    loops: Vec<Span>,
    /// For each kernel's function, the source of the code from each offset on.
    origins: Vec<Vec<(u32, Span)>>,
    pub is_within_limits: bool,
}

pub fn compile(program: &Program, mode: Mode) -> Compiled {
    let (mut top, mut addresses) = (COUNTER_BYTES, vec![0; program.memories.len()]);
    for (id, memory) in program.memories_in(Space::Buffer) {
        addresses[id.index()] = reserve(&mut top, memory.size);
    }
    let (mut functions, mut exports, mut code) =
        (FunctionSection::new(), ExportSection::new(), CodeSection::new());
    let (mut loops, mut origins, mut threaded, mut end) = (vec![], vec![], vec![], top);
    let mut is_within_limits = true;
    for (id, kernel) in program.device_kernels() {
        let prepared = prepare::prepare(program, kernel, mode);
        threaded.extend(prepared.is_threaded.then_some(id));
        let emitted = emitter::emit(&prepared, &addresses, top, &mut loops);
        end = end.max(emitted.top);
        is_within_limits &= emitted.is_within_limits;
        let workgroup = 1 + functions.len();
        functions.function(1).function(2);
        code.function(&emitted.function).function(&grid_loop(workgroup));
        exports.export(&entry_name(id), ExportKind::Func, workgroup + 1);
        origins.push(emitted.origins);
    }
    let (area, threads) = (
        (end - top).next_multiple_of(COUNTER_BYTES),
        if threaded.is_empty() { 1 } else { mode.threads },
    );
    let (pages, shared) =
        ((top + threads * area).div_ceil(PAGE), threads > 1 || cfg!(not(target_arch = "wasm32")));
    let mut types = TypeSection::new();
    types.ty().function([ValType::I32, ValType::I64, ValType::I64, ValType::I64], [ValType::I64]);
    types.ty().function([ValType::I32; 7], [ValType::I32]);
    types.ty().function([ValType::I32; 5], [ValType::I32]);
    let mut imports = ImportSection::new();
    imports.import("lanelab", "evaluate", EntityType::Function(0));
    imports.import(
        "lanelab",
        "memory",
        MemoryType {
            minimum: pages.into(),
            maximum: Some(PAGE.into()),
            memory64: false,
            shared,
            page_size_log2: None,
        },
    );
    let mut module = Module::new();
    module.section(&types).section(&imports).section(&functions).section(&exports).section(&code);
    Compiled {
        wasm: module.finish(),
        pages,
        threads,
        area,
        threaded,
        addresses,
        loops,
        origins,
        is_within_limits,
    }
}

impl Compiled {
    pub fn address(&self, buffer: MemoryId) -> usize {
        self.addresses[buffer.index()] as usize
    }

    /// Returns the loop that ran out of budget, if one did.
    pub async fn launch(
        &self,
        host: &mut Host,
        kernel: KernelId,
        [x, y, z]: [u32; 3],
    ) -> Result<Option<Span>, String> {
        /// Enough that threads finish together, and few enough that they seldom meet at the counter.
        const BATCHES: u32 = 32;
        let threads = if self.threaded.contains(&kernel) { self.threads.min(x * y * z) } else { 1 };
        let batch = (x * y * z).div_ceil(threads * BATCHES);
        host.write(0, &[0; 4]);
        let launch = Launch {
            entry: entry_name(kernel),
            threads: (0..threads).map(|thread| [x, y, z, thread * self.area, batch]).collect(),
        };
        Ok(host
            .launch(&launch)
            .await?
            .checked_sub(1)
            .and_then(|index| self.loops.get(index as usize).copied()))
    }

    /// The module as text, each line with the source that it came from.
    pub fn listing(&self) -> Vec<(String, Option<Span>)> {
        let mut text = String::new();
        let Ok(lines) = wasmprinter::Config::new().offsets_and_lines(&self.wasm, &mut text) else {
            return vec![];
        };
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
            let span =
                origins.zip(offset.zip(body_start)).and_then(|(origins, (offset, start))| {
                    origins[..origins.partition_point(|(from, _)| *from <= offset - start)]
                        .last()
                        .map(|(_, span)| *span)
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

/// Takes batches of a grid that is not empty and calls `workgroup` for each position, until one runs out of budget.
fn grid_loop(workgroup: u32) -> Function {
    let mut function = Function::new([(4, ValType::I32)]);
    let ([x, y, z, area, batch, next, end, total, result], counter) =
        (std::array::from_fn(|local| local as u32), scalar::atomically_at(0, 4));
    let mut code = function.instructions();
    code.local_get(x)
        .local_get(y)
        .i32_mul()
        .local_get(z)
        .i32_mul()
        .local_set(total)
        .loop_(BlockType::Empty);
    code.i32_const(0)
        .local_get(batch)
        .i32_atomic_rmw_add(counter)
        .local_tee(next)
        .local_get(total)
        .i32_lt_u()
        .if_(BlockType::Empty);
    code.local_get(next)
        .local_get(batch)
        .i32_add()
        .local_tee(end)
        .local_get(total)
        .local_get(end)
        .local_get(total)
        .i32_lt_u()
        .select()
        .local_set(end);
    code.loop_(BlockType::Empty)
        .local_get(x)
        .local_get(y)
        .local_get(z)
        .local_get(next)
        .local_get(x)
        .i32_rem_u();
    code.local_get(next)
        .local_get(x)
        .i32_div_u()
        .local_get(y)
        .i32_rem_u()
        .local_get(next)
        .local_get(x)
        .local_get(y)
        .i32_mul()
        .i32_div_u();
    code.local_get(area).call(workgroup).local_tee(result).if_(BlockType::Empty);
    code.i32_const(0).local_get(total).i32_atomic_store(counter).local_get(result).return_().end();
    code.local_get(next)
        .i32_const(1)
        .i32_add()
        .local_tee(next)
        .local_get(end)
        .i32_lt_u()
        .br_if(0)
        .end();
    code.br(1).end().end().i32_const(0).end();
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
