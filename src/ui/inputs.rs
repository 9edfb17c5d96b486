//! The inputs: a row of cells for each of the kernel's buffers and values.

use super::field::{Complaint, chip, choice, field};
use super::launch::Launch;
use super::state::State;
use base::layout::Type;
use base::scalar::Scalar;
use course::Control;
use experiment::Role;
use experiment::{Argument, Radix, Size, Sizes, Values, paste};
use leptos::prelude::*;
use protocol::markup::prose;

/// How many more cells each press of "more" shows.
const PAGE: u32 = 32;

/// All that decides how an argument's row is built. The values are read cell by cell, so typing keeps the focus.
#[derive(Clone, PartialEq)]
struct Row {
    name: String,
    ty: Option<Type>,
    /// A buffer of zeros that the kernel writes.
    is_output: bool,
}

fn rows(state: State) -> Vec<Row> {
    let (experiment, interface) = (state.experiment.read(), state.interface.read());
    let Some(interface) = interface.as_ref() else { return vec![] };
    // As it ships, so that a row stays put while it is typed in.
    let original = state.original();
    let is_blank = |name: &String| {
        let mut parts = original.args.get(name).into_iter().flat_map(|argument| &argument.parts);
        parts.all(|part| match &part.values {
            Values::Fill(fill) => fill.fill.is_none(),
            Values::List(values) => values.iter().all(|value| value.as_f64() == Some(0.0)),
        })
    };
    let row = |name: &String| {
        let parameter = interface.parameters.iter().find(|parameter| parameter.name == *name);
        let has_input = interface.parameters.iter().any(|parameter| parameter.role == Role::Input);
        Row {
            name: name.clone(),
            ty: parameter.map(|it| it.ty.clone()),
            is_output: has_input
                && parameter.is_some_and(|it| it.role == Role::Output)
                && is_blank(name),
        }
    };
    if experiment.launches.is_empty() {
        interface.parameters.iter().map(|it| row(&it.name)).collect()
    } else {
        experiment.args.keys().map(row).collect()
    }
}

#[component]
pub fn Inputs() -> impl IntoView {
    let (state, complaint) = (State::shared(), RwSignal::new(String::new()));
    provide_context(Complaint(complaint));
    let rows = Memo::new(move |_| {
        rows(state)
            .into_iter()
            .filter(|row| !row.is_output || state.offers(Control::Launch))
            .collect::<Vec<_>>()
    });
    let radices = [Radix::Dec, Radix::Hex, Radix::Bin];
    let radix = choice(
        "Radix",
        ["decimal", "hex", "binary"].map(str::to_owned).into(),
        Signal::derive(move || state.viewing.with(|viewing| viewing.radix as usize)),
        Callback::new(move |index: usize| {
            state.viewing.update(|viewing| viewing.radix = radices[index])
        }),
    );
    let launch = move || {
        state.experiment.with(|it| {
            format!(
                "{} · {} of {}",
                state.summary.read().launch,
                it.language.rules().subgroup_word,
                it.width()
            )
        })
    };
    view! {
        <section class="card inputs">
            <div class="bar">
                <h2>"Inputs"</h2>
                <span class="aside" hidden=move || !state.is_current.get()>{launch}</span>
                <span hidden=move || !state.offers(Control::Fills)>{radix}</span>
            </div>
            <p class="warning" role="alert" hidden=move || complaint.with(String::is_empty) inner_html=move || prose(&complaint.get()) />
            <div class="body">
                {move || rows.get().into_iter().map(|row| argument(state, row)).collect_view()}
                <Launch />
            </div>
        </section>
    }
}

/// One argument of the experiment, by name.
#[derive(Clone, Copy)]
struct Named {
    state: State,
    name: StoredValue<String>,
}

impl Named {
    fn read<T: Default>(self, read: impl FnOnce(&Argument, &Sizes) -> Option<T>) -> T {
        self.state
            .experiment
            .with(|it| {
                it.args.get(&*self.name.read_value()).and_then(|argument| read(argument, &it.sizes))
            })
            .unwrap_or_default()
    }

    fn change(
        self,
        change: impl FnOnce(&mut Argument, &Sizes) -> Result<(), String>,
    ) -> Result<(), String> {
        let (name, sizes) =
            (self.name.get_value(), self.state.experiment.with_untracked(|it| it.sizes.clone()));
        let mut argument = self
            .state
            .experiment
            .with_untracked(|it| it.args.get(&name).cloned())
            .ok_or("The kernel no longer has this.")?;
        change(&mut argument, &sizes)?;
        self.state.edit(|experiment| _ = experiment.args.insert(name, argument));
        Ok(())
    }
}

