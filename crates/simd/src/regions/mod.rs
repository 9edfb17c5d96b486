//! Cuts a kernel at its barriers.
//!
//! One thread runs a whole workgroup, so a barrier only means that all lanes do the work before it
//! first. Each *stretch* of statements without a barrier becomes a loop over the chunks of the
//! workgroup, and the barrier itself becomes nothing. Branches and loops that hold a barrier are
//! uniform, and run once, round the loops over chunks.
//!
//! ```text
//! first                 for each chunk { first }
//! barrier               loop {
//! loop {          =>        for each chunk { second }
//!     second            }
//!     barrier
//! }
//! ```
//!
//! Locals hold one chunk at a time. So a value that crosses a cut stays in its local only if the
//! whole workgroup shares it. It is computed again if it follows from the lane index, and is
//! otherwise spilled to memory (`crossings`).

mod chunk_loop;
mod crossings;
mod spill;

use crate::emitter::Emitter;
use crossings::Crossings;
use ir::{Block, Inst, Label, Reg, Stmt};
use rustc_hash::FxHashMap;

pub fn emit_workgroup(emitter: &mut Emitter) {
    let body = &emitter.kernel.body;
    let mut regions =
        Regions { crossings: Crossings::new(emitter.prepared), spilled: FxHashMap::default() };
    emitter.within_target(Label::KERNEL, None, |emitter, _| regions.block(emitter, body));
}

struct Regions<'a> {
    crossings: Crossings<'a>,
    /// The address of each register that a stretch has spilled so far.
    spilled: FxHashMap<Reg, u32>,
}

enum Piece<'a> {
    Stretch(&'a [Stmt]),
    /// A barrier, or a statement that holds one.
    Cut(&'a Stmt),
}

fn pieces(block: &[Stmt]) -> impl Iterator<Item = Piece<'_>> {
    let runs = block.chunk_by(|stmt, next| !stmt.has_barrier() && !next.has_barrier());
    runs.map(|run| if run[0].has_barrier() { Piece::Cut(&run[0]) } else { Piece::Stretch(run) })
}

/// A stretch, with what the workgroup shares taken out of the loop over chunks.
#[derive(Default)]
struct Parts {
    before: Block,
    for_each_chunk: Block,
    after: Block,
}

impl Regions<'_> {
    fn block(&mut self, emitter: &mut Emitter, block: &[Stmt]) {
        for piece in pieces(block) {
            match piece {
                Piece::Stretch(stretch) => self.stretch(emitter, stretch),
                Piece::Cut(stmt) => self.cut(emitter, stmt),
            }
        }
    }

    fn cut(&mut self, emitter: &mut Emitter, stmt: &Stmt) {
        match stmt {
            Stmt::If { condition, then, otherwise, .. } => {
                emitter.push_lane(*condition, 0);
                emitter.either(then, otherwise, |emitter, arm| self.block(emitter, arm));
            }
            Stmt::Block { label, body } => {
                emitter.within_target(*label, None, |emitter, _| self.block(emitter, body));
            }
            Stmt::Loop { label, body, span } => {
                emitter.within_target(*label, None, |emitter, _| {
                    emitter.repeat(*span, |emitter| self.block(emitter, body));
                })
            }
            Stmt::Inst(..) | Stmt::Exit(_) => {}
        }
    }

    fn stretch(&mut self, emitter: &mut Emitter, stretch: &[Stmt]) {
        let parts = self.divide(stretch);
        emitter.enclosed(&parts.before);
        if !parts.for_each_chunk.is_empty() {
            self.chunk_loop(emitter, &parts.for_each_chunk);
        }
        emitter.enclosed(&parts.after);
    }

    fn divide(&self, stretch: &[Stmt]) -> Parts {
        let crossings = &self.crossings;
        let mut parts = Parts::default();
        // A shared statement may move ahead of work that only computes temporaries.
        let mut can_overtake = true;
        for stmt in stretch {
            let is_arithmetic =
                matches!(stmt, Stmt::Inst(Inst::Compute { .. } | Inst::Builtin { .. }, _));
            // Anything else may hold an exit, which must not skip a spill.
            let moves_ahead = can_overtake
                && crossings.is_shared(stmt)
                && (is_arithmetic || !crossings.spills_any(&parts.for_each_chunk));
            if moves_ahead {
                parts.before.push(stmt.clone());
            } else {
                can_overtake &= is_arithmetic && crossings.definition(stmt.results()[0]).is_some();
                parts.for_each_chunk.push(stmt.clone());
            }
        }
        let last_own = parts.for_each_chunk.iter().rposition(|stmt| !crossings.is_shared(stmt));
        parts.after = parts.for_each_chunk.split_off(last_own.map_or(0, |last| last + 1));
        parts
    }
}
