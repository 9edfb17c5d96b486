//! Cost: what the run would cost on a model GPU, in all, by line and for the current step.

mod layout;
mod render;
mod this_step;

use crate::scene::Scene;
use layout::Layout;
use protocol::Picture;

pub(crate) fn draw(scene: &Scene) -> Picture {
    render::render(&Layout::new(scene))
}