fn argument(state: State, row: Row) -> AnyView {
    let named = Named { state, name: StoredValue::new(row.name.clone()) };
    let shape = Memo::new(move |_| named.read(|argument, sizes| argument.shape(sizes).ok()));
    let count =
        Memo::new(move |_| shape.with(|shape| shape.iter().map(|(_, len)| len).sum::<u32>()));
    let (shown, is_pasting) =
        (RwSignal::new(if row.is_output { 0 } else { PAGE }), RwSignal::new(false));
    let (ty, is_array) = (
        StoredValue::new_local(row.ty.clone()),
        row.ty.as_ref().is_none_or(|ty| ty.elements().is_some()),
    );
    let cell = move |index: u32| {
        let path = ty.with_value(|ty| {
            ty.as_ref()
                .filter(|_| shape.read_untracked().iter().all(|(it, _)| it.size() == 4))
                .map(|ty| ty.leaf(i64::from(index) * 4, 1).path)
        });
        let value = Memo::new(move |_| {
            named.read(|argument, sizes| {
                argument
                    .value(sizes, index)
                    .map(|(scalar, bits)| state.viewing.read().radix.show(scalar, bits))
            })
        });
        let commit = Callback::new(move |text: String| {
            named.change(|argument, sizes| Ok(argument.set_value(sizes, index, &text)?))
        });
        field(
            format!("{}{}", named.name.get_value(), path.unwrap_or(format!("[{index}]"))),
            value.into(),
            commit,
        )
    };
    let visible = Memo::new(move |_| count.get().min(shown.get()));
    let types =
        move || {
            shape.with(|shape| {
                if let [(only, _)] = shape[..] { format!("× {only}") } else { "values".into() }
            })
        };
    let fill = move |fill: Option<&'static str>| {
        _ = named.change(|argument, sizes| {
            argument.fill(sizes, fill);
            Ok(())
        })
    };
    let randomise = move || {
        _ = named.change(|argument, sizes| {
            argument.randomise(sizes, js_sys::Math::random);
            Ok(())
        })
    };
    view! {
        <div class="argument" role="group" aria-label=named.name.get_value()>
            <div class="name">
                <code>{row.name}</code>
                {move || if is_array && state.offers(Control::Launch) { length(named, count) } else { count.get().to_string().into_any() }}
                {types}
                <span class="chips" hidden=move || !is_array || !state.offers(Control::Fills) || shown.get() == 0>
                    {chip("random", "Fill with random values below 100", randomise)}
                    {chip("0, 1, 2 …", "Fill with each value's index", move || fill(Some("iota")))}
                    {chip("zeros", "Fill with zeros", move || fill(None))}
                    {chip("paste", "Paste values from a spreadsheet, Python or C", move || is_pasting.update(|open| *open = !*open))}
                </span>
                <span hidden=move || { shown.get() > 0 }>{chip("starting values", "Edit what this output holds before the run", move || shown.set(PAGE))}</span>
            </div>
            {move || is_pasting.get().then(|| paste_box(named, is_pasting))}
            <div class="cells">
                <For each=move || 0..visible.get() key=|index| *index children=cell />
                <span hidden=move || { visible.get() == count.get() || shown.get() == 0 }>{chip("more …", "Show more values", move || shown.update(|shown| *shown *= 2))}</span>
            </div>
        </div>
    }
    .into_any()
}

/// Resizes from the values that the argument had when typing began, so that passing through "3" on the way to "32" loses none.
fn length(named: Named, count: Memo<u32>) -> AnyView {
    let original = StoredValue::new(None::<Argument>);
    let text = move || {
        named.read(|argument, _| match &argument.parts[..] {
            [experiment::Part { values: Values::Fill(fill), .. }] => Some(fill.len.text()),
            _ => Some(count.get().to_string()),
        })
    };
    let resize = move |text: String| {
        named.change(|argument, sizes| {
            *argument = original.write_value().get_or_insert(argument.clone()).clone();
            argument.resize(sizes, Size::from_text(&text)).map_err(String::from)
        })
    };
    view! { <span on:focusout=move |_| original.set_value(None)>{field(format!("Length of {}", named.name.get_value()), Memo::new(move |_| text()).into(), Callback::new(resize))}</span> }.into_any()
}

fn paste_box(named: Named, is_open: RwSignal<bool>) -> AnyView {
    let (text, Complaint(complaint)) = (RwSignal::new(String::new()), expect_context());
    let accept = move || {
        let outcome = named.change(|argument, _| {
            let scalar = argument.parts.first().map_or(Scalar::U32, |part| part.scalar);
            if argument.parts.iter().any(|part| part.scalar != scalar) {
                return Err("Values can be pasted only into a buffer of one type.".into());
            }
            paste::values(scalar, &text.get())
                .map(|values| *argument = Argument::list(scalar, values))
                .map_err(String::from)
        });
        is_open.set(outcome.is_err());
        complaint.set(outcome.err().unwrap_or_default());
    };
    view! {
        <div class="paste">
            <textarea aria-label="Values to paste" rows="2" placeholder="1, 2, 0xFF, 1e3 …" on:input=move |event| text.set(event_target_value(&event)) />
            {chip("Use these", "Replace the values with these", accept)}
        </div>
    }
    .into_any()
}
