//! Cuts a kernel at its barriers. Each stretch between cuts is a loop over the chunks of the workgroup; branches and
//! loops that hold a barrier are uniform, and run once.
//!
//! A value that crosses a cut stays in its local if the whole workgroup shares it, is computed again if it follows
//! from the lane index, and is otherwise spilled.

use super::control::Target;
use super::emitter::{Emitter, Home, lanes_constant};
use super::memory::at;
use ir::{Builtin, Inst, Label, Op, Reg, Stmt, for_each_stmt};
use rustc_hash::{FxHashMap, FxHashSet};
use wasm_encoder::ValType;

#[derive(Default)]
struct Crossings<'a> {
    /// The last stretch that mentions each register, and whether an earlier one did.
    mentions: FxHashMap<Reg, (usize, bool)>,
    stretches: usize,
    /// The instruction that defines each temporary.
    definitions: FxHashMap<Reg, &'a Inst>,
    /// The address of each register that a stretch has spilled.
    spilled: FxHashMap<Reg, u32>,
}

pub fn emit_workgroup(e: &mut Emitter) {
    let (kernel, mut crossings) = (e.kernel, Crossings::default());
    crossings.survey(&kernel.body);
    for_each_stmt(&kernel.body, &mut |stmt| {
        if let (Stmt::Inst(inst, _), [to]) = (stmt, stmt.results()) {
            crossings
                .definitions
                .extend((!kernel.registers[to.index()].is_variable).then_some((*to, inst)));
        }
    });
    crossings.labelled(e, Label::KERNEL, |crossings, e| crossings.block(e, &kernel.body));
}

fn pieces(block: &[Stmt]) -> impl Iterator<Item = &[Stmt]> {
    block.chunk_by(|a, b| !a.has_barrier() && !b.has_barrier())
}

/// The registers that `stretch` reads, and those that it writes.
fn mentions(stretch: &[Stmt]) -> (Vec<Reg>, Vec<Reg>) {
    let (mut read, mut written) = (vec![], vec![]);
    for_each_stmt(stretch, &mut |stmt| {
        read.extend(stmt.operands());
        written.extend(stmt.results());
    });
    for regs in [&mut read, &mut written] {
        regs.sort_unstable();
        regs.dedup();
    }
    (read, written)
}

/// Whether running `stmt` once does for the whole workgroup.
fn is_shared(e: &Emitter, stmt: &Stmt) -> bool {
    let mut shared = true;
    for_each_stmt(std::slice::from_ref(stmt), &mut |stmt| {
        let is_work = matches!(stmt, Stmt::Inst(inst, _) if !inst.is_pure());
        shared &= !is_work
            && stmt
                .operands()
                .iter()
                .chain(stmt.results())
                .all(|&reg| e.prepared.in_workgroup.is_uniform(reg));
    });
    shared
}

impl<'a> Crossings<'a> {
    fn survey(&mut self, block: &[Stmt]) {
        for piece in pieces(block) {
            if piece[0].has_barrier() {
                piece[0].blocks().for_each(|inner| self.survey(inner));
                continue;
            }
            self.stretches += 1;
            let (read, written) = mentions(piece);
            for reg in read.into_iter().chain(written) {
                let (last, crosses) = self.mentions.entry(reg).or_insert((self.stretches, false));
                (*crosses, *last) = (*crosses || *last != self.stretches, self.stretches);
            }
        }
    }

    fn labelled(
        &mut self,
        e: &mut Emitter,
        label: Label,
        body: impl FnOnce(&mut Self, &mut Emitter),
    ) {
        let depth = e.open();
        e.targets.push(Target { label, depth, left: None, deferred: None });
        body(self, e);
        e.targets.pop();
        e.close();
    }

    fn block(&mut self, e: &mut Emitter, block: &[Stmt]) {
        for piece in pieces(block) {
            match &piece[0] {
                first if !first.has_barrier() => self.stretch(e, piece),
                Stmt::If { condition, then, otherwise, .. } => {
                    e.push_lane(*condition, 0);
                    e.either(|e, taken| self.block(e, if taken { then } else { otherwise }));
                }
                Stmt::Block { label, body } => {
                    self.labelled(e, *label, |this, e| this.block(e, body))
                }
                Stmt::Loop { label, body, span } => {
                    self.labelled(e, *label, |this, e| e.repeat(*span, |e| this.block(e, body)))
                }
                _ => {}
            }
        }
    }

