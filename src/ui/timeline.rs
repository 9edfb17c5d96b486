//! The timeline: a slider, over a bar for each stretch of the run.

use super::markup::following;
use super::state::State;
use leptos::prelude::*;
use protocol::Summary;
use protocol::markup::put;
use std::cmp::Ordering;

#[component]
pub fn Timeline(step: Memo<u32>, last_step: Memo<u32>) -> impl IntoView {
    let state = State::shared();
    let bars = following(move || {
        let step = step.get();
        let last_step = last_step.get();
        draw_bars(&state.summary.read(), step, last_step)
    });
    // The browser clamps the value to the old maximum, so it is set again after each new one.
    let value = move || {
        last_step.track();
        step.get()
    };
    let on_input = move |event| {
        if let Ok(step) = event_target_value(&event).parse() {
            state.go_to(step);
        }
    };
    view! {
        <div class="timeline">
            <div class="bars" aria-hidden="true" node_ref=bars />
            <input
                type="range"
                aria-label="Timeline"
                min="0"
                max=last_step
                prop:value=value
                on:input=on_input
            />
        </div>
    }
}

/// Each bar is as tall as the share of lanes active in its stretch.
fn draw_bars(summary: &Summary, step: u32, last_step: u32) -> String {
    let bar_count = summary.bars.len() as u64;
    let current = (u64::from(step) * bar_count).div_ceil(last_step.max(1).into());
    let mut html = String::new();
    let mut put_bar = |position: u64, share: f32, is_barrier: bool| {
        let tense = match position.cmp(&current) {
            Ordering::Less => "past",
            Ordering::Equal => "current",
            Ordering::Greater => "",
        };
        let barrier = if is_barrier { " barrier" } else { "" };
        let percent = share * 100.0;
        put!(html, r#"<span class="{tense}{barrier}"><i style="height:{percent:.0}%"></i></span>"#);
    };
    // Step 0, before anything has run.
    put_bar(0, 0.0, false);
    for (position, &(share, is_barrier)) in (1..).zip(&summary.bars) {
        put_bar(position, share, is_barrier);
    }
    html
}
