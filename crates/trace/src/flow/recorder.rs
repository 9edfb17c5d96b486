//! Builds the flow graph while the stepper runs.

use super::rows::Rows;
use super::{Flow, Kind, Node, NodeId, measure};
use ir::{
    Address, AtomicOp, Builtin, Collective, Contents, Inst, KernelId, MemoryId, Op, Program, Reg,
    Scalar, Space, Type,
};
use rustc_hash::FxHashMap;
use step::{Event, Now, Observer, shuffle_source, subgroups};

const MOST_NODES: usize = 600_000;
const MOST_ROWS: usize = 20_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Tracking {
    /// What is made from the buffers' contents and reaches the outputs.
    Data,
    /// Also what is made from the lane's index.
    Indices,
    /// Every assignment, also of addresses and loop counters.
    Everything,
}

/// A memory, an offset, and for private memory the lane.
type Key = (MemoryId, u32, u16);

pub struct Recorder {
    tracking: Tracking,
    nodes: Vec<Node>,
    rows: Rows,
    /// For the current kernel. A register's list is empty while no lane has a node in it.
    registers: Vec<Vec<NodeId>>,
    kernel: Option<KernelId>,
    names: FxHashMap<Reg, String>,
    buffers: FxHashMap<Key, NodeId>,
    locals: FxHashMap<Key, NodeId>,
    full_at: Option<u32>,
}

impl Observer for Recorder {
    fn observe(&mut self, now: &Now, event: Event) {
        if self.nodes.len() > MOST_NODES || self.rows.rows.len() > MOST_ROWS {
            self.full_at.get_or_insert(now.step);
            return;
        }
        if self.kernel != Some(now.group.kernel) || matches!(event, Event::WorkgroupBegan) {
            self.begin(now);
        }
        match event {
            Event::LaunchBoundary => self.rows.phase += 1,
            Event::Releasing(_) => self.rows.barriers += 1,
            Event::Branched { condition, .. } if !self.registers[condition.index()].is_empty() => {
                self.branch(now, condition)
            }
            Event::Executed(inst, _) => {
                self.rows.slot += 1;
                self.inst(now, inst);
            }
            _ => {}
        }
    }
}

fn lanes(now: &Now) -> impl Iterator<Item = usize> {
    now.group.active.iter().map(|&lane| lane.into())
}

impl Recorder {
    pub fn new(tracking: Tracking) -> Recorder {
        let none = Node {
            kind: Kind::Source,
            parents: [0; 3],
            bits: 0,
            scalar: Scalar::U32,
            step: 0,
            lane: 0,
            workgroup: 0,
            is_data: false,
            home: None,
            cell: None,
            uses: 0,
        };
        let (rows, registers, names, buffers, locals) = Default::default();
        Recorder {
            tracking,
            nodes: vec![none],
            rows,
            registers,
            kernel: None,
            names,
            buffers,
            locals,
            full_at: None,
        }
    }

    pub fn is_full(&self) -> bool {
        self.full_at.is_some()
    }

    pub fn finish(self, program: &Program) -> Flow {
        let is_written = |id: &NodeId| {
            self.nodes[*id as usize]
                .cell
                .is_some_and(|(memory, _)| program.memory(memory).space == Space::Buffer)
        };
        let outputs: Vec<NodeId> = self.buffers.values().copied().filter(is_written).collect();
        let keeps_all =
            self.tracking == Tracking::Everything || self.full_at.is_some() || outputs.is_empty();
        measure::finish(
            Flow {
                nodes: self.nodes,
                rows: self.rows.rows,
                full_at: self.full_at,
                ..Flow::default()
            },
            program,
            &outputs,
            keeps_all,
        )
    }

    fn begin(&mut self, now: &Now) {
        self.registers = vec![vec![]; now.kernel.registers.len()];
        self.locals.clear();
        self.rows.begin_workgroup();
        if self.kernel.replace(now.group.kernel) != Some(now.group.kernel) {
            self.names = ir::simplify::variable_names(now.kernel, &now.program.memories);
        }
    }

    fn held(&self, reg: Reg, lane: usize) -> NodeId {
        self.registers[reg.index()].get(lane).copied().unwrap_or(0)
    }

    fn hold(&mut self, now: &Now, reg: Reg, lane: usize, id: NodeId) {
        let held = &mut self.registers[reg.index()];
        if id != 0 || !held.is_empty() {
            held.resize(now.group.pcs.len(), 0);
            held[lane] = id;
        }
    }

