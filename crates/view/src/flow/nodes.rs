//! The box of one value.

use super::grid::Grid;
use super::{Subject, Tense};
use crate::geometry::{Label, Point, Rect, Size};
use protocol::Action;
use trace::flow::{Fate, Kind, Node, NodeId};

pub(super) struct ValueBox {
    pub rect: Rect,
    pub corner_radius: f32,
    pub tense: Tense,
    pub is_lit: bool,
    pub is_faulty: bool,
    pub action: Option<Action>,
    /// `None` for a dot.
    pub face: Option<Face>,
}

/// What is written on a box.
pub(super) struct Face {
    /// Such as `tile[3]` or `lane 3`.
    pub name: String,
    /// In full; `None` until it has been made.
    pub value: Option<String>,
    pub label: Label,
    pub font_size: f32,
    pub mark: Option<Mark>,
    pub mark_at: Point,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mark {
    /// A reduction mistreats this input.
    Input(Fate),
    /// It is in the element that the open finding is about.
    Finding,
    /// A comparator changed this cell.
    Swapped,
}

impl ValueBox {
    pub fn new(subject: &Subject, grid: &Grid, id: NodeId) -> ValueBox {
        let node = subject.flow.node(id);
        let centre = grid.centre(subject.flow, id);
        let size = grid.value_box;
        let corner = Point { x: centre.x - size.width / 2.0, y: centre.y - size.height / 2.0 };
        let is_lit = subject.lit.contains(&id);
        let mark = mark(subject, node);

        // Values that are lit only because their lane is chosen take a first click to select.
        let action = Action::Node {
            id,
            lane: node.lane.into(),
            step: node.step,
            is_lit: is_lit && subject.scene.viewing.node.is_some(),
        };
        ValueBox {
            rect: Rect { corner, size },
            corner_radius: (size.width / 3.0).min(7.0),
            tense: subject.tense(node),
            is_lit,
            is_faulty: matches!(mark, Some(Mark::Input(_) | Mark::Finding)),
            action: subject.rival.is_none().then_some(action),
            face: (!grid.has_dots()).then(|| Face::new(subject, node, centre, size, mark)),
        }
    }
}

impl Face {
    fn new(subject: &Subject, node: &Node, centre: Point, size: Size, mark: Option<Mark>) -> Face {
        /// At the smallest font that is worth reading.
        const NARROWEST_CHARACTER: f32 = 6.6;
        /// A character's width, and its middle's height above the baseline, in font sizes.
        const CHARACTER_ASPECT: f32 = 0.6;
        const BASELINE_DROP: f32 = 0.36;

        let is_known = subject.tense(node) != Tense::Future || node.input().is_some();
        let text = if is_known {
            let room = ((size.width - 3.0) / NARROWEST_CHARACTER) as usize;
            subject.scene.show_fitted(node.scalar, node.bits, room)
        } else {
            "?".to_owned()
        };
        let fitting_size = (size.width - 5.0) / (CHARACTER_ASPECT * text.chars().count() as f32);
        let font_size = fitting_size.min(size.height * 0.47);
        Face {
            name: match node.location() {
                Some(location) => subject.element(node, location),
                None => format!("lane {}", node.lane),
            },
            value: is_known.then(|| subject.value(node)),
            label: Label { at: Point { y: centre.y + font_size * BASELINE_DROP, ..centre }, text },
            font_size,
            mark,
            mark_at: Point {
                x: centre.x + size.width / 2.0 - 5.0,
                y: centre.y - size.height / 2.0 - 2.0,
            },
        }
    }
}

fn mark(subject: &Subject, node: &Node) -> Option<Mark> {
    if let Some(reduction) = &subject.flow.reduction
        && let Some(input) = node.input()
        && let Some(fate) = reduction.fate(input)
    {
        return Some(Mark::Input(fate));
    }
    if subject.tense(node) == Tense::Future {
        return None;
    }
    if let Some(element) = &subject.scene.viewing.element
        && let Some(cell) = node.cell
        && *element == subject.element(node, cell)
    {
        return Some(Mark::Finding);
    }
    let is_swapped = matches!(node.kind, Kind::Sorted { .. })
        && subject.flow.node(node.parents[0]).bits != node.bits;
    is_swapped.then_some(Mark::Swapped)
}
