//! Branches on a comparison of data.
//!
//! A sorting network is written as `if tile[a] > tile[b] { swap }`. Following only the values would
//! draw the swaps that this input happened to need, and not the network. So a branch that compares
//! two cells of workgroup memory is taken for a comparator, whichever way it goes, and both cells
//! get a [`Kind::Sorted`] node at once. If the lane goes on to swap them, its stores change the
//! values of those nodes and make no more.

use super::Recording;
use crate::flow::{Home, Kind, Location, NO_NODE, Node, NodeId};
use ir::{Reg, Space};

/// One side of a comparator.
struct Operand {
    id: NodeId,
    location: Location,
    column: u32,
}

impl Recording<'_> {
    pub(super) fn branch(&mut self, condition: Reg) {
        if !self.workgroup.is_followed(condition) {
            return;
        }
        self.workgroup.position.slot += 1;

        let mut row = None;
        for lane in self.active_lanes() {
            let comparison = self.workgroup.register(condition, lane);
            let node = self.run.node(comparison);
            if node.kind != Kind::Comparison || node.home.is_some() {
                continue;
            }
            let [left, right, _] = node.parents;
            let row = *row.get_or_insert_with(|| self.row(0, || "compare".into()));
            if let Some(left) = self.operand(left, lane)
                && let Some(right) = self.operand(right, lane)
            {
                let first = self.run.next_id();
                self.add_sorted(&left, &right, first + 1, row, lane);
                self.add_sorted(&right, &left, first, row, lane);
            } else {
                self.give_home_in_lane(comparison, row, lane);
            }
        }
    }

    /// If storing `stored` at `location` is half of the swap of a comparator that `lane` has just
    /// made, records it as that and says so.
    pub(super) fn absorb_swap(&mut self, stored: NodeId, location: Location, lane: usize) -> bool {
        let bits = self.run.node(stored).bits;
        let replaced = *self.cell(location, lane);
        let replaced = self.run.node_mut(replaced);
        let is_swap = matches!(replaced.kind, Kind::Sorted { .. })
            && usize::from(replaced.lane) == lane
            && !replaced.is_used
            && replaced.parents[..2].contains(&stored);
        if is_swap {
            replaced.bits = bits;
        }
        is_swap
    }

    /// `None` unless the node was stored in workgroup memory and is still there.
    fn operand(&mut self, id: NodeId, lane: usize) -> Option<Operand> {
        let node = self.run.node(id);
        let location = node.cell?;
        let column = node.home?.column;
        let is_still_there = self.now.program.memory(location.memory).space == Space::Workgroup
            && *self.cell(location, lane) == id;
        is_still_there.then_some(Operand { id, location, column })
    }

    /// The node for the cell of `own` after the comparator. Until a swap it has the same value.
    fn add_sorted(
        &mut self,
        own: &Operand,
        other: &Operand,
        partner: NodeId,
        row: u32,
        lane: usize,
    ) {
        let id = self.run.push(Node {
            kind: Kind::Sorted { partner },
            parents: [own.id, other.id, NO_NODE],
            is_used: false,
            ..self.run.node(own.id).clone()
        });
        self.give_home(id, Home { row, column: own.column }, lane);
        *self.cell(own.location, lane) = id;
    }
}
