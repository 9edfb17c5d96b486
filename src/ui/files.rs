//! Opening and saving files: kernels, experiments, lessons, and all of the learner's work.

use super::export::download;
use super::route::OWN;
use super::state::{NOT_SAVED, State};
use super::storage::{self, Backup, Kind};
use base::limits;
use course::{Files, Lesson};
use experiment::{Experiment, Language};
use leptos::prelude::*;
use std::hash::BuildHasher;

pub fn menu(state: State) -> AnyView {
    let (menu, chooser) =
        (NodeRef::<leptos::html::Details>::new(), NodeRef::<leptos::html::Input>::new());
    let item = move |label: &'static str, act: Box<dyn Fn()>| {
        let press = move |_| {
            _ = menu.get().map(|menu| menu.remove_attribute("open"));
            act();
        };
        view! { <button on:click=press>{label}</button> }
    };
    let save = |name: &str, text: &str| {
        download(
            name,
            &format!("data:text/plain;charset=utf-8,{}", js_sys::encode_uri_component(text)),
        )
    };
    let chosen = move |event| {
        let input = event_target::<web_sys::HtmlInputElement>(&event);
        open(state, input.files());
        input.set_value("");
    };
    view! {
        <details class="menu" node_ref=menu>
            <summary>"File ▾"</summary>
            <div>
                {item("Open or import…", Box::new(move || chooser.get().into_iter().for_each(|input| input.click())))}
                {item("Save the kernel", Box::new(move || state.experiment.with(|it| save(&format!("kernel.{}", it.language.extension()), it.text()))))}
                {item("Save the experiment", Box::new(move || save("experiment.json", &format!("{:#}\n", serde_json::json!(state.experiment.get())))))}
                {item("Export all drafts and progress", Box::new(move || save("lanelab-work.json", &serde_json::json!(Backup::take()).to_string())))}
            </div>
        </details>
        <input type="file" multiple hidden aria-label="Files to open" node_ref=chooser on:change=chosen />
    }
    .into_any()
}

pub fn accept_drops(state: State) {
    let has_files = |event: &web_sys::DragEvent| {
        event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0))
    };
    window_event_listener(leptos::ev::dragover, move |event| {
        if has_files(&event) {
            event.prevent_default();
        }
    });
    window_event_listener(leptos::ev::drop, move |event| {
        if has_files(&event) {
            event.prevent_default();
            open(state, event.data_transfer().and_then(|data| data.files()));
        }
    });
}

fn open(state: State, list: Option<web_sys::FileList>) {
    let chosen: Vec<web_sys::File> = list
        .iter()
        .flat_map(|list| (0..list.length()).filter_map(|index| list.get(index)))
        .collect();
    leptos::task::spawn_local(async move {
        let mut texts = vec![];
        for file in &chosen {
            match file.size() <= limits::LINK_BYTES as f64 {
                true if let Ok(text) = file.text().await => {
                    texts.push((file.name(), text.as_string().unwrap_or_default()))
                }
                _ => {
                    return state.notice.set(format!(
                        "`{}` cannot be read, or is larger than {} MiB.",
                        file.name(),
                        limits::LINK_BYTES >> 20
                    ));
                }
            }
        }
        (!texts.is_empty()).then(|| {
            adopt(state, Files::new(texts.into_iter())).map_err(|reason| state.notice.set(reason))
        });
    });
}

/// What is opened gets an address of its own, so that it replaces no draft.
pub fn adopt(state: State, mut files: Files) -> Result<(), String> {
    if let Some(backup) =
        files.0.values().find_map(|text| serde_json::from_str::<Backup>(text).ok())
    {
        backup.restore()?;
        state.navigate(&state.address());
        state.notice.set("Your drafts and progress have been imported.".into());
        return Ok(());
    }
    if !files.0.contains_key("lesson.md") && !files.0.contains_key("exercise.md") {
        let experiment = files
            .0
            .keys()
            .find(|name| name.ends_with(".json") && !name.ends_with(".expected.json"));
        let (name, experiment) = match (experiment, files.0.first_key_value()) {
            (Some(name), _) => (
                name,
                files.experiment(name).map_err(|reason| {
                    reason.replace(
                        "There is no file",
                        "Open the experiment together with its kernel,",
                    )
                })?,
            ),
            (None, Some((name, text)))
                if let Some(language) = Language::of_source(text).or(Language::of_file(name)) =>
            {
                (name, Experiment::new(language, text))
            }
            _ => {
                return Err(
                    "This is not a kernel, an experiment or a lesson that Lanelab can open.".into(),
                );
            }
        };
        let lesson = format!(
            "---\ntitle: {}\nexperiments: own.json\ncontrols: fills, launch, picture, debugger\n---\n",
            name.replace('\n', " ")
        );
        files = Files(
            [
                ("lesson.md".into(), lesson),
                ("own.json".into(), serde_json::json!(experiment).to_string()),
            ]
            .into(),
        );
    }
    let title: String = Lesson::read("", files.clone())?
        .title
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' })
        .take(40)
        .collect();
    let address =
        format!("{OWN}{title}-{:08x}", rustc_hash::FxBuildHasher.hash_one(&files.0) as u32);
    let is_kept = storage::save(Kind::Files, &address, Some(&files));
    state.visit(&address);
    if is_kept { Ok(()) } else { Err(NOT_SAVED.into()) }
}
