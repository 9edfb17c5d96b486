//! What the page stores, and what the worker has last said about it.

use super::client::Client;
use super::route::Screen;
use super::storage::{self, Kind};
use base::finding::Finding;
use course::{Control, Lesson};
use experiment::Experiment;
use experiment::Interface;
use leptos::prelude::*;
use protocol::Answer;
use protocol::{Frame, Pane, Seek, Summary, View, Viewing};
use protocol::{RealRun, request};

pub const NOT_SAVED: &str = "This browser's storage is full or blocked, so your changes will not survive a reload. Use File to save or export them.";

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Progress {
    #[default]
    Idle,
    Running,
    Done(Result<RealRun, String>),
}

#[derive(Clone, Copy, Default)]
pub struct State {
    pub screen: RwSignal<Screen>,
    pub lesson: RwSignal<Lesson>,
    /// Positions in the lesson's variants and sections.
    pub variant: RwSignal<usize>,
    pub section: RwSignal<usize>,
    /// Inside another page: the views that it offers, or none for the lesson's own.
    pub embedded: RwSignal<Option<Vec<View>>>,
    pub is_presenting: RwSignal<bool>,
    pub stops: RwSignal<Vec<u32>>,
    /// The kernels that the Scale view times beside this one, with their names.
    pub scaled: RwSignal<Vec<(String, Experiment)>>,
    pub experiment: RwSignal<Experiment>,
    /// Counts the learner's changes to the experiment.
    pub revision: RwSignal<u32>,
    /// What the last reset, link or paste replaced.
    pub undo: RwSignal<Option<Experiment>>,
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
    /// To the facts of the section that is shown, by their positions in the lesson.
    pub answers: RwSignal<Vec<Option<Answer>>>,
    pub sequential: RwSignal<Progress>,
    pub simd: RwSignal<Progress>,
    pub gpu: RwSignal<Progress>,
    pub client: StoredValue<Client, LocalStorage>,
}

impl State {
    pub fn new() -> State {
        let query = location().search().unwrap_or_default();
        let embed =
            query.trim_start_matches('?').split('&').find_map(|field| field.strip_prefix("embed"));
        let views = |names: &str| {
            names
                .split(['=', ','])
                .filter_map(|name| serde_json::from_value(name.into()).ok())
                .collect()
        };
        State {
            embedded: RwSignal::new(embed.map(views)),
            panes: RwSignal::new(vec![Pane::default()]),
            cursor_line: RwSignal::new(1),
            ..State::default()
        }
    }

    pub fn shared() -> State {
        expect_context()
    }

    /// The open experiment as it ships.
    pub fn original(self) -> Experiment {
        self.lesson.with(|lesson| {
            lesson
                .variants
                .get(self.variant.get())
                .map(|it| it.experiment.clone())
                .unwrap_or_default()
        })
    }

    /// A change that one press undoes.
    pub fn replace(self, experiment: Experiment) {
        // Going back to the lesson's own needs no undo, and must not push the learner's work out of it.
        if self.experiment.get_untracked() != untrack(|| self.original()) {
            self.undo.set(Some(self.experiment.get_untracked()));
            storage::save(Kind::Undo, &self.address(), self.undo.get_untracked().as_ref());
        }
        self.interface.set(None);
        self.edit(|own| *own = experiment);
    }

    /// Two tabs on one page share its draft, so that neither saves over the other's work.
    pub fn follow_other_tab(self, key: Option<String>) {
        if key == Some(storage::key(Kind::Draft, &self.address())) && !storage::is_framed() {
            self.experiment
                .set(storage::load(Kind::Draft, &self.address()).unwrap_or(self.original()));
            self.revision.update(|revision| *revision += 1);
        }
    }

    /// Goes to the step and lane of an answer, which may be from a run that is still to arrive.
    pub fn show(self, answer: &Answer) {
        self.viewing.update(|it| {
            (it.step, it.lane, it.node) =
                (answer.step.unwrap_or(it.step), answer.lane.or(it.lane), None)
        });
    }

    pub fn edit(self, change: impl FnOnce(&mut Experiment)) {
        self.experiment.update(change);
        self.revision.update(|revision| *revision += 1);
        self.save_draft();
    }

    pub fn save_draft(self) {
        let draft =
            Some(self.experiment.get_untracked()).filter(|own| *own != untrack(|| self.original()));
        if !storage::save(Kind::Draft, &self.address(), draft.as_ref()) {
            self.notice.set(NOT_SAVED.into());
        }
    }

    pub fn offers(self, control: Control) -> bool {
        self.more.get()
            || (self.embedded.with(Option::is_none)
                && self.lesson.with(|lesson| lesson.controls.contains(&control)))
    }

    pub fn offers_view(self, view: View) -> bool {
        match view {
            View::Rival => self.summary.with(|summary| {
                summary.replay.as_ref().is_some_and(|replay| replay.schedules.is_some())
            }),
            _ if self.panes.with(|panes| panes.iter().any(|pane| pane.view == view)) => true,
            _ if let Some(views @ [_, ..]) = self.embedded.read().as_deref() => {
                views.contains(&view)
            }
            _ => self.more.get() || self.lesson.with(|lesson| lesson.views.contains(&view)),
        }
    }

    pub fn go_to(self, step: u32) {
        let last = self.summary.with_untracked(|summary| summary.steps);
        self.viewing.update(|viewing| {
            (viewing.step, viewing.node, viewing.element) = (step.min(last), None, None)
        });
    }

    pub fn seek(self, seek: Seek) {
        let (client, from) =
            (self.client.get_value(), self.viewing.with_untracked(|viewing| viewing.step));
        leptos::task::spawn_local(async move {
            _ = client.ask(request::FindStep { from, seek }).await.map(|step| self.go_to(step));
        });
    }
}
