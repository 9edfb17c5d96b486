//! Decides what of the recorded graph is drawn, and measures it.

use super::{Flow, Kind, NodeId};
use ir::{AtomicOp, Inst, MemoryId, Op, Program, Type, any_inst};
use rustc_hash::{FxHashMap, FxHashSet};

/// How the inputs of a reduction fared.
#[derive(Debug, Default)]
pub struct Reduction {
    pub inputs: u32,
    pub results: u32,
    /// Inputs that never reach a result, as a buffer and an offset. Some may not even have been loaded.
    pub dropped: Vec<(MemoryId, u32)>,
    /// Inputs that are counted more than once.
    pub repeated: Vec<(MemoryId, u32)>,
}

/// `outputs` are the nodes that the buffers hold at the end. Parents always come before their children.
pub(super) fn finish(
    mut flow: Flow,
    program: &Program,
    outputs: &[NodeId],
    keeps_all: bool,
) -> Flow {
    let mut reaches = vec![false; flow.nodes.len()];
    outputs.iter().for_each(|&id| reaches[id as usize] = true);
    for (id, node) in flow.nodes.iter().enumerate().rev() {
        reaches[id] |= node.kind == Kind::Comparison && node.home.is_some();
        if reaches[id] {
            node.parents.iter().for_each(|&parent| reaches[parent as usize] = true);
        }
    }
    let mut depths = vec![0; flow.nodes.len()];
    for (id, node) in flow
        .nodes
        .iter()
        .enumerate()
        .filter(|(id, node)| (reaches[*id] || flow.full_at.is_some()) && node.is_data)
    {
        let is_operation =
            matches!(node.kind, Kind::Operation(_) | Kind::Comparison | Kind::Sorted { .. });
        depths[id] = node.parents.iter().map(|&parent| depths[parent as usize]).max().unwrap_or(0)
            + u32::from(is_operation);
        flow.work += u32::from(
            is_operation
                && !matches!(node.kind, Kind::Sorted { partner } if (partner as usize) < id),
        );
    }
    flow.depth = depths.into_iter().max().unwrap_or(0);
    // A compare-and-exchange can succeed on an equal value with another history, which would look like a dropped input.
    let exchanges =
        |inst: &Inst| matches!(inst, Inst::Atomic { op: AtomicOp::CompareExchange, .. });
    let is_traceable = flow.full_at.is_none()
        && !program.kernels.iter().any(|kernel| any_inst(&kernel.body, exchanges));
    flow.reduction = is_traceable.then(|| reduction(&flow, program, outputs, &reaches)).flatten();
    // What a reduction drops is the very thing to show.
    let dropped: FxHashSet<(MemoryId, u32)> =
        flow.reduction.iter().flat_map(|reduction| reduction.dropped.iter().copied()).collect();
    let mut is_stray = vec![false; flow.nodes.len()];
    for (id, node) in flow.nodes.iter().enumerate() {
        is_stray[id] = matches!(node.kind, Kind::Input(memory, offset) if dropped.contains(&(memory, offset)))
            || node.parents.iter().any(|&parent| is_stray[parent as usize]);
    }
    let is_drawn: Vec<bool> = (0..flow.nodes.len())
        .map(|id| flow.nodes[id].home.is_some() && (keeps_all || reaches[id] || is_stray[id]))
        .collect();
    for id in (0..flow.nodes.len() as NodeId).filter(|&id| is_drawn[id as usize]) {
        let (mut sources, mut seen, mut pending) =
            (vec![], FxHashSet::default(), flow.node(id).parents.to_vec());
        while let Some(parent) = pending.pop() {
            if is_drawn[parent as usize] && !sources.contains(&parent) {
                sources.push(parent);
            } else if parent != 0 && flow.node(parent).home.is_none() && seen.insert(parent) {
                pending.extend(flow.node(parent).parents);
            }
        }
        sources.reverse();
        flow.sources.insert(id, sources);
        let (row, _) = flow.node(id).home.unwrap_or_default();
        flow.rows[row as usize].nodes.push(id);
    }
    arrange(&mut flow);
    flow
}

