//! Small form controls.

use leptos::prelude::*;

/// Where a field's complaint is shown.
#[derive(Clone, Copy)]
pub struct Complaint(pub RwSignal<String>);

/// A text field that commits as it is typed in. Text that is refused stays there, with the reason, and changes nothing.
pub fn field(
    label: String,
    value: Signal<String>,
    commit: Callback<String, Result<(), String>>,
) -> AnyView {
    let (input, is_refused, Complaint(complaint)) =
        (NodeRef::<leptos::html::Input>::new(), RwSignal::new(false), expect_context());
    let fit = |input: &web_sys::HtmlInputElement| {
        _ = input.set_attribute("style", &format!("--length:{}", input.value().chars().count()))
    };
    let show = move || {
        if let Some(input) = input.get() {
            input.set_value(&value.get());
            fit(&input);
            is_refused.set(false);
        }
    };
    Effect::new(move || {
        value.track();
        if input.get().is_some_and(|input| !input.matches(":focus").unwrap_or(false)) {
            show();
        }
    });
    let name = label.clone();
    let typed = move |event| {
        let outcome = commit.run(event_target_value(&event));
        input.get().inspect(fit);
        is_refused.set(outcome.is_err());
        complaint.set(
            outcome
                .err()
                .map(|reason| format!("{name}: {reason} It is still {}.", value.get()))
                .unwrap_or_default(),
        );
    };
    let left = move |_| {
        // A field also loses the focus when it is removed.
        if is_refused.try_get() == Some(false) {
            show();
        }
    };
    view! { <input class="field" node_ref=input aria-label=label.clone() title=label aria-invalid=move || is_refused.get().to_string() autocomplete="off" spellcheck="false" on:input=typed on:blur=left /> }.into_any()
}

/// A list to choose from. The callback gets a position in `options`.
pub fn choice(
    label: &'static str,
    options: Vec<String>,
    chosen: Signal<usize>,
    choose: Callback<usize>,
) -> AnyView {
    let option = |(index, name): (usize, String)| view! { <option value=index prop:selected=move || chosen.get() == index>{name}</option> };
    let changed =
        move |event| _ = event_target_value(&event).parse().map(|index| choose.run(index));
    view! { <select aria-label=label title=label on:change=changed>{options.into_iter().enumerate().map(option).collect_view()}</select> }.into_any()
}

pub fn chip(text: &'static str, title: impl Into<String>, press: impl Fn() + 'static) -> AnyView {
    view! { <button class="chip" title=title.into() on:click=move |_| press()>{text}</button> }
        .into_any()
}
