//! The way to any launch of a run, and to any workgroup of that launch.

use super::findings::Verdict;
use super::state::State;
use base::words;
use experiment::report::Focus;
use leptos::html::Input;
use leptos::prelude::*;
use protocol::{Stage, StageKind, Strip};

/// The run's copies and launches in order, with the verdict.
#[component]
pub fn Stages(strip: Memo<Option<Strip>>) -> impl IntoView {
    let state = State::shared();
    let stages = Memo::new(move |_| strip.get().map(|strip| strip.stages).unwrap_or_default());
    let items =
        move || stages.get().into_iter().map(|stage| view! { <StageItem stage /> }).collect_view();
    let is_whole = move || strip.read().as_ref().is_some_and(|strip| strip.focus.is_none());
    let origin = move || {
        if state.is_program() {
            return view! { <code class="origin">"main"</code> }.into_any();
        }
        let show_all = move |_| state.focus_on(None);
        view! {
            <button class="chip" aria-pressed=move || is_whole().to_string() on:click=show_all>
                "Whole run"
            </button>
        }
        .into_any()
    };
    view! {
        <div class="bar stages">
            <nav aria-label="Copies and launches">{origin} <ol>{items}</ol></nav>
            <Verdict />
        </div>
    }
}

#[component]
fn StageItem(stage: Stage) -> impl IntoView {
    let state = State::shared();
    let Stage { text, detail, kind, opens } = stage;
    let class = match kind {
        StageKind::Transfer => "transfer",
        StageKind::Launch | StageKind::ShownLaunch => "kernel-name",
        StageKind::FailedLaunch => "kernel-name failed",
        StageKind::Gap => "gap",
    };
    let Some(launch) = opens else {
        return view! { <li><span class=class title=detail>{text}</span></li> }.into_any();
    };
    let is_shown = kind == StageKind::ShownLaunch;
    let button = NodeRef::<leptos::html::Button>::new();
    if is_shown {
        button.on_load(|button| request_animation_frame(move || scroll_into_row(&button)));
    }
    let open = move |_| state.focus_on(Some(Focus { launch, workgroup: 0 }));
    view! {
        <li>
            <button
                class=class
                title=detail
                aria-pressed=is_shown.to_string()
                node_ref=button
                on:click=open
            >
                {text}
            </button>
        </li>
    }
    .into_any()
}

/// Scrolls only its row, and not the page, and that only as far as it must.
fn scroll_into_row(button: &web_sys::HtmlElement) {
    let Some(row) = button.offset_parent() else { return };
    let most = button.offset_left();
    let least = most + button.offset_width() - row.client_width();
    row.set_scroll_left(row.scroll_left().max(least).min(most));
}

/// The numbers of the launch and the workgroup that are being stepped.
#[component]
pub fn FocusPicker(strip: Memo<Option<Strip>>) -> impl IntoView {
    let state = State::shared();
    let strip = Memo::new(move |_| Strip { stages: vec![], ..strip.get().unwrap_or_default() });
    let focus = move || strip.read().focus.unwrap_or_default();
    let word = move || state.experiment.read().language.rules().workgroup_word;

    let launch = Signal::derive(move || strip.read().focus.map(|focus| focus.launch + 1));
    let launches = Signal::derive(move || strip.read().launches);
    let launch_count = move || format!("of {}", words::grouped(launches.get().into()));
    let choose_launch = Callback::new(move |number: u32| {
        // The same workgroup, so that it can be followed from one launch to the next.
        state.focus_on(Some(Focus { launch: number - 1, ..focus() }));
    });

    let axis_field = move |axis: usize| {
        let position = move || strip.read().coordinates(focus().workgroup);
        let value = Signal::derive(move || strip.read().focus.map(|_| position()[axis]));
        let most = Signal::derive(move || strip.read().grid[axis] - 1);
        let choose = Callback::new(move |chosen: u32| {
            let mut position = position();
            position[axis] = chosen;
            state.focus_on(Some(Focus { workgroup: strip.read().index(position), ..focus() }));
        });
        let label = format!("{} {}", words::capitalised(untrack(word)), ["x", "y", "z"][axis]);
        view! { <NumberField label value least=0 most choose /> }
    };
    let rank = Memo::new(move |_| strip.read().rank());
    let grid = move || {
        let sizes = strip.read().grid.map(|size| words::grouped(size.into()));
        format!("of {}", sizes[..rank.get()].join(" × "))
    };

    view! {
        <span class="picker" hidden=move || launches.get() < 2>
            "Launch"
            <NumberField
                label="Launch".to_owned()
                value=launch
                least=1
                most=launches
                choose=choose_launch
            />
            <span class="aside">{launch_count}</span>
        </span>
        <span class="picker" hidden=move || launches.get() == 0>
            {move || words::capitalised(word())}
            {move || (0..rank.get()).map(axis_field).collect_view()}
            <span class="aside">{grid}</span>
        </span>
    }
}

/// It commits on Enter, on leaving it and on its arrows, since each number on the way would be run.
#[component]
fn NumberField(
    label: String,
    value: Signal<Option<u32>>,
    least: u32,
    most: Signal<u32>,
    choose: Callback<u32>,
) -> impl IntoView {
    let input = NodeRef::<Input>::new();
    let text = move || value.get().map(|number| number.to_string()).unwrap_or_default();
    let commit = move |_| {
        let Some(input) = input.get() else { return };
        let typed = input.value_as_number();
        if typed.is_nan() {
            return input.set_value(&text());
        }
        let number = (typed as u32).clamp(least, most.get());
        input.set_value(&number.to_string());
        choose.run(number);
    };
    let width = move || format!("--digits:{}", most.get().to_string().len());
    view! {
        <input
            type="number"
            aria-label=label.clone()
            title=move || format!("{label}: {least} to {}", most.get())
            min=least
            max=most
            placeholder="all"
            style=width
            node_ref=input
            prop:value=text
            on:change=commit
        />
    }
    .into_any()
}
