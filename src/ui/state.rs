//! What the page stores, and what the worker has last said about it.

use super::storage;
use crate::course::{Control, Lesson};
use crate::experiment::Experiment;
use crate::finding::Finding;
use crate::front::Interface;
use crate::view::{Frame, Pane, Seek, Summary, View, Viewing};
use crate::worker::client::Client;
use crate::worker::{RealRun, Request};
use leptos::prelude::*;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Progress {
    #[default]
    Idle,
    Running,
    Done(Result<RealRun, String>),
}

#[derive(Clone, Copy)]
pub struct State {
    pub lesson: RwSignal<Lesson>,
    pub experiment: RwSignal<Experiment>,
    /// Counts the learner's changes to the experiment.
    pub revision: RwSignal<u32>,
    /// What the last reset replaced.
    pub before_reset: RwSignal<Option<Experiment>>,
    pub viewing: RwSignal<Viewing>,
    pub panes: RwSignal<Vec<Pane>>,
    pub breakpoints: RwSignal<Vec<u32>>,
    pub cursor_line: RwSignal<u32>,
    pub more: RwSignal<bool>,
    pub notice: RwSignal<String>,

    pub interface: RwSignal<Option<Interface>>,
    pub findings: RwSignal<Vec<Finding>>,
    pub problem: RwSignal<Option<String>>,
    pub summary: RwSignal<Summary>,
    /// Whether the summary and frame are of the experiment as it is now.
    pub is_current: RwSignal<bool>,
    /// Whether the worker has been busy for long enough to say so.
    pub is_slow: RwSignal<bool>,
    pub frame: RwSignal<Frame>,
    pub simd: RwSignal<Progress>,
    pub gpu: RwSignal<Progress>,
    pub client: StoredValue<Client, LocalStorage>,
}

impl State {
    pub fn new() -> State {
        State {
            lesson: RwSignal::new(Lesson::at("").expect("the tests read every lesson")),
            experiment: RwSignal::default(),
            revision: RwSignal::default(),
            before_reset: RwSignal::default(),
            viewing: RwSignal::default(),
            panes: RwSignal::new(vec![Pane::default()]),
            breakpoints: RwSignal::default(),
            cursor_line: RwSignal::new(1),
            more: RwSignal::default(),
            notice: RwSignal::default(),
            interface: RwSignal::default(),
            findings: RwSignal::default(),
            problem: RwSignal::default(),
            summary: RwSignal::default(),
            is_current: RwSignal::default(),
            is_slow: RwSignal::default(),
            frame: RwSignal::default(),
            simd: RwSignal::default(),
            gpu: RwSignal::default(),
            client: StoredValue::new_local(Client::default()),
        }
    }

    pub fn shared() -> State {
        expect_context()
    }

    /// Opens the page at `fragment`, with the learner's draft of it if there is one.
    pub fn navigate(self, fragment: &str) {
        let found = Lesson::at(fragment);
        self.notice.set(found.clone().err().unwrap_or_default());
        let lesson = found.unwrap_or_else(|_| self.lesson.get_untracked());
        self.experiment.set(storage::draft(&lesson.address).unwrap_or(lesson.experiment.clone()));
        self.panes.update(|panes| {
            *panes =
                vec![Pane { view: lesson.views.first().copied().unwrap_or_default(), scroll: [0.0; 2], ..panes[0] }]
        });
        self.lesson.set(lesson);
        self.before_reset.set(None);
        self.interface.set(None);
        self.summary.set(Summary::default());
        self.viewing.set(Viewing { lane: Some(0), ..Viewing::default() });
        self.revision.update(|revision| *revision += 1);
    }

    pub fn edit(self, change: impl FnOnce(&mut Experiment)) {
        self.experiment.update(change);
        self.revision.update(|revision| *revision += 1);
        self.save_draft();
    }

    pub fn save_draft(self) {
        let (lesson, experiment) = (self.lesson.read_untracked(), self.experiment.read_untracked());
        if !storage::save_draft(&lesson.address, Some(&*experiment).filter(|&own| *own != lesson.experiment)) {
            self.notice
                .set("This browser's storage is full or blocked, so your changes will not survive a reload.".into());
        }
    }

    pub fn offers(self, control: Control) -> bool {
        self.more.get() || self.lesson.with(|lesson| lesson.controls.contains(&control))
    }

    pub fn offers_view(self, view: View) -> bool {
        match view {
            View::Rival => {
                self.summary.with(|summary| summary.replay.as_ref().is_some_and(|replay| replay.schedules.is_some()))
            }
            _ => self.more.get() || self.lesson.with(|lesson| lesson.views.contains(&view)),
        }
    }

    pub fn go_to(self, step: u32) {
        let last = self.summary.with_untracked(|summary| summary.steps);
        self.viewing.update(|viewing| (viewing.step, viewing.node, viewing.element) = (step.min(last), None, None));
    }

    pub fn seek(self, seek: Seek) {
        let (client, from) = (self.client.get_value(), self.viewing.with_untracked(|viewing| viewing.step));
        leptos::task::spawn_local(async move {
            _ = client.ask(&Request::Seek(from, seek)).await.map(|step| self.go_to(step));
        });
    }
}
