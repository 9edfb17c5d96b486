//! The loop that runs one stretch for each chunk of the workgroup.

use super::Regions;
use super::crossings::Mentions;
use crate::control::Target;
use crate::emitter::{Emitter, FIRST_LANE, FUEL, LANES_PER_VECTOR, MASK, lanes_constant};
use crate::prepare::Prepared;
use base::source::Span;
use ir::{Builtin, Inst, Kernel, Label, Op, Reg, Stmt};
use wasm::scalar::value_type;
use wasm_encoder::ValType;

/// Only the lanes below `limit` have anything to do.
#[derive(Clone, Copy)]
struct LaneBound {
    limit: Reg,
    /// The lane at `limit` has, too.
    is_inclusive: bool,
}

/// A variable that the workgroup shares and the stretch assigns. Every chunk must start from the
/// same value, which is kept in the local `copy`.
struct SavedVariable {
    variable: Reg,
    copy: u32,
}

/// An exit from the stretch. Every chunk takes it and sets the local `flag`; then it is taken for
/// the workgroup.
struct DeferredExit {
    label: Label,
    flag: u32,
}

impl Regions<'_> {
    pub(super) fn chunk_loop(&mut self, emitter: &mut Emitter, stretch: &[Stmt]) {
        let lanes = emitter.kernel.lanes();
        let chunk = emitter.lanes;
        let mentions = Mentions::of(stretch);
        let saved_variables = save_shared_variables(emitter, &mentions);

        let end = emitter.new_locals(ValType::I32, 1);
        emitter.code().i32_const(0).local_set(FIRST_LANE).i32_const(lanes as i32).local_set(end);
        let mut work = stretch.to_vec();
        if let Some(bound) = self.lane_bound(emitter.prepared, stretch) {
            bound.lower_end(emitter, end);
            // The test then holds in every lane that runs, so they need no mask.
            if bound.falls_between_chunks(emitter.prepared)
                && let Some(Stmt::If { then, .. }) = work.pop()
            {
                work.extend(then);
            }
        }
        let exits = defer_exits(emitter, stretch);

        emitter.do_while(|emitter| {
            for &SavedVariable { variable, copy } in &saved_variables {
                emitter.define_lanes(variable, |emitter, _| {
                    emitter.code().local_get(copy);
                });
            }
            activate_chunk(emitter);
            self.restore(emitter, &mentions);
            emit_work(emitter, &work, &exits);
            emitter.locate(Span::default());
            self.spill(emitter, &mentions);
            emitter.code().local_get(FIRST_LANE).i32_const(chunk as i32).i32_add();
            emitter.code().local_tee(FIRST_LANE).local_get(end).i32_lt_u();
        });

        emitter.is_full = true;
        emitter.code().local_get(FUEL).i32_const((lanes / chunk) as i32).i32_sub().local_set(FUEL);
        for DeferredExit { label, flag } in exits {
            emitter.code().local_get(flag);
            emitter.jump_if(emitter.target(label).depth);
        }
    }

    /// The bound of a stretch that is just `if lane < limit { … }`, as in each round of a
    /// reduction. The chunks past it need not run at all.
    fn lane_bound(&self, prepared: &Prepared, stretch: &[Stmt]) -> Option<LaneBound> {
        let kernel = &prepared.kernel;
        let (Stmt::If { condition, otherwise, .. }, setup) = stretch.split_last()? else {
            return None;
        };
        let Inst::Compute { op, args: [lane, limit, _], .. } =
            *self.crossings.definition(*condition)?
        else {
            return None;
        };
        let is_inclusive = match op {
            Op::Lt => false,
            Op::Le | Op::Eq => true,
            _ => return None,
        };
        let is_limit_ready = kernel.ty(limit).is_integer()
            && prepared.is_shared(limit)
            && !kernel.is_variable(limit);
        // Nothing that the skipped chunks would have computed may be needed later.
        let is_skippable = |stmt: &Stmt| match stmt {
            Stmt::Inst(inst, _) => inst.is_pure() && !prepared.is_shared(inst.results()[0]),
            _ => false,
        };
        let is_bound = self.is_lane_index(kernel, lane)
            && is_limit_ready
            && otherwise.is_empty()
            && setup.iter().all(is_skippable)
            && !self.crossings.spills_any(setup);
        is_bound.then_some(LaneBound { limit, is_inclusive })
    }

    fn is_lane_index(&self, kernel: &Kernel, reg: Reg) -> bool {
        match self.crossings.definition(reg) {
            Some(Inst::Builtin { builtin, .. }) => *builtin == Builtin::LaneIndex,
            Some(&Inst::Compute { op, args: [source, ..], .. }) => {
                op.is_move(kernel.ty(source), kernel.ty(reg)) && self.is_lane_index(kernel, source)
            }
            _ => false,
        }
    }
}

