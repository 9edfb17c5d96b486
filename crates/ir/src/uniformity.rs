//! How each register varies from lane to lane, and where lanes part. It takes a simplified kernel.

use super::*;
use rustc_hash::{FxHashMap, FxHashSet};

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
    Unknown,
    /// Each lane's value is this much more than its neighbour's.
    Linear(i32),
    Varying,
}

const UNIFORM: Shape = Shape::Linear(0);
/// Where lanes wait when none does.
const NOWHERE: u32 = u32::MAX;

pub struct Uniformity {
    pub shapes: Vec<Shape>,
    /// Variables that are assigned while other lanes, which will read them, are idle.
    pub partly_assigned: FxHashSet<Reg>,
    /// Blocks and loops that some lanes leave before others.
    pub leaky: FxHashSet<Label>,
    pub has_divergent_barrier: bool,
}

impl Uniformity {
    pub fn new(kernel: &Kernel, memories: &[Memory], among: Among) -> Uniformity {
        let shapes = kernel
            .registers
            .iter()
            .map(|it| if it.constant.is_some() { UNIFORM } else { Shape::Unknown })
            .collect();
        let found = Uniformity {
            shapes,
            partly_assigned: FxHashSet::default(),
            leaky: FxHashSet::default(),
            has_divergent_barrier: false,
        };
        let mut layout =
            Layout { lives: vec![(NOWHERE, 0); kernel.registers.len()], ..Layout::default() };
        layout.block(&kernel.body);
        layout.ends.insert(Label::KERNEL, NOWHERE - 1);
        let written = kernel
            .memories()
            .into_iter()
            .filter(|&id| memories[id.index()].space != Space::Buffer || kernel.writes(id))
            .collect();
        let (loop_leaks, lane_indices) = Default::default();
        let mut solver = Solver {
            kernel,
            memories,
            among,
            layout,
            written,
            loop_leaks,
            lane_indices,
            found,
            position: 0,
            changed: true,
        };
        while std::mem::take(&mut solver.changed) {
            solver.position = 0;
            solver.block(&kernel.body, NOWHERE);
        }
        solver.found
    }

    pub fn is_uniform(&self, reg: Reg) -> bool {
        self.shapes[reg.index()] == UNIFORM
    }
}

/// Numbers the statements and the ends of blocks in order, to tell how long each register is needed.
#[derive(Default)]
struct Layout {
    position: u32,
    /// The first and last position at which each register matters.
    lives: Vec<(u32, u32)>,
    ends: FxHashMap<Label, u32>,
    /// The end of the block that begins after each position.
    block_ends: FxHashMap<u32, u32>,
}

impl Layout {
    fn block(&mut self, block: &[Stmt]) {
        let start = self.position;
        for stmt in block {
            self.position += 1;
            let here = self.position;
            for reg in stmt.operands().iter().chain(stmt.results()) {
                self.lives[reg.index()] = (self.lives[reg.index()].0.min(here), here);
            }
            stmt.blocks().for_each(|inner| self.block(inner));
            if let Stmt::Block { label, .. } | Stmt::Loop { label, .. } = stmt {
                self.ends.insert(*label, self.position);
            }
            if let Stmt::Loop { .. } = stmt {
                // What came from outside is needed again in the next iteration.
                let carried =
                    self.lives.iter_mut().filter(|(first, last)| *first < here && here < *last);
                carried.for_each(|(_, last)| *last = self.position);
            }
        }
        self.position += 1;
        self.block_ends.insert(start, self.position);
    }
}

struct Solver<'a> {
    kernel: &'a Kernel,
    memories: &'a [Memory],
    among: Among,
    layout: Layout,
    written: FxHashSet<MemoryId>,
    /// For each loop, the nearest place where lanes that left in an earlier iteration wait.
    loop_leaks: FxHashMap<Label, u32>,
    lane_indices: FxHashSet<Reg>,
    found: Uniformity,
    position: u32,
    changed: bool,
}

