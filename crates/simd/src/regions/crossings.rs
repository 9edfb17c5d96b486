//! Which registers cross a cut, and how each gets across.

use super::{Piece, pieces};
use crate::prepare::Prepared;
use ir::{Inst, Reg, Stmt, any_stmt, for_each_inst, for_each_stmt};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

pub(super) struct Crossings<'a> {
    prepared: &'a Prepared,
    /// The registers that more than one stretch mentions.
    crossing: FxHashSet<Reg>,
    /// The instruction that defines each temporary.
    definitions: FxHashMap<Reg, &'a Inst>,
}

/// The registers of some statements, at any depth.
#[derive(Default)]
pub(super) struct Mentions {
    pub read: BTreeSet<Reg>,
    pub written: BTreeSet<Reg>,
}

impl Mentions {
    pub fn of(stmts: &[Stmt]) -> Mentions {
        let mut mentions = Mentions::default();
        for_each_stmt(stmts, &mut |stmt| {
            mentions.read.extend(stmt.operands());
            mentions.written.extend(stmt.results());
        });
        mentions
    }

    /// Each once: those that are read, and then the rest.
    pub fn all(&self) -> impl Iterator<Item = Reg> {
        self.read.iter().chain(self.written.difference(&self.read)).copied()
    }
}

impl<'a> Crossings<'a> {
    pub fn new(prepared: &'a Prepared) -> Crossings<'a> {
        let kernel = &prepared.kernel;
        let mut definitions = FxHashMap::default();
        for_each_inst(&kernel.body, &mut |inst| {
            if let [to] = *inst.results()
                && !kernel.is_variable(to)
            {
                definitions.insert(to, inst);
            }
        });
        let mut crossings = Crossings { prepared, crossing: FxHashSet::default(), definitions };
        crossings.survey(&kernel.body, &mut FxHashSet::default());
        crossings
    }

    /// `seen` has the registers of the stretches so far.
    fn survey(&mut self, block: &[Stmt], seen: &mut FxHashSet<Reg>) {
        for piece in pieces(block) {
            match piece {
                Piece::Cut(stmt) => {
                    for inner in stmt.blocks() {
                        self.survey(inner, seen);
                    }
                }
                Piece::Stretch(stretch) => {
                    for reg in Mentions::of(stretch).all() {
                        if !seen.insert(reg) {
                            self.crossing.insert(reg);
                        }
                    }
                }
            }
        }
    }

    /// Nothing for a constant or a variable.
    pub fn definition(&self, reg: Reg) -> Option<&'a Inst> {
        self.definitions.get(&reg).copied()
    }

    /// Whether running `stmt` once does for the whole workgroup.
    pub fn is_shared(&self, stmt: &Stmt) -> bool {
        !any_stmt(std::slice::from_ref(stmt), |stmt| {
            let has_effect = matches!(stmt, Stmt::Inst(inst, _) if !inst.is_pure());
            let varies = |reg: &Reg| !self.prepared.is_shared(*reg);
            has_effect || stmt.operands().iter().chain(stmt.results()).any(varies)
        })
    }

    pub fn needs_spill(&self, reg: Reg) -> bool {
        self.crossing.contains(&reg)
            && !self.prepared.is_shared(reg)
            && !self.follows_from_lane(reg)
    }

    /// Whether `stmts` define anything that must be spilled.
    pub fn spills_any(&self, stmts: &[Stmt]) -> bool {
        Mentions::of(stmts).written.into_iter().any(|reg| self.needs_spill(reg))
    }

    /// Whether a few scalar operations give `reg` from the lane index and shared values.
    pub fn follows_from_lane(&self, reg: Reg) -> bool {
        const LONGEST_CHAIN: u32 = 8;
        self.follows_within(reg, LONGEST_CHAIN)
    }

    fn follows_within(&self, reg: Reg, steps: u32) -> bool {
        let Some(inst) = self.definition(reg) else {
            return self.prepared.kernel.constant(reg).is_some();
        };
        if self.prepared.is_shared(reg) {
            return true;
        }
        let is_linear_arithmetic = matches!(inst, Inst::Compute { .. } | Inst::Builtin { .. })
            && self.prepared.stride(reg).is_some();
        let follows = |operand: Reg| self.follows_within(operand, steps - 1);
        is_linear_arithmetic && steps > 0 && inst.operands().into_iter().take(2).all(follows)
    }
}
