//! What each lesson opens on, worked out when the site is built, so that its picture need not wait for the engine.

use super::Service;
use course::Lesson;
use protocol::{Pane, Preview, Viewing};

/// Of its first experiment, view and section. There is none where that experiment does not run.
fn preview(lesson: &Lesson) -> Option<Preview> {
    /// A laptop's. The engine draws it again once it has arrived.
    const PANE: [f32; 2] = [820.0, 480.0];
    let mut service = Service::new(|| 0.0);
    let opened = service.open(lesson.variants[0].experiment.clone(), None, false);
    let viewing = Viewing { step: opened.summary.as_ref()?.steps, ..Viewing::opening() };
    let frame = view::frame(
        service.session().ok()?,
        &viewing,
        &[Pane { view: lesson.views[0], size: PANE, ..Pane::default() }],
    );
    let facts = lesson.sections.first().map(|section| section.facts.clone()).unwrap_or_default();
    Some(Preview { opened, frame, answers: service.facts(&lesson.facts[facts]) })
}

/// For every built-in page, with its file's name.
pub fn all() -> impl Iterator<Item = (String, Preview)> {
    let addresses = course::contents()
        .into_iter()
        .map(|entry| entry.address)
        .chain([course::PLAYGROUND.into()]);
    addresses.filter_map(|address| {
        Some((Preview::name(&address), preview(&course::built_in(&address).ok()?)?))
    })
}
