//! What is kept in the browser: one JSON value under each `lanelab:KIND:ADDRESS`, so that two tabs
//! never write over each other's pages. A page inside a frame keeps nothing and reads nothing.

use leptos::prelude::window;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use web_sys::Storage;

const PREFIX: &str = "lanelab:";
const BACKUP_VERSION: u32 = 1;

#[derive(Clone, Copy)]
pub enum Kind {
    /// An experiment as the learner has changed it.
    Draft,
    /// The experiment that a reset, a link or a paste replaced.
    Undo,
    /// A finished lesson, a passed exercise, or the tour.
    Done,
    /// The steps that a presenter moves between.
    Stops,
    /// The files of something that the learner opened.
    Files,
    Theme,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Kind::Draft => "draft",
            Kind::Undo => "undo",
            Kind::Done => "done",
            Kind::Stops => "stops",
            Kind::Files => "files",
            Kind::Theme => "theme",
        }
    }
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum StorageError {
    #[error(
        "This browser's storage is full or blocked, so your changes will not survive a reload. \
         Use File to save or export them."
    )]
    Refused,
    #[error("This file was exported by a newer Lanelab.")]
    NewerBackup,
}

thread_local! {
    /// The writes that the browser has refused, so that they last at least as long as the tab.
    /// `None` is a removal.
    static UNSAVED: RefCell<BTreeMap<String, Option<String>>> = RefCell::default();
}

pub fn is_framed() -> bool {
    window().top().ok().flatten() != Some(window())
}

pub fn key(kind: Kind, address: &str) -> String {
    format!("{PREFIX}{}:{address}", kind.name())
}

pub fn load<T: DeserializeOwned>(kind: Kind, address: &str) -> Option<T> {
    read(&key(kind, address))
}

pub fn save(kind: Kind, address: &str, value: &impl Serialize) -> Result<(), StorageError> {
    write(&key(kind, address), serde_json::to_string(value).ok())
}

pub fn forget(kind: Kind, address: &str) -> Result<(), StorageError> {
    write(&key(kind, address), None)
}

/// Losing a tick is not worth a notice.
pub fn mark_done(address: &str) {
    _ = save(Kind::Done, address, &true);
}

/// The addresses that have a value of this kind, in order.
pub fn addresses(kind: Kind) -> Vec<String> {
    let prefix = key(kind, "");
    keys().iter().filter_map(|key| key.strip_prefix(&prefix)).map(str::to_owned).collect()
}

/// Everything that is kept, as one file.
#[derive(Serialize, Deserialize)]
pub struct Backup {
    /// The version of the format.
    lanelab_backup: u32,
    kept: BTreeMap<String, Value>,
}

impl Backup {
    pub fn take() -> Backup {
        let mut kept = BTreeMap::new();
        for key in keys() {
            if let Some(value) = read(&key) {
                kept.insert(key, value);
            }
        }
        Backup { lanelab_backup: BACKUP_VERSION, kept }
    }

    /// Adds to what is here. A draft that it replaces becomes that page's undo.
    pub fn restore(mut self) -> Result<(), StorageError> {
        if self.lanelab_backup != BACKUP_VERSION {
            return Err(StorageError::NewerBackup);
        }
        for address in addresses(Kind::Draft) {
            if let Some(incoming) = self.kept.get(&key(Kind::Draft, &address))
                && let Some(draft) = load::<Value>(Kind::Draft, &address)
                && *incoming != draft
            {
                self.kept.insert(key(Kind::Undo, &address), draft);
            }
        }
        // A refusal does not stop the rest, which then last as long as the tab.
        let mut outcome = Ok(());
        for (key, value) in &self.kept {
            if key.starts_with(PREFIX)
                && let Err(error) = write(key, Some(value.to_string()))
            {
                outcome = Err(error);
            }
        }
        outcome
    }
}

fn local_storage() -> Option<Storage> {
    if is_framed() { None } else { window().local_storage().ok().flatten() }
}

/// Those of Lanelab's keys that have a value.
fn keys() -> BTreeSet<String> {
    let mut keys = BTreeSet::new();
    if let Some(storage) = local_storage() {
        for index in 0..storage.length().unwrap_or(0) {
            if let Ok(Some(key)) = storage.key(index)
                && key.starts_with(PREFIX)
            {
                keys.insert(key);
            }
        }
    }
    UNSAVED.with_borrow(|unsaved| {
        for (key, text) in unsaved {
            if text.is_some() {
                keys.insert(key.clone());
            } else {
                keys.remove(key);
            }
        }
    });
    keys
}

fn read<T: DeserializeOwned>(key: &str) -> Option<T> {
    serde_json::from_str(&read_text(key)?).ok()
}

fn read_text(key: &str) -> Option<String> {
    match UNSAVED.with_borrow(|unsaved| unsaved.get(key).cloned()) {
        Some(unsaved) => unsaved,
        None => local_storage()?.get_item(key).ok()?,
    }
}

/// Without a text, removes the key.
fn write(key: &str, text: Option<String>) -> Result<(), StorageError> {
    let is_kept = local_storage().is_some_and(|storage| match &text {
        Some(text) => storage.set_item(key, text).is_ok(),
        None => storage.remove_item(key).is_ok(),
    });
    if is_kept {
        UNSAVED.with_borrow_mut(|unsaved| unsaved.remove(key));
        return Ok(());
    }
    UNSAVED.with_borrow_mut(|unsaved| unsaved.insert(key.to_owned(), text));
    // Nobody expects a framed page to keep anything.
    if is_framed() { Ok(()) } else { Err(StorageError::Refused) }
}
