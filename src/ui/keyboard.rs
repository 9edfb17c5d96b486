//! When a key is not the page's to act on.

use leptos::prelude::event_target;
use web_sys::{Element, KeyboardEvent};

/// Whether the key is meant for a field, a dialog or the browser.
pub fn is_typing(event: &KeyboardEvent) -> bool {
    const FIELDS: &str = "input:not([type=range]), textarea, select, [contenteditable], dialog";
    is_within(event, FIELDS) || event.ctrl_key() || event.meta_key() || event.alt_key()
}

/// Whether the focus is on something that may take the space bar as a press.
pub fn is_on_pressable(event: &KeyboardEvent) -> bool {
    is_within(event, "button, summary, a")
}

fn is_within(event: &KeyboardEvent, selector: &str) -> bool {
    event_target::<Element>(event).closest(selector).is_ok_and(|found| found.is_some())
}
