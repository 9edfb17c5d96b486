//! Keeps the worker's answers in step with the page's state.
//!
//! One effect watches the state, and only notes what has gone stale. One task then asks the worker
//! for the most urgent of those things, and looks again after each answer, until nothing is stale.
//! So one request is under way at a time, and changes made meanwhile are answered together.
//!
//! The task reads every signal untracked. An answer about an old revision is dropped.

use super::client::ClientError;
use super::loader;
use super::state::{Progress, State};
use experiment::report::{Backend, Focus};
use experiment::{Experiment, Interface};
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::{Opened, Pane, Preview, Summary, View, request};
use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

/// How long the worker may be busy before the page says so.
const PATIENCE: Duration = Duration::from_millis(600);

pub fn start(state: State) {
    let driver = Rc::new(Driver::new(state));
    let run = Memo::new(move |_| RunKey {
        revision: state.revision.get(),
        show_indices: state.viewing.read().show_indices,
    });
    Effect::new(move |before: Option<Subject>| {
        state.viewing.track();
        state.panes.track();
        let subject = Subject { run: run.get(), section: state.section.get() };
        driver.note_change(before, subject);
        if !driver.is_busy.replace(true) {
            spawn_local(Rc::clone(&driver).catch_up());
        }
        subject
    });
}

/// Waits for `work`. If that takes long, it offers to stop it, or does so after an edit.
pub async fn patiently<T>(state: State, work: impl Future<Output = T>) -> T {
    let revision = state.revision.get_untracked();
    let lose_patience = move || {
        let client = state.client.get_value();
        if revision != state.revision.get_untracked() && client.is_running() {
            client.stop(ClientError::Overtaken);
        } else {
            state.is_slow.set(true);
        }
    };
    let timer = set_timeout_with_handle(lose_patience, PATIENCE);
    let result = work.await;
    if let Ok(timer) = timer {
        timer.clear();
    }
    state.is_slow.set(false);
    result
}

pub async fn run_for_real(state: State, backend: Backend) {
    let progress = if backend == Backend::Gpu { state.gpu } else { state.simd };
    let revision = state.revision.get_untracked();
    progress.set(Progress::Running);
    let client = state.client.get_value();
    let outcome = patiently(state, client.ask(request::RunForReal { backend })).await;
    if revision == state.revision.get_untracked() {
        progress.set(Progress::Done(outcome));
    }
}

/// When any of this changes, the kernel must run again.
#[derive(Clone, Copy, PartialEq)]
struct RunKey {
    revision: u32,
    show_indices: bool,
}

/// When any of this changes, the lesson's facts must be answered again.
#[derive(Clone, Copy, PartialEq)]
struct Subject {
    run: RunKey,
    section: usize,
}

/// When any of this changes, the pictures scroll to the current step.
#[derive(Clone, Copy, Default, PartialEq)]
struct Followed {
    focus: Option<Focus>,
    step: u32,
    first_view: Option<View>,
    second_view: Option<View>,
}

struct Driver {
    state: State,
    /// Whether `catch_up` is running.
    is_busy: Cell<bool>,
    has_engine: Cell<bool>,
    // What is stale, most urgent first.
    needs_open: Cell<bool>,
    needs_frame: Cell<bool>,
    needs_facts: Cell<bool>,
    needs_real_runs: Cell<bool>,
    /// What the worker was last asked to look at.
    focus: Cell<Option<Focus>>,
    /// Of the last frame.
    followed: Cell<Followed>,
}

impl Driver {
    fn new(state: State) -> Driver {
        Driver {
            state,
            is_busy: Cell::new(false),
            has_engine: Cell::new(false),
            needs_open: Cell::new(false),
            needs_frame: Cell::new(false),
            needs_facts: Cell::new(false),
            needs_real_runs: Cell::new(false),
            focus: Cell::default(),
            followed: Cell::default(),
        }
    }

