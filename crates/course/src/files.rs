//! The files of a lesson's folder, and the names by which its text refers to them.

use crate::{Error, catalogue};
use experiment::{Experiment, Language};
use protocol::Fact;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub(crate) const LESSON: &str = "lesson.md";
pub(crate) const EXERCISE: &str = "exercise.md";
pub(crate) const SEQUENTIAL: &str = "sequential.cpp";

/// The texts of a folder, by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Files(pub BTreeMap<String, String>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KernelFile<'a> {
    pub name: &'a str,
    pub language: Language,
    pub source: &'a str,
}

impl Files {
    /// Takes names with their texts, and drops the marks that editors on Windows leave.
    pub fn new(files: impl Iterator<Item = (String, String)>) -> Files {
        let mut texts = BTreeMap::new();
        for (name, text) in files {
            texts.insert(name, text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
        }
        Files(texts)
    }

    /// Whether these are the files of a lesson or an exercise, rather than loose ones.
    pub fn is_lesson(&self) -> bool {
        self.0.contains_key(LESSON) || self.0.contains_key(EXERCISE)
    }

    /// `../name/file` is a file of a built-in lesson.
    pub fn get(&self, name: &str) -> Result<&str, Error> {
        if let Some(text) = self.0.get(name) {
            return Ok(text);
        }
        // The tuned reduction is the one kernel of the course that lies outside `lessons/`.
        if name == "../../shaders/reduce.wgsl" {
            return Ok(include_str!("../../../shaders/reduce.wgsl"));
        }
        let built_in = name.strip_prefix("../").and_then(catalogue::embedded_text);
        built_in.ok_or_else(|| Error::NoFile { name: name.to_owned() })
    }

    /// The experiment in the file `name`, with its kernel's text.
    pub fn experiment(&self, name: &str) -> Result<Experiment, Error> {
        let mut experiment = Experiment::from_json(self.get(name)?)
            .map_err(|cause| Error::Experiment { file: name.to_owned(), cause: Box::new(cause) })?;
        if let Some(kernel) = experiment.kernel.take() {
            let path = match name.rsplit_once('/') {
                Some((folder, _)) => format!("{folder}/{kernel}"),
                None => kernel,
            };
            experiment.source = Some(self.get(&path)?.to_owned());
        }
        Ok(experiment)
    }

    /// Reads `QUERY` or `QUERY in FILE.json`.
    pub fn fact(&self, text: &str) -> Result<Fact, Error> {
        if let Some((query, file)) = text.rsplit_once(" in ")
            && file.trim().ends_with(".json")
        {
            let about = self.experiment(file.trim())?;
            return Ok(Fact { query: query.trim().to_owned(), about: Some(about) });
        }
        Ok(Fact { query: text.trim().to_owned(), about: None })
    }

    /// The kernels whose names start with `stem`.
    pub fn kernels<'a>(&'a self, stem: &'a str) -> impl Iterator<Item = KernelFile<'a>> {
        let named = self.0.iter().filter(move |(name, _)| name.starts_with(stem));
        named.filter_map(|(name, source)| {
            let language = Language::of_file(name)?;
            Some(KernelFile { name, language, source })
        })
    }
}
