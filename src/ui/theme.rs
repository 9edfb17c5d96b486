//! Light or dark. The style sheets follow the system, unless the root element has a `data-theme`.

use super::storage::{self, Kind};
use leptos::prelude::{document, window};
use serde::{Deserialize, Serialize};

const ATTRIBUTE: &str = "data-theme";
/// The theme belongs to no one page.
const ADDRESS: &str = "";

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    Light,
    Dark,
}

impl Theme {
    pub fn current() -> Theme {
        let chosen = document().document_element().and_then(|root| root.get_attribute(ATTRIBUTE));
        let is_dark = match chosen {
            Some(name) => name == Theme::Dark.name(),
            None => system_is_dark(),
        };
        if is_dark { Theme::Dark } else { Theme::Light }
    }

    pub fn name(self) -> &'static str {
        match self {
            Theme::Light => "light",
            Theme::Dark => "dark",
        }
    }

    fn apply(self) {
        if let Some(root) = document().document_element() {
            _ = root.set_attribute(ATTRIBUTE, self.name());
        }
    }
}

/// Applies the theme that was chosen on an earlier visit.
pub fn restore() {
    if let Some(theme) = storage::load::<Theme>(Kind::Theme, ADDRESS) {
        theme.apply();
    }
}

pub fn switch() {
    let other = match Theme::current() {
        Theme::Light => Theme::Dark,
        Theme::Dark => Theme::Light,
    };
    other.apply();
    _ = storage::save(Kind::Theme, ADDRESS, &other);
}

fn system_is_dark() -> bool {
    let query = window().match_media("(prefers-color-scheme: dark)").ok().flatten();
    query.is_some_and(|query| query.matches())
}
