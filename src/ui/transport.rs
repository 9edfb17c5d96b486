//! Moving through the run: buttons, keys, playing, and the timeline.

use super::field::choice;
use super::route::Screen;
use super::state::State;
use base::words;
use course::Control;
use leptos::prelude::*;
use protocol::Seek;
use std::time::Duration;

/// Steps a second.
const SPEEDS: [u64; 5] = [1, 2, 5, 15, 60];

fn is_within(event: &web_sys::KeyboardEvent, selector: &str) -> bool {
    event_target::<web_sys::Element>(event).closest(selector).is_ok_and(|found| found.is_some())
}

pub fn is_typing(event: &web_sys::KeyboardEvent) -> bool {
    is_within(event, "input:not([type=range]), textarea, select, [contenteditable], dialog")
        || event.ctrl_key()
        || event.meta_key()
        || event.alt_key()
}

#[component]
pub fn Transport() -> impl IntoView {
    let state = State::shared();
    let step = Memo::new(move |_| {
        state.viewing.with(|viewing| viewing.step).min(state.summary.read().steps)
    });
    let last = Memo::new(move |_| state.summary.with(|summary| summary.steps));
    let (is_playing, speed) = (RwSignal::new(false), RwSignal::new(1));
    let back = move || state.go_to(step.get().saturating_sub(1));
    // From the end, going on means starting again.
    let rewind = move || (step.get() == last.get()).then(|| state.go_to(0));
    let forward = move || {
        rewind();
        state.go_to(step.get() + 1);
    };
    let seek = move |seek: Seek| {
        rewind();
        state.seek(seek);
    };
    let play = move || {
        rewind();
        is_playing.update(|playing| *playing = !*playing);
    };
    let resume = move || seek(Seek::Lines(state.breakpoints.get()));
    Effect::new(move || {
        let tick = move || {
            if step.get_untracked() < last.get_untracked() {
                state.go_to(step.get_untracked() + 1)
            } else {
                is_playing.set(false)
            }
        };
        if let Some(Ok(timer)) = is_playing.get().then(|| {
            set_interval_with_handle(tick, Duration::from_millis(1000 / SPEEDS[speed.get()]))
        }) {
            on_cleanup(move || timer.clear());
        }
    });
    window_event_listener(leptos::ev::keydown, move |event| {
        if is_typing(&event) || state.screen.get() != Screen::Lab {
            return;
        }
        match event.key().as_str() {
            "ArrowLeft" => back(),
            "ArrowRight" => forward(),
            "Home" => state.go_to(0),
            "End" => state.go_to(u32::MAX),
            "p" => play(),
            " " if !is_within(&event, "button, summary, a") => play(),
            "b" => seek(Seek::Barrier),
            "o" => seek(Seek::Over),
            "c" => resume(),
            "+" | "=" => speed.update(|speed| *speed = (*speed + 1).min(SPEEDS.len() - 1)),
            "-" => speed.update(|speed| *speed = speed.saturating_sub(1)),
            _ => return,
        }
        event.prevent_default();
    });
    let counter = move || {
        format!(
            "step {} of {}{}",
            words::grouped(step.get().into()),
            words::grouped(last.get().into()),
            if state.summary.read().is_cut_short { "+" } else { "" }
        )
    };
    view! {
        <footer hidden=move || state.screen.get() != Screen::Lab>
            <button title="Home" on:click=move |_| state.go_to(0)>"Start"</button>
            <button title="Left arrow" aria-label="Back" on:click=move |_| back()>"◀ Back"</button>
            <button class="primary" title="Right arrow" aria-label="Step" on:click=move |_| forward()>"Step ▶"</button>
            <button title="Step over a call (O)" hidden=move || !state.summary.read().has_calls on:click=move |_| seek(Seek::Over)>"Over"</button>
            <button class="play" title="Space or P" on:click=move |_| play()>{move || if is_playing.get() { "Pause" } else { "Play" }}</button>
            {choice("Speed", SPEEDS.map(|speed| format!("{speed}/s")).into(), speed.into(), Callback::new(move |index| speed.set(index)))}
            <button title="B" on:click=move |_| seek(Seek::Barrier)>"Next barrier"</button>
            <button title="C" hidden=move || state.breakpoints.with(Vec::is_empty) on:click=move |_| resume()>"Next breakpoint"</button>
            <button title="Run to the cursor's line. Click a line's number for a breakpoint." hidden=move || !state.offers(Control::Debugger) on:click=move |_| state.seek(Seek::Line(state.cursor_line.get()))>
                "To line " {state.cursor_line}
            </button>
            <div class="timeline">
                <div class="bars" aria-hidden="true" node_ref=super::stage::drawn(move || bars(state, step.get(), last.get())) />
                <input type="range" aria-label="Timeline" min="0" max=last prop:value=move || { last.track(); step.get() } on:input=move |event| _ = event_target_value(&event).parse().map(|step| state.go_to(step)) />
            </div>
            <span class="counter">{counter}</span>
            {super::present::controls(state)}
            {move || state.embedded.read().is_some().then(|| view! { <a target="_blank" href=move || super::share::site() + &super::share::fragment(state).unwrap_or_default()>"Open in Lanelab"</a> })}
        </footer>
    }
}

/// A bar for each stretch of the run, as tall as the share of lanes active in it.
fn bars(state: State, step: u32, last: u32) -> String {
    let bars = &state.summary.read().bars;
    let current = (u64::from(step) * bars.len() as u64).div_ceil(last.max(1).into());
    let bar = |(index, (share, is_barrier)): (u64, &(f32, bool))| {
        let class = ["past", "current", ""][(index.cmp(&current) as i8 + 1) as usize];
        format!(
            r#"<span class="{class}{}"><i style="height:{:.0}%"></i></span>"#,
            if *is_barrier { " barrier" } else { "" },
            share * 100.0
        )
    };
    (0..).zip([&(0.0, false)].into_iter().chain(bars)).map(bar).collect()
}
