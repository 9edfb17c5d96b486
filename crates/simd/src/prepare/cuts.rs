//! The passes that concern barriers, at which `regions` will cut the kernel.

use crate::offsets::{Offsets, Sum};
use ir::uniformity::{Among, Uniformity};
use ir::{Block, Builder, Fences, Inst, Label, MemoryId, Reg, Space, Stmt};
use ir::{any_stmt, for_each_block_mut};
use rustc_hash::FxHashMap;

/// The first load from a row of a buffer.
struct RowStart {
    /// Its place among the kernel's statements.
    position: usize,
    /// Its constant offset from the base that all the rows share.
    bytes: u32,
}

/// A lane that reads many rows of a buffer leaps through memory faster than the cache can follow.
/// A barrier before each row makes the whole workgroup read it from end to end.
pub(super) fn cut_between_rows(builder: &mut Builder, chunk: u32) {
    const MANY: usize = 8;
    let rows = longest_run_of_rows(builder, chunk);
    if rows.len() < MANY || builder.kernel.lanes() <= chunk {
        return;
    }
    // From the last, so that the other positions stay right.
    for row in rows[1..].iter().rev() {
        let barrier = Stmt::Inst(Inst::Barrier(Fences::ALL), builder.span);
        builder.kernel.body.insert(row.position, barrier);
    }
}

/// Among the loads that every lane reaches, those from one base that are each a row further on. A
/// row is at least a word for each lane.
fn longest_run_of_rows(builder: &Builder, chunk: u32) -> Vec<RowStart> {
    let kernel = &builder.kernel;
    let offsets = Offsets::new(kernel, chunk);
    let row_bytes = 4 * kernel.lanes();
    let mut runs: FxHashMap<(MemoryId, Reg), Vec<RowStart>> = FxHashMap::default();
    let reached_by_all = kernel.body.iter().take_while(|stmt| stmt.escapes().is_empty());
    for (position, stmt) in reached_by_all.enumerate() {
        if let Stmt::Inst(Inst::Load { address, .. }, _) = stmt
            && builder.memories[address.memory.index()].space == Space::Buffer
        {
            let Sum { base, bytes } = offsets.split(address.offset);
            let rows = runs.entry((address.memory, base)).or_default();
            if rows.last().is_none_or(|last| bytes.abs_diff(last.bytes) >= row_bytes) {
                rows.push(RowStart { position, bytes });
            }
        }
    }
    runs.into_values().max_by_key(Vec::len).unwrap_or_default()
}

/// Gives the code after the last barrier of the kernel, and of each block, a label of its own.
/// Lanes may then leave it as they like, without seeming to part across a cut.
pub(super) fn wrap_tails(builder: &mut Builder) {
    let mut body = std::mem::take(&mut builder.kernel.body);
    wrap_tail(builder, Label::KERNEL, &mut body);
    for_each_block_mut(&mut body, &mut |block| {
        for stmt in block.iter_mut().filter(|stmt| stmt.has_barrier()) {
            if let Stmt::Block { label, body } = stmt {
                wrap_tail(builder, *label, body);
            }
        }
    });
    builder.kernel.body = body;
}

fn wrap_tail(builder: &mut Builder, label: Label, body: &mut Block) {
    let last_cut = body.iter().rposition(Stmt::has_barrier);
    let mut tail = body.split_off(last_cut.map_or(0, |last| last + 1));
    let tail_label = builder.label();
    for_each_block_mut(&mut tail, &mut |block| {
        if let Some(Stmt::Exit(target)) = block.last_mut()
            && *target == label
        {
            *target = tail_label;
        }
    });
    body.extend(builder.block(|builder| builder.labelled(tail_label, tail)));
}

/// Whether some lanes may miss a barrier, or leave before others a label that holds one. No mask
/// lasts across a cut, so such a kernel must be converged.
pub(super) fn lanes_part_at_a_cut(builder: &Builder) -> bool {
    let found = Uniformity::new(&builder.kernel, &builder.memories, Among::Workgroup);
    let leaks_across_a_cut = |stmt: &Stmt| {
        stmt.label().is_some_and(|label| found.leaky.contains(&label)) && stmt.has_barrier()
    };
    found.has_divergent_barrier
        || found.leaky.contains(&Label::KERNEL)
        || any_stmt(&builder.kernel.body, leaks_across_a_cut)
}
