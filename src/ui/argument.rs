//! One argument's row: its name and length, the ways to fill it, and a field for each value.

use super::controls::{Chip, Complaint, EditError, Field};
use super::state::State;
use base::layout::Type;
use base::scalar::Scalar;
use course::Control;
use experiment::{Argument, Part, Size, Sizes, Values, paste};
use leptos::prelude::*;

/// How many cells a row starts with. Each press of "more" doubles them.
const FIRST_CELLS: u32 = 32;

/// All that decides how a row is built. It holds no values: those are read cell by cell, so that
/// typing does not rebuild the row and lose the focus.
#[derive(Clone, PartialEq)]
pub struct Row {
    pub name: String,
    pub ty: Option<Type>,
    /// A buffer of zeros that the kernel writes, whose cells are hidden at first.
    pub is_blank_output: bool,
}

#[component]
pub fn ArgumentRow(row: Row) -> impl IntoView {
    let state = State::shared();
    let argument = Handle { state, name: StoredValue::new(row.name.clone()) };
    let shape = Memo::new(move |_| argument.read(|argument, sizes| argument.shape(sizes).ok()));
    let count = Memo::new(move |_| shape.read().iter().map(|(_, len)| len).sum::<u32>());
    let cell_limit = RwSignal::new(if row.is_blank_output { 0 } else { FIRST_CELLS });
    let is_pasting = RwSignal::new(false);
    let is_array = row.ty.as_ref().is_none_or(|ty| ty.elements().is_some());

    let length = move || {
        if is_array && state.offers(Control::Launch) {
            view! { <LengthField argument count /> }.into_any()
        } else {
            count.get().to_string().into_any()
        }
    };
    let unit = move || match shape.read()[..] {
        [(scalar, _)] => format!("× {scalar}"),
        _ => "values".to_owned(),
    };
    let has_cells = move || cell_limit.get() > 0;
    let offers_fills = move || is_array && state.offers(Control::Fills) && has_cells();
    let show_cells = move || cell_limit.set(FIRST_CELLS);
    let paste_box = move || is_pasting.get().then(|| view! { <PasteBox argument is_pasting /> });

    view! {
        <div class="argument" role="group" aria-label=argument.name()>
            <div class="name">
                <code>{row.name}</code>
                {length}
                {unit}
                <span class="chips" hidden=move || !offers_fills()>
                    <Fills argument is_pasting />
                </span>
                <span hidden=has_cells>
                    <Chip
                        text="starting values"
                        title="Edit what this output holds before the run"
                        press=show_cells
                    />
                </span>
            </div>
            {paste_box}
            <Cells argument ty=row.ty shape count cell_limit />
        </div>
    }
    .into_any()
}

/// Reads and changes one argument of the experiment, by its name.
#[derive(Clone, Copy)]
struct Handle {
    state: State,
    name: StoredValue<String>,
}

impl Handle {
    fn name(self) -> String {
        self.name.get_value()
    }

    /// Gives the default once the argument has gone, which happens just before its row goes.
    fn read<T: Default>(self, read: impl FnOnce(&Argument, &Sizes) -> Option<T>) -> T {
        let experiment = self.state.experiment.read();
        let argument = experiment.args.get(&*self.name.read_value());
        argument.and_then(|argument| read(argument, &experiment.sizes)).unwrap_or_default()
    }

    /// The change is made on a copy, so one that fails leaves the experiment alone.
    fn change(
        self,
        change: impl FnOnce(&mut Argument, &Sizes) -> Result<(), EditError>,
    ) -> Result<(), EditError> {
        let name = self.name();
        let changed = {
            let experiment = self.state.experiment.read_untracked();
            let mut copy = experiment.args.get(&name).ok_or(EditError::ArgumentIsGone)?.clone();
            change(&mut copy, &experiment.sizes)?;
            copy
        };
        self.state.edit(|experiment| {
            experiment.args.insert(name, changed);
        });
        Ok(())
    }

    /// For a change that cannot be refused.
    fn refill(self, refill: impl FnOnce(&mut Argument, &Sizes)) {
        _ = self.change(|argument, sizes| {
            refill(argument, sizes);
            Ok(())
        });
    }
}

#[component]
fn LengthField(argument: Handle, count: Memo<u32>) -> impl IntoView {
    // Each keystroke resizes from the values that the argument had when typing began, so that
    // passing through "3" on the way to "32" loses none.
    let before_typing = StoredValue::new(None::<Argument>);
    let value = Memo::new(move |_| {
        argument.read(|argument, _| match &argument.parts[..] {
            // A fill's length may be an expression, such as `n / 4`.
            [Part { values: Values::Fill(fill), .. }] => Some(fill.len.text()),
            _ => Some(count.get().to_string()),
        })
    });
    let commit = Callback::new(move |text: String| {
        argument.change(|argument, sizes| {
            match before_typing.get_value() {
                Some(before) => *argument = before,
                None => before_typing.set_value(Some(argument.clone())),
            }
            Ok(argument.resize(sizes, Size::from_text(&text))?)
        })
    });
    let end_typing = move |_| before_typing.set_value(None);
    view! {
        <span on:focusout=end_typing>
            <Field label=format!("Length of {}", argument.name()) value commit />
        </span>
    }
}

