//! One moment of a run, in every open view.

use crate::{Scene, compiled, cost, flow, lanes, memory, sentence, table, tuple};
use engine::Session;
use protocol::{Frame, Pane, Picture, View, Viewing};
use trace::cells;

pub fn frame(session: &Session, viewing: &Viewing, panes: &[Pane]) -> Frame {
    let viewing = &Viewing { step: viewing.step.min(session.trace.last_step()), ..viewing.clone() };
    let (machine, detail) = session.trace.visit(viewing.step);
    let (now, detail) = (machine.now(), detail.as_ref());
    let first_active = detail.map_or(0, |detail| detail.active[0]);
    let lane = viewing.lane.filter(|&lane| lane < now.kernel.lanes()).unwrap_or(first_active);
    let scene = Scene { session, viewing, now, detail, lane };
    let draw = |pane: &Pane| match pane.view {
        View::Flow | View::Rival => flow::draw(&scene, pane),
        View::Lanes => lanes::draw(&scene),
        View::Memory if viewing.as_table => table::memory(&scene),
        View::Memory => memory::draw(&scene, pane),
        View::Cost => cost::draw(&scene),
        View::Compiled => compiled::draw(&scene, pane),
        View::Scale => Picture::default(),
    };
    let notes = detail.iter().flat_map(|detail| &detail.notes);
    Frame {
        step: viewing.step,
        sentence: sentence::describe(&scene),
        statement: detail.map(|detail| now.kernel.site(detail.site).span),
        part: notes
            .map(|note| note.span)
            .find(|&span| Some(session.program.source.quote(span)) == viewing.value),
        hovers: hovers(&scene),
        pictures: panes.iter().map(draw).collect(),
    }
}
fn hovers(scene: &Scene) -> Vec<(String, String)> {
    let cells = scene.detail.map(|detail| cells(&scene.now, detail.site)).unwrap_or_default();
    let describe = |cells: &[trace::Cell]| {
        let value = tuple(
            cells
                .iter()
                .map(|cell| scene.show(cell.scalar, cell.lanes[scene.lane as usize]))
                .collect(),
        );
        let is_uniform =
            cells.iter().all(|cell| cell.lanes.iter().all(|bits| *bits == cell.lanes[0]));
        (
            cells[0].variable.clone(),
            if is_uniform {
                format!("{value} in every lane")
            } else {
                format!("{value} in lane {}", scene.lane)
            },
        )
    };
    cells.chunk_by(|a, b| a.variable == b.variable).map(describe).collect()
}
