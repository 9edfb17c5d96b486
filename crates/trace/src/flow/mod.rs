//! The graph of which value was made from which.
//!
//! A node is one value in one lane, and its parents are the values that it was made from. Most
//! nodes are the temporaries of an expression and are never seen. A node is drawn only if a
//! statement gave it a [`Home`], by assigning or storing it. A value in a workgroup array is drawn
//! in its element's column and any other in its lane's, which is how textbooks draw scans and
//! sorting networks.
//!
//! | Module | Job |
//! | --- | --- |
//! | `recorder` | Makes the nodes while the stepper runs. |
//! | `position`, `rows` | Say which row a home is in, and what that row is called. |
//! | `measure` | Finds the nodes that reach the outputs, and counts their work and depth. |
//! | `reduction` | Recognises a reduction, and the inputs that it drops or counts twice. |
//! | `arrange` | Chooses the nodes to draw, joins them up, and puts the rows in order. |

mod arrange;
mod measure;
mod position;
mod recorder;
mod reduction;
mod rows;

pub(crate) use recorder::{Recorder, Tracking};
pub use reduction::{Fate, Reduction};
pub use rows::Row;

use ir::{MemoryId, Op, Scalar};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::OnceCell;

/// Indexes [`Flow::nodes`]. A parent's id is less than its child's.
pub type NodeId = u32;

/// Stands for a value that is not followed, and for a missing parent. It indexes a blank node, so
/// it can be looked up like any other.
const NO_NODE: NodeId = 0;
const NO_PARENTS: [NodeId; 3] = [NO_NODE; 3];

#[derive(Default)]
pub struct Flow {
    pub nodes: Vec<Node>,
    /// From the top down.
    pub rows: Vec<Row>,
    /// The drawn nodes that each drawn node was made from.
    pub sources: FxHashMap<NodeId, Vec<NodeId>>,
    /// The one that stands at the left edge.
    pub first_workgroup: u32,
    /// The operations on data that reach the outputs.
    pub work: u32,
    /// The longest chain of those operations.
    pub depth: u32,
    pub reduction: Option<Reduction>,
    /// The step at which the graph reached its size limit.
    pub full_at: Option<u32>,
    drawn_by_step: OnceCell<Vec<NodeId>>,
}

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
    pub home: Option<Home>,
    /// Where it was stored.
    pub cell: Option<Location>,
    /// Whether a node was made from it, or a lane read it from memory that others can see.
    is_used: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// What a buffer held here before the run.
    Input(Location),
    /// Made from constants and indices alone.
    Source,
    Operation(Op),
    /// A copy into another cell.
    Moved,
    /// An ordering of two values that are both data.
    Comparison,
    /// One of the two cells of a compare-and-swap, after it. Its first parent is what the cell held
    /// before.
    Sorted {
        partner: NodeId,
    },
}

/// Where a node is drawn among those of its workgroup.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Home {
    /// Indexes [`Flow::rows`].
    pub row: u32,
    pub column: u32,
}

/// Where a scalar starts in a memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    pub memory: MemoryId,
    pub offset: u32,
}

impl Flow {
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    pub fn is_drawn(&self, id: NodeId) -> bool {
        self.sources.contains_key(&id)
    }

    pub fn has_inputs(&self) -> bool {
        self.sources.keys().any(|&id| self.node(id).input().is_some())
    }

    /// The drawn nodes of the last step up to `step` that made any, row by row.
    pub fn newest(&self, step: u32) -> &[NodeId] {
        let step_of = |id: &NodeId| self.node(*id).step;
        let drawn = self.drawn_by_step.get_or_init(|| {
            let mut drawn: Vec<NodeId> =
                self.rows.iter().flat_map(|row| &row.nodes).copied().collect();
            drawn.sort_by_key(step_of);
            drawn
        });
        let so_far = &drawn[..drawn.partition_point(|id| step_of(id) <= step)];
        so_far.chunk_by(|left, right| step_of(left) == step_of(right)).next_back().unwrap_or(&[])
    }

    /// `id` and every drawn node that it came from.
    pub fn ancestry(&self, id: NodeId) -> FxHashSet<NodeId> {
        let mut found = FxHashSet::default();
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            if found.insert(id)
                && let Some(sources) = self.sources.get(&id)
            {
                pending.extend(sources);
            }
        }
        found
    }

    /// The index of a drawn node's row.
    pub fn row(&self, id: NodeId) -> u32 {
        self.node(id).home.map_or(0, |home| home.row)
    }

    /// Where a node is drawn across the picture, in columns. Workgroups stand side by side.
    pub fn column(&self, id: NodeId) -> u32 {
        let node = self.node(id);
        let Some(home) = node.home else { return 0 };
        let group_width = self.rows[home.row as usize].group_width;
        let place = node.workgroup.saturating_sub(self.first_workgroup);
        place.saturating_mul(group_width).saturating_add(home.column)
    }
}

impl Node {
    /// What [`NO_NODE`] indexes.
    const BLANK: Node = Node {
        kind: Kind::Source,
        parents: NO_PARENTS,
        bits: 0,
        scalar: Scalar::U32,
        step: 0,
        lane: 0,
        workgroup: 0,
        is_data: false,
        home: None,
        cell: None,
        is_used: false,
    };

    /// Where it was read from, if it is an input.
    pub fn input(&self) -> Option<Location> {
        match self.kind {
            Kind::Input(location) => Some(location),
            _ => None,
        }
    }

    /// The place in memory that names it: where an input came from, or where it was stored.
    pub fn location(&self) -> Option<Location> {
        self.input().or(self.cell)
    }
}
