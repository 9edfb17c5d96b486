//! Branches and loops within a chunk: plain wasm where its lanes agree, masks where they do not.
//!
//! A branch on a varying condition runs both arms in turn, each with only its own lanes active.
//!
//! An exit that all lanes take together is a jump. A label is *leaky* if they may not; then an exit
//! to it only turns the active lanes off, and the label's end turns them on again. A statement that
//! holds such an exit to a label outside it *loses lanes*.
//!
//! After a statement that loses lanes, and before a masked arm, the code jumps ahead if no lane is
//! left. That is how a leaky loop ends. It also means that code runs only while some lane is
//! active, so uniform stores need no test of the mask.

mod mask;
mod structure;

use crate::emitter::Emitter;
use ir::{Inst, Label, Reg, Stmt};
use mask::{ACTIVE, Lanes, Mask};

/// An enclosing block or loop.
#[derive(Clone, Copy)]
pub struct Target {
    pub label: Label,
    /// The depth of the wasm block that ends with it.
    pub depth: u32,
    /// The lanes that have left it, where those must be kept.
    pub left: Option<Mask>,
    /// For one outside the loop over chunks: the local that tells, after that loop, that it was
    /// left.
    pub deferred: Option<u32>,
}

impl Emitter<'_> {
    pub fn target(&self, label: Label) -> Target {
        let target = self.targets.iter().rfind(|target| target.label == label);
        *target.expect("exits lead to enclosing labels")
    }

    fn is_leaky(&self, label: Label) -> bool {
        self.prepared.in_chunk.leaky.contains(&label)
    }

    /// Whether lanes may leave `stmt` for a place further out, while others go on after it.
    fn loses_lanes(&self, stmt: &Stmt) -> bool {
        !matches!(stmt, Stmt::Inst(..))
            && stmt.escapes().into_iter().any(|label| self.is_leaky(label))
    }

    /// Emits `block` in a wasm block of its own.
    pub fn enclosed(&mut self, block: &[Stmt]) {
        let was_full = self.is_full;
        let done = self.open();
        self.block(block, done);
        self.close();
        self.is_full = was_full;
    }

    /// Emits `block`, and jumps to the end of the wasm block at `done` once no lane is left.
    pub fn block(&mut self, block: &[Stmt], done: u32) {
        let mut loaded_early = vec![];
        for (index, stmt) in block.iter().enumerate() {
            if stmt.results().iter().any(|to| loaded_early.contains(to)) {
                continue;
            }
            if let Some(four) = self.try_load_four(&block[index..]) {
                loaded_early.extend(four);
                continue;
            }
            let loses_lanes = self.loses_lanes(stmt);
            let was_full = self.is_full;
            self.stmt(stmt, loses_lanes);
            self.is_full = was_full && !loses_lanes;
            if loses_lanes {
                self.jump_if_all_idle(done);
            }
        }
    }

    /// If `rest` starts with the first of four gathers of neighbouring words, emits all four, and
    /// returns their results.
    fn try_load_four(&mut self, rest: &[Stmt]) -> Option<[Reg; 4]> {
        let Stmt::Inst(Inst::Load { address, .. }, span) = &rest[0] else { return None };
        let is_one_access = matches!(self.prepared.stride(address.offset), Some(0 | 4));
        if is_one_access {
            return None;
        }
        let four = self.prepared.offsets.four_words(self.kernel, rest)?;
        self.locate(*span);
        self.load_four(four, address);
        Some(four)
    }

    fn stmt(&mut self, stmt: &Stmt, loses_lanes: bool) {
        match stmt {
            Stmt::Inst(inst, span) => {
                self.locate(*span);
                self.inst(inst);
            }
            Stmt::If { condition, then, otherwise, span } => {
                self.locate(*span);
                self.branch(*condition, then, otherwise, loses_lanes);
            }
            Stmt::Block { label, body } => {
                self.labelled(*label, loses_lanes, |emitter, done| emitter.block(body, done));
            }
            Stmt::Loop { label, body, span } => {
                self.locate(*span);
                // Later passes may have fewer lanes than the first.
                if self.is_leaky(*label) || loses_lanes {
                    self.is_full = false;
                }
                self.labelled(*label, loses_lanes, |emitter, done| {
                    emitter.repeat(*span, |emitter| emitter.block(body, done));
                });
            }
            Stmt::Exit(label) => self.exit(*label),
        }
    }

    /// `body` is given the depth of the wasm block that ends with the label.
    fn labelled(&mut self, label: Label, loses_lanes: bool, body: impl FnOnce(&mut Self, u32)) {
        if !self.is_leaky(label) {
            self.within_target(label, None, body);
        } else if loses_lanes {
            // Some leave for further out, so those that will come out here must be counted.
            let left = self.save_active(Lanes::All);
            self.clear_mask(left);
            self.within_target(label, Some(left), body);
            self.add_to_mask(ACTIVE, left);
        } else {
            // All that enter come out.
            let entered = self.save_active(Lanes::All);
            self.within_target(label, None, body);
            self.set_active(entered);
        }
    }

    /// Emits `body` in a wasm block that exits to `label` leave, and gives it that block's depth.
    pub fn within_target(
        &mut self,
        label: Label,
        left: Option<Mask>,
        body: impl FnOnce(&mut Self, u32),
    ) {
        let depth = self.open();
        self.targets.push(Target { label, depth, left, deferred: None });
        body(self, depth);
        self.targets.pop();
        self.close();
    }

    fn exit(&mut self, label: Label) {
        let target = self.target(label);
        if self.is_leaky(label) {
            if let Some(left) = target.left {
                self.add_to_mask(left, ACTIVE);
            }
            self.clear_mask(ACTIVE);
        } else {
            if let Some(flag) = target.deferred {
                self.code().i32_const(1).local_set(flag);
            }
            self.jump(target.depth);
        }
    }

    fn branch(&mut self, condition: Reg, then: &[Stmt], otherwise: &[Stmt], loses_lanes: bool) {
        let taking = Lanes::Where(condition);
        let skipping = Lanes::Unless(condition);
        match (then, otherwise) {
            _ if self.is_uniform(condition) => {
                self.push_lane(condition, 0);
                self.either(then, otherwise, Self::enclosed);
            }
            ([Stmt::Exit(label)], []) => self.exit_some(*label, taking, skipping),
            ([], [Stmt::Exit(label)]) => self.exit_some(*label, skipping, taking),
            _ => {
                let entered = self.save_active(Lanes::All);
                let for_otherwise = self.save_active(skipping);
                self.keep_active(taking);
                self.masked_arm(then);
                let through = if loses_lanes { Some(self.save_active(Lanes::All)) } else { None };
                self.set_active(for_otherwise);
                self.masked_arm(otherwise);
                match through {
                    Some(through) => self.add_to_mask(ACTIVE, through),
                    None => self.set_active(entered),
                }
            }
        }
    }

    /// The test of a loop only turns lanes off.
    fn exit_some(&mut self, label: Label, leaving: Lanes, staying: Lanes) {
        if let Some(left) = self.target(label).left {
            let leaving = self.save_active(leaving);
            self.add_to_mask(left, leaving);
        }
        self.keep_active(staying);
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
