//! Lessons: Markdown beside real experiment and kernel files, built into the page. docs/lessons.md gives the format.

use crate::experiment::Experiment;
use crate::view::View;
use include_dir::{Dir, include_dir};
use pulldown_cmark::{Event, Parser};
use serde::Deserialize;
use serde::de::DeserializeOwned;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/lessons");
const PLAYGROUND: &str = "#/playground";
const OPENING: &str = "tree-sum";

/// Groups of controls that a lesson may keep behind "More".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Control {
    /// Filling, pasting and the radix.
    Fills,
    /// Lengths, output buffers, the launch, the width and the schedule.
    Launch,
    /// Zoom, two views at a time, indices and export.
    Picture,
    /// Stepping over calls and running to a line.
    Debugger,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lesson {
    /// The fragment that opens it.
    pub address: String,
    pub title: String,
    pub chapter: String,
    pub html: String,
    pub experiment: Experiment,
    pub views: Vec<View>,
    pub controls: Vec<Control>,
}

fn file(name: &str) -> Result<&'static str, String> {
    FILES
        .get_file(name)
        .and_then(|file| file.contents_utf8())
        .ok_or(format!("There is no file `{name}` among the lessons."))
}

fn experiment(name: &str) -> Result<Experiment, String> {
    let mut experiment = Experiment::from_json(file(name)?)?;
    if let Some(kernel) = experiment.kernel.take() {
        experiment.source = Some(file(&kernel)?.replace("\r\n", "\n"));
    }
    Ok(experiment)
}

fn names<T: DeserializeOwned>(list: &str) -> Result<Vec<T>, String> {
    let names = list.split(',').map(str::trim).filter(|name| !name.is_empty());
    names.map(|name| serde_json::from_value(name.into()).map_err(|error| error.to_string())).collect()
}

impl Lesson {
    fn read(name: &str) -> Result<Lesson, String> {
        let text = file(&format!("{name}.md"))?;
        let (header, body) = text
            .trim_start_matches("---")
            .split_once("\n---")
            .ok_or("A lesson starts with fields between two `---` lines.")?;
        let optional =
            |key: &str| header.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':')).map(str::trim);
        let field = |key: &str| optional(key).ok_or(format!("The lesson `{name}` has no `{key}`."));
        let events = Parser::new(body).map(|event| match event {
            Event::Html(raw) | Event::InlineHtml(raw) => Event::Text(raw),
            other => other,
        });
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, events);
        Ok(Lesson {
            address: format!("#/lesson/{name}"),
            title: field("title")?.to_owned(),
            chapter: field("chapter")?.to_owned(),
            html,
            experiment: experiment(field("experiment")?)?,
            views: names(field("views")?)?,
            controls: names(optional("controls").unwrap_or_default())?,
        })
    }

    pub fn playground() -> Result<Lesson, String> {
        Ok(Lesson {
            address: PLAYGROUND.into(),
            title: "Playground".into(),
            chapter: String::new(),
            html: String::new(),
            experiment: experiment("playground.json")?,
            views: View::TABS.into(),
            controls: vec![Control::Fills, Control::Launch, Control::Picture, Control::Debugger],
        })
    }

    /// The lesson that an address's fragment names.
    pub fn at(fragment: &str) -> Result<Lesson, String> {
        match (fragment.trim_end_matches('/'), fragment.strip_prefix("#/lesson/")) {
            ("" | "#", _) => Lesson::read(OPENING),
            (PLAYGROUND, _) => Lesson::playground(),
            (_, Some(name)) if FILES.contains(format!("{name}.md")) => Lesson::read(name),
            _ => Err(format!("There is no page at `{fragment}`.")),
        }
    }

    pub fn all() -> Result<Vec<Lesson>, String> {
        FILES.files().filter_map(|file| file.path().to_str()?.strip_suffix(".md")).map(Lesson::read).collect()
    }
}
