//! The link to this moment of the run, as text, as a QR code and as an iframe.

use super::field::chip;
use super::state::State;
use leptos::prelude::*;
use protocol::link::Link;
use protocol::markup::put;
use qrcodegen::{QrCode, QrCodeEcc};

pub fn site() -> String {
    location().origin().unwrap_or_default() + &location().pathname().unwrap_or_default()
}

pub fn fragment(state: State) -> Result<String, String> {
    let views = state.panes.with(|panes| panes.iter().map(|pane| pane.view).collect());
    Link {
        experiment: state.experiment.get(),
        viewing: Some(state.viewing.get()),
        views,
        stops: state.stops.get(),
    }
    .fragment()
}

fn qr_code(link: &str) -> String {
    let Ok(code) = QrCode::encode_text(link, QrCodeEcc::Low) else {
        return "<p>This link is too long for a QR code.</p>".into();
    };
    let (size, mut path) = (code.size(), String::new());
    (0..size * size)
        .map(|at| (at % size, at / size))
        .filter(|&(x, y)| code.get_module(x, y))
        .for_each(|(x, y)| put!(path, "M{x} {y}h1v1h-1z"));
    format!(
        r#"<svg role="img" aria-label="The link as a QR code" viewBox="-4 -4 {0} {0}" shape-rendering="crispEdges"><path d="{path}"/></svg>"#,
        size + 8
    )
}

fn copyable(label: &'static str, button: &'static str, text: String) -> AnyView {
    let (said, copied) = (RwSignal::new(""), text.clone());
    let copy = move || {
        let text = copied.clone();
        leptos::task::spawn_local(async move {
            let is_copied = window().is_secure_context()
                && window().navigator().clipboard().write_text(&text).await.is_ok();
            said.set(if is_copied { "Copied." } else { "Select the text and copy it." });
        });
    };
    let select =
        |event: web_sys::FocusEvent| event_target::<web_sys::HtmlInputElement>(&event).select();
    view! { <p><input readonly aria-label=label value=text on:focus=select /> {chip(button, label, copy)} <small aria-live="polite">{said}</small></p> }.into_any()
}

pub fn dialog(state: State) -> AnyView {
    let (dialog, made) =
        (NodeRef::<leptos::html::Dialog>::new(), RwSignal::new(Err(String::new())));
    let open = move |_| {
        made.set(fragment(state));
        _ = dialog.get().map(|dialog| dialog.show_modal());
    };
    let content = move || match made.get() {
        Ok(fragment) => {
            let views: Vec<String> = state.panes.with_untracked(|panes| {
                panes.iter().map(|pane| pane.view.title().to_lowercase()).collect()
            });
            let frame = format!(
                r#"<iframe src="{}?embed={}{fragment}" title="Lanelab" width="100%" height="520" style="border:0"></iframe>"#,
                site(),
                views.join(",")
            );
            let link = site() + &fragment;
            view! { {copyable("Link", "Copy link", link.clone())} {copyable("Embed code", "Copy embed code", frame)} <div class="qr" inner_html=qr_code(&link) /> }.into_any()
        }
        Err(reason) => view! { <p class="bad">{reason}</p> }.into_any(),
    };
    view! {
        <button on:click=open>"Share"</button>
        <dialog node_ref=dialog aria-label="Share">
            <div class="bar"><h2>"Share this moment"</h2><button on:click=move |_| dialog.get().into_iter().for_each(|dialog| dialog.close())>"Close"</button></div>
            <p class="aside">"The link itself holds the kernel, inputs, launch, view and step. Nothing is uploaded."</p>
            {content}
        </dialog>
    }
    .into_any()
}