impl LaneBound {
    /// Brings the local `end` down to just past the last lane that runs.
    fn lower_end(self, emitter: &mut Emitter, end: u32) {
        emitter.push_lane(self.limit, 0);
        emitter.code().i32_const(self.is_inclusive.into()).i32_add().local_get(end);
        emitter.push_lane(self.limit, 0);
        emitter.code().local_get(end).i32_lt_u().select().local_set(end);
    }

    fn falls_between_chunks(self, prepared: &Prepared) -> bool {
        let Some(limit) = prepared.kernel.constant(self.limit) else { return false };
        // The first chunk always runs, so a limit of zero still needs its test.
        !self.is_inclusive
            && limit.is_multiple_of(prepared.chunk.into())
            && (1..=prepared.kernel.lanes().into()).contains(&limit)
    }
}

fn save_shared_variables(emitter: &mut Emitter, mentions: &Mentions) -> Vec<SavedVariable> {
    let mut saved = vec![];
    for &variable in &mentions.written {
        if emitter.prepared.is_shared(variable) && emitter.kernel.is_variable(variable) {
            let copy = emitter.new_locals(value_type(emitter.kernel.ty(variable)), 1);
            saved.push(SavedVariable { variable, copy });
        }
    }
    for &SavedVariable { variable, copy } in &saved {
        emitter.push_lane(variable, 0);
        emitter.code().local_set(copy);
    }
    saved
}

fn defer_exits(emitter: &mut Emitter, stretch: &[Stmt]) -> Vec<DeferredExit> {
    let mut labels: Vec<Label> = stretch.iter().flat_map(Stmt::escapes).collect();
    labels.dedup();
    let mut exits = vec![];
    for label in labels {
        let flag = emitter.new_locals(ValType::I32, 1);
        emitter.code().i32_const(0).local_set(flag);
        exits.push(DeferredExit { label, flag });
    }
    exits
}

/// Turns on the chunk's lanes, but for any past the end of the workgroup.
fn activate_chunk(emitter: &mut Emitter) {
    let lanes = emitter.kernel.lanes();
    emitter.is_full = lanes.is_multiple_of(emitter.lanes);
    for vector in 0..emitter.vectors {
        if emitter.is_full {
            emitter.code().v128_const(-1);
        } else {
            // `first_lane + lane < lanes`, with the constants on one side.
            let room =
                lanes_constant(|within| lanes.wrapping_sub(vector * LANES_PER_VECTOR + within));
            emitter.code().local_get(FIRST_LANE).i32x4_splat().v128_const(room).i32x4_lt_s();
        }
        emitter.code().local_set(MASK + vector);
    }
}

/// Emits `work` so that its exits only end this chunk.
fn emit_work(emitter: &mut Emitter, work: &[Stmt], exits: &[DeferredExit]) {
    let outer_targets = emitter.targets.len();
    let depth = emitter.open();
    for &DeferredExit { label, flag } in exits {
        emitter.targets.push(Target { label, depth, left: None, deferred: Some(flag) });
    }
    emitter.block(work, depth);
    emitter.close();
    emitter.targets.truncate(outer_targets);
}
