//! Moving through the run: the footer's buttons, their keys, and playing.

use super::controls::Choice;
use super::keyboard;
use super::present::PresenterControls;
use super::share::OpenInLanelab;
use super::state::{END, State};
use super::timeline::Timeline;
use base::words;
use course::Control;
use leptos::ev;
use leptos::prelude::*;
use protocol::Seek;
use std::time::Duration;
use web_sys::KeyboardEvent;

/// Steps a second.
const SPEEDS: [u64; 5] = [1, 2, 5, 15, 60];

#[component]
pub fn Transport() -> impl IntoView {
    let state = State::shared();
    let player = Player::new(state);
    Effect::new(move || player.keep_time());
    window_event_listener(ev::keydown, move |event| player.on_key(&event));

    let counter = move || {
        let step = words::grouped(player.step.get().into());
        let last_step = words::grouped(player.last_step.get().into());
        let summary = state.summary.read();
        let more = if summary.is_cut_short { "+" } else { "" };
        let word = state.experiment.read().language.rules().workgroup_word;
        let name =
            summary.strip.as_ref().and_then(|strip| Some(strip.name_of(strip.focus?.workgroup)));
        let workgroup = name.map(|name| format!("{word} {name}, ")).unwrap_or_default();
        format!("{workgroup}step {step} of {last_step}{more}")
    };
    let way_out = move || state.embedded.read().is_some().then(|| view! { <OpenInLanelab /> });

    view! {
        <footer hidden=move || !state.is_in_lab()>
            <StepButtons player />
            <PlayControls player />
            <SeekButtons player />
            <Timeline step=player.step last_step=player.last_step />
            <span class="counter">{counter}</span>
            <PresenterControls />
            {way_out}
        </footer>
    }
}

#[component]
fn StepButtons(player: Player) -> impl IntoView {
    let state = player.state;
    let start = move |_| state.go_to(0);
    let back = move |_| player.back();
    let forward = move |_| player.forward();
    let over = move |_| player.seek(Seek::Over);
    let has_no_calls = move || !state.summary.read().has_calls;
    view! {
        <button title="Home" on:click=start>"Start"</button>
        <button title="Left arrow" aria-label="Back" on:click=back>"◀ Back"</button>
        <button class="primary" title="Right arrow" aria-label="Step" on:click=forward>
            "Step ▶"
        </button>
        <button title="Step over a call (O)" hidden=has_no_calls on:click=over>"Over"</button>
    }
}

#[component]
fn PlayControls(player: Player) -> impl IntoView {
    let toggle = move |_| player.toggle_playing();
    let label = move || if player.is_playing.get() { "Pause" } else { "Play" };
    let options = SPEEDS.map(|speed| format!("{speed}/s"));
    let choose = Callback::new(move |index| player.speed.set(index));
    view! {
        <button class="play" title="Space or P" on:click=toggle>{label}</button>
        <Choice label="Speed" options chosen=player.speed choose />
    }
}

#[component]
fn SeekButtons(player: Player) -> impl IntoView {
    let state = player.state;
    let to_barrier = move |_| player.seek(Seek::Barrier);
    let to_breakpoint = move |_| player.seek_breakpoint();
    let to_cursor = move |_| state.seek(Seek::Line(state.cursor_line.get()));
    let has_no_breakpoints = move || state.breakpoints.read().is_empty();
    view! {
        <button title="B" on:click=to_barrier>"Next barrier"</button>
        <button title="C" hidden=has_no_breakpoints on:click=to_breakpoint>
            "Next breakpoint"
        </button>
        <button
            title="Run to the cursor's line. Click a line's number for a breakpoint."
            hidden=move || !state.offers(Control::Debugger)
            on:click=to_cursor
        >
            "To line "
            {state.cursor_line}
        </button>
    }
}

#[derive(Clone, Copy)]
struct Player {
    state: State,
    /// Never beyond the last, even while the viewing's step is for a run that is still to arrive.
    step: Memo<u32>,
    last_step: Memo<u32>,
    is_playing: RwSignal<bool>,
    /// A position in `SPEEDS`.
    speed: RwSignal<usize>,
}

impl Player {
    fn new(state: State) -> Player {
        Player {
            state,
            step: Memo::new(move |_| state.viewing.read().step.min(state.summary.read().steps)),
            last_step: Memo::new(move |_| state.summary.read().steps),
            is_playing: RwSignal::new(false),
            speed: RwSignal::new(1),
        }
    }

    fn on_key(self, event: &KeyboardEvent) {
        if keyboard::is_typing(event) || !self.state.is_in_lab() {
            return;
        }
        match event.key().as_str() {
            "ArrowLeft" => self.back(),
            "ArrowRight" => self.forward(),
            "Home" => self.state.go_to(0),
            "End" => self.state.go_to(END),
            "p" => self.toggle_playing(),
            " " if !keyboard::is_on_pressable(event) => self.toggle_playing(),
            "b" => self.seek(Seek::Barrier),
            "o" => self.seek(Seek::Over),
            "c" => self.seek_breakpoint(),
            "+" | "=" => self.speed.update(|speed| *speed = (*speed + 1).min(SPEEDS.len() - 1)),
            "-" => self.speed.update(|speed| *speed = speed.saturating_sub(1)),
            _ => return,
        }
        event.prevent_default();
    }

    /// From the end, going on means starting again.
    fn rewind_if_at_end(self) {
        if self.step.get() == self.last_step.get() {
            self.state.go_to(0);
        }
    }

    fn back(self) {
        self.state.go_to(self.step.get().saturating_sub(1));
    }

    fn forward(self) {
        self.rewind_if_at_end();
        self.state.go_to(self.step.get() + 1);
    }

    fn seek(self, seek: Seek) {
        self.rewind_if_at_end();
        self.state.seek(seek);
    }

    fn seek_breakpoint(self) {
        self.seek(Seek::Lines(self.state.breakpoints.get()));
    }

    fn toggle_playing(self) {
        self.rewind_if_at_end();
        self.is_playing.update(|is_playing| *is_playing = !*is_playing);
    }

    /// Runs in an effect, so a pause or another speed clears the timer.
    fn keep_time(self) {
        if !self.is_playing.get() {
            return;
        }
        let interval = Duration::from_millis(1000 / SPEEDS[self.speed.get()]);
        if let Ok(timer) = set_interval_with_handle(move || self.tick(), interval) {
            on_cleanup(move || timer.clear());
        }
    }

    fn tick(self) {
        let step = self.step.get_untracked();
        if step < self.last_step.get_untracked() {
            self.state.go_to(step + 1);
        } else {
            self.is_playing.set(false);
        }
    }
}
