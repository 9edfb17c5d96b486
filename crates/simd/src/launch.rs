//! Runs a range of a launch's workgroups, on one thread or several.
//!
//! The launch is written as a *record* in the arena's fixed bytes. Each thread is called with the
//! address of its own area, and takes batches of workgroups by adding to the record's counter until
//! none is left.

use crate::{Compiled, GUARD};
use base::source::Span;
use ir::{KernelId, MemoryId};
use std::ops::Range;
use wasm::scalar::{at, atomically_at};
use wasm::{Arena, Module};
use wasm_encoder::{BlockType, Function, InstructionSink, ValType};

/// The address of the next workgroup to take. It has its cache lines to itself.
const COUNTER: u32 = 0;
/// Words from here on: the grid's three sizes, the end of the range, and the size of a batch.
const SETTINGS: u32 = 128;
/// Words from here on: where the guard before each of the kernel's buffers starts.
pub(crate) const BUFFER_BASES: u32 = SETTINGS + 4 * 5;
pub(crate) const MOST_BUFFERS: usize = (Arena::FIXED_BYTES - BUFFER_BASES) as usize / 4;
/// For each thread: enough that they finish together, and so few that they seldom meet at the
/// counter.
const BATCHES: u32 = 32;

pub struct Launch<'a> {
    pub kernel: KernelId,
    pub grid: [u32; 3],
    /// Counted along x first.
    pub workgroups: Range<u32>,
    /// Where a buffer is in the arena. It has a [`GUARD`] on both sides.
    pub address_of: &'a dyn Fn(MemoryId) -> u32,
}

/// A module that is ready to run in one arena.
pub struct Loaded {
    compiled: Compiled,
    module: Module,
}

impl Compiled {
    pub async fn load(self, arena: &Arena) -> Result<Loaded, wasm::Error> {
        Ok(Loaded { module: arena.load(&self.code).await?, compiled: self })
    }
}

impl Loaded {
    /// Returns the loop that ran out of budget, if one did.
    pub async fn launch(
        &mut self,
        arena: &mut Arena,
        launch: Launch<'_>,
    ) -> Result<Option<Span>, wasm::Error> {
        let kernel = &self.compiled.kernels[&launch.kernel];
        let count = launch.workgroups.len() as u32;
        if count == 0 {
            return Ok(None);
        }
        let threads = kernel.threads.min(count);
        let batch = count.div_ceil(threads * BATCHES);
        let [x, y, z] = launch.grid;
        let mut settings = vec![x, y, z, launch.workgroups.end, batch];
        settings.extend(kernel.buffers.iter().map(|&id| (launch.address_of)(id) - GUARD));
        arena.write_words(COUNTER, &[launch.workgroups.start]);
        arena.write_words(SETTINGS, &settings);

        let scratch_bytes = threads * kernel.area_bytes;
        let scratch = arena.allocate(scratch_bytes)?;
        let areas: Vec<u32> =
            (0..threads).map(|thread| scratch + thread * kernel.area_bytes).collect();
        let result = arena.call(&mut self.module, &entry_name(launch.kernel), &areas).await;
        arena.release(scratch, scratch_bytes);
        Ok(result?.checked_sub(1).map(|position| self.compiled.loops[position as usize]))
    }
}

pub(crate) fn entry_name(kernel: KernelId) -> String {
    format!("launch{}", kernel.0)
}

/// The grid loop's parameter, and its locals. The first five are the record's settings.
const AREA: u32 = 0;
const GRID_X: u32 = 1;
const GRID_Y: u32 = 2;
const GRID_Z: u32 = 3;
const RANGE_END: u32 = 4;
const BATCH: u32 = 5;
const NEXT: u32 = 6;
const BATCH_END: u32 = 7;
const RESULT: u32 = 8;

/// Calls the function `workgroup` for each position that it can take, until one runs out of budget.
pub(crate) fn grid_loop(workgroup: u32) -> Function {
    let counter = atomically_at(COUNTER, 4);
    let mut function = Function::new([(RESULT, ValType::I32)]);
    let mut code = function.instructions();
    for (word, local) in (0..).zip(GRID_X..=BATCH) {
        code.i32_const(0).i32_load(at(SETTINGS + 4 * word)).local_set(local);
    }

    code.loop_(BlockType::Empty);
    code.i32_const(0).local_get(BATCH).i32_atomic_rmw_add(counter).local_tee(NEXT);
    code.local_get(RANGE_END).i32_ge_u().if_(BlockType::Empty).i32_const(0).return_().end();
    // `min(next + batch, end)`
    code.local_get(NEXT).local_get(BATCH).i32_add().local_tee(BATCH_END).local_get(RANGE_END);
    code.local_get(BATCH_END).local_get(RANGE_END).i32_lt_u().select().local_set(BATCH_END);

    code.loop_(BlockType::Empty);
    push_arguments(&mut code);
    code.call(workgroup).local_tee(RESULT).if_(BlockType::Empty);
    // The other threads stop too.
    code.i32_const(0).local_get(RANGE_END).i32_atomic_store(counter);
    code.local_get(RESULT).return_().end();
    code.local_get(NEXT).i32_const(1).i32_add().local_tee(NEXT);
    code.local_get(BATCH_END).i32_lt_u().br_if(0).end();

    code.br(0).end().unreachable().end();
    function
}

/// The grid's size, the next workgroup's position in it, and the thread's area.
fn push_arguments(code: &mut InstructionSink) {
    code.local_get(GRID_X).local_get(GRID_Y).local_get(GRID_Z);
    code.local_get(NEXT).local_get(GRID_X).i32_rem_u();
    code.local_get(NEXT).local_get(GRID_X).i32_div_u().local_get(GRID_Y).i32_rem_u();
    code.local_get(NEXT).local_get(GRID_X).local_get(GRID_Y).i32_mul().i32_div_u();
    code.local_get(AREA);
}
