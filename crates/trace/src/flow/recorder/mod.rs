//! Builds the flow graph while the stepper runs.
//!
//! The recorder shadows the machine: beside each register and each memory cell it keeps the node of
//! the value there, which the register or cell is said to *carry*. An operation makes a node whose
//! parents are those that its operands carry. A copy, a load or a shuffle only passes a node on, so
//! a value keeps its identity however it travels. Constants and indices carry no node, and
//! arithmetic on them costs next to nothing to record.
//!
//! The state is in two parts, as the machine's is. [`RunState`] is the graph and what the buffers
//! carry. [`WorkgroupState`] is all that begins and ends with one workgroup. A [`Recording`] brings
//! the two together for one event, and has a method for each kind:
//!
//! | Module | Records |
//! | --- | --- |
//! | `compute` | Operations, and assignments to variables. |
//! | `memory` | Loads, stores and atomics. |
//! | `collective` | Shuffles, and a subgroup's reductions and scans. |
//! | `comparator` | Branches on data, which are how a sorting network shows itself. |

mod collective;
mod comparator;
mod compute;
mod memory;
mod state;

use super::measure::{measure, what_matters};
use super::{Flow, Home, Kind, NO_NODE, NO_PARENTS, Node, NodeId, arrange, reduction};
use ir::{AtomicOp, Builtin, Contents, Inst, Program, Reg};
use rustc_hash::FxHashMap;
use state::{RunState, WorkgroupState};
use step::{Event, Now, Observer, PerWorkgroup};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tracking {
    /// What is made from the buffers' contents and reaches the outputs.
    Data,
    /// Also what is made from the lane's index.
    Indices,
    /// Every assignment, also of addresses and loop counters.
    Everything,
}

pub(crate) struct Recorder {
    tracking: Tracking,
    /// For each kernel, the registers that hold the source's variables.
    variable_names: Vec<FxHashMap<Reg, String>>,
    run: RunState,
    workgroups: PerWorkgroup<WorkgroupState>,
    /// The step at which the graph reached its size limit.
    full_at: Option<u32>,
}

impl Recorder {
    pub fn new(program: &Program, tracking: Tracking) -> Recorder {
        let names_in = |kernel| ir::simplify::variable_names(kernel, &program.memories);
        Recorder {
            tracking,
            variable_names: program.kernels.iter().map(names_in).collect(),
            run: RunState::new(),
            workgroups: PerWorkgroup::default(),
            full_at: None,
        }
    }

    pub fn is_full(&self) -> bool {
        self.full_at.is_some()
    }

    pub fn finish(self, program: &Program) -> Flow {
        let outputs = self.run.outputs(program);
        let matters = what_matters(&self.run.nodes, &outputs);
        // A graph that was cut short never got to its outputs, so all of it is taken to matter.
        let is_cut_short = self.is_full();
        let measures = measure(&self.run.nodes, |id| is_cut_short || matters[id]);
        let draws_all = is_cut_short || outputs.is_empty() || self.tracking == Tracking::Everything;

        let mut flow = Flow {
            nodes: self.run.nodes,
            rows: self.run.rows.rows,
            work: measures.work,
            depth: measures.depth,
            full_at: self.full_at,
            ..Flow::default()
        };
        flow.reduction = reduction::recognise(&flow, program, &outputs, &matters);
        arrange::arrange(&mut flow, |id| draws_all || matters[id]);
        flow
    }
}

impl Observer for Recorder {
    fn observe(&mut self, now: &Now, event: Event) {
        if self.run.is_over_limit() {
            self.full_at.get_or_insert(now.step);
            return;
        }
        // A routine's values are not followed across its launches.
        if matches!(event, Event::LaunchBoundary) {
            self.workgroups.clear();
        }
        let kernel = now.group.kernel;
        let mut recording = Recording {
            now,
            tracking: self.tracking,
            variable_names: &self.variable_names[kernel.index()],
            run: &mut self.run,
            workgroup: self.workgroups.at(now, event, || WorkgroupState::new(now.program, kernel)),
        };
        recording.event(event);
    }
}

/// One event of one workgroup, being added to the graph.
struct Recording<'a> {
    /// The machine just after the event.
    now: &'a Now<'a>,
    tracking: Tracking,
    variable_names: &'a FxHashMap<Reg, String>,
    run: &'a mut RunState,
    workgroup: &'a mut WorkgroupState,
}

