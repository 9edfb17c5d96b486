//! Reads a lesson or an exercise from its files.

use super::{Exercise, Fact, Section, markdown};
use base::words;
use experiment::{Experiment, Language};
use protocol::View;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const FIELDS: [&str; 10] = [
    "title",
    "experiments",
    "views",
    "controls",
    "expect",
    "sizes",
    "random",
    "budget",
    "unordered",
    "widths",
];

/// The texts of a folder, by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Files(pub BTreeMap<String, String>);

impl Files {
    pub fn new(files: impl Iterator<Item = (String, String)>) -> Files {
        Files(
            files
                .map(|(name, text)| {
                    (name, text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
                })
                .collect(),
        )
    }

    /// `../name/file` is a file of a built-in lesson.
    pub fn get(&self, name: &str) -> Result<&str, String> {
        let tuned = (name == "../../shaders/reduce.wgsl")
            .then_some(include_str!("../../../shaders/reduce.wgsl"));
        let built_in = tuned.or(name.strip_prefix("../").and_then(super::text));
        self.0
            .get(name)
            .map(String::as_str)
            .or(built_in)
            .ok_or(format!("There is no file `{name}`."))
    }

    /// With its kernel's text.
    pub fn experiment(&self, name: &str) -> Result<Experiment, String> {
        let mut experiment =
            Experiment::from_json(self.get(name)?).map_err(|reason| format!("{name}: {reason}"))?;
        if let Some(kernel) = experiment.kernel.take() {
            experiment.source = Some(
                self.get(&format!("{}{kernel}", &name[..name.rfind('/').map_or(0, |at| at + 1)]))?
                    .to_owned(),
            );
        }
        Ok(experiment)
    }

    pub fn fact(&self, text: &str) -> Result<Fact, String> {
        let (query, file) =
            text.rsplit_once(" in ").filter(|(_, file)| file.trim().ends_with(".json")).unzip();
        Ok(Fact {
            query: query.unwrap_or(text).trim().into(),
            about: file.map(|file| self.experiment(file.trim())).transpose()?,
        })
    }

    /// The kernels whose names start with `stem`.
    pub fn kernels<'a>(
        &'a self,
        stem: &'a str,
    ) -> impl Iterator<Item = (&'a str, Language, &'a str)> {
        self.0
            .iter()
            .filter(move |(name, _)| name.starts_with(stem))
            .filter_map(|(name, text)| Some((&**name, Language::of_file(name)?, &**text)))
    }
}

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
    /// Running to a line.
    Debugger,
}

/// One of the experiments that a lesson offers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variant {
    /// Its file's name without `.json`, which ends its address.
    pub name: String,
    pub label: String,
    pub experiment: Experiment,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lesson {
    /// The fragment that opens it.
    pub address: String,
    pub title: String,
    pub sections: Vec<Section>,
    pub facts: Vec<Fact>,
    /// What its links do, with the text of each.
    pub links: Vec<(String, String)>,
    pub variants: Vec<Variant>,
    pub views: Vec<View>,
    pub controls: Vec<Control>,
    /// What must hold of the named variant, or of all that are not named.
    pub expectations: Vec<(String, String)>,
    pub exercise: Option<Exercise>,
    pub files: Files,
}

/// The fields between a file's first two `---` lines.
pub(super) struct Header<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Header<'a> {
    fn read(text: &'a str) -> Result<(Header<'a>, &'a str), String> {
        let (header, body) = text
            .trim_start()
            .trim_start_matches("---")
            .split_once("\n---")
            .ok_or("The file must start with fields between two `---` lines.")?;
        let field = |line: &'a str| {
            let (key, value) = line
                .split_once(':')
                .ok_or(format!("`{line}` is not a field such as `title: …`."))?;
            let name = key.split(' ').next().unwrap_or_default();
            if FIELDS.contains(&name) {
                Ok((key, value.trim()))
            } else {
                Err(format!("`{name}` is not a field.{}", words::suggestion(name, FIELDS)))
            }
        };
        Ok((
            Header(
                header
                    .lines()
                    .filter(|line| !line.trim().is_empty())
                    .map(field)
                    .collect::<Result<_, _>>()?,
            ),
            body,
        ))
    }

    pub fn all(&self, key: &str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(own, _)| *own == key).map(|(_, value)| *value)
    }

    /// The items between commas.
    pub fn list(&self, key: &str) -> impl Iterator<Item = &'a str> {
        self.all(key)
            .flat_map(|value| value.split(','))
            .map(str::trim)
            .filter(|item| !item.is_empty())
    }

    pub fn names<T: DeserializeOwned>(&self, key: &str) -> Result<Vec<T>, String> {
        self.list(key)
            .map(|name| {
                serde_json::from_value(name.into()).map_err(|error| format!("In `{key}`: {error}."))
            })
            .collect()
    }
}

impl Lesson {
    pub fn read(address: &str, files: Files) -> Result<Lesson, String> {
        let is_exercise = files.0.contains_key("exercise.md");
        let (header, body) =
            Header::read(files.get(if is_exercise { "exercise.md" } else { "lesson.md" })?)?;
        let variant = |item: &str| {
            let (label, file) = item
                .split_once('=')
                .map_or((None, item), |(label, file)| (Some(label.trim()), file.trim()));
            let experiment = files.experiment(file)?;
            Ok(Variant {
                name: file.trim_end_matches(".json").into(),
                label: label.unwrap_or(experiment.language.name()).into(),
                experiment,
            })
        };
        let exercise = is_exercise.then(|| crate::exercise::read(&header, &files)).transpose()?;
        let mut variants =
            header.list("experiments").map(variant).collect::<Result<Vec<_>, String>>()?;
        for (exercise, language) in
            exercise.iter().flat_map(|exercise| Language::ALL.map(|language| (exercise, language)))
        {
            let starter = files.kernels("starter.").find(|(_, own, _)| *own == language);
            variants.extend(starter.map(|(.., text)| Variant {
                name: language.extension().into(),
                label: language.name().into(),
                experiment: exercise.with(language, text),
            }));
        }
        if variants.is_empty() {
            return Err(
                "A lesson needs `experiments`, and an exercise a starter such as `starter.wgsl`."
                    .into(),
            );
        }
        let expectation = |(key, value): &(&str, &str)| {
            Some((
                key.strip_prefix("expect")?.trim().trim_end_matches(".json").to_owned(),
                (*value).to_owned(),
            ))
        };
        let mut lesson = Lesson {
            address: address.into(),
            title: header.all("title").next().ok_or("There is no `title`.")?.into(),
            views: Some(header.names("views")?)
                .filter(|views| !views.is_empty())
                .unwrap_or(View::TABS.into_iter().chain([View::Scale]).collect()),
            controls: header.names("controls")?,
            expectations: header.0.iter().filter_map(expectation).collect(),
            variants,
            exercise,
            files: files.clone(),
            ..Lesson::default()
        };
        markdown::read(body, &mut lesson)?;
        Ok(lesson)
    }

    /// Plain C++ that gives the answer without lanes.
    pub fn sequential(&self) -> Option<&str> {
        self.files.get("sequential.cpp").ok()
    }
}