    fn node(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id as usize]
    }

    /// A node for the value that `lane` has in `reg`.
    fn add(
        &mut self,
        now: &Now,
        kind: Kind,
        parents: [NodeId; 3],
        reg: Reg,
        lane: usize,
    ) -> NodeId {
        let is_data = matches!(kind, Kind::Input(..))
            || parents.iter().any(|&parent| self.nodes[parent as usize].is_data);
        parents.into_iter().for_each(|parent| self.node(parent).uses = 1);
        let (bits, scalar, workgroup) =
            (now.group.register(reg)[lane], now.kernel.ty(reg), now.group.index);
        self.nodes.push(Node {
            kind,
            parents,
            bits,
            scalar,
            step: now.step,
            lane: lane as u16,
            workgroup,
            is_data,
            home: None,
            cell: None,
            uses: 0,
        });
        self.nodes.len() as NodeId - 1
    }

    fn place(&mut self, now: &Now, id: NodeId, row: u32, column: u32, lane: usize) {
        let node = self.node(id);
        (node.home, node.step, node.lane) = (Some((row, column)), now.step, lane as u16);
    }

    fn cells(&mut self, now: &Now, memory: MemoryId, offset: u32, lane: usize) -> &mut NodeId {
        match now.program.memory(memory).space {
            Space::Buffer => self.buffers.entry((memory, offset, 0)),
            Space::Workgroup => self.locals.entry((memory, offset, 0)),
            Space::Private => self.locals.entry((memory, offset, lane as u16)),
        }
        .or_default()
    }

    fn inst(&mut self, now: &Now, inst: &Inst) {
        match *inst {
            Inst::Step(site) => self.rows.begin_step(now, site),
            Inst::Builtin { to, builtin: Builtin::LaneIndex | Builtin::LaneId(_) }
                if self.tracking != Tracking::Data =>
            {
                for lane in lanes(now) {
                    let id = self.add(now, Kind::Source, [0; 3], to, lane);
                    self.hold(now, to, lane, id);
                }
            }
            Inst::Forget { to, .. } => lanes(now).for_each(|lane| self.hold(now, to, lane, 0)),
            Inst::Reset(memory) => self.locals.retain(|&(own, _, lane), _| {
                own != memory || now.group.active.binary_search(&lane).is_err()
            }),
            Inst::Compute { to, op, args } => self.compute(now, to, op, args),
            Inst::Load { ref to, scalar, ref address } => {
                (0..)
                    .zip(to)
                    .for_each(|(component, &to)| self.load(now, to, address, component, scalar));
            }
            Inst::Store { ref values, scalar, ref address } => {
                (0..).zip(values).for_each(|(component, &value)| {
                    self.store(now, value, address, component, scalar)
                });
            }
            Inst::Atomic { to, op: AtomicOp::Load, ref address, .. } => {
                self.load(now, to, address, 0, now.kernel.ty(to))
            }
            Inst::Atomic { op: AtomicOp::Store, value, ref address, .. } => {
                self.store(now, value, address, 0, now.kernel.ty(value))
            }
            Inst::Atomic { to, op, value, expected, ref address } => {
                self.atomic(now, to, op, [value, expected], address)
            }
            Inst::Collective { to, op, value, lane } => self.collective(now, to, op, value, lane),
            _ => {}
        }
    }

    fn compute(&mut self, now: &Now, to: Reg, op: Op, args: [Reg; 3]) {
        let name = self.names.get(&to).cloned();
        let shows_all = self.tracking == Tracking::Everything && name.is_some();
        if !shows_all && args.iter().chain([&to]).all(|reg| self.registers[reg.index()].is_empty())
        {
            return;
        }
        let mut row = None;
        for lane in lanes(now) {
            let mut parents =
                [0, 1, 2].map(|i| if i < op.arity() { self.held(args[i], lane) } else { 0 });
            let is_data = parents.map(|parent| self.nodes[parent as usize].is_data);
            let compared = parents
                .into_iter()
                .find(|&parent| self.nodes[parent as usize].kind == Kind::Comparison);
            let mut id = match op {
                _ if parents == [0; 3] => 0,
                _ if op.is_move(now.kernel.ty(args[0]), now.kernel.ty(to)) && op != Op::Bitcast => {
                    parents[0]
                }
                Op::Lt | Op::Le | Op::Gt | Op::Ge if is_data[0] && is_data[1] => {
                    self.add(now, Kind::Comparison, parents, to, lane)
                }
                _ if let Some(comparison) = compared
                    && now.kernel.ty(to) == Scalar::Bool =>
                {
                    comparison
                }
                // A choice that the data does not make is only a move.
                Op::Select if !is_data[2] => {
                    parents[1 - now.group.register(args[2])[lane] as usize]
                }
                _ => {
                    parents[1] *= NodeId::from(parents[1] != parents[0]);
                    self.add(
                        now,
                        if op == Op::Bitcast { Kind::Moved } else { Kind::Operation(op) },
                        parents,
                        to,
                        lane,
                    )
                }
            };
            if id == 0 && shows_all {
                id = self.add(now, Kind::Source, [0; 3], to, lane);
            }
            if let Some(name) =
                name.as_ref().filter(|_| id != 0 && self.nodes[id as usize].home.is_none())
            {
                let row = *row.get_or_insert_with(|| self.rows.row(now, 0, || name.clone()));
                self.place(now, id, row, lane as u32, lane);
            }
            self.hold(now, to, lane, id);
        }
    }

    fn load(&mut self, now: &Now, to: Reg, address: &Address, component: u32, scalar: Scalar) {
        let (memory, mut row) = (now.program.memory(address.memory), None);
        // A uniform is a setting, not data: it would have an edge to every lane.
        let is_input = matches!(memory.contents, Contents::Argument(_))
            && (memory.writable || memory.element_count().is_some());
        lanes(now).for_each(|lane| self.hold(now, to, lane, 0));
        for (lane, offset) in
            now.group.accesses().map(|(lane, offset)| (lane, offset + component * scalar.size()))
        {
            let mut id = *self.cells(now, address.memory, offset, lane);
            if id == 0 && is_input {
                id = self.add(now, Kind::Input(address.memory, offset), [0; 3], to, lane);
                let row = *row.get_or_insert_with(|| {
                    self.rows.row(now, component as usize, || {
                        format!("load {}", part_name(now, address, offset))
                    })
                });
                self.place(now, id, row, lane as u32, lane);
                *self.cells(now, address.memory, offset, lane) = id;
            } else if memory.space != Space::Private {
                self.node(id).uses = 1;
            }
            self.hold(now, to, lane, id);
        }
    }

    fn store(&mut self, now: &Now, value: Reg, address: &Address, component: u32, scalar: Scalar) {
        let (memory, mut row) = (now.program.memory(address.memory), None);
        let by_element = memory.space == Space::Workgroup
            && is_plain_array(&memory.ty)
            && memory.size / scalar.size() <= 4 * now.kernel.lanes();
        for (lane, offset) in
            now.group.accesses().map(|(lane, offset)| (lane, offset + component * scalar.size()))
        {
            let (mut id, old) =
                (self.held(value, lane), *self.cells(now, address.memory, offset, lane));
            let (node, replaced) = (&self.nodes[id as usize], &self.nodes[old as usize]);
            if matches!(replaced.kind, Kind::Sorted { .. })
                && usize::from(replaced.lane) == lane
                && replaced.uses == 0
                && replaced.parents[..2].contains(&id)
            {
                self.node(old).bits = node.bits;
                continue;
            }
            let is_input = matches!(node.kind, Kind::Input(..));
            let can_move = node.home.is_none()
                || (node.uses == 0
                    && node.cell.is_none()
                    && (!is_input || memory.space == Space::Workgroup));
            if memory.space != Space::Private || (id != 0 && node.home.is_none()) {
                if id == 0 || !can_move {
                    id = self.add(
                        now,
                        if id == 0 { Kind::Source } else { Kind::Moved },
                        [id, 0, 0],
                        value,
                        lane,
                    );
                }
                let name = || {
                    if is_input && can_move {
                        "load".to_owned()
                    } else {
                        part_name(now, address, offset)
                    }
                };
                let row = *row.get_or_insert_with(|| self.rows.row(now, component as usize, name));
                self.place(
                    now,
                    id,
                    row,
                    if by_element { offset / scalar.size() } else { lane as u32 },
                    lane,
                );
                self.node(id).cell = Some((address.memory, offset));
            }
            *self.cells(now, address.memory, offset, lane) = id;
        }
    }

    fn atomic(
        &mut self,
        now: &Now,
        to: Reg,
        op: AtomicOp,
        [value, expected]: [Reg; 2],
        address: &Address,
    ) {
        let mut row = None;
        for (lane, offset) in now.group.accesses() {
            let (old, [before, operand, wanted]) = (
                *self.cells(now, address.memory, offset, lane),
                [to, value, expected].map(|reg| now.group.register(reg)[lane]),
            );
            self.hold(now, to, lane, old);
            if op == AtomicOp::CompareExchange && before != wanted {
                continue;
            }
            // Where a constant is added, as in a histogram, the data is in the address.
            let added = Some(self.held(value, lane))
                .filter(|&id| id != 0)
                .unwrap_or(self.held(address.offset, lane));
            let (kind, kept) = if let AtomicOp::Update(op) = op {
                (Kind::Operation(op), old)
            } else {
                (Kind::Moved, 0)
            };
            let id = self.add(now, kind, [added, kept, 0], to, lane);
            let row = *row
                .get_or_insert_with(|| self.rows.row(now, 0, || part_name(now, address, offset)));
            self.place(now, id, row, lane as u32, lane);
            let node = self.node(id);
            (node.bits, node.cell) =
                (op.eval(node.scalar, before, operand, wanted), Some((address.memory, offset)));
            *self.cells(now, address.memory, offset, lane) = id;
        }
    }

    fn collective(&mut self, now: &Now, to: Reg, op: Collective, value: Reg, wanted: Reg) {
        let width = now.program.subgroup_size;
        for subgroup in subgroups(&now.group.active, width) {
            let (first, members) =
                (usize::from(subgroup[0]), || subgroup.iter().map(|&lane| usize::from(lane)));
            let join = |this: &mut Self, combine: Op, a: NodeId, b: NodeId, lane: usize| {
                if a == 0 || b == 0 {
                    a.max(b)
                } else {
                    this.add(now, Kind::Operation(combine), [a, b, 0], to, lane)
                }
            };
            let mut total = 0;
            if let Collective::Reduce(combine) = op {
                let mut level: Vec<NodeId> = members().map(|lane| self.held(value, lane)).collect();
                while level.len() > 1 {
                    level = level
                        .chunks(2)
                        .map(|pair| join(self, combine, pair[0], *pair.get(1).unwrap_or(&0), first))
                        .collect();
                }
                total = level[0];
            }
            // A scan is drawn as hardware does it, in rounds that reach twice as far.
            let mut scanned: Vec<NodeId> = members().map(|lane| self.held(value, lane)).collect();
            if let Collective::InclusiveScan(combine) | Collective::ExclusiveScan(combine) = op {
                for reach in (0..subgroup.len().next_power_of_two().ilog2()).map(|round| 1 << round)
                {
                    for (at, lane) in members().enumerate().filter(|(at, _)| at & reach != 0) {
                        scanned[at] = join(
                            self,
                            combine,
                            scanned[(at & !(reach - 1)) - 1],
                            scanned[at],
                            lane,
                        );
                    }
                }
            }
            for (at, lane) in members().enumerate() {
                let before = at.checked_sub(1).map_or(0, |previous| scanned[previous]);
                let id = match op {
                    Collective::First => self.held(value, first),
                    Collective::Shuffle => self.held(
                        value,
                        shuffle_source(lane, now.group.register(wanted)[lane], width as usize),
                    ),
                    Collective::ExclusiveScan(_) if before != 0 => {
                        self.add(now, Kind::Moved, [before, 0, 0], to, lane)
                    }
                    Collective::ExclusiveScan(_) => 0,
                    Collective::InclusiveScan(_) => scanned[at],
                    Collective::Reduce(_) => total,
                };
                self.hold(now, to, lane, id);
            }
        }
    }

    /// A branch on a comparison of data is a comparator, whichever way it goes.
    fn branch(&mut self, now: &Now, condition: Reg) {
        self.rows.slot += 1;
        for lane in lanes(now) {
            let comparison = self.held(condition, lane);
            let Node { kind: Kind::Comparison, parents: [a, b, _], home: None, .. } =
                self.nodes[comparison as usize]
            else {
                continue;
            };
            let row = self.rows.row(now, 0, || "compare".into());
            let cells = [a, b].map(|id| {
                self.nodes[id as usize]
                    .cell
                    .filter(|&(memory, offset)| *self.cells(now, memory, offset, lane) == id)
            });
            let in_shared = cells.iter().all(|cell| {
                cell.is_some_and(|(memory, _)| now.program.memory(memory).space == Space::Workgroup)
            });
            if !in_shared {
                self.place(now, comparison, row, lane as u32, lane);
                continue;
            }
            let first = self.nodes.len() as NodeId;
            for (own, other, partner) in [(a, b, first + 1), (b, a, first)] {
                let before = self.nodes[own as usize].clone();
                let (Some((memory, offset)), Some((_, column))) = (before.cell, before.home) else {
                    continue;
                };
                self.nodes.push(Node {
                    kind: Kind::Sorted { partner },
                    parents: [own, other, 0],
                    uses: 0,
                    ..before
                });
                let id = self.nodes.len() as NodeId - 1;
                self.place(now, id, row, column, lane);
                *self.cells(now, memory, offset, lane) = id;
            }
        }
    }
}

fn is_plain_array(ty: &Type) -> bool {
    matches!(ty, Type::Array { element, .. } if matches!(**element, Type::Scalar(_)) || is_plain_array(element))
}

/// Such as `particles.pos.x`: the element's name without its indices.
fn part_name(now: &Now, address: &Address, offset: u32) -> String {
    now.program.memory(address.memory).element(offset, 1).split(['[', ']']).step_by(2).collect()
}
