//! A program's card: its command line, and what it printed.

use super::controls::{Alert, Chip, Complaint, EditError, Field};
use super::launch::ScheduleChoice;
use super::state::State;
use experiment::report::Stream;
use leptos::prelude::*;
use protocol::{Console, Piece};

#[component]
pub fn Output() -> impl IntoView {
    let state = State::shared();
    let complaint = RwSignal::new(None);
    provide_context(Complaint(complaint));
    let console = Memo::new(move |_| state.summary.read().console.clone());
    let text = move || console.get().map(|console| view! { <Printed console /> });
    let has_no_kernels =
        move || state.interface.read().as_ref().is_none_or(|own| own.entries.is_empty());
    let is_stale = move || !state.is_current.get();
    // Watching a race chooses one, and this is the way back.
    let has_schedule = Memo::new(move |_| state.experiment.read().schedule.is_some());
    view! {
        <section class="card output" aria-label="Output" class:stale=is_stale>
            <div class="bar">
                <h2>"Output"</h2>
                <CommandLine />
                <span hidden=has_no_kernels>
                    <Chip
                        text="Kernel alone"
                        title="Run one kernel on inputs of your own, without main()"
                        press=move || state.run_main(false)
                    />
                </span>
            </div>
            <Show when=move || has_schedule.get()>
                <div class="bar"><ScheduleChoice /></div>
            </Show>
            <Alert class="warning" message=complaint />
            <div class="body" tabindex="0" role="log" aria-label="What the program printed">
                {text}
            </div>
        </section>
    }
}

#[component]
fn CommandLine() -> impl IntoView {
    let state = State::shared();
    let value = Memo::new(move |_| {
        let experiment = state.experiment.read();
        let arguments = experiment.main.iter().flatten().map(String::as_str);
        shlex::try_join(arguments).unwrap_or_default()
    });
    let commit = Callback::new(move |text: String| {
        let arguments = shlex::split(&text).ok_or(EditError::OpenQuote)?;
        state.edit(|experiment| experiment.main = Some(arguments));
        Ok(())
    });
    view! {
        <span class="setting">
            <span class="aside">"Arguments"</span>
            <Field label="Command-line arguments".to_owned() value commit />
        </span>
    }
}

#[component]
fn Printed(console: Console) -> impl IntoView {
    let piece = |Piece { stream, text }| {
        let class = match stream {
            Some(Stream::Out) => "stdout",
            Some(Stream::Error) => "stderr",
            None => "aside",
        };
        view! { <span class=class>{text}</span> }
    };
    let ending_class = if console.has_failed { "ending bad" } else { "ending aside" };
    view! {
        <pre>{console.pieces.into_iter().map(piece).collect_view()}</pre>
        <p class=ending_class>{console.ending}</p>
        {console.notes.into_iter().map(|note| view! { <p class="aside">{note}</p> }).collect_view()}
    }
    .into_any()
}