    fn note_change(&self, before: Option<Subject>, now: Subject) {
        if before != Some(now) {
            self.needs_facts.set(true);
        }
        if before.is_none_or(|before| before.run != now.run) {
            self.needs_open.set(true);
            // A quick run ends sooner than a new worker could start.
            let client = self.state.client.get_value();
            if self.state.is_slow.get_untracked() && client.is_running() {
                client.stop(ClientError::Overtaken);
            }
        }
        self.needs_frame.set(true);
    }

    async fn catch_up(self: Rc<Self>) {
        if !self.has_engine.replace(true) {
            self.show_preview().await;
            loader::download_engine().await;
        }
        loop {
            if self.needs_open.take() {
                self.open().await;
            } else if self.focus.get() != self.wanted_focus() {
                self.look_at().await;
            } else if self.needs_frame.take() {
                self.draw().await;
            } else if self.needs_facts.take() {
                self.answer_facts().await;
            } else if self.needs_real_runs.take() {
                self.run_sequential().await;
                run_for_real(self.state, Backend::Simd).await;
            } else {
                break;
            }
        }
        self.is_busy.set(false);
    }

    async fn show_preview(&self) {
        if let Some(Preview { opened, frame, answers }) = loader::preview(self.state).await {
            self.show_opened(opened);
            self.state.frame.set(frame);
            self.state.answers.set(answers);
        }
    }

    async fn open(&self) {
        let state = self.state;
        let revision = state.revision.get_untracked();
        self.focus.set(self.wanted_focus());
        let request = request::Open {
            focus: self.focus.get(),
            experiment: state.experiment.get_untracked(),
            before: state.interface.get_untracked(),
            show_indices: state.viewing.with_untracked(|viewing| viewing.show_indices),
        };
        let client = state.client.get_value();
        let outcome = patiently(state, client.ask(request)).await;
        if revision != state.revision.get_untracked() {
            return;
        }
        let opened = match outcome {
            Ok(opened) => opened,
            Err(error) => Opened { problem: Some(error.to_string()), ..Opened::default() },
        };
        self.show_opened(opened);
    }

    fn wanted_focus(&self) -> Option<Focus> {
        self.state.viewing.with_untracked(|viewing| viewing.focus)
    }

    async fn look_at(&self) {
        let state = self.state;
        let focus = self.wanted_focus();
        self.focus.set(focus);
        let client = state.client.get_value();
        // A new worker knows nothing, and is told of the focus when it opens the experiment.
        if !client.is_running() {
            return;
        }
        let outcome = patiently(state, client.ask(request::LookAt { focus })).await;
        if let Ok(request::Looked { summary, findings }) = outcome
            && focus == self.wanted_focus()
        {
            // While the source has errors, it is they that are listed.
            if state.is_current.get_untracked() && findings != *state.findings.read_untracked() {
                state.findings.set(findings);
            }
            self.needs_frame.set(true);
            state.viewing.update(|viewing| viewing.step = viewing.step.min(summary.steps));
            state.summary.set(summary);
        }
    }

    fn show_opened(&self, opened: Opened) {
        let state = self.state;
        if let Some((experiment, interface)) = opened.fitted {
            self.adopt_fitted(experiment, interface);
        }
        state.findings.set(opened.findings);
        state.problem.set(opened.problem);
        state.is_current.set(opened.summary.is_some());
        for progress in [state.simd, state.gpu, state.sequential] {
            progress.set(Progress::Idle);
        }
        // A program may take long, and most of it has just run on SIMD128.
        let is_worth_repeating =
            |summary: &Summary| summary.result.is_some() && summary.console.is_none();
        self.needs_real_runs.set(opened.summary.as_ref().is_some_and(is_worth_repeating));
        if let Some(summary) = opened.summary {
            self.show_summary(summary);
        }
    }

