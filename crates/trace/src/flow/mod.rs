//! The graph of which value was made from which.
//!
//! Every register and memory cell carries the node of the value that it holds, so copies, loads and shuffles leave no
//! mark. Operations make nodes, and a node is drawn where a statement gives it a home. A value in a workgroup array is
//! drawn in its element's column and any other in its lane's, which is how textbooks draw scans and sorting networks.

mod measure;
mod recorder;
mod rows;

pub use measure::Reduction;
pub use recorder::{Recorder, Tracking};
pub use rows::Row;

use ir::{MemoryId, Op, Scalar};

/// Indexes [`Flow::nodes`]. 0 is no node.
pub type NodeId = u32;

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub parents: [NodeId; 3],
    pub bits: u64,
    pub scalar: Scalar,
    /// When it was made, or given its home.
    pub step: u32,
    pub lane: u16,
    pub workgroup: u32,
    /// Whether it descends from an input.
    pub is_data: bool,
    /// Its row and column.
    pub home: Option<(u32, u32)>,
    /// The memory cell that it was stored in.
    pub cell: Option<(MemoryId, u32)>,
    uses: u8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// What a buffer held at this offset before the run.
    Input(MemoryId, u32),
    /// Made from constants and indices alone.
    Source,
    Operation(Op),
    /// A copy into another cell.
    Moved,
    Comparison,
    /// One of the two cells of a compare-and-swap, after it. Its first parent is what the cell held before.
    Sorted {
        partner: NodeId,
    },
}

#[derive(Default)]
pub struct Flow {
    pub nodes: Vec<Node>,
    /// From the top down.
    pub rows: Vec<Row>,
    /// The drawn nodes that each drawn node was made from.
    pub sources: rustc_hash::FxHashMap<NodeId, Vec<NodeId>>,
    /// Operations on data that reach the outputs, and their longest chain.
    pub work: u32,
    pub depth: u32,
    pub reduction: Option<Reduction>,
    /// The step at which the graph reached its size limit.
    pub full_at: Option<u32>,
    by_step: std::cell::OnceCell<Vec<NodeId>>,
}

impl Flow {
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    pub fn has_inputs(&self) -> bool {
        self.sources.keys().any(|&id| matches!(self.node(id).kind, Kind::Input(..)))
    }

    /// The drawn nodes of the last step up to `step` that made any, row by row.
    pub fn newest(&self, step: u32) -> &[NodeId] {
        let made = |id: &NodeId| self.node(*id).step;
        let all = self.by_step.get_or_init(|| {
            let mut drawn: Vec<NodeId> =
                self.rows.iter().flat_map(|row| &row.nodes).copied().collect();
            drawn.sort_by_key(made);
            drawn
        });
        all[..all.partition_point(|id| made(id) <= step)]
            .chunk_by(|a, b| made(a) == made(b))
            .next_back()
            .unwrap_or(&[])
    }

    /// `id` and every drawn node that it came from.
    pub fn ancestry(&self, id: NodeId) -> rustc_hash::FxHashSet<NodeId> {
        let (mut found, mut pending) = (rustc_hash::FxHashSet::default(), vec![id]);
        while let Some(id) = pending.pop() {
            if found.insert(id) {
                pending.extend(self.sources.get(&id).into_iter().flatten());
            }
        }
        found
    }

    /// Where a node is drawn across the picture, in columns. Workgroups stand side by side.
    pub fn column(&self, id: NodeId) -> u32 {
        let node = self.node(id);
        node.home.map_or(0, |(row, column)| {
            node.workgroup
                .saturating_mul(self.rows[row as usize].group_width)
                .saturating_add(column)
        })
    }
}
