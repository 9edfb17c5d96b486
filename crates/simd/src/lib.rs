//! The SIMD128 back end: compiles a program's kernels to a wasm module, and runs it.
//!
//! Each kernel becomes a function that runs one workgroup. The stretches between barriers are loops
//! over chunks of lanes (`regions`), with masks for the branches on which lanes disagree
//! (`control`). A value that is uniform or linear in the lane index is one scalar, which also tells
//! when a load is contiguous (`memory`).
//!
//! Where the buffers are is not compiled in, so one module serves every launch (`launch`).

mod arithmetic;
mod control;
mod emitter;
mod launch;
mod listing;
mod maths;
mod memory;
mod offsets;
mod prepare;
mod regions;
#[cfg(test)]
mod testing;

pub use launch::{Launch, Loaded};

use base::source::Span;
use ir::{KernelId, MemoryId, Program, Space};
use rustc_hash::FxHashMap;
use wasm::Code;
use wasm_encoder::ValType;

/// Spare bytes that every memory must have on both sides. Indices are clamped into them, so that no
/// access needs a branch and none can reach another memory.
pub const GUARD: u32 = 8192;

#[derive(Clone, Copy, Debug)]
pub struct Mode {
    pub threads: u32,
    /// No vectors, to show what they gain.
    pub one_lane: bool,
}

impl Mode {
    pub const PLAIN: Mode = Mode { threads: 1, one_lane: false };

    /// On as many threads as the machine has, up to `most`.
    pub fn on_all_threads(most: Option<u32>) -> Mode {
        const MOST: u32 = 16;
        Mode { threads: wasm::cores().min(most.unwrap_or(MOST)).clamp(1, MOST), one_lane: false }
    }

    /// Threads are worth starting only for large buffers.
    pub fn suited_to(self, program: &Program) -> Mode {
        const LARGE: u32 = 1 << 18;
        let is_large = program.memories_in(Space::Buffer).any(|(_, memory)| memory.size >= LARGE);
        Mode { threads: if is_large { self.threads } else { 1 }, ..self }
    }
}

pub struct Compiled {
    code: Code,
    kernels: FxHashMap<KernelId, CompiledKernel>,
    /// A kernel that runs out of budget returns the position here, from 1, of the loop that it was
    /// in.
    loops: Vec<Span>,
    /// For each kernel in turn, the source of its function's code from each offset on.
    origins: Vec<Vec<(u32, Span)>>,
    /// Whether a browser will compile it.
    pub is_within_limits: bool,
}

struct CompiledKernel {
    threads: u32,
    /// What each thread needs for its workgroup's memories and spills.
    area_bytes: u32,
    /// Those whose addresses a launch must give it, in order.
    buffers: Vec<MemoryId>,
}

pub fn compile(program: &Program, mode: Mode) -> Compiled {
    let mut compiled = Compiled {
        code: Code::default(),
        kernels: FxHashMap::default(),
        loops: vec![],
        origins: vec![],
        is_within_limits: true,
    };
    for (id, kernel) in program.device_kernels() {
        let prepared = prepare::prepare(program, kernel, mode);
        let emitted = emitter::emit(&prepared, &mut compiled.loops);
        let parameters = [ValType::I32; emitter::PARAMETERS as usize];
        let workgroup = compiled.code.add(&parameters, &[ValType::I32], &emitted.function);
        compiled.code.add_entry(&launch::entry_name(id), &launch::grid_loop(workgroup));
        compiled.is_within_limits &=
            emitted.is_within_limits && emitted.buffers.len() <= launch::MOST_BUFFERS;
        compiled.origins.push(emitted.origins);
        let kernel = CompiledKernel {
            threads: if prepared.is_threaded { mode.threads } else { 1 },
            area_bytes: emitted.area_bytes,
            buffers: emitted.buffers,
        };
        compiled.kernels.insert(id, kernel);
    }
    compiled
}

impl Compiled {
    /// The most that a launch takes from the arena while it runs.
    pub fn scratch_bytes(&self) -> u32 {
        self.kernels.values().map(CompiledKernel::scratch_bytes).max().unwrap_or(0)
    }
}

impl CompiledKernel {
    fn scratch_bytes(&self) -> u32 {
        self.threads * self.area_bytes
    }
}

/// Takes `size` bytes and their guards from `top`, and returns where they start.
fn reserve(top: &mut u32, size: u32) -> u32 {
    const CACHE_LINE: u32 = 64;
    let start = *top + GUARD;
    *top = (start + size + GUARD).next_multiple_of(CACHE_LINE);
    start
}