    /// Takes the inputs that the worker made up. That is no new revision, since it has run them.
    fn adopt_fitted(&self, fitted: Experiment, interface: Interface) {
        let state = self.state;
        state.interface.set(Some(interface));
        if state.experiment.with_untracked(|experiment| *experiment == fitted) {
            return;
        }
        // Inputs that were made up for an untouched page are not the learner's work.
        if state.draft().is_none() {
            let variant = state.variant.get_untracked();
            state.lesson.update(|lesson| lesson.variants[variant].experiment = fitted.clone());
        }
        state.experiment.set(fitted);
        // The tab that made the change fits it too, and knows more of what came before.
        if !state.is_following.get_untracked() {
            state.save_draft();
        }
    }

    fn show_summary(&self, summary: Summary) {
        let state = self.state;
        self.needs_frame.set(true);
        let old_last_step = state.summary.read_untracked().steps;
        let is_first_run = old_last_step == 0;

        let viewing = state.viewing.get_untracked();
        // Whoever is at the end stays there, so that the whole picture follows each edit.
        let was_at_end = !is_first_run && viewing.step == old_last_step;
        let step = if was_at_end { summary.steps } else { viewing.step.min(summary.steps) };
        // Nodes are numbered anew in each run, so only a link's selection is kept.
        let node = if is_first_run { viewing.node } else { None };
        // An element is marked for a fault, which may have been mended.
        let has_errors = state.findings.read_untracked().iter().any(|own| own.kind.is_error());
        let element = viewing.element.clone().filter(|_| is_first_run || has_errors);
        if step != viewing.step || node != viewing.node || element != viewing.element {
            state.viewing.update(|viewing| {
                viewing.step = step;
                viewing.node = node;
                viewing.element = element;
            });
        }

        // A page opens on the top of its whole picture, and a link on its step. Taking the end as
        // already followed prevents the scroll.
        let opens_at_end = is_first_run && step == summary.steps;
        let followed_step = if opens_at_end { step } else { self.followed.get().step };
        self.followed.set(self.following(followed_step));
        state.summary.set(summary);
    }

    fn following(&self, step: u32) -> Followed {
        let panes = self.state.panes.read_untracked();
        Followed {
            focus: self.focus.get(),
            step,
            first_view: panes.first().map(|pane| pane.view),
            second_view: panes.get(1).map(|pane| pane.view),
        }
    }

    async fn draw(&self) {
        let state = self.state;
        let client = state.client.get_value();
        if !client.is_running() {
            // After a stop or a crash the next worker knows nothing, so the experiment is opened
            // again, unless opening it is what failed.
            let had_opened =
                state.problem.with_untracked(Option::is_none) && state.is_current.get_untracked();
            self.needs_open.set(had_opened);
            return;
        }
        let viewing = state.viewing.get_untracked();
        let followed = self.following(viewing.step);
        let follows = self.followed.replace(followed) != followed;
        let panes = state.panes.get_untracked();
        let panes = panes.into_iter().map(|pane| Pane { follows, ..pane }).collect();
        if let Ok(frame) = client.ask(request::Draw { viewing, panes }).await {
            state.frame.set(frame);
        }
    }

    /// Only those of the section that is shown.
    async fn answer_facts(&self) {
        let state = self.state;
        let section = state.section.get_untracked();
        let positions = state.lesson.with_untracked(|lesson| {
            lesson.sections.get(section).map(|section| section.facts.clone()).unwrap_or_default()
        });
        if positions.is_empty() {
            return;
        }
        let mut answers = vec![None; positions.start];
        let facts = state.lesson.with_untracked(|lesson| lesson.facts[positions].to_vec());
        let client = state.client.get_value();
        answers.extend(client.ask(request::AnswerFacts { facts }).await.unwrap_or_default());
        state.answers.set(answers);
    }

    async fn run_sequential(&self) {
        let state = self.state;
        let source = state.lesson.with_untracked(|lesson| lesson.sequential().map(str::to_owned));
        if let Some(source) = source {
            let outcome = state.client.get_value().ask(request::RunSequential { source }).await;
            state.sequential.set(Progress::Done(outcome));
        }
    }
}
