//! The work and the depth of a run.
//!
//! *Work* is the number of operations on data whose results matter, and *depth* is their longest
//! chain: the time that one processor would take, and the time that any number would. Arithmetic on
//! indices is not counted, nor are moves.
//!
//! A node matters if an output descends from it. So does a comparison that a branch tested, since
//! it steered the run although no value was made from it. Parents come before their children, so
//! one pass backwards finds what matters, and one pass forwards finds the depths.

use super::{Kind, Node, NodeId};

#[derive(Debug, PartialEq)]
pub(super) struct Measures {
    pub work: u32,
    pub depth: u32,
}

/// For each node, whether it matters. `outputs` are the nodes that the buffers hold at the end.
pub(super) fn what_matters(nodes: &[Node], outputs: &[NodeId]) -> Vec<bool> {
    let mut matters = vec![false; nodes.len()];
    for &output in outputs {
        matters[output as usize] = true;
    }
    for (id, node) in nodes.iter().enumerate().rev() {
        if node.kind == Kind::Comparison && node.home.is_some() {
            matters[id] = true;
        }
        if matters[id] {
            for parent in node.parents {
                matters[parent as usize] = true;
            }
        }
    }
    matters
}

/// Measures the nodes whose indices pass `is_counted`.
pub(super) fn measure(nodes: &[Node], is_counted: impl Fn(usize) -> bool) -> Measures {
    let mut work = 0;
    let mut depths = vec![0; nodes.len()];
    for (id, node) in nodes.iter().enumerate() {
        if !node.is_data || !is_counted(id) {
            continue;
        }
        let parent_depths = node.parents.iter().map(|&parent| depths[parent as usize]);
        depths[id] = parent_depths.max().unwrap_or(0);
        match node.kind {
            Kind::Input(_) | Kind::Source | Kind::Moved => {}
            // The two cells of a comparator are one operation, which is counted at the first.
            Kind::Sorted { partner } if (partner as usize) < id => depths[id] += 1,
            Kind::Operation(_) | Kind::Comparison | Kind::Sorted { .. } => {
                depths[id] += 1;
                work += 1;
            }
        }
    }
    Measures { work, depth: depths.into_iter().max().unwrap_or(0) }
}

#[cfg(test)]
mod tests {
    use super::{Measures, measure, what_matters};
    use crate::flow::{Kind, Node, NodeId};
    use ir::Op;

    const ADD: Kind = Kind::Operation(Op::Add);

    /// Nodes 1 to 4 are data to start from, and `made` follow them.
    fn check(made: &[(Kind, NodeId, NodeId)], outputs: &[NodeId], expected: Measures) {
        let data = Node { is_data: true, ..Node::BLANK };
        let mut nodes = vec![Node::BLANK];
        nodes.resize(5, data.clone());
        for &(kind, left, right) in made {
            nodes.push(Node { kind, parents: [left, right, 0], ..data.clone() });
        }
        let matters = what_matters(&nodes, outputs);
        assert_eq!(measure(&nodes, |id| matters[id]), expected);
    }

    #[test]
    fn a_tree_is_shallower_than_a_chain_of_the_same_work() {
        check(&[(ADD, 1, 2), (ADD, 5, 3), (ADD, 6, 4)], &[7], Measures { work: 3, depth: 3 });
        check(&[(ADD, 1, 2), (ADD, 3, 4), (ADD, 5, 6)], &[7], Measures { work: 3, depth: 2 });
    }

    #[test]
    fn moves_and_unused_results_are_free() {
        let made = [(ADD, 1, 2), (ADD, 5, 3), (Kind::Moved, 5, 0)];
        check(&made, &[7], Measures { work: 1, depth: 1 });
    }

    #[test]
    fn a_comparator_counts_once() {
        let made = [(Kind::Sorted { partner: 6 }, 1, 2), (Kind::Sorted { partner: 5 }, 2, 1)];
        check(&made, &[5, 6], Measures { work: 1, depth: 1 });
    }
}
