//! All that is in the pane.

use super::Subject;
use super::edges::{self, Edge};
use super::grid::Grid;
use super::header::Header;
use super::nodes::ValueBox;
use super::overview::Overview;
use super::rows::{RowBackground, RowLabel};
use crate::geometry::Size;
use std::ops::Range;
use trace::flow::NodeId;

/// About the most nodes in one frame.
const MOST_NODES: usize = 2500;
/// So many rows below the pane are laid out too, for their edges, which start in it.
const ROWS_BELOW: usize = 3;

pub(super) struct Layout {
    /// All that can be scrolled through.
    pub extent: Size,
    pub pane: Size,
    /// The row labels stand on a blank strip this wide, which hides what has scrolled under them.
    pub gutter_width: f32,
    pub has_dots: bool,
    pub step: u32,
    pub backgrounds: Vec<RowBackground>,
    pub edges: Vec<Edge>,
    pub values: Vec<ValueBox>,
    pub labels: Vec<RowLabel>,
    pub header: Header,
    pub overview: Option<Overview>,
}

impl Layout {
    pub fn new(subject: &Subject, grid: &Grid) -> Layout {
        let flow = subject.flow;
        let rows = grid.visible_rows(flow.rows.len());
        let top_row = &flow.rows[rows.start.min(flow.rows.len() - 1)];
        let nodes = thinned(nodes_in_sight(subject, grid, &rows), subject.selected);
        Layout {
            extent: Size {
                width: grid.full.width.max(grid.pane.width),
                height: grid.full.height.max(grid.pane.height),
            },
            pane: grid.pane,
            gutter_width: grid.margin - 2.0,
            has_dots: grid.has_dots(),
            step: subject.step,
            backgrounds: rows.clone().map(|row| RowBackground::new(flow, grid, row)).collect(),
            edges: edges::lay_out(subject, grid, &nodes),
            values: nodes.iter().map(|&id| ValueBox::new(subject, grid, id)).collect(),
            labels: rows.map(|row| RowLabel::new(subject, grid, row)).collect(),
            header: Header::new(subject, grid, top_row),
            overview: Overview::new(flow, grid),
        }
    }
}

/// The nodes that are in the pane, or have an edge from a column that is.
fn nodes_in_sight(subject: &Subject, grid: &Grid, rows: &Range<usize>) -> Vec<NodeId> {
    let flow = subject.flow;
    let across = grid.margin - grid.column_width..grid.pane.width + grid.column_width;
    let is_across = |id: &NodeId| across.contains(&grid.x(flow.column(*id)));
    let end = (rows.end + ROWS_BELOW).min(flow.rows.len());
    flow.rows[rows.start..end]
        .iter()
        .flat_map(|row| &row.nodes)
        .copied()
        .filter(|id| is_across(id) || flow.sources[id].iter().any(is_across))
        .collect()
}

/// Keeps an even sample of too many nodes.
fn thinned(nodes: Vec<NodeId>, selected: Option<NodeId>) -> Vec<NodeId> {
    // An odd stride cannot fall in with the powers of two that kernels are made of.
    let stride = nodes.len().div_ceil(MOST_NODES) | 1;
    let mut kept = vec![];
    for (index, id) in nodes.into_iter().enumerate() {
        if index % stride == 0 || Some(id) == selected {
            kept.push(id);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::{Grid, Layout, Subject, thinned};
    use crate::flow::Tense;
    use crate::flow::edges::Shape;
    use crate::flow::nodes::Mark;
    use crate::testing::{at_step, look, pane, run};
    use expect_test::{Expect, expect};
    use protocol::markup::put;
    use protocol::{View, Viewing};
    use trace::flow::Fate;

    const SUM: &str = "tile[i] = input[i]; workgroupBarrier();
        for (var s = 4u; s > 0; s /= 2) { if i < s { tile[i] += tile[i + s]; } workgroupBarrier(); }
        if i == 0 { out[0] = tile[0]; }";

    fn lay_out(body: &str, viewing: &Viewing) -> Layout {
        look(&run(body), viewing, |scene| {
            let subject = Subject::new(scene, View::Flow);
            Layout::new(&subject, &Grid::for_subject(&subject, &pane(800.0, 500.0)))
        })
    }

    /// A line for each row: its label, and its values with `*` for those that are lit.
    fn check(layout: &Layout, expect: Expect) {
        let mut out = String::new();
        for (label, background) in layout.labels.iter().zip(&layout.backgrounds) {
            put!(out, "{} ({}):", label.title.text, label.note.text);
            for value in &layout.values {
                let top = value.rect.corner.y;
                if (top..top + value.rect.size.height).contains(&background.y) {
                    let face = value.face.as_ref().unwrap();
                    put!(out, " {}{}", face.label.text, if value.is_lit { "*" } else { "" });
                }
            }
            put!(out, "{}\n", if background.divider.is_some() { " ---" } else { "" });
        }
        expect.assert_eq(&out);
    }

    #[test]
    fn a_sum_hides_its_future_and_lights_the_chosen_lane() {
        let layout = lay_out(SUM, &Viewing { lane: Some(1), ..at_step(6) });
        check(
            &layout,
            expect![[r#"
            load (8 of 8 lanes): 1 2* 3 4 5 6* 7 8 ---
            s 4 (4 of 8 lanes): 6 8* 10 12 ---
            s 2 (2 of 8 lanes): ? ? ---
            s 1 (1 of 8 lanes): ? ---
            out (1 of 8 lanes): ?
        "#]],
        );
        assert_eq!(layout.edges.iter().filter(|edge| edge.tense == Tense::Present).count(), 8);
        assert_eq!(layout.header.bands.len(), 2);
        assert!(layout.overview.is_none());
    }

    #[test]
    fn a_comparator_is_a_bar_and_a_swap_is_marked() {
        let body = "tile[i] = input[i]; workgroupBarrier();
            if i == 0 { let x = tile[0]; let y = tile[1]; if x < y { tile[0] = y; tile[1] = x; } }
            workgroupBarrier(); out[i] = tile[i];";
        let layout = lay_out(body, &at_step(10));
        check(
            &layout,
            expect![[r#"
            load (8 of 8 lanes): 1 2 3 4 5 6 7 8 ---
            compare (1 of 8 lanes): 2 1 ---
            out (8 of 8 lanes): 2 1 3 4 5 6 7 8
        "#]],
        );
        let bars = layout.edges.iter().filter(|edge| matches!(edge.shape, Shape::Bar { .. }));
        assert_eq!(bars.count(), 2);
        assert_eq!(marks(&layout), [Mark::Swapped, Mark::Swapped]);
    }

    #[test]
    fn a_dropped_input_is_marked() {
        let body = SUM.replace("i < s", "i < s && i != 3");
        assert_eq!(marks(&lay_out(&body, &at_step(1))), [Mark::Input(Fate::Dropped)]);
    }

    #[test]
    fn thinning_keeps_the_selected_node() {
        assert_eq!(thinned((0..2500).collect(), None).len(), 2500);
        assert_eq!(thinned((0..5000).collect(), Some(4))[..4], [0, 3, 4, 6]);
    }

    fn marks(layout: &Layout) -> Vec<Mark> {
        layout.values.iter().filter_map(|value| value.face.as_ref()?.mark).collect()
    }
}
