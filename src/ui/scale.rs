//! The Scale view: times the kernel, and those pinned beside it, at growing sizes.

use super::client::{Client, ClientError};
use super::controls::{Chip, Choice};
use super::scale_plot::{self, Series};
use super::state::{NamedKernel, State};
use base::words;
use experiment::timing::Target;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::markup::prose;
use protocol::request::{self, Timed};

const SIZES: [u32; 6] = [1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
/// A position in `SIZES`.
const USUAL_LARGEST: usize = 4;
/// A target that has taken this long is not given ten times as much.
const PATIENCE_MILLISECONDS: f64 = 2000.0;
const MOST_PINNED: usize = 3;

#[component]
pub fn Scale() -> impl IntoView {
    let state = State::shared();
    let largest = RwSignal::new(USUAL_LARGEST);
    let bench = Bench {
        client: StoredValue::new_local(Client::default()),
        series: RwSignal::new(Vec::new()),
        status: RwSignal::new(String::new()),
        is_running: RwSignal::new(false),
    };
    on_cleanup(move || bench.end_worker());

    let measure = move |_| {
        let mut kernels = state.pinned_kernels.get();
        let experiment = state.experiment.get();
        kernels.push(NamedKernel { name: "this kernel".to_owned(), experiment });
        bench.start(kernels, &SIZES[..=largest.get()]);
    };
    let cancel = move |_| bench.end_worker();
    let options = SIZES.map(|size| words::grouped(size.into()));
    let choose = Callback::new(move |index| largest.set(index));

    view! {
        <div class="scale" tabindex="0" role="tabpanel" aria-label="Scale">
            <p class="settings">
                <button class="primary" hidden=bench.is_running on:click=measure>"Measure"</button>
                <button hidden=move || !bench.is_running.get() on:click=cancel>"Cancel"</button>
                "up to "
                <Choice label="Largest size" options chosen=largest choose />
                " elements"
                <Pins />
            </p>
            <p class="aside" aria-live="polite" inner_html=move || prose(&bench.status.get()) />
            <div inner_html=move || scale_plot::draw(&bench.series.read()) />
        </div>
    }
    .into_any()
}

#[component]
fn Pins() -> impl IntoView {
    let state = State::shared();
    let count = move || state.pinned_kernels.read().len();
    let is_full = move || count() >= MOST_PINNED;
    let pin = move || {
        let name = format!("pinned {}", count() + 1);
        let kernel = NamedKernel { name, experiment: state.experiment.get() };
        state.pinned_kernels.update(|kernels| kernels.push(kernel));
    };
    let unpin = move || state.pinned_kernels.set(Vec::new());
    view! {
        <span hidden=is_full>
            <Chip
                text="Pin this kernel"
                title="Keep this kernel, to time it beside the next"
                press=pin
            />
        </span>
        <span hidden=move || count() == 0>
            {move || words::count(count(), "kernel")}
            " pinned "
            <Chip text="Unpin" title="Forget the pinned kernels" press=unpin />
        </span>
    }
}

/// The view may be closed while a measurement waits for the worker, which takes these signals with
/// it. So after any wait they are used only through `try_` methods.
#[derive(Clone, Copy)]
struct Bench {
    /// A worker of its own, so that stepping goes on meanwhile and ending it frees the memory.
    client: StoredValue<Client, LocalStorage>,
    series: RwSignal<Vec<Series>>,
    status: RwSignal<String>,
    is_running: RwSignal<bool>,
}

impl Bench {
    fn start(self, kernels: Vec<NamedKernel>, sizes: &'static [u32]) {
        self.series.set(Vec::new());
        self.is_running.set(true);
        spawn_local(async move {
            let outcome = self.measure(&kernels, sizes).await;
            self.end_worker();
            self.status.try_set(match outcome {
                Ok(()) => String::new(),
                Err(error) => error.to_string(),
            });
            self.is_running.try_set(false);
        });
    }

    fn end_worker(self) {
        self.client.try_with_value(|client| client.stop(ClientError::Cancelled));
    }

    /// Takes every kernel and target through one size before the next, so that the plot fills in
    /// from the left.
    async fn measure(self, kernels: &[NamedKernel], sizes: &[u32]) -> Result<(), ClientError> {
        let client = self.client.get_value();
        let mut all = Vec::new();
        for (kernel_index, kernel) in kernels.iter().enumerate() {
            for target in Target::ALL {
                let kernel = kernel.name.clone();
                all.push(Series { kernel, kernel_index, target, ..Series::default() });
            }
        }
        for &elements in sizes {
            for index in 0..all.len() {
                let series = &mut all[index];
                if series.ending.is_some() {
                    continue;
                }
                self.status.try_set(format!(
                    "Timing {} on {} with {} elements…",
                    series.kernel,
                    series.target.title(),
                    words::grouped(elements.into())
                ));
                let experiment = kernels[series.kernel_index].experiment.clone();
                let request = request::Time { experiment, elements, target: series.target };
                record(series, client.ask(request).await?);
                self.series.try_set(all.clone());
            }
        }
        Ok(())
    }
}

fn record(series: &mut Series, timed: Timed) {
    match timed {
        Timed::Measured(timing) => {
            if timing.kernel > PATIENCE_MILLISECONDS {
                series.ending = Some("Larger sizes would take too long.".to_owned());
            }
            series.timings.push(timing);
        }
        Timed::Refused(reason) => series.ending = Some(reason),
    }
}
