//! Lanes: each variable, and each piece of the current statement, across the lanes.
//!
//! Below the table is the value that is open as `bits`, or else the `strip` of the whole run.

mod bits;
mod layout;
mod render;
mod strip;

use crate::scene::Scene;
use bits::Bits;
use layout::Layout;
use protocol::Picture;
use strip::Strip;

const NOTHING_TO_DRAW: &str = r#"<p class="empty">Take a step to see each lane's variables.</p>"#;

pub(crate) fn draw(scene: &Scene) -> Picture {
    let strip = || Strip::new(&scene.session.trace.steps, scene.viewing.step).render();
    let Some(detail) = scene.detail else {
        return Picture { markup: NOTHING_TO_DRAW.to_owned(), caption: strip(), scroll: None };
    };
    let layout = Layout::new(scene, detail);
    let caption = match layout.opened() {
        Some(opened) => Bits::new(scene, detail, opened).render(),
        None => strip(),
    };
    Picture { markup: render::render(&layout), caption, scroll: None }
}
