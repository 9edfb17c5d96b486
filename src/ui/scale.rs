//! The Scale view: times the kernel, and those pinned beside it, at growing sizes.

use super::client::Client;
use super::field::{chip, choice};
use super::scale_plot::{Series, draw};
use super::state::State;
use base::words;
use experiment::Experiment;
use experiment::timing::Target;
use leptos::prelude::*;
use protocol::markup::prose;
use protocol::request;

const SIZES: [u32; 6] = [1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
/// A target that has taken this long is not given ten times as much.
const PATIENCE_MILLISECONDS: f64 = 2000.0;

pub fn view(state: State) -> AnyView {
    let (series, status, is_running, largest) = (
        RwSignal::new(Vec::<Series>::new()),
        RwSignal::new(String::new()),
        RwSignal::new(false),
        RwSignal::new(4),
    );
    // Its own worker, so that stepping goes on meanwhile and cancelling frees the memory.
    let client = StoredValue::new_local(Client::default());
    on_cleanup(move || _ = client.try_with_value(|client| client.stop("")));
    let start = move |_| {
        let kernels = state
            .scaled
            .get()
            .into_iter()
            .chain([("this kernel".to_owned(), state.experiment.get())]);
        series.set(vec![]);
        is_running.set(true);
        leptos::task::spawn_local(async move {
            let outcome = measure(
                client.get_value(),
                kernels.collect(),
                &SIZES[..=largest.get_untracked()],
                series,
                status,
            )
            .await;
            client.try_with_value(|client| client.stop(""));
            status.try_set(outcome.err().unwrap_or_default());
            is_running.try_set(false);
        });
    };
    let pin = move || {
        state.scaled.update(|pinned| {
            pinned.push((format!("pinned {}", pinned.len() + 1), state.experiment.get()))
        })
    };
    view! {
        <div class="scale" tabindex="0" role="tabpanel" aria-label="Scale">
            <p class="settings">
                <button class="primary" hidden=is_running on:click=start>"Measure"</button>
                <button hidden=move || !is_running.get() on:click=move |_| client.read_value().stop("Cancelled.")>"Cancel"</button>
                "up to " {choice("Largest size", SIZES.map(|size| words::grouped(size.into())).into(), largest.into(), Callback::new(move |index| largest.set(index)))} " elements"
                <span hidden=move || { state.scaled.read().len() >= 3 }>{chip("Pin this kernel", "Keep this kernel, to time it beside the next", pin)}</span>
                <span hidden=move || state.scaled.read().is_empty()>{move || words::count(state.scaled.read().len(), "kernel")} " pinned " {chip("Unpin", "Forget the pinned kernels", move || state.scaled.set(vec![]))}</span>
            </p>
            <p class="aside" aria-live="polite" inner_html=move || prose(&status.get()) />
            <div inner_html=move || draw(&series.read()) />
        </div>
    }
    .into_any()
}

async fn measure(
    client: Client,
    kernels: Vec<(String, Experiment)>,
    sizes: &[u32],
    series: RwSignal<Vec<Series>>,
    status: RwSignal<String>,
) -> Result<(), String> {
    let runs: Vec<_> =
        kernels.iter().flat_map(|kernel| Target::ALL.map(|target| (kernel, target))).collect();
    let mut all: Vec<Series> = runs
        .iter()
        .map(|((name, _), target)| Series {
            kernel: name.clone(),
            target: *target,
            ..Series::default()
        })
        .collect();
    for &size in sizes {
        for (index, ((name, experiment), target)) in runs
            .iter()
            .enumerate()
            .filter(|(index, _)| all[*index].ending.is_none())
            .collect::<Vec<_>>()
        {
            status.try_set(format!(
                "Timing {name} on {} with {} elements…",
                target.title(),
                words::grouped(size.into())
            ));
            match client
                .ask(request::Time {
                    experiment: experiment.clone(),
                    elements: size,
                    target: *target,
                })
                .await?
            {
                request::Timed::Measured(timing) => {
                    all[index].ending = (timing.kernel > PATIENCE_MILLISECONDS)
                        .then(|| "Larger sizes would take too long.".into());
                    all[index].timings.push(timing);
                }
                request::Timed::Refused(reason) => all[index].ending = Some(reason),
            }
            series.try_set(all.clone());
        }
    }
    Ok(())
}
