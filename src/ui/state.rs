//! What the page stores, and what the worker has last said about it.

use super::client::{Client, ClientError};
use super::route::Screen;
use super::storage::{self, Kind};
use base::finding::Finding;
use course::{Control, Lesson};
use experiment::report::Focus;
use experiment::{Experiment, Interface};
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::{Answer, Frame, Pane, RealRun, Seek, Summary, View, Viewing, request};
use std::fmt::Display;

/// A step beyond any run, which is taken as its last.
pub const END: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
pub struct State {
    // Where the learner is.
    pub screen: RwSignal<Screen>,
    pub lesson: RwSignal<Lesson>,
    /// A position in the lesson's variants.
    pub variant: RwSignal<usize>,
    /// A position in the lesson's sections.
    pub section: RwSignal<usize>,
    /// Inside another page: the views that it offers, or none for the lesson's own.
    pub embedded: RwSignal<Option<Vec<View>>>,
    pub is_presenting: RwSignal<bool>,
    /// Whether "More" is pressed, which shows what the lesson keeps out of the way.
    pub shows_more: RwSignal<bool>,
    /// A sentence above the page.
    pub notice: RwSignal<Option<String>>,

    // The learner's work.
    pub experiment: RwSignal<Experiment>,
    /// Counts the learner's changes to the experiment. The driver runs it again when this changes,
    /// and not when the worker fills in inputs that the experiment lacked.
    pub revision: RwSignal<u32>,
    /// What the last reset, link or paste replaced.
    pub undo: RwSignal<Option<Experiment>>,
    /// Whether the last change was made in another tab.
    pub is_following: RwSignal<bool>,
    /// The program's arguments, while one of its kernels runs alone.
    arguments_set_aside: RwSignal<Vec<String>>,
    /// The steps that a presenter moves between, in order.
    pub stops: RwSignal<Vec<u32>>,
    /// The kernels that the Scale view times beside this one.
    pub pinned_kernels: RwSignal<Vec<NamedKernel>>,

    // What is being looked at.
    pub viewing: RwSignal<Viewing>,
    /// One or two.
    pub panes: RwSignal<Vec<Pane>>,
    pub breakpoints: RwSignal<Vec<u32>>,
    pub cursor_line: RwSignal<u32>,

    // What the worker has said.
    pub client: StoredValue<Client, LocalStorage>,
    pub interface: RwSignal<Option<Interface>>,
    pub findings: RwSignal<Vec<Finding>>,
    /// Why the experiment could not be run, where that is not the kernel's fault.
    pub problem: RwSignal<Option<String>>,
    pub summary: RwSignal<Summary>,
    pub frame: RwSignal<Frame>,
    /// Whether the summary and frame are of the experiment as it is now.
    pub is_current: RwSignal<bool>,
    /// Whether the worker has been busy for long enough to say so.
    pub is_slow: RwSignal<bool>,
    /// To the facts of the section that is shown, by their positions in the lesson.
    pub answers: RwSignal<Vec<Option<Answer>>>,
    pub sequential: RwSignal<Progress>,
    pub simd: RwSignal<Progress>,
    pub gpu: RwSignal<Progress>,
}

/// Of a run on anything but the stepper.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Progress {
    #[default]
    Idle,
    Running,
    Done(Result<RealRun, ClientError>),
}

#[derive(Clone)]
pub struct NamedKernel {
    pub name: String,
    pub experiment: Experiment,
}

impl State {
    pub fn new() -> State {
        let query = location().search().unwrap_or_default();
        State {
            embedded: RwSignal::new(embedded_views(&query)),
            panes: RwSignal::new(vec![Pane::default()]),
            cursor_line: RwSignal::new(1),
            ..State::default()
        }
    }

    /// The page's one state, for a component to take while it is being made.
    pub fn shared() -> State {
        expect_context()
    }

    pub fn is_in_lab(self) -> bool {
        self.screen.get() == Screen::Lab
    }

    pub fn announce(self, notice: impl Display) {
        self.notice.set(Some(notice.to_string()));
    }

    /// The open experiment as it ships.
    pub fn original(self) -> Experiment {
        let lesson = self.lesson.read();
        match lesson.variants.get(self.variant.get()) {
            Some(variant) => variant.experiment.clone(),
            None => Experiment::default(),
        }
    }

    /// The experiment, if the learner has changed it. Tracks nothing.
    pub fn draft(self) -> Option<Experiment> {
        let experiment = self.experiment.get_untracked();
        let original = untrack(|| self.original());
        if experiment == original { None } else { Some(experiment) }
    }

    pub fn edit(self, change: impl FnOnce(&mut Experiment)) {
        self.is_following.set(false);
        self.experiment.update(change);
        self.count_revision();
        self.save_draft();
    }

    /// A change that one press undoes.
    pub fn replace(self, replacement: Experiment) {
        // Leaving the lesson's own experiment needs no undo, and must not push the learner's work
        // out of it.
        if let Some(draft) = self.draft() {
            // If storage refuses, saving the new draft says so.
            _ = storage::save(Kind::Undo, &self.address(), &draft);
            self.undo.set(Some(draft));
        }
        self.interface.set(None);
        self.is_current.set(false);
        self.viewing.update(|viewing| viewing.focus = None);
        self.edit(|experiment| *experiment = replacement);
    }

