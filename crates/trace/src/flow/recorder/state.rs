//! What the recorder remembers, divided by how long it lasts.

use crate::flow::position::Position;
use crate::flow::rows::Rows;
use crate::flow::{Location, NO_NODE, Node, NodeId};
use ir::{KernelId, MemoryId, Program, Reg, Space};
use rustc_hash::FxHashMap;

const MOST_NODES: usize = 600_000;
const MOST_ROWS: usize = 20_000;

/// What all workgroups share. Nothing here depends on which of them is running.
pub(super) struct RunState {
    pub nodes: Vec<Node>,
    pub rows: Rows,
    pub buffers: FxHashMap<Location, NodeId>,
}

/// All that belongs to one workgroup, from its first step to its last.
///
/// Comparisons under way are here too. One that awaits its branch is a node in `registers`, and a
/// comparator that awaits its swap is a pair of nodes in `workgroup_memory`.
pub(super) struct WorkgroupState {
    pub position: Position,
    pub workgroup_memory: FxHashMap<Location, NodeId>,
    pub private_memory: FxHashMap<PrivateLocation, NodeId>,
    /// By register, then by lane. A register's list is empty until some lane has a node in it.
    registers: Vec<Vec<NodeId>>,
    lane_count: usize,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct PrivateLocation {
    pub location: Location,
    pub lane: u16,
}

impl RunState {
    pub fn new() -> RunState {
        RunState { nodes: vec![Node::BLANK], rows: Rows::default(), buffers: FxHashMap::default() }
    }

    pub fn is_over_limit(&self) -> bool {
        self.nodes.len() > MOST_NODES || self.rows.rows.len() > MOST_ROWS
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    pub fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id as usize]
    }

    pub fn next_id(&self) -> NodeId {
        self.nodes.len() as NodeId
    }

    pub fn push(&mut self, node: Node) -> NodeId {
        let id = self.next_id();
        self.nodes.push(node);
        id
    }

    /// The nodes that were stored in buffers and are still there, in no order.
    pub fn outputs(&self, program: &Program) -> Vec<NodeId> {
        let is_buffer = |cell: Location| program.memory(cell.memory).space == Space::Buffer;
        let was_stored = |id: &NodeId| self.node(*id).cell.is_some_and(is_buffer);
        self.buffers.values().copied().filter(was_stored).collect()
    }
}

impl WorkgroupState {
    pub fn new(program: &Program, id: KernelId) -> WorkgroupState {
        let kernel = program.kernel(id);
        WorkgroupState {
            position: Position::default(),
            workgroup_memory: FxHashMap::default(),
            private_memory: FxHashMap::default(),
            registers: vec![vec![]; kernel.registers.len()],
            lane_count: kernel.lanes() as usize,
        }
    }

    /// Whether any lane has ever had a node in `register`.
    pub fn is_followed(&self, register: Reg) -> bool {
        !self.registers[register.index()].is_empty()
    }

    pub fn register(&self, register: Reg, lane: usize) -> NodeId {
        self.registers[register.index()].get(lane).copied().unwrap_or(NO_NODE)
    }

    pub fn set_register(&mut self, register: Reg, lane: usize, id: NodeId) {
        if id == NO_NODE && !self.is_followed(register) {
            return;
        }
        let lanes = &mut self.registers[register.index()];
        lanes.resize(self.lane_count, NO_NODE);
        lanes[lane] = id;
    }

    /// Forgets what a private memory carries in `lanes`, which are in ascending order.
    pub fn reset_private(&mut self, memory: MemoryId, lanes: &[u16]) {
        self.private_memory.retain(|cell, _| {
            cell.location.memory != memory || lanes.binary_search(&cell.lane).is_err()
        });
    }
}
