//! Turns the recorded graph into the one that is drawn.
//!
//! A node is drawn if it has a home and is of interest. Edges pass through the temporaries between
//! two drawn nodes, so `a = b * c + d` has three edges into `a`. Rows that are left empty go.

use super::{Fate, Flow, NO_NODE, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};

/// Fills in the flow's sources and the nodes of its rows. `is_wanted` takes the index of a node.
pub(super) fn arrange(flow: &mut Flow, is_wanted: impl Fn(usize) -> bool) {
    // What a reduction drops reaches no output, but is the very thing to show.
    let is_stray = strays(flow);
    let is_drawn: Vec<bool> = (flow.nodes.iter().enumerate())
        .map(|(id, node)| node.home.is_some() && (is_wanted(id) || is_stray[id]))
        .collect();

    for id in 0..flow.nodes.len() as NodeId {
        if is_drawn[id as usize] {
            let sources = drawn_sources(flow, id, &is_drawn);
            flow.sources.insert(id, sources);
            let row = flow.row(id);
            flow.rows[row as usize].nodes.push(id);
        }
    }
    sort_rows(flow);
    set_group_widths(flow);
    let leftmost = flow.rows.iter().map(|row| flow.node(row.nodes[0]).workgroup);
    flow.first_workgroup = leftmost.min().unwrap_or(0);
}

/// For each node, whether it is or descends from an input that a reduction dropped.
fn strays(flow: &Flow) -> Vec<bool> {
    let mut is_stray = vec![false; flow.nodes.len()];
    let Some(reduction) = &flow.reduction else { return is_stray };
    for (id, node) in flow.nodes.iter().enumerate() {
        is_stray[id] = match node.input() {
            Some(input) => reduction.fate(input) == Some(Fate::Dropped),
            None => node.parents.iter().any(|&parent| is_stray[parent as usize]),
        };
    }
    is_stray
}

/// The nearest drawn ancestors of `id`, in the order of its operands.
fn drawn_sources(flow: &Flow, id: NodeId, is_drawn: &[bool]) -> Vec<NodeId> {
    let mut sources = vec![];
    let mut seen_temporaries = FxHashSet::default();
    let mut pending = flow.node(id).parents.to_vec();
    while let Some(ancestor) = pending.pop() {
        let is_temporary = ancestor != NO_NODE && flow.node(ancestor).home.is_none();
        if is_drawn[ancestor as usize] && !sources.contains(&ancestor) {
            sources.push(ancestor);
        } else if is_temporary && seen_temporaries.insert(ancestor) {
            pending.extend(flow.node(ancestor).parents);
        }
    }
    sources.reverse();
    sources
}

/// Drops the empty rows, and puts the rest and their nodes in order.
fn sort_rows(flow: &mut Flow) {
    flow.rows.retain(|row| !row.nodes.is_empty());
    flow.rows.sort_by(|left, right| left.order.cmp(&right.order));
    for (index, row) in flow.rows.iter_mut().enumerate() {
        for &id in &row.nodes {
            if let Some(home) = &mut flow.nodes[id as usize].home {
                home.row = index as u32;
            }
        }
        row.nodes.sort_by_key(|&id| {
            let node = &flow.nodes[id as usize];
            (node.workgroup, node.home)
        });
    }
}

/// A workgroup is as wide as its lanes, or as the longest array that it is drawn by.
fn set_group_widths(flow: &mut Flow) {
    let mut width_by_launch = FxHashMap::default();
    for row in &flow.rows {
        let width = width_by_launch.entry(row.launch).or_insert(row.lanes);
        for home in row.nodes.iter().filter_map(|&id| flow.node(id).home) {
            *width = (*width).max(home.column + 1);
        }
    }
    for row in &mut flow.rows {
        row.group_width = width_by_launch[&row.launch];
    }
}
