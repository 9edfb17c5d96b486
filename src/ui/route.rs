//! From an address to what the page shows.

use super::state::State;
use super::storage::{self, Kind};
use course::{self, Lesson, OPENING, PLAYGROUND, Variant};
use leptos::prelude::*;
use protocol::link::{self, Link};
use protocol::{Pane, Summary, View, Viewing};

pub const CONTENTS: &str = "#/contents";
pub const GLOSSARY: &str = "#/glossary";
pub const OWN: &str = "#/own/";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Screen {
    #[default]
    Lab,
    Contents,
    Glossary,
}

/// The lesson at an address, and which of its variants.
fn find(address: &str) -> Result<(Lesson, usize), String> {
    let at = |address: &str| match storage::load(Kind::Files, address) {
        Some(files) => Lesson::read(address, files),
        None => course::built_in(address),
    };
    at(address).map(|lesson| (lesson, 0)).or_else(|reason| {
        let (lesson, name) = address
            .rsplit_once('/')
            .and_then(|(outer, name)| Some((at(outer).ok()?, name)))
            .ok_or(&reason)?;
        lesson
            .variants
            .iter()
            .position(|variant| variant.name == name)
            .map(|index| (lesson, index))
            .ok_or(reason)
    })
}

fn shared(address: &str, link: &Link) -> Result<(Lesson, usize), String> {
    let variants = vec![Variant { experiment: link.experiment.clone(), ..Variant::default() }];
    Ok((
        Lesson {
            address: address.into(),
            title: "Shared kernel".into(),
            variants,
            ..course::built_in(PLAYGROUND)?
        },
        0,
    ))
}

impl State {
    /// The address of a variant of the open lesson. Its draft is kept under it.
    pub fn address_of(self, variant: usize) -> String {
        self.lesson.with_untracked(|it| {
            if variant == 0 {
                it.address.clone()
            } else {
                format!("{}/{}", it.address, it.variants[variant].name)
            }
        })
    }

    pub fn address(self) -> String {
        self.address_of(self.variant.get_untracked())
    }

    /// Opens `address` now, and adds it to the browser's history.
    pub fn visit(self, address: &str) {
        _ = window()
            .history()
            .map(|history| history.push_state_with_url(&Default::default(), "", Some(address)));
        self.navigate(address);
    }

    /// Opens the page at `fragment`, with the learner's draft of it if there is one.
    pub fn navigate(self, fragment: &str) {
        let address = Some(fragment.trim_end_matches('/'))
            .filter(|address| address.len() > 1)
            .unwrap_or(OPENING);
        self.screen.set(if address == CONTENTS {
            Screen::Contents
        } else if address == GLOSSARY {
            Screen::Glossary
        } else {
            Screen::Lab
        });
        let link = address.starts_with(link::PREFIX).then(|| Link::read(address)).transpose();
        let found = link
            .clone()
            .and_then(|link| link.map_or_else(|| find(address), |link| shared(address, &link)));
        self.notice.set(
            found
                .clone()
                .err()
                .filter(|_| self.screen.get_untracked() == Screen::Lab)
                .unwrap_or_default(),
        );
        let is_first = self.lesson.with_untracked(|lesson| lesson.variants.is_empty());
        let Some((lesson, variant)) =
            found.ok().or_else(|| find(OPENING).ok().filter(|_| is_first))
        else {
            return;
        };
        let link = link.ok().flatten().unwrap_or_default();
        if self.lesson.with_untracked(|old| old.address != lesson.address) {
            self.section.set(0);
            self.answers.set(vec![]);
            let offered = self
                .embedded
                .get_untracked()
                .filter(|views| !views.is_empty())
                .unwrap_or(lesson.views.clone());
            self.show_views(if link.views.is_empty() { &offered[..1] } else { &link.views });
        }
        let original = lesson.variants[variant].experiment.clone();
        self.variant.set(0);
        self.lesson.set(lesson);
        self.variant.set(variant);
        let draft = storage::load(Kind::Draft, &self.address());
        if draft.is_some() && address.starts_with(link::PREFIX) {
            self.notice
                .set("This is the link's kernel as you last changed it. Reset shows it as it was shared.".into());
        }
        self.experiment.set(draft.unwrap_or(original));
        self.undo.set(storage::load(Kind::Undo, &self.address()));
        self.stops.set(storage::load(Kind::Stops, &self.address()).unwrap_or(link.stops));
        self.interface.set(None);
        self.summary.set(Summary::default());
        self.is_current.set(false);
        let viewing = Viewing { pinned: self.viewing.get_untracked().pinned, ..Viewing::opening() };
        self.viewing.set(link.viewing.unwrap_or(viewing));
        self.revision.update(|revision| *revision += 1);
    }

    pub fn show_views(self, views: &[View]) {
        self.panes.update(|panes| {
            *panes = views
                .iter()
                .take(2)
                .map(|&view| Pane { view, scroll: [0.0; 2], ..panes[0] })
                .collect()
        });
    }
}
