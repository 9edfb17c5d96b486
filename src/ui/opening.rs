//! Opening the learner's files: a kernel, an experiment, a lesson, or a backup of all their work.
//!
//! Anything but a backup becomes a lesson, whose files are stored under an address of its own so
//! that it replaces no draft.

use super::route::OWN;
use super::state::State;
use super::storage::{self, Backup, Kind, StorageError};
use base::limits;
use course::{Files, Lesson};
use experiment::{Experiment, Language};
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use rustc_hash::FxBuildHasher;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use web_sys::{DragEvent, File, FileList};

#[derive(Debug, thiserror::Error)]
enum OpenError {
    #[error(
        "`{name}` cannot be read, or is larger than {most} MiB.",
        most = limits::LINK_BYTES >> 20
    )]
    Unreadable { name: String },
    #[error("Open the experiment together with its kernel, `{name}`.")]
    MissingKernel { name: String },
    #[error("This is not a kernel, an experiment or a lesson that Lanelab can open.")]
    Unrecognised,
    #[error(transparent)]
    Lesson(#[from] course::Error),
    #[error(transparent)]
    Storage(#[from] StorageError),
}

pub fn accept_drops(state: State) {
    window_event_listener(ev::dragover, move |event| {
        if carries_files(&event) {
            event.prevent_default();
        }
    });
    window_event_listener(ev::drop, move |event| {
        if carries_files(&event) {
            event.prevent_default();
            open(state, event.data_transfer().and_then(|transfer| transfer.files()));
        }
    });
}

fn carries_files(event: &DragEvent) -> bool {
    event.data_transfer().is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0))
}

pub fn open(state: State, list: Option<FileList>) {
    let Some(list) = list else { return };
    // The list is emptied once its event is over.
    let chosen: Vec<File> = (0..list.length()).filter_map(|index| list.get(index)).collect();
    if chosen.is_empty() {
        return;
    }
    spawn_local(async move {
        let outcome = read_all(&chosen).await.and_then(|files| adopt(state, files));
        if let Err(error) = outcome {
            state.announce(error);
        }
    });
}

async fn read_all(chosen: &[File]) -> Result<Files, OpenError> {
    let mut texts = Vec::new();
    for file in chosen {
        let unreadable = || OpenError::Unreadable { name: file.name() };
        if file.size() > limits::LINK_BYTES as f64 {
            return Err(unreadable());
        }
        let text = file.text().await.map_err(|_| unreadable())?;
        texts.push((file.name(), text.as_string().unwrap_or_default()));
    }
    Ok(Files::new(texts.into_iter()))
}

fn adopt(state: State, files: Files) -> Result<(), OpenError> {
    let backup = files.0.values().find_map(|text| serde_json::from_str::<Backup>(text).ok());
    if let Some(backup) = backup {
        backup.restore()?;
        // The open page may have a new draft.
        state.navigate(&state.address());
        state.announce("Your drafts and progress have been imported.");
        return Ok(());
    }
    let files = if files.is_lesson() { files } else { wrap_in_lesson(&files)? };
    let address = address_for(&files)?;
    // Files that the browser refuses still last as long as the tab, so they open all the same.
    let saved = storage::save(Kind::Files, &address, &files);
    state.visit(&address);
    Ok(saved?)
}

/// Takes the experiment among loose files, or else the first source with the headers beside it.
fn wrap_in_lesson(files: &Files) -> Result<Files, OpenError> {
    let is_experiment = |name: &str| name.ends_with(".json") && !name.ends_with(".expected.json");
    if let Some(name) = files.0.keys().find(|name| is_experiment(name)) {
        return match files.experiment(name) {
            Ok(experiment) => Ok(lesson_round(name, &experiment)),
            Err(course::Error::NoFile { name }) => Err(OpenError::MissingKernel { name }),
            Err(error) => Err(error.into()),
        };
    }
    let is_header = |name: &str| [".h", ".cuh", ".hpp"].iter().any(|ending| name.ends_with(ending));
    let first_source = files.0.iter().find(|(name, _)| !is_header(name));
    let (name, source) =
        first_source.or(files.0.first_key_value()).ok_or(OpenError::Unrecognised)?;
    let language =
        Language::of_source(source).or(Language::of_file(name)).ok_or(OpenError::Unrecognised)?;
    let mut experiment = Experiment::new(language, source);
    let headers = files.0.iter().filter(|(other, _)| *other != name && is_header(other));
    experiment.files = headers.map(|(name, text)| (name.clone(), text.clone())).collect();
    Ok(lesson_round(name, &experiment))
}

/// A lesson without text, which offers every control.
fn lesson_round(title: &str, experiment: &Experiment) -> Files {
    let title = title.replace('\n', " ");
    let header = format!(
        "---\n\
         title: {title}\n\
         experiments: own.json\n\
         controls: fills, launch, picture, debugger\n\
         ---\n"
    );
    Files(BTreeMap::from([
        ("lesson.md".to_owned(), header),
        ("own.json".to_owned(), serde_json::json!(experiment).to_string()),
    ]))
}

/// The same files always get the same address, and so find their draft again.
fn address_for(files: &Files) -> Result<String, course::Error> {
    const MOST_CHARACTERS: usize = 40;
    let title = Lesson::read("", files.clone())?.title;
    let mut slug = String::new();
    for character in title.chars().take(MOST_CHARACTERS) {
        let is_plain = character.is_ascii_alphanumeric();
        slug.push(if is_plain { character.to_ascii_lowercase() } else { '-' });
    }
    let hash = FxBuildHasher.hash_one(&files.0) as u32;
    Ok(format!("{OWN}{slug}-{hash:08x}"))
}
