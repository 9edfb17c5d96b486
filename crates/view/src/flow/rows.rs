//! What belongs to a whole row: its label, its empty places, and the barrier below it.

use super::grid::{CHARACTER_WIDTH, Grid};
use super::{Subject, Tense};
use crate::geometry::{Label, Point};
use base::words;
use protocol::markup::clipped;
use rustc_hash::FxHashSet;
use trace::flow::{Flow, Row};

/// Where the labels in the margin start.
pub(super) const LABEL_X: f32 = 10.0;

pub(super) struct RowBackground {
    pub y: f32,
    /// The x of a speck in each column, which shows where no value covers it.
    pub specks: Option<Vec<f32>>,
    pub divider: Option<Divider>,
}

/// A line across the picture, below a row.
pub(super) struct Divider {
    pub y: f32,
    /// At the right, if the row's values leave room for it.
    pub label: Option<Label>,
}

pub(super) struct RowLabel {
    pub title: Label,
    pub note: Label,
    pub tooltip: String,
    /// Where a click goes.
    pub step: u32,
    pub is_future: bool,
}

impl RowBackground {
    pub fn new(flow: &Flow, grid: &Grid, index: usize) -> RowBackground {
        let specks = if grid.has_dots() {
            None
        } else {
            Some(grid.visible_columns().map(|column| grid.x(column)).collect())
        };
        RowBackground {
            y: grid.y(index as u32),
            specks,
            divider: Divider::below(flow, grid, index),
        }
    }
}

impl Divider {
    fn below(flow: &Flow, grid: &Grid, index: usize) -> Option<Divider> {
        const LABEL_WIDTH: f32 = 90.0;
        let row = &flow.rows[index];
        let next = flow.rows.get(index + 1)?;
        let name = if next.launch != row.launch {
            "next launch"
        } else if next.barriers > row.barriers {
            "barrier"
        } else {
            return None;
        };

        let y = grid.y(index as u32) + grid.value_box.height / 2.0 + 9.0;
        let last_value = *row.nodes.last()?;
        let has_room = grid.x(flow.column(last_value)) < grid.pane.width - LABEL_WIDTH;
        let at = Point { x: grid.pane.width - 10.0, y: y + 12.0 };
        Some(Divider { y, label: has_room.then(|| Label { at, text: name.to_owned() }) })
    }
}

impl RowLabel {
    pub fn new(subject: &Subject, grid: &Grid, index: usize) -> RowLabel {
        let flow = subject.flow;
        let row = &flow.rows[index];
        let share = share_of_lanes(flow, grid, row);

        // There are two lines for three facts. A round with only one row needs no other name.
        let has_same_round =
            |other: Option<&Row>| other.is_some_and(|other| other.round == row.round);
        let shares_round =
            has_same_round(flow.rows[..index].last()) || has_same_round(flow.rows.get(index + 1));
        let (title, note) = if row.round.is_empty() {
            (&row.name, &share)
        } else if shares_round {
            (&row.name, &row.round)
        } else {
            (&row.round, &share)
        };

        let y = grid.y(index as u32);
        let room = (grid.margin / CHARACTER_WIDTH) as usize;
        RowLabel {
            title: Label { at: Point { x: LABEL_X, y: y - 2.0 }, text: clipped(title, room) },
            note: Label { at: Point { x: LABEL_X, y: y + 12.0 }, text: clipped(note, room + 3) },
            tooltip: format!("{} {}", row.name, row.round),
            step: flow.node(row.nodes[0]).step,
            is_future: row.nodes.iter().all(|&id| subject.tense(flow.node(id)) == Tense::Future),
        }
    }
}

/// Such as "4 of 8 lanes", counted in the row's first workgroup.
fn share_of_lanes(flow: &Flow, grid: &Grid, row: &Row) -> String {
    let first_workgroup = flow.node(row.nodes[0]).workgroup;
    let lanes: FxHashSet<u16> = row
        .nodes
        .iter()
        .map(|&id| flow.node(id))
        .take_while(|node| node.workgroup == first_workgroup)
        .map(|node| node.lane)
        .collect();
    let all = if grid.has_narrow_margin() {
        row.lanes.to_string()
    } else {
        words::count(row.lanes, "lane")
    };
    format!("{} of {all}", lanes.len())
}