    /// Runs the shared statements at either end once, and the rest for each chunk.
    fn stretch(&mut self, e: &mut Emitter, stretch: &[Stmt]) {
        let (mut before, mut each) = (vec![], Vec::<Stmt>::new());
        let mut only_temporaries = true;
        for stmt in stretch {
            let is_arithmetic =
                matches!(stmt, Stmt::Inst(Inst::Compute { .. } | Inst::Builtin { .. }, _));
            if only_temporaries
                && is_shared(e, stmt)
                && (each.is_empty() || is_arithmetic || !self.crosses(e, &each))
            {
                before.push(stmt.clone());
            } else {
                only_temporaries &=
                    is_arithmetic && self.definitions.contains_key(&stmt.results()[0]);
                each.push(stmt.clone());
            }
        }
        let after = each.split_off(
            each.iter().rposition(|stmt| !is_shared(e, stmt)).map_or(0, |last| last + 1),
        );
        e.enclosed(&before);
        if !each.is_empty() {
            self.chunk_loop(e, &each);
        }
        e.enclosed(&after);
    }

    fn needs_spill(&self, e: &Emitter, reg: Reg) -> bool {
        self.mentions[&reg].1
            && !e.prepared.in_workgroup.is_uniform(reg)
            && !self.follows_from_lane(e, reg, 0)
    }

    /// Whether `stmts` define anything that must be spilled.
    fn crosses(&self, e: &Emitter, stmts: &[Stmt]) -> bool {
        mentions(stmts).1.into_iter().any(|reg| self.needs_spill(e, reg))
    }

    fn follows_from_lane(&self, e: &Emitter, reg: Reg, depth: u32) -> bool {
        const DEEPEST: u32 = 8;
        match self.definitions.get(&reg) {
            None => e.kernel.constant(reg).is_some(),
            Some(_) if e.prepared.in_workgroup.is_uniform(reg) => true,
            Some(inst @ (Inst::Compute { .. } | Inst::Builtin { .. }))
                if e.stride(reg).is_some() && depth < DEEPEST =>
            {
                inst.operands()
                    .into_iter()
                    .take(2)
                    .all(|operand| self.follows_from_lane(e, operand, depth + 1))
            }
            Some(_) => false,
        }
    }

    fn recompute(&self, e: &mut Emitter, reg: Reg, done: &mut FxHashSet<Reg>) {
        if !e.prepared.in_workgroup.is_uniform(reg) && done.insert(reg) {
            self.definitions[&reg]
                .operands()
                .into_iter()
                .for_each(|operand| self.recompute(e, operand, done));
            e.inst(self.definitions[&reg]);
        }
    }

    /// For a stretch that is just `if lane < n { … }`: `n`, and what to add to reach past the last lane that runs.
    fn lane_bound(&self, e: &Emitter, stretch: &[Stmt]) -> Option<(Reg, i32)> {
        let (Stmt::If { condition, otherwise, .. }, setup) = stretch.split_last()? else {
            return None;
        };
        let Inst::Compute {
            op: op @ (Op::Lt | Op::Le | Op::Eq), args: [mut lane, bound, _], ..
        } = **self.definitions.get(condition)?
        else {
            return None;
        };
        while let Inst::Compute { op, args: [source, ..], .. } = **self.definitions.get(&lane)? {
            lane = op.is_move(e.kernel.ty(source), e.kernel.ty(lane)).then_some(source)?;
        }
        let is_lane =
            matches!(self.definitions[&lane], Inst::Builtin { builtin: Builtin::LaneIndex, .. })
                && e.kernel.ty(bound).is_integer();
        let is_skippable = |stmt: &Stmt| matches!(stmt, Stmt::Inst(inst, _) if inst.is_pure() && !e.prepared.in_workgroup.is_uniform(inst.results()[0]));
        let is_ready = e.prepared.in_workgroup.is_uniform(bound)
            && !e.kernel.registers[bound.index()].is_variable;
        (is_lane
            && is_ready
            && otherwise.is_empty()
            && setup.iter().all(is_skippable)
            && !self.crosses(e, setup))
        .then_some((bound, (op != Op::Lt).into()))
    }

