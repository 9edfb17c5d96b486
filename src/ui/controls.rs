//! Small controls that the cards are made of.

use leptos::html::Input;
use leptos::prelude::*;
use protocol::markup::prose;
use web_sys::HtmlInputElement;

/// The context in which a [`Field`] says why it refused some text.
#[derive(Clone, Copy)]
pub struct Complaint(pub RwSignal<Option<String>>);

/// Why a change to the inputs or the launch was not made.
#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error(transparent)]
    Experiment(#[from] experiment::Error),
    #[error(transparent)]
    Number(#[from] experiment::NumberError),
    #[error("The kernel no longer has this.")]
    ArgumentIsGone,
    #[error("Values can be pasted only into a buffer of one type.")]
    PastedIntoMixedTypes,
    #[error("A quotation mark is not closed.")]
    OpenQuote,
}

/// A text field that commits as it is typed in. Text that is refused stays there, with the reason,
/// and changes nothing.
#[component]
pub fn Field(
    label: String,
    #[prop(into)] value: Signal<String>,
    commit: Callback<String, Result<(), EditError>>,
) -> impl IntoView {
    let Complaint(complaint) = expect_context();
    let input = NodeRef::<Input>::new();
    let is_refused = RwSignal::new(false);

    let show_value = move || {
        if let Some(input) = input.get() {
            input.set_value(&value.get());
            fit_to_text(&input);
            is_refused.set(false);
        }
    };
    // While the field has the focus it keeps what was typed, such as `0x10` for 16.
    Effect::new(move || {
        value.track();
        if input.get().is_some_and(|input| !has_focus(&input)) {
            show_value();
        }
    });

    let name = label.clone();
    let on_input = move |event| {
        let outcome = commit.run(event_target_value(&event));
        if let Some(input) = input.get() {
            fit_to_text(&input);
        }
        is_refused.set(outcome.is_err());
        match outcome {
            Ok(()) => complaint.set(None),
            Err(error) => {
                complaint.set(Some(format!("{name}: {error} It is still {}.", value.get())));
            }
        }
    };
    let on_blur = move |_| {
        // A field also loses the focus when it is removed, and then its signals are gone.
        if is_refused.try_get() == Some(false) {
            show_value();
        }
    };

    view! {
        <input
            class="field"
            node_ref=input
            aria-label=label.clone()
            title=label
            aria-invalid=move || is_refused.get().to_string()
            autocomplete="off"
            spellcheck="false"
            on:input=on_input
            on:blur=on_blur
        />
    }
    .into_any()
}

/// The style sheet makes a field as wide as its `--length`.
fn fit_to_text(input: &HtmlInputElement) {
    let length = input.value().chars().count();
    _ = input.set_attribute("style", &format!("--length:{length}"));
}

fn has_focus(input: &HtmlInputElement) -> bool {
    input.matches(":focus").unwrap_or(false)
}

/// A list to choose from.
#[component]
pub fn Choice(
    label: &'static str,
    #[prop(into)] options: Vec<String>,
    /// A position in `options`.
    #[prop(into)]
    chosen: Signal<usize>,
    choose: Callback<usize>,
) -> impl IntoView {
    let option = |(index, name): (usize, String)| {
        let is_chosen = move || chosen.get() == index;
        view! { <option value=index prop:selected=is_chosen>{name}</option> }
    };
    let on_change = move |event| {
        if let Ok(index) = event_target_value(&event).parse() {
            choose.run(index);
        }
    };
    view! {
        <select aria-label=label title=label on:change=on_change>
            {options.into_iter().enumerate().map(option).collect_view()}
        </select>
    }
    .into_any()
}

/// A small button.
#[component]
pub fn Chip(text: &'static str, title: &'static str, press: impl Fn() + 'static) -> impl IntoView {
    view! { <button class="chip" title=title on:click=move |_| press()>{text}</button> }.into_any()
}

/// A sentence that a screen reader speaks when it appears.
#[component]
pub fn Alert(class: &'static str, message: RwSignal<Option<String>>) -> impl IntoView {
    let is_silent = move || message.read().is_none();
    let html = move || prose(&message.get().unwrap_or_default());
    view! { <p class=class role="alert" hidden=is_silent inner_html=html /> }
}
