//! The contents page and the glossary.

use super::route::{GLOSSARY, Screen};
use super::state::State;
use super::storage::{self, Kind};
use course::{self, Entry};
use leptos::prelude::*;
use protocol::markup::{class_if, put, text};

pub fn page(state: State) -> AnyView {
    if state.screen.get() == Screen::Glossary {
        return view! { <main class="reading prose" tabindex="0" inner_html=course::glossary() /> }
            .into_any();
    }
    let (search, entries, done) =
        (RwSignal::new(String::new()), course::contents(), storage::addresses(Kind::Done));
    let tally = |is_exercise: bool| {
        let all = || entries.iter().filter(|entry| entry.is_exercise == is_exercise);
        format!(
            "{} of {}",
            all().filter(|entry| done.contains(&entry.address)).count(),
            all().count()
        )
    };
    let progress =
        format!("You have read {} lessons, and passed {} exercises.", tally(false), tally(true));
    view! {
        <main class="reading">
            <div class="opening">
                <p>"From what a lane is to a tuned reduction, five minutes at a time. " {progress} " The " <a href=GLOSSARY>"glossary"</a> " lines up the five languages' words."</p>
                <input type="search" aria-label="Search the course" placeholder="Search" on:input=move |event| search.set(event_target_value(&event).to_lowercase()) />
            </div>
            <div class="chapters" inner_html=move || chapters(&entries, &done, &search.get()) />
        </main>
    }
    .into_any()
}

fn chapters(entries: &[Entry], done: &[String], search: &str) -> String {
    let is_found = |entry: &&Entry| {
        search.split_whitespace().all(|word| {
            entry.text.to_lowercase().contains(word) || entry.chapter.to_lowercase().contains(word)
        })
    };
    let (found, mut html): (Vec<&Entry>, _) =
        (entries.iter().filter(is_found).collect(), String::new());
    let featured: Vec<&Entry> =
        found.iter().copied().filter(|entry| entry.is_featured && search.is_empty()).collect();
    let groups =
        found.chunk_by(|a, b| a.chapter == b.chapter).map(|group| (group[0].chapter, group));
    for (title, group) in [("Five popular answers that are partly wrong", &featured[..])]
        .into_iter()
        .chain(groups)
        .filter(|(_, group)| !group.is_empty())
    {
        put!(html, r#"<section class="card"><h2>{title}</h2><ul>"#);
        for entry in group {
            let (tick, kind) = (
                class_if(done.contains(&entry.address), r#"<span class="good">✓ done</span>"#),
                class_if(entry.is_exercise, "<small>Exercise</small> "),
            );
            put!(
                html,
                r#"<li><a href="{}"><span>{kind}{}</span> {tick}</a></li>"#,
                entry.address,
                text(entry.title)
            );
        }
        put!(html, "</ul></section>");
    }
    if found.is_empty() {
        put!(html, r#"<p class="empty">No lesson or exercise mentions that.</p>"#);
    }
    let mut own = [storage::addresses(Kind::Files), storage::addresses(Kind::Draft)].concat();
    own.sort();
    own.dedup();
    if search.is_empty() && !own.is_empty() {
        put!(html, r#"<section class="card"><h2>Your drafts and files</h2><ul>"#);
        for address in own.iter().filter(|address| address.starts_with("#/")) {
            put!(
                html,
                r#"<li><a href="{}">{}</a></li>"#,
                text(address),
                text(&protocol::markup::clipped(&address[2..], 36))
            );
        }
        put!(html, "</ul></section>");
    }
    html
}
