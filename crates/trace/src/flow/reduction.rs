//! Recognises a reduction, and finds the inputs that it drops or counts twice.
//!
//! A run is a reduction if an associative operation joins many inputs into few results, most of
//! them once. How often an input is counted is the number of paths from it to the results. One pass
//! backwards finds those: a result has one path, and each node adds its paths to its parents'.

use super::{Flow, Kind, Location, Node, NodeId};
use ir::{AtomicOp, Inst, MemoryId, Op, Program, Space, Type, any_inst};
use rustc_hash::FxHashMap;

/// How the inputs of a reduction fared. Both lists hold a buffer and an offset, in ascending order.
#[derive(Debug, Default)]
pub struct Reduction {
    pub inputs: u32,
    pub results: u32,
    /// Inputs that never reach a result. Some may not even have been loaded.
    pub dropped: Vec<(MemoryId, u32)>,
    /// Inputs that are counted more than once.
    pub repeated: Vec<(MemoryId, u32)>,
}

/// What went wrong for an input of a reduction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Dropped,
    Repeated,
}

impl Reduction {
    pub fn fate(&self, input: Location) -> Option<Fate> {
        let is_it = |fate: &Fate| self.list(*fate).binary_search(&(input.memory, input.offset));
        [Fate::Dropped, Fate::Repeated].into_iter().find(|fate| is_it(fate).is_ok())
    }

    /// In ascending order.
    pub fn inputs_with(&self, fate: Fate) -> Vec<Location> {
        self.list(fate).iter().map(|&(memory, offset)| Location { memory, offset }).collect()
    }

    fn list(&self, fate: Fate) -> &[(MemoryId, u32)] {
        match fate {
            Fate::Dropped => &self.dropped,
            Fate::Repeated => &self.repeated,
        }
    }
}

/// `matters` says of each node whether it reaches the `outputs`.
pub(super) fn recognise(
    flow: &Flow,
    program: &Program,
    outputs: &[NodeId],
    matters: &[bool],
) -> Option<Reduction> {
    if flow.full_at.is_some() || has_compare_exchange(program) {
        return None;
    }
    let data: Vec<NodeId> = (0..flow.nodes.len() as NodeId)
        .filter(|&id| matters[id as usize] && flow.node(id).is_data)
        .collect();
    let combine = combining_operation(flow, &data)?;
    let results = results(flow, &data, outputs)?;
    let times_counted = times_counted(flow, &data, &results);

    let counted_once = times_counted.values().filter(|&&times| times == 1).count();
    let most_count_once = counted_once * 2 >= times_counted.len();
    let results_are_few = results.len() * 4 <= times_counted.len();
    if !most_count_once || !results_are_few {
        return None;
    }

    // A minimum, for one, is the same however often it meets an input.
    let repeats_matter = matches!(combine, Op::Add | Op::Mul | Op::Xor);
    let mut reduction = Reduction {
        inputs: times_counted.len() as u32,
        results: results.len() as u32,
        dropped: vec![],
        repeated: vec![],
    };
    for (id, memory) in program.memories_in(Space::Buffer) {
        let Some((Type::Scalar(_), _, stride)) = memory.ty.elements() else { continue };
        let length = memory.element_count().unwrap_or(0);
        let elements = (0..length).map(|index| Location { memory: id, offset: index * stride });

        // A buffer of which little is used is a table, not the data.
        let used = elements.clone().filter(|element| times_counted.contains_key(element)).count();
        if used * 4 < length.max(4) as usize {
            continue;
        }
        for element in elements {
            match times_counted.get(&element) {
                None => reduction.dropped.push((id, element.offset)),
                Some(2..) if repeats_matter => reduction.repeated.push((id, element.offset)),
                Some(_) => {}
            }
        }
    }
    Some(reduction)
}

/// One can succeed on an equal value with another history, which would look like a dropped input.
fn has_compare_exchange(program: &Program) -> bool {
    let is_one = |inst: &Inst| matches!(inst, Inst::Atomic { op: AtomicOp::CompareExchange, .. });
    program.kernels.iter().any(|kernel| any_inst(&kernel.body, is_one))
}

/// The last associative operation that joins data to data. A run that compares data has none, since
/// what a branch chooses leaves no path.
fn combining_operation(flow: &Flow, data: &[NodeId]) -> Option<Op> {
    let joins_data =
        |node: &Node| node.parents.iter().filter(|&&parent| flow.node(parent).is_data).count() > 1;
    let mut combine = None;
    for &id in data {
        let node = flow.node(id);
        match node.kind {
            Kind::Operation(op) if is_associative(op) && joins_data(node) => combine = Some(op),
            Kind::Comparison | Kind::Sorted { .. } => return None,
            _ => {}
        }
    }
    combine
}

fn is_associative(op: Op) -> bool {
    matches!(op, Op::Add | Op::Mul | Op::Min | Op::Max | Op::And | Op::Or | Op::Xor)
}

/// The outputs that are not partial results. Results with different names, such as a sum and a
/// maximum, each take every input, so only those with the name of the first are kept.
fn results(flow: &Flow, data: &[NodeId], outputs: &[NodeId]) -> Option<Vec<NodeId>> {
    let mut feeds_another = vec![false; flow.nodes.len()];
    for &id in data {
        for parent in flow.node(id).parents {
            feeds_another[parent as usize] = true;
        }
    }
    let mut results = outputs.to_vec();
    results.retain(|&id| flow.node(id).is_data && !feeds_another[id as usize]);

    let name_of = |id: NodeId| Some(&flow.rows[flow.node(id).home?.row as usize].name);
    let first_name = name_of(*results.iter().min()?)?;
    results.retain(|&id| name_of(id) == Some(first_name));
    Some(results)
}

/// The number of paths to the results from each input that has any.
fn times_counted(flow: &Flow, data: &[NodeId], results: &[NodeId]) -> FxHashMap<Location, u8> {
    let mut paths = vec![0u8; flow.nodes.len()];
    for &result in results {
        paths[result as usize] = 1;
    }
    for &id in data.iter().rev() {
        for parent in flow.node(id).parents {
            paths[parent as usize] = paths[parent as usize].saturating_add(paths[id as usize]);
        }
    }

    let mut times_counted = FxHashMap::default();
    for &id in data {
        if let Some(input) = flow.node(id).input()
            && paths[id as usize] > 0
        {
            times_counted.insert(input, paths[id as usize]);
        }
    }
    times_counted
}