    fn chunk_loop(&mut self, e: &mut Emitter, stretch: &[Stmt]) {
        let (read, written) = mentions(stretch);
        let (lanes, chunk, first_lane, mask, fuel) =
            (e.kernel.lanes(), e.lanes, e.first_lane, e.mask, e.fuel);
        // Every chunk must start from the same shared variables.
        let shared = written.iter().filter(|&&reg| {
            e.prepared.in_workgroup.is_uniform(reg) && e.kernel.registers[reg.index()].is_variable
        });
        let saved: Vec<(Reg, u32)> = shared
            .copied()
            .collect::<Vec<_>>()
            .into_iter()
            .map(|reg| (reg, e.new_locals(super::emitter::value_type(e.kernel.ty(reg)), 1)))
            .collect();
        for &(reg, copy) in &saved {
            e.push_lane(reg, 0);
            e.code().local_set(copy);
        }
        let end = e.new_locals(ValType::I32, 1);
        e.code().i32_const(0).local_set(first_lane).i32_const(lanes as i32).local_set(end);
        let mut work = stretch.to_vec();
        if let Some((bound, extra)) = self.lane_bound(e, stretch) {
            // Where the bound falls between chunks, those that run need no mask.
            if extra == 0
                && e.kernel.constant(bound).is_some_and(|bound| {
                    bound.is_multiple_of(chunk.into()) && (1..=lanes.into()).contains(&bound)
                })
                && let Some(Stmt::If { then, .. }) = work.pop()
            {
                work.extend(then);
            }
            e.push_lane(bound, 0);
            e.code().i32_const(extra).i32_add().local_get(end);
            e.push_lane(bound, 0);
            e.code().local_get(end).i32_lt_u().select().local_set(end);
        }
        // An exit from the stretch is taken by every chunk, and then for the workgroup.
        let mut exits: Vec<Label> = stretch.iter().flat_map(Stmt::escapes).collect();
        exits.dedup();
        let exits: Vec<(Label, u32)> =
            exits.into_iter().map(|label| (label, e.new_locals(ValType::I32, 1))).collect();
        exits.iter().for_each(|&(_, flag)| _ = e.code().i32_const(0).local_set(flag));
        e.do_while(|e| {
            saved
                .iter()
                .for_each(|&(reg, copy)| e.define_lanes(reg, |e, _| _ = e.code().local_get(copy)));
            e.is_full = lanes.is_multiple_of(chunk);
            for k in 0..e.vectors {
                if e.is_full {
                    e.code().v128_const(-1).local_set(mask + k);
                } else {
                    e.code()
                        .local_get(first_lane)
                        .i32x4_splat()
                        .v128_const(lanes_constant(|i| lanes.wrapping_sub(4 * k + i)))
                        .i32x4_lt_s()
                        .local_set(mask + k);
                }
            }
            let mut recomputed = FxHashSet::default();
            for &reg in
                read.iter().chain(written.iter().filter(|reg| read.binary_search(reg).is_err()))
            {
                if let Some(&address) = self.spilled.get(&reg) {
                    transfer(e, reg, address, false);
                } else if written.binary_search(&reg).is_err() && self.follows_from_lane(e, reg, 0)
                {
                    self.recompute(e, reg, &mut recomputed);
                }
            }
            let (depth, outer) = (e.open(), e.targets.len());
            e.targets.extend(exits.iter().map(|&(label, flag)| Target {
                label,
                depth,
                left: None,
                deferred: Some(flag),
            }));
            e.block(&work, depth);
            e.targets.truncate(outer);
            e.close();
            e.locate(Default::default());
            for reg in
                written.iter().copied().filter(|&reg| self.needs_spill(e, reg)).collect::<Vec<_>>()
            {
                let address = *self.spilled.entry(reg).or_insert_with(|| {
                    let bytes = lanes.next_multiple_of(chunk) * e.kernel.ty(reg).size().max(4);
                    e.top += bytes;
                    e.top - bytes
                });
                transfer(e, reg, address, true);
            }
            e.code()
                .local_get(first_lane)
                .i32_const(chunk as i32)
                .i32_add()
                .local_tee(first_lane)
                .local_get(end)
                .i32_lt_u();
        });
        e.is_full = true;
        e.code().local_get(fuel).i32_const((lanes / chunk) as i32).i32_sub().local_set(fuel);
        for (label, flag) in exits {
            e.code().local_get(flag);
            e.jump_if(e.target(label).depth);
        }
    }
}

/// Stores the chunk's part of a register to its spill area, or loads it from there.
fn transfer(e: &mut Emitter, reg: Reg, address: u32, stores: bool) {
    let (ty, first_lane) = (e.kernel.ty(reg), e.first_lane);
    let size = ty.size().max(4);
    let (first, count, is_vector) = match e.home(reg) {
        Home::Constant(_) => return,
        Home::Scalar(local, _) => (local, 1, false),
        Home::Lanes(first) => (first, e.lanes, false),
        Home::Vectors(first) => (first, e.vectors, true),
    };
    for i in 0..count {
        let place = at(address + i * if is_vector { 16 } else { size });
        e.code().local_get(first_lane).i32_const(size.ilog2() as i32).i32_shl();
        e.add_area();
        if stores {
            e.code().local_get(first + i);
            if is_vector { _ = e.code().v128_store(place) } else { e.store_scalar(ty, place) }
        } else {
            if is_vector {
                _ = e.code().v128_load(place)
            } else {
                e.load_scalar(ty, place)
            }
            e.code().local_set(first + i);
        }
    }
}
