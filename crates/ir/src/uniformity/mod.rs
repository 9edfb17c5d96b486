//! How each register varies from lane to lane, and where lanes part. It takes a simplified kernel.
//!
//! Two questions depend on each other, so the kernel is walked until neither answer changes.
//!
//! **Values.** Every register starts as [`Shape::Unknown`], takes the shape of the first value that
//! it is given, and becomes [`Shape::Varying`] if it is given another. Shapes only move that way,
//! so the walks end. `shape` has the rule for each instruction.
//!
//! **Control.** Statements are numbered in order (`positions`). Lanes that fail a varying condition
//! wait at the end of the arm, and lanes that exit before the others wait at the end of the label.
//! The walk carries `waiting`, the nearest position where any lane waits. That tells enough:
//!
//! - at a barrier, whether some lanes are missing;
//! - at an exit, whether some lanes stay behind inside the label, or have already left it;
//! - at an assignment, whether the variable lives on to where idle lanes rejoin. Then they bring
//!   its old value, and it varies whatever was assigned. If it dies earlier, as the counter of a
//!   loop under a varying branch does, it can still be uniform among the lanes that see it.

mod positions;
mod shape;
#[cfg(test)]
mod tests;

use crate::{Inst, Kernel, Label, Memory, Reg, Stmt};
use positions::{NOWHERE, Position, Positions};
use rustc_hash::{FxHashMap, FxHashSet};
use shape::ShapeRules;

/// The lanes that are compared.
#[derive(Clone, Copy, PartialEq)]
pub enum Among {
    /// All of a workgroup. What is uniform here, WGSL's own analysis also takes for uniform.
    Workgroup,
    /// The active ones of this many neighbours, the first of which is a multiple of that.
    Chunk(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// Nothing gives it a value.
    Unknown,
    /// Each lane's value is this much more than its neighbour's.
    Linear(i32),
    Varying,
}

impl Shape {
    pub const UNIFORM: Shape = Shape::Linear(0);

    /// The shape of a register that is given values of both shapes.
    fn join(self, other: Shape) -> Shape {
        match (self, other) {
            (Shape::Unknown, shape) | (shape, Shape::Unknown) => shape,
            _ if self == other => self,
            _ => Shape::Varying,
        }
    }
}

pub struct Uniformity {
    /// By register.
    pub shapes: Vec<Shape>,
    /// Variables that are assigned while other lanes, which will read them, are idle.
    pub partly_assigned: FxHashSet<Reg>,
    /// Blocks and loops that some lanes leave before others.
    pub leaky: FxHashSet<Label>,
    pub has_divergent_barrier: bool,
}

impl Uniformity {
    pub fn new(kernel: &Kernel, memories: &[Memory], among: Among) -> Uniformity {
        let shapes = kernel.registers.iter().map(|register| match register.constant {
            Some(_) => Shape::UNIFORM,
            None => Shape::Unknown,
        });
        let mut solver = Solver {
            kernel,
            among,
            positions: Positions::new(kernel),
            rules: ShapeRules::new(kernel, memories, among),
            waiting_in_loop: FxHashMap::default(),
            found: Uniformity {
                shapes: shapes.collect(),
                partly_assigned: FxHashSet::default(),
                leaky: FxHashSet::default(),
                has_divergent_barrier: false,
            },
            position: 0,
            has_changed: true,
        };
        while solver.has_changed {
            solver.has_changed = false;
            solver.position = 0;
            solver.block(&kernel.body, NOWHERE);
        }
        solver.found
    }

    pub fn is_uniform(&self, reg: Reg) -> bool {
        self.shapes[reg.index()] == Shape::UNIFORM
    }
}

struct Solver<'a> {
    kernel: &'a Kernel,
    among: Among,
    positions: Positions,
    rules: ShapeRules<'a>,
    /// For each loop, the nearest place where lanes that left in an earlier pass wait.
    waiting_in_loop: FxHashMap<Label, Position>,
    found: Uniformity,
    /// Counts just as [`Positions`] does.
    position: Position,
    has_changed: bool,
}

impl Solver<'_> {
    /// `waiting` is the nearest position at which idle lanes go on. Returns the *leaks*: the
    /// positions where lanes that leave `block` before the others will wait.
    fn block(&mut self, block: &[Stmt], mut waiting: Position) -> Vec<Position> {
        let mut leaks = vec![];
        for stmt in block {
            self.position += 1;
            leaks.extend(self.stmt(stmt, waiting));
            // Lanes that waited for the end of this statement are back.
            leaks.retain(|&end| end > self.position);
            for &end in &leaks {
                waiting = waiting.min(end);
            }
        }
        self.position += 1;
        leaks
    }

    /// Returns the leaks of `stmt`.
    fn stmt(&mut self, stmt: &Stmt, waiting: Position) -> Vec<Position> {
        match stmt {
            Stmt::Inst(inst, _) => {
                self.inst(inst, waiting);
                vec![]
            }
            Stmt::If { condition, .. } => {
                let shape = self.found.shapes[condition.index()];
                let varies = !matches!(shape, Shape::UNIFORM | Shape::Unknown);
                let mut leaks = vec![];
                for arm in stmt.blocks() {
                    let arm_end = self.positions.end_of_block_after(self.position);
                    let waiting = if varies { waiting.min(arm_end) } else { waiting };
                    leaks.extend(self.block(arm, waiting));
                }
                leaks
            }
            Stmt::Block { body, .. } => self.block(body, waiting),
            Stmt::Loop { label, body, .. } => {
                let earlier = self.waiting_in_loop.get(label).copied().unwrap_or(NOWHERE);
                let leaks = self.block(body, waiting.min(earlier));
                if let Some(&nearest) = leaks.iter().min()
                    && nearest < earlier
                {
                    self.waiting_in_loop.insert(*label, nearest);
                    self.has_changed = true;
                }
                leaks
            }
            Stmt::Exit(label) => {
                let end = self.positions.end_of(*label);
                if waiting > end {
                    // All the lanes that entered the label leave it here together.
                    return vec![];
                }
                self.has_changed |= self.found.leaky.insert(*label);
                vec![end]
            }
        }
    }

    fn inst(&mut self, inst: &Inst, waiting: Position) {
        // A lone lane agrees with itself.
        if self.among == Among::Chunk(1) {
            for result in inst.results() {
                self.found.shapes[result.index()] = Shape::UNIFORM;
            }
            return;
        }
        if matches!(inst, Inst::Barrier(_)) && waiting != NOWHERE {
            self.found.has_divergent_barrier = true;
        }
        let Some(&to) = inst.results().first() else { return };
        let mut shape = self.rules.shape_of(inst, &self.found.shapes);
        let is_needed_by_idle_lanes = match self.among {
            Among::Workgroup => waiting != NOWHERE,
            Among::Chunk(_) => self.positions.last_need(to) > waiting,
        };
        if self.kernel.is_variable(to) && is_needed_by_idle_lanes {
            self.found.partly_assigned.insert(to);
            shape = Shape::Varying;
        }
        let old = self.found.shapes[to.index()];
        let new = old.join(shape);
        self.found.shapes[to.index()] = new;
        self.has_changed |= new != old;
    }
}
