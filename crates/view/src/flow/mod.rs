//! Flow: lanes across, time down, and an edge from each value to those it was made from.
//!
//! The whole picture may have a million values, so only the part in the pane is laid out, in the
//! pane's own coordinates. A [`Grid`] says where rows and columns fall. [`Layout`] gathers what
//! `rows`, `nodes`, `edges`, `header` and `overview` place on it, and `render` writes the SVG.

mod caption;
mod edges;
mod grid;
mod header;
mod layout;
mod nodes;
mod overview;
mod render;
mod rows;
mod table;

use crate::scene::Scene;
use caption::Caption;
use experiment::Schedule;
use grid::Grid;
use layout::Layout;
use protocol::{Pane, Picture, View};
use rustc_hash::FxHashSet;
use trace::flow::{Flow, Location, Node, NodeId};

const NOTHING_TO_DRAW: &str = "This run stores no values, so there is no flow to draw. \
                               The Lanes view shows its variables.";

pub(crate) fn draw(scene: &Scene, pane: &Pane) -> Picture {
    let subject = Subject::new(scene, pane.view);
    if subject.flow.rows.is_empty() {
        let markup = format!(r#"<p class="empty">{NOTHING_TO_DRAW}</p>"#);
        return Picture { markup, ..Picture::default() };
    }
    if scene.viewing.as_table {
        return table::lay_out(&subject).render();
    }
    let grid = Grid::for_subject(&subject, pane);
    let scroll = [grid.scroll.x, grid.scroll.y];
    Picture {
        markup: render::render(&Layout::new(&subject, &grid)),
        caption: Caption::new(&subject).render(),
        scroll: (scroll != pane.scroll).then_some(scroll),
    }
}

/// The graph to draw, how far it has got, and what is picked out in it.
struct Subject<'a> {
    scene: &'a Scene<'a>,
    flow: &'a Flow,
    /// The other schedule of a race, if it is that one's graph. Its steps are not the scene's, so
    /// it is shown at its end and nothing in it is selected.
    rival: Option<Schedule>,
    step: u32,
    /// The node to keep in sight.
    followed: Option<NodeId>,
    selected: Option<NodeId>,
    /// The selected node and all that it came from.
    lit: FxHashSet<NodeId>,
}

/// When a value is made, as seen from the step that is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Tense {
    Past,
    Present,
    Future,
}

impl<'a> Subject<'a> {
    fn new(scene: &'a Scene<'a>, view: View) -> Subject<'a> {
        let viewing = scene.viewing;
        let rival = if view == View::Rival { scene.session.rival() } else { None };
        let flow = &rival.map_or(&scene.session.trace, |(_, trace)| trace).flow;
        let step = if rival.is_some() { u32::MAX } else { viewing.step };

        let newest = flow.newest(step);
        let newest_in_lane =
            newest.iter().copied().rfind(|&id| u32::from(flow.node(id).lane) == scene.lane);
        let selected = match viewing.node {
            _ if rival.is_some() => None,
            Some(clicked) if flow.is_drawn(clicked) => Some(clicked),
            _ if viewing.lane.is_some() => newest_in_lane,
            _ => None,
        };
        Subject {
            scene,
            flow,
            rival: rival.map(|(schedule, _)| schedule),
            step,
            followed: newest_in_lane.or(newest.first().copied()),
            selected,
            lit: selected.map(|id| flow.ancestry(id)).unwrap_or_default(),
        }
    }

    fn tense(&self, node: &Node) -> Tense {
        match node.step.cmp(&self.step) {
            std::cmp::Ordering::Less => Tense::Past,
            std::cmp::Ordering::Equal => Tense::Present,
            std::cmp::Ordering::Greater => Tense::Future,
        }
    }

    /// The name of `node`'s value at `location`, such as `tile[5]`.
    fn element(&self, node: &Node, location: Location) -> String {
        self.scene.now.program.memory(location.memory).element(location.offset, node.scalar.size())
    }

    fn value(&self, node: &Node) -> String {
        self.scene.show(node.scalar, node.bits)
    }
}