impl<'a> Recording<'a> {
    fn event(&mut self, event: Event) {
        match event {
            Event::LaunchBoundary => self.run.rows.phase += 1,
            Event::Releasing(_) => self.workgroup.position.barriers += 1,
            Event::Branched { condition, .. } => self.branch(condition),
            Event::Executed(inst, _) => {
                self.workgroup.position.slot += 1;
                self.instruction(inst);
            }
            Event::WorkgroupBegan | Event::WorkgroupsSkipped | Event::OutOfBudget => {}
        }
    }

    fn instruction(&mut self, inst: &Inst) {
        let kernel = self.now.kernel;
        match *inst {
            Inst::Step(site) => self.workgroup.position.begin_step(self.now, site),
            Inst::Builtin { to, builtin: Builtin::LaneIndex | Builtin::LaneId(_) } => {
                self.lane_index(to);
            }
            Inst::Forget { to, .. } => self.forget(to),
            Inst::Reset(memory) => self.workgroup.reset_private(memory, &self.now.group.active),
            Inst::Compute { to, op, args } => self.compute(to, op, args),
            // An argument is no data, whether it is compiled in or not.
            Inst::Load { ref address, .. }
                if self.now.program.memory(address.memory).contents == Contents::Launch => {}
            Inst::Load { ref to, scalar, ref address } => {
                for (component, &to) in (0..).zip(to) {
                    self.load(to, address, component, scalar);
                }
            }
            Inst::Store { ref values, scalar, ref address } => {
                for (component, &value) in (0..).zip(values) {
                    self.store(value, address, component, scalar);
                }
            }
            Inst::Atomic { to, op, value, expected, ref address } => match op {
                AtomicOp::Load => self.load(to, address, 0, kernel.ty(to)),
                AtomicOp::Store => self.store(value, address, 0, kernel.ty(value)),
                AtomicOp::Exchange | AtomicOp::CompareExchange | AtomicOp::Update(_) => {
                    self.read_modify_write(to, op, value, expected, address);
                }
            },
            Inst::Collective { to, op, value, lane } => self.collective(to, op, value, lane),
            _ => {}
        }
    }

    fn lane_index(&mut self, to: Reg) {
        if self.tracking == Tracking::Data {
            return;
        }
        for lane in self.active_lanes() {
            let id = self.add_node(Kind::Source, NO_PARENTS, to, lane);
            self.workgroup.set_register(to, lane, id);
        }
    }

    fn forget(&mut self, register: Reg) {
        for lane in self.active_lanes() {
            self.workgroup.set_register(register, lane, NO_NODE);
        }
    }

    fn active_lanes(&self) -> impl Iterator<Item = usize> + use<'a> {
        self.now.group.active.iter().map(|&lane| lane.into())
    }

    /// A node for the value that `lane` has in `register`.
    fn add_node(&mut self, kind: Kind, parents: [NodeId; 3], register: Reg, lane: usize) -> NodeId {
        let mut is_data = matches!(kind, Kind::Input(_));
        for parent in parents {
            let parent = self.run.node_mut(parent);
            parent.is_used = true;
            is_data |= parent.is_data;
        }
        self.run.push(Node {
            kind,
            parents,
            bits: self.now.group.register(register)[lane],
            scalar: self.now.kernel.ty(register),
            step: self.now.step,
            lane: lane as u16,
            workgroup: self.now.group.index,
            is_data,
            home: None,
            cell: None,
            is_used: false,
        })
    }

    /// The row for one component of the current instruction. The search is too slow to repeat for
    /// each lane, so callers keep the answer.
    fn row(&mut self, component: u32, name: impl FnOnce() -> String) -> u32 {
        self.run.rows.find_or_add(self.now, &self.workgroup.position, component, name)
    }

    /// From now on the node is shown as the work of `lane` in this step.
    fn give_home(&mut self, id: NodeId, home: Home, lane: usize) {
        let node = self.run.node_mut(id);
        node.home = Some(home);
        node.step = self.now.step;
        node.lane = lane as u16;
    }

    fn give_home_in_lane(&mut self, id: NodeId, row: u32, lane: usize) {
        self.give_home(id, Home { row, column: lane as u32 }, lane);
    }
}
