//! What is kept in the browser: one JSON value under `lanelab:KIND:ADDRESS`, so that two tabs never write over each
//! other's pages. A page inside another site's frame keeps nothing and reads nothing.

use leptos::prelude::window;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::cell::RefCell;
use std::collections::BTreeMap;
use web_sys::Storage;

const PREFIX: &str = "lanelab:";
const BACKUP_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// An experiment as the learner has changed it.
    Draft,
    /// The experiment that a reset, a link or a paste replaced.
    Undo,
    /// A finished lesson, a passed exercise, or the tour.
    Done,
    Stops,
    /// The files of something that the learner opened.
    Files,
    Theme,
}

thread_local! {
    /// What the browser has refused to keep, so that it lasts at least as long as the tab.
    static UNSAVED: RefCell<BTreeMap<String, Option<String>>> = RefCell::default();
}

pub fn is_framed() -> bool {
    window().top().ok().flatten() != Some(window())
}

fn storage() -> Option<Storage> {
    window().local_storage().ok()?.filter(|_| !is_framed())
}

pub fn key(kind: Kind, address: &str) -> String {
    format!("{PREFIX}{}:{address}", format!("{kind:?}").to_lowercase())
}

fn text(key: &str) -> Option<String> {
    UNSAVED
        .with_borrow(|unsaved| unsaved.get(key).cloned())
        .unwrap_or_else(|| storage()?.get_item(key).ok()?)
}

fn put(key: &str, text: Option<String>) -> bool {
    let is_kept = storage().is_some_and(|it| {
        text.as_ref().map_or_else(|| it.remove_item(key), |text| it.set_item(key, text)).is_ok()
    });
    UNSAVED.with_borrow_mut(|unsaved| {
        if is_kept { unsaved.remove(key) } else { unsaved.insert(key.into(), text) }
    });
    is_kept || is_framed()
}

pub fn load<T: DeserializeOwned>(kind: Kind, address: &str) -> Option<T> {
    serde_json::from_str(&text(&key(kind, address))?).ok()
}

/// Without a value, forgets the old one. Returns whether the browser obliged.
pub fn save<T: Serialize>(kind: Kind, address: &str, value: Option<&T>) -> bool {
    put(&key(kind, address), value.and_then(|value| serde_json::to_string(value).ok()))
}

fn all() -> BTreeMap<String, Value> {
    let stored = storage().into_iter().flat_map(|it| {
        (0..it.length().unwrap_or(0)).filter_map(move |index| it.key(index).ok()?)
    });
    let keys =
        stored.chain(UNSAVED.with_borrow(|unsaved| unsaved.keys().cloned().collect::<Vec<_>>()));
    keys.filter(|key| key.starts_with(PREFIX))
        .filter_map(|key| Some((key.clone(), serde_json::from_str(&text(&key)?).ok()?)))
        .collect()
}

pub fn addresses(kind: Kind) -> Vec<String> {
    all().keys().filter_map(|own| Some(own.strip_prefix(&key(kind, ""))?.into())).collect()
}

/// Everything that is kept, as one file.
#[derive(Serialize, Deserialize)]
pub struct Backup {
    lanelab_backup: u32,
    kept: BTreeMap<String, Value>,
}

impl Backup {
    pub fn take() -> Backup {
        Backup { lanelab_backup: BACKUP_VERSION, kept: all() }
    }

    /// Adds to what is here. A draft that it replaces becomes that page's undo.
    pub fn restore(mut self) -> Result<(), String> {
        if self.lanelab_backup != BACKUP_VERSION {
            return Err("This file was exported by a newer Lanelab.".into());
        }
        for (own, draft) in all() {
            if let Some(address) = own.strip_prefix(&key(Kind::Draft, ""))
                && self.kept.get(&own).is_some_and(|new| *new != draft)
            {
                self.kept.insert(key(Kind::Undo, address), draft);
            }
        }
        let refused = self
            .kept
            .iter()
            .filter(|(key, value)| key.starts_with(PREFIX) && !put(key, Some(value.to_string())))
            .count();
        if refused == 0 { Ok(()) } else { Err(super::state::NOT_SAVED.into()) }
    }
}