    pub fn is_program(self) -> bool {
        self.experiment.read().main.is_some()
    }

    /// Changes between running a source's `main` and one of its kernels alone.
    pub fn run_main(self, is_wanted: bool) {
        self.focus_on(None);
        if let Some(arguments) = self.experiment.read_untracked().main.clone() {
            self.arguments_set_aside.set(arguments);
        }
        let main = is_wanted.then(|| self.arguments_set_aside.get_untracked());
        self.edit(|experiment| experiment.main = main);
    }

    pub fn count_revision(self) {
        self.revision.update(|revision| *revision += 1);
    }

    pub fn save_draft(self) {
        let outcome = match self.draft() {
            Some(draft) => storage::save(Kind::Draft, &self.address(), &draft),
            None => storage::forget(Kind::Draft, &self.address()),
        };
        if let Err(error) = outcome {
            self.announce(error);
        }
    }

    /// Two tabs on one page share its draft and its Undo, so that neither saves over the other's
    /// work.
    pub fn follow_other_tab(self, changed_key: Option<String>) {
        let address = self.address();
        let has_changed =
            |kind| changed_key == Some(storage::key(kind, &address)) && !storage::is_framed();
        if has_changed(Kind::Undo) {
            self.undo.set(storage::load(Kind::Undo, &address));
        } else if has_changed(Kind::Draft) {
            let draft = storage::load(Kind::Draft, &address);
            self.is_following.set(true);
            self.interface.set(None);
            self.experiment.set(draft.unwrap_or_else(|| self.original()));
            self.count_revision();
        }
    }

    pub fn offers(self, control: Control) -> bool {
        if self.shows_more.get() {
            return true;
        }
        self.embedded.read().is_none() && self.lesson.read().controls.contains(&control)
    }

    pub fn offers_view(self, view: View) -> bool {
        if view == View::Rival {
            let summary = self.summary.read();
            return summary.replay.as_ref().is_some_and(|replay| replay.schedules.is_some());
        }
        if view == View::Scale && self.is_program() {
            return self.is_showing(view);
        }
        if self.is_showing(view) {
            return true;
        }
        if let Some(views) = &*self.embedded.read()
            && !views.is_empty()
        {
            return views.contains(&view);
        }
        self.shows_more.get() || self.lesson.read().views.contains(&view)
    }

    pub fn is_showing(self, view: View) -> bool {
        self.panes.read().iter().any(|pane| pane.view == view)
    }

    /// Shows the first two of `views`, each from its top.
    pub fn show_views(self, views: &[View]) {
        self.panes.update(|panes| {
            let unscrolled = Pane { scroll: [0.0, 0.0], ..panes[0] };
            *panes = views.iter().take(2).map(|&view| Pane { view, ..unscrolled }).collect();
        });
    }

    /// Shows Flow, scrolled as it is, with `view` beside it.
    pub fn show_beside_flow(self, view: View) {
        self.panes.update(|panes| {
            let first = panes[0];
            *panes = vec![Pane { view: View::Flow, ..first }, Pane { view, ..first }];
        });
    }

    /// Goes to a step of the run that is shown.
    pub fn go_to(self, step: u32) {
        let last_step = self.summary.read_untracked().steps;
        self.viewing.update(|viewing| {
            viewing.step = step.min(last_step);
            viewing.node = None;
            viewing.element = None;
        });
    }

    /// Steps one workgroup from now on, or with `None` all of an experiment. Whoever is at the end
    /// stays there, and anyone else keeps their step, so that two workgroups can be compared.
    pub fn focus_on(self, focus: Option<Focus>) {
        let last_step = self.summary.read_untracked().steps;
        self.viewing.update(|viewing| {
            let changes_count =
                focus.is_some() != viewing.focus.is_some() && !untrack(|| self.is_program());
            if viewing.step >= last_step || changes_count {
                viewing.step = END;
            }
            viewing.focus = focus;
            viewing.node = None;
            viewing.element = None;
            viewing.pages.clear();
        });
    }

    /// Goes to a step and a lane, which may be of a run that is still to arrive.
    pub fn look_at(self, step: Option<u32>, lane: Option<u32>) {
        self.viewing.update(|viewing| {
            viewing.step = step.unwrap_or(viewing.step);
            viewing.lane = lane.or(viewing.lane);
            viewing.node = None;
        });
    }

    /// Asks the worker for a step, and goes to it.
    pub fn seek(self, seek: Seek) {
        let client = self.client.get_value();
        let from = self.viewing.read_untracked().step;
        spawn_local(async move {
            if let Ok(step) = client.ask(request::FindStep { from, seek }).await {
                self.go_to(step);
            }
        });
    }
}

/// The views that `?embed=flow,lanes` names. A bare `?embed` gives an empty list.
fn embedded_views(query: &str) -> Option<Vec<View>> {
    let mut fields = query.trim_start_matches('?').split('&');
    let names = fields.find_map(|field| field.strip_prefix("embed"))?;
    let read_view = |name: &str| serde_json::from_value(name.into()).ok();
    Some(names.split(['=', ',']).filter_map(read_view).collect())
}