#[component]
fn Fills(argument: Handle, is_pasting: RwSignal<bool>) -> impl IntoView {
    let randomise =
        move || argument.refill(|argument, sizes| argument.randomise(sizes, js_sys::Math::random));
    let count_up = move || argument.refill(|argument, sizes| argument.fill(sizes, Some("iota")));
    let clear = move || argument.refill(|argument, sizes| argument.fill(sizes, None));
    let toggle_pasting = move || is_pasting.update(|is_pasting| *is_pasting = !*is_pasting);
    view! {
        <Chip text="random" title="Fill with random values below 100" press=randomise />
        <Chip text="0, 1, 2 …" title="Fill with each value's index" press=count_up />
        <Chip text="zeros" title="Fill with zeros" press=clear />
        <Chip
            text="paste"
            title="Paste values from a spreadsheet, Python or C"
            press=toggle_pasting
        />
    }
}

#[component]
fn PasteBox(argument: Handle, is_pasting: RwSignal<bool>) -> impl IntoView {
    let Complaint(complaint) = expect_context();
    let text = RwSignal::new(String::new());
    let on_input = move |event| text.set(event_target_value(&event));
    let accept = move || {
        let outcome = argument.change(|argument, _| paste_into(argument, &text.get()));
        // The box stays open so that refused text can be mended.
        is_pasting.set(outcome.is_err());
        complaint.set(outcome.err().map(|error| error.to_string()));
    };
    view! {
        <div class="paste">
            <textarea
                aria-label="Values to paste"
                rows="2"
                placeholder="1, 2, 0xFF, 1e3 …"
                on:input=on_input
            />
            <Chip text="Use these" title="Replace the values with these" press=accept />
        </div>
    }
    .into_any()
}

fn paste_into(argument: &mut Argument, text: &str) -> Result<(), EditError> {
    let scalar = argument.parts.first().map_or(Scalar::U32, |part| part.scalar);
    if argument.parts.iter().any(|part| part.scalar != scalar) {
        return Err(EditError::PastedIntoMixedTypes);
    }
    *argument = Argument::list(scalar, paste::values(scalar, text)?);
    Ok(())
}

#[component]
fn Cells(
    argument: Handle,
    ty: Option<Type>,
    /// The type and the length of each of the argument's parts.
    shape: Memo<Vec<(Scalar, u32)>>,
    count: Memo<u32>,
    cell_limit: RwSignal<u32>,
) -> impl IntoView {
    let ty = StoredValue::new_local(ty);
    let shown = Memo::new(move |_| count.get().min(cell_limit.get()));
    let cell = move |index: u32| {
        let path = path_of(index, ty.read_value().as_ref(), &shape.read_untracked());
        view! { <Cell argument index path /> }
    };
    let has_no_more = move || shown.get() == count.get() || cell_limit.get() == 0;
    let show_more = move || cell_limit.update(|limit| *limit *= 2);
    view! {
        <div class="cells">
            <For each=move || 0..shown.get() key=|index| *index children=cell />
            <span hidden=has_no_more>
                <Chip text="more …" title="Show more values" press=show_more />
            </span>
        </div>
    }
}

/// Such as `[3].x`. The type can name a value only where its offset follows from its index.
fn path_of(index: u32, ty: Option<&Type>, shape: &[(Scalar, u32)]) -> String {
    const WORD_BYTES: u32 = 4;
    let is_all_words = shape.iter().all(|(scalar, _)| scalar.size() == WORD_BYTES);
    match ty {
        Some(ty) if is_all_words => ty.leaf(i64::from(index) * i64::from(WORD_BYTES), 1).path,
        _ => format!("[{index}]"),
    }
}

#[component]
fn Cell(argument: Handle, index: u32, path: String) -> impl IntoView {
    let state = argument.state;
    let value = Memo::new(move |_| {
        argument.read(|argument, sizes| {
            let (scalar, bits) = argument.value(sizes, index)?;
            Some(state.viewing.read().radix.show(scalar, bits))
        })
    });
    let commit = Callback::new(move |text: String| {
        argument.change(|argument, sizes| Ok(argument.set_value(sizes, index, &text)?))
    });
    view! { <Field label=format!("{}{path}", argument.name()) value commit /> }
}
