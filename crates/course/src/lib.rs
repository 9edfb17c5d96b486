//! The course: lessons and exercises as Markdown beside real kernel files. docs/teaching.md gives the format.

mod exercise;
mod lesson;
mod markdown;
mod script;

pub use lesson::{Control, Files, Lesson, Variant};
pub use markdown::{Section, to_html};
pub use script::Script;

use include_dir::{Dir, include_dir};
use protocol::{Exercise, Fact};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../lessons");
pub const PLAYGROUND: &str = "#/playground";
pub const OPENING: &str = "#/lesson/tree-sum";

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

fn text(path: &str) -> Option<&'static str> {
    FILES.get_file(path)?.contents_utf8()
}

fn folder(address: &str) -> Option<&'static Dir<'static>> {
    let (kind, name) =
        address.strip_prefix("#/")?.split_once('/').unwrap_or(("lesson", "playground"));
    FILES
        .get_dir(if kind == "exercise" { format!("exercises/{name}") } else { name.to_owned() })
        .filter(|_| kind == "exercise" || kind == "lesson")
}

/// Every lesson and exercise, in the order of `lessons/contents.md`.
pub fn contents() -> Vec<Entry> {
    let mut chapter = "";
    let entry = |line: &'static str| {
        chapter = line.strip_prefix("## ").unwrap_or(chapter);
        let path = line.strip_prefix("- ")?.trim_matches('*');
        let (is_exercise, name) =
            path.strip_prefix("exercises/").map_or((false, path), |name| (true, name));
        let kind = if is_exercise { "exercise" } else { "lesson" };
        let text = text(&format!("{path}/{kind}.md"))?;
        let title = text.lines().find_map(|line| line.strip_prefix("title:"))?.trim();
        Some(Entry {
            address: format!("#/{kind}/{name}"),
            chapter,
            title,
            is_featured: line.ends_with('*'),
            is_exercise,
            text,
        })
    };
    text("contents.md").unwrap_or_default().lines().filter_map(entry).collect()
}

pub fn glossary() -> String {
    to_html(text("glossary.md").unwrap_or_default())
}

/// The built-in lesson or exercise at `address`, or the playground.
pub fn built_in(address: &str) -> Result<Lesson, String> {
    let folder =
        folder(address).filter(|_| address == PLAYGROUND || address.matches('/').count() == 2);
    let files = folder.ok_or(format!("There is no page at `{address}`."))?.files();
    Lesson::read(
        address,
        Files::new(files.filter_map(|file| {
            Some((file.path().file_name()?.to_str()?.to_owned(), file.contents_utf8()?.to_owned()))
        })),
    )
}
