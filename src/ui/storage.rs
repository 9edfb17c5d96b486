//! Drafts and the theme, kept in the browser. A draft is an experiment's JSON, under its page's address.

use crate::experiment::Experiment;
use leptos::prelude::window;
use web_sys::Storage;

const THEME: &str = "lanelab:theme";

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

fn draft_key(address: &str) -> String {
    format!("lanelab:draft:{address}")
}

pub fn draft(address: &str) -> Option<Experiment> {
    Experiment::from_json(&storage()?.get_item(&draft_key(address)).ok()??).ok()
}

/// Without a draft, forgets the old one. Returns whether the browser obliged.
pub fn save_draft(address: &str, draft: Option<&Experiment>) -> bool {
    let (key, text) = (draft_key(address), draft.and_then(|draft| serde_json::to_string(draft).ok()));
    storage().is_some_and(|storage| {
        text.map_or_else(|| storage.remove_item(&key), |text| storage.set_item(&key, &text)).is_ok()
    })
}

pub fn theme() -> Option<String> {
    storage()?.get_item(THEME).ok()?
}

pub fn save_theme(theme: &str) {
    _ = storage().map(|storage| storage.set_item(THEME, theme));
}
