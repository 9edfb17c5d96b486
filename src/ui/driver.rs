//! Keeps the worker's answers in step with the page's state. One request is under way at a time, and changes made
//! meanwhile are answered together.

use super::loader;
use super::state::{Progress, State};
use experiment::report::Backend;
use leptos::prelude::*;
use protocol::{Opened, Preview, request};
use protocol::{Pane, View};
use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_millis(600);
const OVERTAKEN: &str = "Overtaken by an edit.";
pub const STOPPED: &str = "Stopped. Change anything to run again.";

#[derive(Default)]
struct Driver {
    is_busy: Cell<bool>,
    has_engine: Cell<bool>,
    needs_open: Cell<bool>,
    needs_frame: Cell<bool>,
    needs_facts: Cell<bool>,
    needs_simd: Cell<bool>,
    /// The step and the views of the last frame; when they change, the pictures scroll to follow.
    shown: Cell<(u32, [Option<View>; 2])>,
}

pub fn start(state: State) {
    let driver = Rc::new(Driver::default());
    let opens = Memo::new(move |_| {
        (state.revision.get(), state.viewing.with(|viewing| viewing.show_indices))
    });
    Effect::new(move |before: Option<((u32, bool), usize)>| {
        state.viewing.track();
        state.panes.track();
        let client = state.client.get_value();
        driver
            .needs_facts
            .update(|needs| needs || before != Some((opens.get(), state.section.get())));
        state.section.track();
        if before.map(|(opened, _)| opened) != Some(opens.get()) {
            driver.needs_open.set(true);
            if state.is_slow.get_untracked() && client.is_running() {
                client.stop(OVERTAKEN);
            }
        }
        driver.needs_frame.set(true);
        if !driver.is_busy.replace(true) {
            leptos::task::spawn_local(Rc::clone(&driver).catch_up(state));
        }
        (opens.get(), state.section.get())
    });
}

/// Waits for `work`, and offers to stop it if that takes long.
pub async fn patiently<T>(state: State, work: impl Future<Output = T>) -> T {
    let timer = set_timeout_with_handle(move || state.is_slow.set(true), PATIENCE);
    let result = work.await;
    _ = timer.map(|timer| timer.clear());
    state.is_slow.set(false);
    result
}

pub async fn run_for_real(state: State, backend: Backend) {
    let (progress, revision) = (
        if backend == Backend::Gpu { state.gpu } else { state.simd },
        state.revision.get_untracked(),
    );
    progress.set(Progress::Running);
    let outcome =
        patiently(state, state.client.get_value().ask(request::RunForReal { backend })).await;
    if revision == state.revision.get_untracked() {
        progress.set(Progress::Done(outcome));
    }
}

async fn facts(state: State) {
    let (first, facts) = state.lesson.with_untracked(|lesson| {
        let range = lesson
            .sections
            .get(state.section.get_untracked())
            .map(|section| section.facts.clone())
            .unwrap_or_default();
        (range.start, lesson.facts[range].to_vec())
    });
    if !facts.is_empty() {
        let answers: Vec<_> =
            state.client.get_value().ask(request::AnswerFacts { facts }).await.unwrap_or_default();
        state.answers.set([vec![None; first], answers].concat());
    }
}

async fn sequential(state: State) {
    if let Some(source) =
        state.lesson.with_untracked(|lesson| lesson.sequential().map(str::to_owned))
    {
        state.sequential.set(Progress::Done(
            state.client.get_value().ask(request::RunSequential { source }).await,
        ));
    }
}

impl Driver {
    async fn catch_up(self: Rc<Self>, state: State) {
        if !self.has_engine.replace(true) {
            if let Some(Preview { opened, frame, answers }) = loader::preview(state).await {
                self.show(state, opened);
                state.frame.set(frame);
                state.answers.set(answers);
            }
            loader::download_engine().await;
        }
        loop {
            if self.needs_open.take() {
                self.open(state).await;
            } else if self.needs_frame.take() {
                self.frame(state).await;
            } else if self.needs_facts.take() {
                facts(state).await;
            } else if self.needs_simd.take() {
                sequential(state).await;
                run_for_real(state, Backend::Simd).await;
            } else {
                return self.is_busy.set(false);
            }
        }
    }

    async fn open(&self, state: State) {
        let (revision, show_indices) = (
            state.revision.get_untracked(),
            state.viewing.with_untracked(|viewing| viewing.show_indices),
        );
        let request = request::Open {
            experiment: state.experiment.get_untracked(),
            before: state.interface.get_untracked(),
            show_indices,
        };
        let answer = patiently(state, state.client.get_value().ask(request)).await;
        if revision == state.revision.get_untracked() {
            self.show(
                state,
                answer
                    .unwrap_or_else(|reason| Opened { problem: Some(reason), ..Opened::default() }),
            );
        }
    }

    fn show(&self, state: State, opened: Opened) {
        if let Some((experiment, interface)) = opened.fitted {
            state.interface.set(Some(interface));
            if state.experiment.with_untracked(|own| *own != experiment) {
                // Inputs that were made up for an untouched page are not the learner's work.
                if state.experiment.get_untracked() == untrack(|| state.original()) {
                    state.lesson.update(|lesson| {
                        lesson.variants[state.variant.get_untracked()].experiment =
                            experiment.clone()
                    });
                }
                state.experiment.set(experiment);
                state.save_draft();
            }
        }
        state.findings.set(opened.findings);
        state.problem.set(opened.problem);
        state.is_current.set(opened.summary.is_some());
        [state.simd, state.gpu, state.sequential]
            .into_iter()
            .for_each(|progress| progress.set(Progress::Idle));
        self.needs_simd
            .set(opened.summary.as_ref().is_some_and(|summary| summary.result.is_some()));
        if let Some(summary) = opened.summary {
            self.needs_frame.set(true);
            // Whoever is at the end stays there, so that the whole picture follows each edit.
            let last = state.summary.with_untracked(|summary| summary.steps);
            state.viewing.maybe_update(|viewing| {
                let step = if viewing.step == last && last > 0 {
                    summary.steps
                } else {
                    viewing.step.min(summary.steps)
                };
                let node = viewing.node.filter(|_| last == 0);
                (
                    std::mem::replace(&mut viewing.step, step),
                    std::mem::replace(&mut viewing.node, node),
                ) != (step, node)
            });
            // A page opens on the top of its whole picture, and a link on its step.
            let is_at_end =
                last == 0 && state.viewing.with_untracked(|viewing| viewing.step == summary.steps);
            self.shown.set((
                if is_at_end { summary.steps } else { self.shown.get().0 },
                self.views(state),
            ));
            state.summary.set(summary);
        }
    }

    fn views(&self, state: State) -> [Option<View>; 2] {
        state
            .panes
            .with_untracked(|panes| [0, 1].map(|index| panes.get(index).map(|pane| pane.view)))
    }

    async fn frame(&self, state: State) {
        let (viewing, panes, client) =
            (state.viewing.get_untracked(), state.panes.get_untracked(), state.client.get_value());
        if !client.is_running() {
            // After a stop the new worker knows nothing. Only what was stopped itself is not run again.
            return self.needs_open.set(
                state.problem.with_untracked(Option::is_none) && state.is_current.get_untracked(),
            );
        }
        let shown = (viewing.step, self.views(state));
        let follows = self.shown.replace(shown) != shown;
        let panes = panes.into_iter().map(|pane| Pane { follows, ..pane }).collect();
        if let Ok(frame) = client.ask(request::Draw { viewing, panes }).await {
            state.frame.set(frame);
        }
    }
}
