//! The inputs' card: a row for each of the kernel's buffers and values, and then the launch.

use super::argument::{ArgumentRow, Row};
use super::controls::{Alert, Chip, Choice, Complaint};
use super::launch::Launch;
use super::state::State;
use course::Control;
use experiment::{Argument, Experiment, Interface, Radix, Role, Values};
use leptos::prelude::*;

const RADICES: [Radix; 3] = [Radix::Dec, Radix::Hex, Radix::Bin];

#[component]
pub fn Inputs() -> impl IntoView {
    let state = State::shared();
    let complaint = RwSignal::new(None);
    provide_context(Complaint(complaint));

    let offered_rows = Memo::new(move |_| {
        let mut rows = all_rows(state);
        rows.retain(|row| !row.is_blank_output || state.offers(Control::Launch));
        rows
    });
    let rows = move || {
        offered_rows.get().into_iter().map(|row| view! { <ArgumentRow row /> }).collect_view()
    };
    let launch_in_short = move || {
        let experiment = state.experiment.read();
        let subgroup = experiment.language.rules().subgroup_word;
        format!("{} · {subgroup} of {}", state.summary.read().launch, experiment.width())
    };

    let has_no_main = move || !state.interface.read().as_ref().is_some_and(|own| own.has_main);

    view! {
        <section class="card inputs">
            <div class="bar">
                <h2>"Inputs"</h2>
                <span class="aside" hidden=move || !state.is_current.get()>{launch_in_short}</span>
                <span hidden=has_no_main>
                    <Chip
                        text="Run main()"
                        title="Run the whole program"
                        press=move || state.run_main(true)
                    />
                </span>
                <RadixChoice />
            </div>
            <Alert class="warning" message=complaint />
            <div class="body">
                {rows}
                <Launch />
            </div>
        </section>
    }
}

#[component]
fn RadixChoice() -> impl IntoView {
    let state = State::shared();
    let options = RADICES.map(|radix| radix_name(radix).to_owned());
    let chosen = Signal::derive(move || {
        let shown = state.viewing.read().radix;
        RADICES.iter().position(|&radix| radix == shown).unwrap_or(0)
    });
    let choose = Callback::new(move |index: usize| {
        state.viewing.update(|viewing| viewing.radix = RADICES[index]);
    });
    view! {
        <span hidden=move || !state.offers(Control::Fills)>
            <Choice label="Radix" options chosen choose />
        </span>
    }
}

fn radix_name(radix: Radix) -> &'static str {
    match radix {
        Radix::Dec => "decimal",
        Radix::Hex => "hex",
        Radix::Bin => "binary",
    }
}

fn all_rows(state: State) -> Vec<Row> {
    let experiment = state.experiment.read();
    let interface = state.interface.read();
    let Some(interface) = interface.as_ref() else { return Vec::new() };
    let original = state.original();
    let row = |name: &String| row_for(name, interface, &original);
    if experiment.launches.is_empty() {
        interface.parameters.iter().map(|parameter| row(&parameter.name)).collect()
    } else {
        // The interface is that of only one of the launches.
        experiment.args.keys().map(row).collect()
    }
}

/// Judges by the experiment as it ships, so that a row stays put while it is typed in.
fn row_for(name: &str, interface: &Interface, original: &Experiment) -> Row {
    let parameter = interface.parameters.iter().find(|parameter| parameter.name == name);
    let is_output = parameter.is_some_and(|parameter| parameter.role == Role::Output);
    // A kernel without inputs works in place, so what its outputs start with matters.
    let has_input = interface.parameters.iter().any(|parameter| parameter.role == Role::Input);
    Row {
        name: name.to_owned(),
        ty: parameter.map(|parameter| parameter.ty.clone()),
        is_blank_output: is_output && has_input && original.args.get(name).is_none_or(is_zeros),
    }
}

fn is_zeros(argument: &Argument) -> bool {
    argument.parts.iter().all(|part| match &part.values {
        Values::Fill(fill) => fill.fill.is_none(),
        Values::List(values) => values.iter().all(|value| value.as_f64() == Some(0.0)),
    })
}
