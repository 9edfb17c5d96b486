//! What each lesson opens on, worked out when the site is built, so that its picture need not wait
//! for the engine.

use super::Service;
use course::Lesson;
use protocol::request::Open;
use protocol::{Pane, Preview, Viewing};
use std::pin::pin;
use std::task::{Context, Poll, Waker};

/// A laptop's. The engine draws the picture again once it has arrived.
const PANE: [f32; 2] = [820.0, 480.0];

/// Of its first experiment, view and section. There is none where that experiment does not run,
/// or needs compiled code, which would have to be waited for.
fn preview(lesson: &Lesson) -> Option<Preview> {
    let mut service = Service::new(|| 0.0);
    let experiment = lesson.variants[0].experiment.clone();
    let request = Open { experiment, before: None, show_indices: false, focus: None };
    let Poll::Ready(opened) =
        pin!(service.open(&request)).poll(&mut Context::from_waker(Waker::noop()))
    else {
        return None;
    };
    let viewing = Viewing { step: opened.summary.as_ref()?.steps, ..Viewing::opening() };
    let pane = Pane { view: lesson.views[0], size: PANE, ..Pane::default() };
    let frame = view::frame_of_run(service.run.as_ref()?, &viewing, &[pane]);
    let facts = lesson.sections.first().map(|section| section.facts.clone()).unwrap_or_default();
    Some(Preview { opened, frame, answers: service.facts(&lesson.facts[facts]) })
}

/// For every built-in page, with its file's name.
pub fn all() -> impl Iterator<Item = (String, Preview)> {
    let lessons = course::contents().into_iter().map(|entry| entry.address);
    lessons.chain([course::PLAYGROUND.into()]).filter_map(|address| {
        Some((Preview::name(&address), preview(&course::built_in(&address).ok()?)?))
    })
}
