//! Showing markup that changes a little at each step, through `src/glue/picture.ts`.

use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = lanelabGlue)]
extern "C" {
    /// Changes only what differs, so that little is laid out and the focus stays where it is.
    pub fn redraw(element: &web_sys::Element, markup: &str);
}

/// A reference to give to a `div`, whose content then follows `markup`.
pub fn following(markup: impl Fn() -> String + Send + Sync + 'static) -> NodeRef<Div> {
    let element = NodeRef::<Div>::new();
    let markup = Memo::new(move |_| markup());
    Effect::new(move || {
        if let Some(element) = element.get() {
            redraw(&element, &markup.read());
        }
    });
    element
}
