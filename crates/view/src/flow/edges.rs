//! The line from each value to one that it was made from.

use super::grid::Grid;
use super::{Subject, Tense};
use crate::geometry::Point;
use trace::flow::{Flow, Kind, NodeId};

const MOST_EDGES: usize = 5000;

pub(super) struct Edge {
    pub shape: Shape,
    /// That of the value that it leads to.
    pub tense: Tense,
    pub is_lit: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    /// Straight down as far as `turn_y`, in the row above its end, and then an S-curve that is
    /// steepest across at `bend_y`.
    Descent { from: Point, turn_y: f32, bend_y: f32, to: Point },
    /// Hangs below two values of one row.
    Sag { from: Point, control: Point, to: Point },
    /// A comparator's level bar, which stands for the edge that crosses between its two cells.
    Bar { from: Point, to: Point },
}

/// The edges that lead to `nodes`.
pub(super) fn lay_out(subject: &Subject, grid: &Grid, nodes: &[NodeId]) -> Vec<Edge> {
    let flow = subject.flow;
    let mut edges = vec![];
    for &id in nodes {
        for &source in flow.sources[&id].iter().take(MOST_EDGES - edges.len()) {
            edges.push(Edge {
                shape: shape(flow, grid, source, id),
                tense: subject.tense(flow.node(id)),
                is_lit: subject.lit.contains(&id),
            });
        }
    }
    edges
}

fn shape(flow: &Flow, grid: &Grid, source: NodeId, target: NodeId) -> Shape {
    let half_height = grid.value_box.height / 2.0;
    let start = grid.centre(flow, source);
    let end = grid.centre(flow, target);
    let from = Point { x: start.x, y: start.y + half_height };
    let to = Point { x: end.x, y: end.y - half_height };

    let node = flow.node(target);
    if let Kind::Sorted { partner } = node.kind
        && source != node.parents[0]
    {
        let y = to.y - bar_height(grid, flow.column(target), flow.column(partner));
        return Shape::Bar { from: Point { y, ..from }, to: Point { y, ..to } };
    }
    if start.y == end.y {
        let drop = ((end.x - start.x).abs() * 0.3).clamp(10.0, 34.0);
        let control = Point { x: (start.x + end.x) / 2.0, y: from.y + drop };
        return Shape::Sag { from, control, to: Point { y: from.y, ..to } };
    }
    let gap_between_rows = grid.row_height - grid.value_box.height;
    Shape::Descent {
        from,
        turn_y: (end.y - grid.row_height + half_height).max(from.y),
        bend_y: to.y - gap_between_rows / 2.0,
        to,
    }
}

/// How far a comparator's bar is above its cells. Comparators of one span overlap only if they
/// start at different places within it, so that place stacks them.
fn bar_height(grid: &Grid, column: u32, partner_column: u32) -> f32 {
    let span = column.abs_diff(partner_column).max(1);
    let level = column.min(partner_column) % span;
    let gap_between_rows = grid.row_height - grid.value_box.height;
    gap_between_rows * (1.0 + level as f32) / (span as f32 + 1.0)
}
