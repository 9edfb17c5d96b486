//! The contents page and the glossary.

use super::route::GLOSSARY;
use super::storage::{self, Kind};
use course::Entry;
use leptos::prelude::*;
use protocol::markup::{clipped, put, text};
use std::collections::BTreeSet;

const FEATURED_TITLE: &str = "Five popular answers that are partly wrong";

#[component]
pub fn Glossary() -> impl IntoView {
    view! { <main class="reading prose" tabindex="0" inner_html=course::glossary() /> }
}

#[component]
pub fn Contents() -> impl IntoView {
    let course = Course { entries: course::contents(), done: storage::addresses(Kind::Done) };
    let progress = course.progress();
    let search = RwSignal::new(String::new());
    let on_search = move |event| search.set(event_target_value(&event).to_lowercase());
    let cards = move || course.cards(&search.get());
    view! {
        <main class="reading">
            <div class="opening">
                <p>
                    "From what a lane is to a tuned reduction, five minutes at a time. "
                    {progress}
                    " The "
                    <a href=GLOSSARY>"glossary"</a>
                    " lines up the five languages' words."
                </p>
                <input
                    type="search"
                    aria-label="Search the course"
                    placeholder="Search"
                    on:input=on_search
                />
            </div>
            <div class="chapters" inner_html=cards />
        </main>
    }
}

struct Course {
    entries: Vec<Entry>,
    /// The addresses of those that the learner has finished.
    done: Vec<String>,
}

impl Course {
    fn is_done(&self, entry: &Entry) -> bool {
        self.done.contains(&entry.address)
    }

    fn progress(&self) -> String {
        let (exercises, lessons): (Vec<&Entry>, Vec<&Entry>) =
            self.entries.iter().partition(|entry| entry.is_exercise);
        let read = self.tally(&lessons);
        let passed = self.tally(&exercises);
        format!("You have read {read} lessons, and passed {passed} exercises.")
    }

    fn tally(&self, entries: &[&Entry]) -> String {
        let done = entries.iter().filter(|entry| self.is_done(entry)).count();
        format!("{done} of {}", entries.len())
    }

    /// A card for each chapter, as HTML. `search` is in lower case.
    fn cards(&self, search: &str) -> String {
        let mut html = String::new();
        if search.is_empty() {
            let featured: Vec<&Entry> =
                self.entries.iter().filter(|entry| entry.is_featured).collect();
            self.put_entries(&mut html, FEATURED_TITLE, &featured);
        }
        let found: Vec<&Entry> =
            self.entries.iter().filter(|entry| mentions(entry, search)).collect();
        for chapter in found.chunk_by(|left, right| left.chapter == right.chapter) {
            self.put_entries(&mut html, chapter[0].chapter, chapter);
        }
        if found.is_empty() {
            put!(html, r#"<p class="empty">No lesson or exercise mentions that.</p>"#);
        }
        if search.is_empty() {
            put_own_work(&mut html);
        }
        html
    }

    fn put_entries(&self, html: &mut String, title: &str, entries: &[&Entry]) {
        if entries.is_empty() {
            return;
        }
        let mut items = String::new();
        for entry in entries {
            let kind = if entry.is_exercise { "<small>Exercise</small> " } else { "" };
            let tick =
                if self.is_done(entry) { r#"<span class="good">✓ done</span>"# } else { "" };
            let address = &entry.address;
            let title = text(entry.title);
            put!(items, r#"<li><a href="{address}"><span>{kind}{title}</span> {tick}</a></li>"#);
        }
        put_card(html, title, &items);
    }
}

fn mentions(entry: &Entry, search: &str) -> bool {
    search.split_whitespace().all(|word| {
        entry.text.to_lowercase().contains(word) || entry.chapter.to_lowercase().contains(word)
    })
}

fn put_own_work(html: &mut String) {
    const MOST_CHARACTERS: usize = 36;
    let mut addresses = BTreeSet::new();
    addresses.extend(storage::addresses(Kind::Files));
    addresses.extend(storage::addresses(Kind::Draft));
    if addresses.is_empty() {
        return;
    }
    let mut items = String::new();
    for address in &addresses {
        // An imported backup may hold any key, and only a fragment is safe to link to.
        if let Some(path) = address.strip_prefix("#/") {
            let label = clipped(path, MOST_CHARACTERS);
            put!(items, r#"<li><a href="{}">{}</a></li>"#, text(address), text(&label));
        }
    }
    put_card(html, "Your drafts and files", &items);
}

fn put_card(html: &mut String, title: &str, items: &str) {
    put!(html, r#"<section class="card"><h2>{title}</h2><ul>{items}</ul></section>"#);
}
