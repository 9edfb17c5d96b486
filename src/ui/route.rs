//! From an address to what the page shows.
//!
//! An address is the fragment of the page's URL: a lesson's, which may end in `/VARIANT`; a shared
//! link, which holds a whole experiment; or one of the constants here.

use super::state::State;
use super::storage::{self, Kind};
use course::{Lesson, OPENING, PLAYGROUND, Variant};
use leptos::prelude::*;
use protocol::link::{self, Link, LinkError};
use protocol::{Summary, View, Viewing};
use wasm_bindgen::JsValue;

pub const CONTENTS: &str = "#/contents";
pub const GLOSSARY: &str = "#/glossary";
/// What the address of anything opened from the learner's own files starts with.
pub const OWN: &str = "#/own/";

const LINK_HAS_DRAFT: &str =
    "This is the link's kernel as you last changed it. Reset shows it as it was shared.";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Screen {
    #[default]
    Lab,
    Contents,
    Glossary,
}

impl State {
    /// The address of a variant of the open lesson. Its draft is kept under it.
    pub fn address_of(self, variant: usize) -> String {
        let lesson = self.lesson.read_untracked();
        if variant == 0 {
            lesson.address.clone()
        } else {
            format!("{}/{}", lesson.address, lesson.variants[variant].name)
        }
    }

    pub fn address(self) -> String {
        self.address_of(self.variant.get_untracked())
    }

    /// Opens `address` now, and adds it to the browser's history.
    pub fn visit(self, address: &str) {
        if let Ok(history) = window().history() {
            _ = history.push_state_with_url(&JsValue::UNDEFINED, "", Some(address));
        }
        self.navigate(address);
    }

    /// Opens the page at `fragment`, with the learner's draft of it if there is one.
    pub fn navigate(self, fragment: &str) {
        let fragment = fragment.trim_end_matches('/');
        let address = if fragment.len() > "#".len() { fragment } else { OPENING };
        let screen = match address {
            CONTENTS => Screen::Contents,
            GLOSSARY => Screen::Glossary,
            _ => Screen::Lab,
        };
        self.screen.set(screen);
        self.notice.set(None);
        match Destination::at(address) {
            Ok(destination) => self.arrive(destination),
            Err(error) => {
                if screen == Screen::Lab {
                    self.announce(error);
                }
                // The lab stays as it is, unless it has had no lesson yet.
                let is_empty = self.lesson.with_untracked(|lesson| lesson.variants.is_empty());
                if is_empty && let Ok(opening) = Destination::at(OPENING) {
                    self.arrive(opening);
                }
            }
        }
    }

    fn arrive(self, destination: Destination) {
        let Destination { lesson, variant, link } = destination;
        let is_other_lesson = self.lesson.with_untracked(|open| open.address != lesson.address);
        if is_other_lesson {
            self.section.set(0);
            self.answers.set(Vec::new());
            if link.views.is_empty() {
                self.show_views(&[self.first_view(&lesson)]);
            } else {
                self.show_views(&link.views);
            }
        }

        let original = lesson.variants[variant].experiment.clone();
        // The variant must never be one that the lesson lacks, and every lesson has a first.
        self.variant.set(0);
        self.lesson.set(lesson);
        self.variant.set(variant);

        let address = self.address();
        let draft = storage::load(Kind::Draft, &address);
        if draft.is_some() && address.starts_with(link::PREFIX) {
            self.announce(LINK_HAS_DRAFT);
        }
        self.experiment.set(draft.unwrap_or(original));
        self.undo.set(storage::load(Kind::Undo, &address));
        self.stops.set(storage::load(Kind::Stops, &address).unwrap_or(link.stops));

        self.interface.set(None);
        self.summary.set(Summary::default());
        self.is_current.set(false);
        // A run is pinned in order to compare it with another, which may be on another page.
        let pinned = self.viewing.get_untracked().pinned;
        self.viewing.set(link.viewing.unwrap_or(Viewing { pinned, ..Viewing::opening() }));
        self.count_revision();
    }

    /// An embedding page's choice comes before the lesson's.
    fn first_view(self, lesson: &Lesson) -> View {
        match self.embedded.get_untracked().as_deref() {
            Some([first, ..]) => *first,
            _ => lesson.views[0],
        }
    }
}

/// What an address leads to in the lab.
struct Destination {
    lesson: Lesson,
    variant: usize,
    /// Empty unless the address is a shared link.
    link: Link,
}

#[derive(Debug, thiserror::Error)]
enum AddressError {
    #[error(transparent)]
    Link(#[from] LinkError),
    #[error(transparent)]
    Lesson(#[from] course::Error),
}

impl Destination {
    fn at(address: &str) -> Result<Destination, AddressError> {
        if address.starts_with(link::PREFIX) {
            return Destination::shared(address);
        }
        match lesson_at(address) {
            Ok(lesson) => Ok(Destination { lesson, variant: 0, link: Link::default() }),
            Err(error) => Destination::variant_at(address).ok_or(error.into()),
        }
    }

    fn variant_at(address: &str) -> Option<Destination> {
        let (lesson_address, name) = address.rsplit_once('/')?;
        let lesson = lesson_at(lesson_address).ok()?;
        let variant = lesson.variant_named(name)?;
        Some(Destination { lesson, variant, link: Link::default() })
    }

    /// A link opens as the playground would, with the link's experiment as its only variant.
    fn shared(address: &str) -> Result<Destination, AddressError> {
        let link = Link::read(address)?;
        let lesson = Lesson {
            address: address.to_owned(),
            title: "Shared kernel".to_owned(),
            variants: vec![Variant { experiment: link.experiment.clone(), ..Variant::default() }],
            ..course::built_in(PLAYGROUND)?
        };
        Ok(Destination { lesson, variant: 0, link })
    }
}

fn lesson_at(address: &str) -> Result<Lesson, course::Error> {
    match storage::load(Kind::Files, address) {
        Some(files) => Lesson::read(address, files),
        None => course::built_in(address),
    }
}
