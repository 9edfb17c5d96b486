//! What each lesson opens on, worked out when the site is built, so that its picture need not wait for the engine.

use super::{Opened, Service};
use crate::course::{self, Answer, Lesson};
use crate::view::{Frame, Pane, Viewing};
use serde::{Deserialize, Serialize};

/// The engine's answers to the page's first requests.
#[derive(Debug, Serialize, Deserialize)]
pub struct Preview {
    pub opened: Opened,
    pub frame: Frame,
    pub answers: Vec<Option<Answer>>,
}

impl Preview {
    /// The name of the file for the lesson at `address`.
    pub fn name(address: &str) -> String {
        format!("{}.json", address.trim_start_matches("#/").replace('/', "-"))
    }

    /// Of its first experiment, view and section. There is none where that experiment does not run.
    pub fn new(lesson: &Lesson) -> Option<Preview> {
        /// A laptop's. The engine draws it again once it has arrived.
        const PANE: [f32; 2] = [820.0, 480.0];
        let mut service = Service::new(|| 0.0);
        let opened = service.open(lesson.variants[0].experiment.clone(), None, false);
        let viewing = Viewing { step: opened.summary.as_ref()?.steps, ..Viewing::opening() };
        let frame =
            service.session().ok()?.frame(&viewing, &[Pane { view: lesson.views[0], size: PANE, ..Pane::default() }]);
        let facts = lesson.sections.first().map(|section| section.facts.clone()).unwrap_or_default();
        Some(Preview { opened, frame, answers: service.facts(&lesson.facts[facts]) })
    }

    /// For every built-in page, with its file's name.
    pub fn all() -> impl Iterator<Item = (String, Preview)> {
        let addresses = course::contents().into_iter().map(|entry| entry.address).chain([course::PLAYGROUND.into()]);
        addresses
            .filter_map(|address| Some((Preview::name(&address), Preview::new(&course::built_in(&address).ok()?)?)))
    }
}
