//! One moment of a run, in every open view.

use crate::numbers::tuple;
use crate::scene::Scene;
use crate::{compiled, cost, flow, lanes, memory, sentence};
use base::source::Span;
use engine::{OpenRun, Session};
use protocol::markup::prose;
use protocol::{Frame, Pane, Picture, View, Viewing};
use trace::{Cell, cells};

/// The frame of whatever the stepper shows of `run`, or else a sentence on why it shows nothing.
pub fn frame_of_run(run: &OpenRun, viewing: &Viewing, panes: &[Pane]) -> Frame {
    if let Some(session) = run.session() {
        return frame(session, viewing, panes);
    }
    let sentence = match run.obstacle() {
        Some(obstacle) => obstacle.to_string(),
        None => "No kernel ran, so there is nothing to step through.".into(),
    };
    Frame { sentence: prose(&sentence), ..Frame::default() }
}

pub fn frame(session: &Session, viewing: &Viewing, panes: &[Pane]) -> Frame {
    let step = viewing.step.min(session.trace.last_step());
    let viewing = Viewing { step, ..viewing.clone() };
    let (machine, detail) = session.trace.visit(step);
    let scene = Scene::new(session, &viewing, &machine, detail.as_ref());
    Frame {
        step,
        sentence: sentence::describe(&scene),
        // The editor has only the main file.
        statement: scene.statement().filter(|&span| scene.source().header_of(span).is_none()),
        part: opened_part(&scene),
        hovers: hovers(&scene),
        pictures: panes.iter().map(|pane| draw(&scene, pane)).collect(),
    }
}

fn draw(scene: &Scene, pane: &Pane) -> Picture {
    match pane.view {
        View::Flow | View::Rival => flow::draw(scene, pane),
        View::Lanes => lanes::draw(scene),
        View::Memory => memory::draw(scene, pane),
        View::Cost => cost::draw(scene),
        View::Compiled => compiled::draw(scene, pane),
        View::Scale => Picture::default(),
    }
}

/// The expression of the statement that is open as bits.
fn opened_part(scene: &Scene) -> Option<Span> {
    let opened = scene.viewing.value.as_ref()?;
    let mut spans = scene.detail?.notes.iter().map(|note| note.span);
    spans.find(|&span| scene.source().quote(span) == *opened)
}

/// Each variable in scope, with what to say of it.
fn hovers(scene: &Scene) -> Vec<(String, String)> {
    let Some(detail) = scene.detail else { return vec![] };
    cells(&scene.now, detail.site)
        .chunk_by(|left, right| left.variable == right.variable)
        .map(|cells| (cells[0].variable.clone(), hover(scene, cells)))
        .collect()
}

fn hover(scene: &Scene, cells: &[Cell]) -> String {
    let show = |cell: &Cell| scene.show(cell.scalar, cell.lanes[scene.lane as usize]);
    let value = tuple(cells.iter().map(show).collect());
    if cells.iter().all(Cell::is_uniform) {
        format!("{value} in every lane")
    } else {
        format!("{value} in lane {}", scene.lane)
    }
}