impl Solver<'_> {
    /// `waiting` is the nearest position at which idle lanes go on. Returns those where lanes that leave will wait.
    fn block(&mut self, block: &[Stmt], mut waiting: u32) -> Vec<u32> {
        let mut leaks = vec![];
        for stmt in block {
            self.position += 1;
            match stmt {
                Stmt::Inst(inst, _) => self.inst(inst, waiting),
                Stmt::If { condition, .. } => {
                    let varies =
                        !matches!(self.found.shapes[condition.index()], UNIFORM | Shape::Unknown);
                    for arm in stmt.blocks() {
                        let end = self.layout.block_ends[&self.position];
                        leaks.extend(
                            self.block(arm, if varies { waiting.min(end) } else { waiting }),
                        );
                    }
                }
                Stmt::Block { body, .. } => leaks.extend(self.block(body, waiting)),
                Stmt::Loop { label, body, .. } => {
                    let earlier = *self.loop_leaks.get(label).unwrap_or(&NOWHERE);
                    let own = self.block(body, waiting.min(earlier));
                    if let Some(&nearest) = own.iter().min().filter(|&&nearest| nearest < earlier) {
                        self.loop_leaks.insert(*label, nearest);
                        self.changed = true;
                    }
                    leaks.extend(own);
                }
                Stmt::Exit(label) if waiting <= self.layout.ends[label] => {
                    self.changed |= self.found.leaky.insert(*label);
                    leaks.push(self.layout.ends[label]);
                }
                Stmt::Exit(_) => {}
            }
            leaks.retain(|&end| end > self.position);
            waiting = leaks.iter().fold(waiting, |nearest, &end| nearest.min(end));
        }
        self.position += 1;
        leaks
    }

    fn inst(&mut self, inst: &Inst, waiting: u32) {
        if self.among == Among::Chunk(1) {
            return inst.results().iter().for_each(|reg| self.found.shapes[reg.index()] = UNIFORM);
        }
        self.found.has_divergent_barrier |= matches!(inst, Inst::Barrier(_)) && waiting != NOWHERE;
        let Some(&to) = inst.results().first() else { return };
        let mut shape = self.shape(inst, to);
        let is_needed_by_idle = if self.among == Among::Workgroup {
            waiting != NOWHERE
        } else {
            self.layout.lives[to.index()].1 > waiting
        };
        if self.kernel.registers[to.index()].is_variable && is_needed_by_idle {
            self.found.partly_assigned.insert(to);
            shape = Shape::Varying;
        }
        let old = self.found.shapes[to.index()];
        if shape != old && shape != Shape::Unknown && old != Shape::Varying {
            self.found.shapes[to.index()] =
                if old == Shape::Unknown { shape } else { Shape::Varying };
            self.changed = true;
        }
    }

    fn shape(&mut self, inst: &Inst, to: Reg) -> Shape {
        let chunk = if let Among::Chunk(lanes) = self.among { Some(lanes) } else { None };
        let if_chunk = |holds: bool, shape: Shape| {
            if holds && chunk.is_some() { shape } else { Shape::Varying }
        };
        let rows_are_whole =
            chunk.is_some_and(|lanes| self.kernel.workgroup_size[0].is_multiple_of(lanes));
        match *inst {
            Inst::Builtin { builtin: Builtin::LaneIndex, .. } => {
                self.lane_indices.insert(to);
                if_chunk(true, Shape::Linear(1))
            }
            Inst::Builtin { builtin: Builtin::LaneId(axis), .. } => {
                if_chunk(rows_are_whole, Shape::Linear((axis == 0).into()))
            }
            Inst::Builtin { .. } => UNIFORM,
            Inst::Load { ref address, .. } => match self.found.shapes[address.offset.index()] {
                Shape::Unknown => Shape::Unknown,
                _ if self.memories[address.memory.index()].space == Space::Private => {
                    Shape::Varying
                }
                UNIFORM => {
                    if !self.written.contains(&address.memory)
                        || (address.uniform && !self.kernel.lock_step)
                    {
                        UNIFORM
                    } else {
                        if_chunk(true, UNIFORM)
                    }
                }
                _ => Shape::Varying,
            },
            Inst::Collective { op: Collective::Reduce(_) | Collective::First, .. } => {
                if_chunk(true, UNIFORM)
            }
            Inst::Compute { op, args, .. } => {
                let strides = match args.map(|arg| self.found.shapes[arg.index()]) {
                    [UNIFORM, UNIFORM, UNIFORM] => return UNIFORM,
                    [Shape::Linear(a), Shape::Linear(b), Shape::Linear(_)]
                        if matches!(self.kernel.ty(to), Scalar::I32 | Scalar::U32) =>
                    {
                        (a, b)
                    }
                    shapes => {
                        return if shapes.contains(&Shape::Unknown) {
                            Shape::Unknown
                        } else {
                            Shape::Varying
                        };
                    }
                };
                self.stride(op, to, args, strides, chunk.unwrap_or(1))
                    .map_or(Shape::Varying, Shape::Linear)
            }
            _ => Shape::Varying,
        }
    }

    fn stride(
        &mut self,
        op: Op,
        to: Reg,
        args: [Reg; 3],
        (a, b): (i32, i32),
        chunk: u32,
    ) -> Option<i32> {
        let [left, right, _] = args.map(|arg| self.kernel.constant(arg).map(|bits| bits as u32));
        let is_lane = self.lane_indices.contains(&args[0]);
        Some(match op {
            _ if op.is_move(self.kernel.ty(args[0]), self.kernel.ty(to)) => {
                self.lane_indices.extend(
                    (is_lane && !self.kernel.registers[to.index()].is_variable).then_some(to),
                );
                a
            }
            Op::Add => a.wrapping_add(b),
            Op::Sub => a.wrapping_sub(b),
            Op::Mul => right
                .map(|factor| a.wrapping_mul(factor as i32))
                .or(left.map(|factor| b.wrapping_mul(factor as i32)))?,
            Op::Shl => a.wrapping_shl(right?),
            // A chunk's lanes differ only in the low bits of their index.
            Op::And if is_lane && right? & (chunk - 1) == chunk - 1 => 1,
            Op::Rem if is_lane && right? > 0 && right?.is_multiple_of(chunk) => 1,
            Op::Shr if is_lane && (chunk.ilog2()..32).contains(&right?) => 0,
            Op::Div if is_lane && right? > 0 && right?.is_multiple_of(chunk) => 0,
            _ => return None,
        })
    }
}
