//! The link to this moment of the run, as text, as a QR code and as an iframe.

use super::controls::Chip;
use super::state::State;
use leptos::html::Dialog;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::link::{Link, LinkError};
use protocol::markup::put;
use qrcodegen::{QrCode, QrCodeEcc};
use web_sys::{FocusEvent, HtmlInputElement};

/// The Share button, and the dialog that it opens.
#[component]
pub fn Share() -> impl IntoView {
    let state = State::shared();
    let dialog = NodeRef::<Dialog>::new();
    // Made when the dialog opens, since deflating the experiment at each step would be slow.
    let shared = RwSignal::new(None);

    let open = move |_| {
        shared.set(Some(current_fragment(state)));
        if let Some(dialog) = dialog.get() {
            _ = dialog.show_modal();
        }
    };
    let close = move |_| {
        if let Some(dialog) = dialog.get() {
            dialog.close();
        }
    };
    let content = move || match shared.get()? {
        Ok(fragment) => Some(view! { <WaysToShare fragment /> }.into_any()),
        Err(error) => Some(view! { <p class="bad">{error.to_string()}</p> }.into_any()),
    };

    view! {
        <button on:click=open>"Share"</button>
        <dialog node_ref=dialog aria-label="Share">
            <div class="bar">
                <h2>"Share this moment"</h2>
                <button on:click=close>"Close"</button>
            </div>
            <p class="aside">
                "The link itself holds the kernel, inputs, launch, view and step. Nothing is \
                 uploaded."
            </p>
            {content}
        </dialog>
    }
    .into_any()
}

/// The way from an embedded page to the whole site.
#[component]
pub fn OpenInLanelab() -> impl IntoView {
    let state = State::shared();
    let url = move || site() + &current_fragment(state).unwrap_or_default();
    view! { <a target="_blank" href=url>"Open in Lanelab"</a> }
}

#[component]
fn WaysToShare(fragment: String) -> impl IntoView {
    let link = site() + &fragment;
    let code = qr_code(&link);
    let iframe = embed_code(State::shared(), &fragment);
    view! {
        <Copyable label="Link" button="Copy link" text=link />
        <Copyable label="Embed code" button="Copy embed code" text=iframe />
        <div class="qr" inner_html=code />
    }
}

#[component]
fn Copyable(label: &'static str, button: &'static str, text: String) -> impl IntoView {
    let outcome = RwSignal::new("");
    let shown = text.clone();
    let copy = move || {
        let text = text.clone();
        spawn_local(async move {
            // There is no clipboard outside a secure context.
            let is_copied = window().is_secure_context()
                && window().navigator().clipboard().write_text(&text).await.is_ok();
            outcome.set(if is_copied { "Copied." } else { "Select the text and copy it." });
        });
    };
    let select_all = |event: FocusEvent| event_target::<HtmlInputElement>(&event).select();
    view! {
        <p>
            <input readonly aria-label=label value=shown on:focus=select_all />
            <Chip text=button title=label press=copy />
            <small aria-live="polite">{outcome}</small>
        </p>
    }
    .into_any()
}

/// This page's URL, without a query or a fragment.
fn site() -> String {
    location().origin().unwrap_or_default() + &location().pathname().unwrap_or_default()
}

fn current_fragment(state: State) -> Result<String, LinkError> {
    let views = state.panes.read().iter().map(|pane| pane.view).collect();
    let link = Link {
        experiment: state.experiment.get(),
        viewing: Some(state.viewing.get()),
        views,
        stops: state.stops.get(),
    };
    link.fragment()
}

fn embed_code(state: State, fragment: &str) -> String {
    const ATTRIBUTES: &str = r#"title="Lanelab" width="100%" height="520" style="border:0""#;
    let panes = state.panes.get_untracked();
    let views: Vec<String> = panes.iter().map(|pane| pane.view.title().to_lowercase()).collect();
    let url = format!("{}?embed={}{fragment}", site(), views.join(","));
    format!(r#"<iframe src="{url}" {ATTRIBUTES}></iframe>"#)
}

fn qr_code(link: &str) -> String {
    /// The blank border that a reader needs, in modules.
    const MARGIN: i32 = 4;
    let Ok(code) = QrCode::encode_text(link, QrCodeEcc::Low) else {
        return "<p>This link is too long for a QR code.</p>".to_owned();
    };
    let side = code.size() + 2 * MARGIN;
    let mut svg = String::new();
    put!(svg, r#"<svg role="img" aria-label="The link as a QR code" "#);
    put!(svg, r#"viewBox="-{MARGIN} -{MARGIN} {side} {side}" shape-rendering="crispEdges">"#);
    put!(svg, r#"<path d=""#);
    for y in 0..code.size() {
        for x in 0..code.size() {
            if code.get_module(x, y) {
                put!(svg, "M{x} {y}h1v1h-1z");
            }
        }
    }
    put!(svg, r#""/></svg>"#);
    svg
}
