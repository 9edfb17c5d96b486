//! Reads a lesson or an exercise from its files.

use crate::files::{EXERCISE, LESSON, SEQUENTIAL};
use crate::header::Header;
use crate::{Error, Files, Section, exercise, markdown};
use experiment::{Experiment, Language};
use protocol::{Exercise, Fact, View};
use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lesson {
    /// The fragment that opens it.
    pub address: String,
    pub title: String,
    pub sections: Vec<Section>,
    /// The `data-fact` attributes in the sections' HTML are positions in this.
    pub facts: Vec<Fact>,
    /// The `data-link` attributes are positions in this.
    pub links: Vec<ScriptLink>,
    pub variants: Vec<Variant>,
    pub views: Vec<View>,
    pub controls: Vec<Control>,
    pub expectations: Vec<Expectation>,
    pub exercise: Option<Exercise>,
    pub files: Files,
}

/// One of the experiments that a lesson offers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variant {
    /// Its file's name without `.json`, which ends its address.
    pub name: String,
    pub label: String,
    pub experiment: Experiment,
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

/// A link in the text that acts on the page: `[label](<do: script>)`.
#[derive(Clone, Debug, PartialEq)]
pub struct ScriptLink {
    pub label: String,
    pub script: String,
}

/// An `expect` line of the header.
#[derive(Clone, Debug, PartialEq)]
pub struct Expectation {
    /// Without one, the claim is about every variant that has none of its own.
    pub variant: Option<String>,
    pub claim: String,
}

impl Lesson {
    pub fn read(address: &str, files: Files) -> Result<Lesson, Error> {
        let is_exercise = files.0.contains_key(EXERCISE);
        let text = files.get(if is_exercise { EXERCISE } else { LESSON })?;
        let (header, body) = Header::read(text)?;
        let exercise = if is_exercise { Some(exercise::read(&header, &files)?) } else { None };

        let mut variants = Vec::new();
        for item in header.items("experiments") {
            variants.push(read_variant(item, &files)?);
        }
        if let Some(exercise) = &exercise {
            variants.extend(starters(exercise, &files));
        }
        if variants.is_empty() {
            return Err(Error::NothingToRun);
        }

        let title = header.values("title").next().ok_or(Error::NoTitle)?.to_owned();
        let mut views = header.names("views")?;
        if views.is_empty() {
            views.extend(View::TABS);
            views.push(View::Scale);
        }
        let controls = header.names("controls")?;
        let expectations = read_expectations(&header);
        let body = markdown::read(body, &files)?;
        Ok(Lesson {
            address: address.to_owned(),
            title,
            sections: body.sections,
            facts: body.facts,
            links: body.links,
            variants,
            views,
            controls,
            expectations,
            exercise,
            files,
        })
    }

    /// Plain C++ that gives the answer without lanes.
    pub fn sequential(&self) -> Option<&str> {
        self.files.get(SEQUENTIAL).ok()
    }

    /// The position of the variant that is called `name`.
    pub fn variant_named(&self, name: &str) -> Option<usize> {
        self.variants.iter().position(|variant| variant.name == name)
    }

    /// What must hold of the variant that is called `name`.
    pub fn claims_about(&self, name: &str) -> Vec<String> {
        let claims_of = |variant: Option<&str>| -> Vec<String> {
            self.expectations
                .iter()
                .filter(|expectation| expectation.variant.as_deref() == variant)
                .map(|expectation| expectation.claim.clone())
                .collect()
        };
        let own = claims_of(Some(name));
        if own.is_empty() { claims_of(None) } else { own }
    }
}

/// `file.json`, which is labelled with its language, or `Label = file.json`.
fn read_variant(item: &str, files: &Files) -> Result<Variant, Error> {
    let (label, file) = match item.split_once('=') {
        Some((label, file)) => (Some(label.trim()), file.trim()),
        None => (None, item),
    };
    let experiment = files.experiment(file)?;
    Ok(Variant {
        name: file.trim_end_matches(".json").to_owned(),
        label: label.unwrap_or(experiment.language.name()).to_owned(),
        experiment,
    })
}

/// A variant for each language in which the exercise has a starter.
fn starters(exercise: &Exercise, files: &Files) -> Vec<Variant> {
    let mut variants = Vec::new();
    for language in Language::ALL {
        if let Some(starter) = files.kernels("starter.").find(|file| file.language == language) {
            variants.push(Variant {
                name: language.extension().to_owned(),
                label: language.name().to_owned(),
                experiment: exercise.with(language, starter.source),
            });
        }
    }
    variants
}

/// `expect: CLAIM` and `expect FILE.json: CLAIM`.
fn read_expectations(header: &Header) -> Vec<Expectation> {
    let mut expectations = Vec::new();
    for field in &header.fields {
        if let Some(file) = field.key.strip_prefix("expect") {
            let name = file.trim().trim_end_matches(".json");
            let variant = if name.is_empty() { None } else { Some(name.to_owned()) };
            expectations.push(Expectation { variant, claim: field.value.to_owned() });
        }
    }
    expectations
}

#[cfg(test)]
mod tests {
    use crate::{Files, Lesson};
    use expect_test::{Expect, expect};

    const EXPERIMENT: &str =
        r#"{"language": "wgsl", "source": "", "sizes": {"n": 4}, "args": {"a": {"u32": [0]}}}"#;

    /// Reads a folder in which the file `name` has each of these headers in turn.
    fn check(name: &str, headers: &[&str], complaints: Expect) {
        let mut found = String::new();
        for header in headers {
            let text = format!("---\n{header}\n---\n");
            let files = [(name, &*text), ("experiment.json", EXPERIMENT), ("sequential.cpp", "")];
            let files = files.into_iter().map(|(name, text)| (name.into(), text.into()));
            found += &format!("{}\n", Lesson::read("", Files::new(files)).unwrap_err());
        }
        complaints.assert_eq(&found);
    }

    #[test]
    fn a_faulty_lesson_is_explained() {
        let headers = [
            "title",
            "titel: A",
            "title: A",
            "experiments: other.json",
            "experiments: experiment.json",
        ];
        check(
            "lesson.md",
            &headers,
            expect![[r#"
            `title` is not a field such as `title: …`.
            `titel` is not a field. Did you mean `title`?
            A lesson needs `experiments`, and an exercise a starter such as `starter.wgsl`.
            There is no file `other.json`.
            There is no `title`.
        "#]],
        );
    }

    #[test]
    fn a_faulty_exercise_is_explained() {
        let headers = [
            "sizes: m = 1",
            "sizes: n = 1,x",
            "widths: 7",
            "random: a 9..1",
            "random: b 1..9",
            "budget: depth < 8",
        ];
        check(
            "exercise.md",
            &headers,
            expect![[r#"
            `sizes: m = 1` must give values to a size of experiment.json, as in `n = 1, 31, 65`.
            In `sizes`: `x` is not a count.
            `widths` are among 4, 8, 16, 32 and 64.
            `random: a 9..1` must name an argument and a range, as in `values 0..99`.
            `random: b 1..9` must name an argument and a range, as in `values 0..99`.
            `budget: depth < 8` must look like `depth <= 8`.
        "#]],
        );
    }
}
