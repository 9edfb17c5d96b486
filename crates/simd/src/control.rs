//! Branches and loops within a chunk: plain wasm where its lanes agree, masks where they do not.
//!
//! Code runs only while some lane is active, so uniform stores need no test of the mask.

use super::emitter::Emitter;
use base::source::Span;
use ir::{Inst, Label, Reg, Stmt};
use wasm_encoder::{BlockType, ValType};

/// An enclosing block or loop.
#[derive(Clone, Copy)]
pub struct Target {
    pub label: Label,
    /// The depth of the wasm block that ends with it.
    pub depth: u32,
    /// The mask of the lanes that have left it, where that must be kept.
    pub left: Option<u32>,
    /// For one outside the loop over chunks: the local that tells, after that loop, that it was left.
    pub deferred: Option<u32>,
}

impl Emitter<'_> {
    /// Opens a wasm block, and returns its depth.
    pub fn open(&mut self) -> u32 {
        self.code().block(BlockType::Empty);
        self.depth += 1;
        self.depth
    }

    pub fn close(&mut self) {
        self.code().end();
        self.depth -= 1;
    }

    pub fn jump_if(&mut self, depth: u32) {
        let relative = self.depth - depth;
        self.code().br_if(relative);
    }

    /// A branch on the scalar that is on the stack.
    pub fn either(&mut self, mut arm: impl FnMut(&mut Self, bool)) {
        self.code().if_(BlockType::Empty);
        self.depth += 1;
        arm(self, true);
        self.code().else_();
        arm(self, false);
        self.close();
    }

    /// A wasm loop, which starts again if `body` leaves true on the stack.
    pub fn do_while(&mut self, body: impl FnOnce(&mut Self)) {
        self.code().loop_(BlockType::Empty);
        self.depth += 1;
        body(self);
        self.code().br_if(0);
        self.close();
    }

    /// Repeats `body` until it jumps out, or the budget is spent.
    pub fn repeat(&mut self, span: Span, body: impl FnOnce(&mut Self)) {
        self.loops.push(span);
        let (fuel, number) = (self.fuel, self.loops.len() as i32);
        self.do_while(|e| {
            body(e);
            e.locate(span);
            e.code().local_get(fuel).i32_const(1).i32_sub().local_tee(fuel).i32_const(0).i32_gt_s();
        });
        self.code().i32_const(number).return_();
    }

    fn each_vector(&mut self, mut emit: impl FnMut(&mut Self, u32)) {
        (0..self.vectors).for_each(|k| emit(self, k));
    }

    /// New locals that hold the active lanes, or those of them where `condition` has the given truth.
    fn saved_mask(&mut self, condition: Option<(Reg, bool)>) -> u32 {
        let saved = self.new_locals(ValType::V128, self.vectors);
        self.set_mask(saved, self.mask, condition);
        saved
    }

    fn set_mask(&mut self, to: u32, from: u32, condition: Option<(Reg, bool)>) {
        self.each_vector(|e, k| {
            e.code().local_get(from + k);
            if let Some((condition, truth)) = condition {
                e.push_vector(condition, k);
                let mut code = e.code();
                if truth {
                    code.v128_and()
                } else {
                    code.v128_andnot()
                };
            }
            e.code().local_set(to + k);
        });
    }

    fn add_to_mask(&mut self, to: u32, lanes: u32) {
        self.each_vector(|e, k| {
            _ = e.code().local_get(to + k).local_get(lanes + k).v128_or().local_set(to + k)
        });
    }

    fn clear_mask(&mut self, mask: u32) {
        self.each_vector(|e, k| _ = e.code().v128_const(0).local_set(mask + k));
    }

    fn jump_if_all_idle(&mut self, depth: u32) {
        let mask = self.mask;
        self.code().local_get(mask);
        (1..self.vectors).for_each(|k| _ = self.code().local_get(mask + k).v128_or());
        self.code().v128_any_true().i32_eqz();
        self.jump_if(depth);
    }

    pub fn target(&self, label: Label) -> Target {
        *self
            .targets
            .iter()
            .rfind(|target| target.label == label)
            .expect("exits lead to enclosing labels")
    }

    fn is_leaky(&self, label: Label) -> bool {
        self.prepared.in_chunk.leaky.contains(&label)
    }

    /// Whether lanes may leave `stmt` for a place further out, while others go on after it.
    fn loses_lanes(&self, stmt: &Stmt) -> bool {
        !matches!(stmt, Stmt::Inst(..))
            && stmt.escapes().into_iter().any(|label| self.is_leaky(label))
    }

    /// Emits `block`, and jumps to the end of the wasm block at `done` once no lane is left.
    pub fn block(&mut self, block: &[Stmt], done: u32) {
        let mut loaded = vec![];
        for (at, stmt) in block.iter().enumerate() {
            if stmt.results().iter().any(|to| loaded.contains(to)) {
                continue;
            }
            if let Stmt::Inst(Inst::Load { address, .. }, span) = stmt
                && !matches!(self.stride(address.offset), Some(0 | 4))
                && let Some(four) = self.prepared.offsets.four_words(self.kernel, &block[at..])
            {
                self.locate(*span);
                self.load_four(four, address);
                loaded.extend(four);
                continue;
            }
            let (loses_lanes, was_full) = (self.loses_lanes(stmt), self.is_full);
            self.stmt(stmt, loses_lanes);
            self.is_full = was_full && !loses_lanes;
            if loses_lanes {
                self.jump_if_all_idle(done);
            }
        }
    }

    pub fn enclosed(&mut self, block: &[Stmt]) {
        let (done, was_full) = (self.open(), self.is_full);
        self.block(block, done);
        self.is_full = was_full;
        self.close();
    }

    fn stmt(&mut self, stmt: &Stmt, loses_lanes: bool) {
        let mask = self.mask;
        if let Stmt::Inst(_, span) | Stmt::If { span, .. } | Stmt::Loop { span, .. } = stmt {
            self.locate(*span);
        }
        match stmt {
            Stmt::Inst(inst, _) => self.inst(inst),
            Stmt::If { condition, then, otherwise, .. } if self.stride(*condition) == Some(0) => {
                self.push_lane(*condition, 0);
                self.either(|e, taken| e.enclosed(if taken { then } else { otherwise }));
            }
            Stmt::If { condition, then, otherwise, .. } => {
                self.masked_branch(*condition, then, otherwise, loses_lanes)
            }
            Stmt::Block { label, body } | Stmt::Loop { label, body, .. } => {
                let is_leaky = self.is_leaky(*label);
                // All that enter come out, unless some leave for further out; only then must they be counted.
                let kept = is_leaky.then(|| self.saved_mask(None));
                let left = kept.filter(|_| loses_lanes).inspect(|&left| self.clear_mask(left));
                let depth = self.open();
                self.targets.push(Target { label: *label, depth, left, deferred: None });
                if let Stmt::Loop { span, .. } = stmt {
                    self.is_full &= !is_leaky && !loses_lanes;
                    self.repeat(*span, |e| e.block(body, depth));
                } else {
                    self.block(body, depth);
                }
                self.targets.pop();
                self.close();
                match (left, kept) {
                    (Some(left), _) => self.add_to_mask(mask, left),
                    (None, Some(entered)) => self.set_mask(mask, entered, None),
                    (None, None) => {}
                }
            }
            Stmt::Exit(label) if self.is_leaky(*label) => {
                self.target(*label).left.inspect(|&left| self.add_to_mask(left, mask));
                self.clear_mask(mask);
            }
            Stmt::Exit(label) => self.leave(*label),
        }
    }

    pub fn leave(&mut self, label: Label) {
        let target = self.target(label);
        target.deferred.inspect(|&flag| _ = self.code().i32_const(1).local_set(flag));
        let relative = self.depth - target.depth;
        self.code().br(relative);
    }

    fn masked_branch(
        &mut self,
        condition: Reg,
        then: &[Stmt],
        otherwise: &[Stmt],
        loses_lanes: bool,
    ) {
        let mask = self.mask;
        // The test of a loop only turns lanes off.
        if let ([Stmt::Exit(label)], []) | ([], [Stmt::Exit(label)]) = (then, otherwise) {
            if let Some(left) = self.target(*label).left {
                let leaving = self.saved_mask(Some((condition, otherwise.is_empty())));
                self.add_to_mask(left, leaving);
            }
            return self.set_mask(mask, mask, Some((condition, then.is_empty())));
        }
        let (entered, skipping) =
            (self.saved_mask(None), self.saved_mask(Some((condition, false))));
        self.set_mask(mask, mask, Some((condition, true)));
        self.masked_arm(then);
        let through = loses_lanes.then(|| self.saved_mask(None));
        self.set_mask(mask, skipping, None);
        self.masked_arm(otherwise);
        match through {
            Some(through) => self.add_to_mask(mask, through),
            None => self.set_mask(mask, entered, None),
        }
    }

    fn masked_arm(&mut self, arm: &[Stmt]) {
        if arm.is_empty() {
            return;
        }
        let done = self.open();
        self.is_full = false;
        self.jump_if_all_idle(done);
        self.block(arm, done);
        self.close();
    }
}
