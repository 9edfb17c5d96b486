//! Numbers the statements and the ends of blocks in order, to tell where labels end and how long
//! each register is needed.

use crate::{Kernel, Label, Reg, Stmt};
use rustc_hash::FxHashMap;

pub(super) type Position = u32;

/// After every other position. It is where lanes wait when none does.
pub(super) const NOWHERE: Position = Position::MAX;

pub(super) struct Positions {
    /// The last number given out.
    current: Position,
    /// By register.
    lives: Vec<Life>,
    label_ends: FxHashMap<Label, Position>,
    /// The end of the block that begins after each position.
    block_ends: FxHashMap<Position, Position>,
}

/// The first and last position at which a register matters.
#[derive(Clone, Copy)]
struct Life {
    first: Position,
    last: Position,
}

impl Positions {
    pub fn new(kernel: &Kernel) -> Positions {
        let mut positions = Positions {
            current: 0,
            lives: vec![Life { first: NOWHERE, last: 0 }; kernel.registers.len()],
            label_ends: FxHashMap::default(),
            block_ends: FxHashMap::default(),
        };
        positions.number(&kernel.body);
        positions.label_ends.insert(Label::KERNEL, NOWHERE - 1);
        positions
    }

    pub fn end_of(&self, label: Label) -> Position {
        self.label_ends[&label]
    }

    pub fn end_of_block_after(&self, position: Position) -> Position {
        self.block_ends[&position]
    }

    pub fn last_need(&self, reg: Reg) -> Position {
        self.lives[reg.index()].last
    }

    fn number(&mut self, block: &[Stmt]) {
        let start = self.current;
        for stmt in block {
            self.current += 1;
            let here = self.current;
            for reg in stmt.operands().iter().chain(stmt.results()) {
                let life = &mut self.lives[reg.index()];
                life.first = life.first.min(here);
                life.last = here;
            }
            for inner in stmt.blocks() {
                self.number(inner);
            }
            if let Some(label) = stmt.label() {
                self.label_ends.insert(label, self.current);
            }
            if let Stmt::Loop { .. } = stmt {
                // What came from outside is needed again in the next pass.
                for life in &mut self.lives {
                    if life.first < here && here < life.last {
                        life.last = self.current;
                    }
                }
            }
        }
        self.current += 1;
        self.block_ends.insert(start, self.current);
    }
}
