//! Shuffles, and a subgroup's reductions and scans.
//!
//! The interpreter does a reduction or a scan in one go. Here each becomes the tree that hardware
//! would use, so that its work and depth compare fairly with those of a kernel that spells it out.

use super::Recording;
use crate::flow::{Kind, NO_NODE, NodeId};
use ir::{Collective, Op, Reg};
use step::{shuffle_source, subgroups};

impl Recording<'_> {
    /// `selector` says which lane a shuffle reads.
    pub(super) fn collective(&mut self, to: Reg, op: Collective, value: Reg, selector: Reg) {
        let group = self.now.group;
        let width = self.now.program.subgroup_size;
        for subgroup in subgroups(&group.active, width) {
            let lanes: Vec<usize> = subgroup.iter().map(|&lane| lane.into()).collect();
            let carried_in = |lane: usize| self.workgroup.register(value, lane);
            let values: Vec<NodeId> = lanes.iter().copied().map(carried_in).collect();
            let results = match op {
                Collective::First => vec![values[0]; lanes.len()],
                Collective::Shuffle => {
                    let selectors = group.register(selector);
                    let source_of = |lane| shuffle_source(lane, selectors[lane], width as usize);
                    lanes.iter().copied().map(source_of).map(carried_in).collect()
                }
                Collective::Reduce(combine) => {
                    vec![self.reduce(combine, values, to, lanes[0]); lanes.len()]
                }
                Collective::InclusiveScan(combine) => self.scan(combine, values, to, &lanes),
                Collective::ExclusiveScan(combine) => {
                    let inclusive = self.scan(combine, values, to, &lanes);
                    self.shift_up(&inclusive, to, &lanes)
                }
            };
            for (lane, id) in lanes.into_iter().zip(results) {
                self.workgroup.set_register(to, lane, id);
            }
        }
    }

    /// Joins neighbours until one value is left.
    fn reduce(&mut self, combine: Op, mut level: Vec<NodeId>, to: Reg, lane: usize) -> NodeId {
        while level.len() > 1 {
            let mut next_level = vec![];
            for pair in level.chunks(2) {
                let right = pair.get(1).copied().unwrap_or(NO_NODE);
                next_level.push(self.join(combine, pair[0], right, to, lane));
            }
            level = next_level;
        }
        level[0]
    }

    /// Sklansky's scan. Blocks double in each round, and the upper half of each takes in the last
    /// value of the lower half.
    fn scan(
        &mut self,
        combine: Op,
        mut values: Vec<NodeId>,
        to: Reg,
        lanes: &[usize],
    ) -> Vec<NodeId> {
        let mut half = 1;
        while half < lanes.len() {
            for (index, &lane) in lanes.iter().enumerate() {
                let is_in_upper_half = index & half != 0;
                if is_in_upper_half {
                    let last_of_lower_half = values[index / half * half - 1];
                    values[index] = self.join(combine, last_of_lower_half, values[index], to, lane);
                }
            }
            half *= 2;
        }
        values
    }

    /// Gives each lane a copy of the value of the lane before it.
    fn shift_up(&mut self, values: &[NodeId], to: Reg, lanes: &[usize]) -> Vec<NodeId> {
        let mut shifted = vec![NO_NODE];
        for (&previous, &lane) in values.iter().zip(&lanes[1..]) {
            shifted.push(match previous {
                NO_NODE => NO_NODE,
                _ => self.add_node(Kind::Moved, [previous, NO_NODE, NO_NODE], to, lane),
            });
        }
        shifted
    }

    fn join(&mut self, combine: Op, left: NodeId, right: NodeId, to: Reg, lane: usize) -> NodeId {
        match (left, right) {
            (NO_NODE, only) | (only, NO_NODE) => only,
            _ => self.add_node(Kind::Operation(combine), [left, right, NO_NODE], to, lane),
        }
    }
}