/// Drops the empty rows, and puts the rest and their nodes in order.
fn arrange(flow: &mut Flow) {
    flow.rows.retain(|row| !row.nodes.is_empty());
    flow.rows.sort_by(|a, b| a.order.cmp(&b.order));
    let mut widths = FxHashMap::default();
    for (index, row) in (0..).zip(&mut flow.rows) {
        let width = widths.entry(row.launch).or_insert(row.lanes);
        for &id in &row.nodes {
            let home = flow.nodes[id as usize].home.get_or_insert_default();
            (home.0, *width) = (index, (home.1 + 1).max(*width));
        }
        row.nodes
            .sort_by_key(|&id| (flow.nodes[id as usize].workgroup, flow.nodes[id as usize].home));
    }
    flow.rows.iter_mut().for_each(|row| row.group_width = widths[&row.launch]);
}

/// A run is a reduction if one associative operation joins many inputs into few results, most of them once.
fn reduction(
    flow: &Flow,
    program: &Program,
    outputs: &[NodeId],
    reaches: &[bool],
) -> Option<Reduction> {
    let reaching =
        || flow.nodes.iter().enumerate().filter(|(id, node)| reaches[*id] && node.is_data);
    let mut feeds_another = vec![false; flow.nodes.len()];
    let mut combine = None;
    for (_, node) in reaching() {
        node.parents.iter().for_each(|&parent| feeds_another[parent as usize] = true);
        let joins = node.parents.iter().filter(|&&parent| flow.node(parent).is_data).count() > 1;
        match node.kind {
            Kind::Operation(
                op @ (Op::Add | Op::Mul | Op::Min | Op::Max | Op::And | Op::Or | Op::Xor),
            ) if joins => combine = Some(op),
            Kind::Comparison | Kind::Sorted { .. } => return None,
            _ => {}
        }
    }
    let results: Vec<NodeId> = outputs
        .iter()
        .copied()
        .filter(|&id| flow.node(id).is_data && !feeds_another[id as usize])
        .collect();
    // Results with different names, such as a sum and a maximum, each take every input.
    let first_row = flow.node(*results.iter().min()?).home?.0;
    let mut paths = vec![0u8; flow.nodes.len()];
    let results: Vec<NodeId> = results
        .into_iter()
        .filter(|&id| {
            flow.node(id).home.is_some_and(|(row, _)| {
                flow.rows[row as usize].name == flow.rows[first_row as usize].name
            })
        })
        .collect();
    results.iter().for_each(|&id| paths[id as usize] = 1);
    for (id, node) in reaching().rev() {
        node.parents.iter().for_each(|&parent| {
            paths[parent as usize] = paths[parent as usize].saturating_add(paths[id])
        });
    }
    let input = |(id, node): (usize, &super::Node)| {
        if let Kind::Input(memory, offset) = node.kind {
            (paths[id] > 0).then_some(((memory, offset), paths[id]))
        } else {
            None
        }
    };
    let counted: FxHashMap<(MemoryId, u32), u8> = reaching().filter_map(input).collect();
    let once = counted.values().filter(|&&paths| paths == 1).count();
    if once * 2 < counted.len() || results.len() * 4 > counted.len() {
        return None;
    }
    let counts_twice = matches!(combine?, Op::Add | Op::Mul | Op::Xor);
    let mut reduction = Reduction {
        inputs: counted.len() as u32,
        results: results.len() as u32,
        ..Reduction::default()
    };
    for (id, memory) in program.memories_in(ir::Space::Buffer) {
        let Some((Type::Scalar(_), _, stride)) = memory.ty.elements() else { continue };
        let offsets = || (0..memory.element_count().unwrap_or(0)).map(|index| (id, index * stride));
        // A buffer of which little is used is a table, not the data.
        if offsets().filter(|key| counted.contains_key(key)).count() * 4 >= offsets().count().max(4)
        {
            reduction.dropped.extend(offsets().filter(|key| !counted.contains_key(key)));
            reduction
                .repeated
                .extend(offsets().filter(|key| {
                    counts_twice && counted.get(key).is_some_and(|&paths| paths > 1)
                }));
        }
    }
    Some(reduction)
}
