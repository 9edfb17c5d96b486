//! The built-in lessons and exercises, which are embedded from `lessons/`, and their addresses.

use crate::{Error, Files, Lesson, to_html};
use include_dir::{Dir, include_dir};

pub const PLAYGROUND: &str = "#/playground";
/// The page that a visitor without an address sees.
pub const OPENING: &str = "#/lesson/tree-sum";

static LESSONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../lessons");

/// A line of the contents.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// Such as `#/lesson/tree-sum` or `#/exercise/workgroup-sum`.
    pub address: String,
    pub chapter: &'static str,
    pub title: &'static str,
    pub is_featured: bool,
    pub is_exercise: bool,
    /// Its Markdown, for searching.
    pub text: &'static str,
}

/// Every lesson and exercise, in the order of `lessons/contents.md`.
pub fn contents() -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut chapter = "";
    for line in embedded_text("contents.md").unwrap_or_default().lines() {
        if let Some(heading) = line.strip_prefix("## ") {
            chapter = heading;
        } else if let Some(item) = line.strip_prefix("- ")
            && let Some(entry) = read_entry(item, chapter)
        {
            entries.push(entry);
        }
    }
    entries
}

/// `item` is a folder of `lessons/`, between asterisks if it is featured.
fn read_entry(item: &str, chapter: &'static str) -> Option<Entry> {
    let folder = item.trim_matches('*');
    let exercise_name = folder.strip_prefix("exercises/");
    let is_exercise = exercise_name.is_some();
    let kind = if is_exercise { "exercise" } else { "lesson" };
    let name = exercise_name.unwrap_or(folder);
    let text = embedded_text(&format!("{folder}/{kind}.md"))?;
    let title = text.lines().find_map(|line| line.strip_prefix("title:"))?;
    Some(Entry {
        address: format!("#/{kind}/{name}"),
        chapter,
        title: title.trim(),
        is_featured: item.ends_with('*'),
        is_exercise,
        text,
    })
}

/// The glossary as HTML.
pub fn glossary() -> String {
    to_html(embedded_text("glossary.md").unwrap_or_default())
}

/// The built-in lesson or exercise at `address`, or the playground.
pub fn built_in(address: &str) -> Result<Lesson, Error> {
    let Some(folder) = folder_at(address) else {
        return Err(Error::NoPage { address: address.to_owned() });
    };
    let texts = folder.files().filter_map(|file| {
        let name = file.path().file_name()?.to_str()?;
        Some((name.to_owned(), file.contents_utf8()?.to_owned()))
    });
    Lesson::read(address, Files::new(texts))
}

fn folder_at(address: &str) -> Option<&'static Dir<'static>> {
    let segments: Vec<&str> = address.split('/').collect();
    match segments[..] {
        ["#", "playground"] => LESSONS.get_dir("playground"),
        ["#", "lesson", name] => LESSONS.get_dir(name),
        ["#", "exercise", name] => LESSONS.get_dir(format!("exercises/{name}")),
        _ => None,
    }
}

/// The file at `path` within `lessons/`.
pub(crate) fn embedded_text(path: &str) -> Option<&'static str> {
    LESSONS.get_file(path)?.contents_utf8()
}
