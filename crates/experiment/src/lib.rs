//! The experiment: a kernel, its inputs and its launch. docs/experiments.md describes the format.

mod argument;
mod edit;
mod error;
mod interface;
mod launch;
mod number;
pub mod paste;
pub mod report;
mod size;
pub mod timing;

pub use argument::{Argument, Fill, Part, Values};
pub use base::language::Language;
pub use base::schedule::Schedule;
pub use error::{Error, NumberError};
pub use interface::{Interface, Parameter, Role};
pub use launch::{Dispatch, Launch, PASS, Setup};
pub use number::{Radix, from_json, parse, to_json};
pub use size::{Size, Sizes};

use base::limits;
use base::source::Source;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub const VERSION: u32 = 1;
pub const SUBGROUP_SIZES: [u32; 5] = [4, 8, 16, 32, 64];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Experiment {
    #[serde(default = "version")]
    pub version: u32,
    pub language: Language,
    /// A file beside the experiment. Whoever reads the experiment loads it into `source`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kernel: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// Further files by name, for `#include "NAME"`.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub files: IndexMap<String, String>,
    /// The command line after the program's name. With it, the source's own `main()` is run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub main: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub sizes: Sizes,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub workgroups: Vec<Size>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub workgroup_size: Vec<Size>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subgroup_size: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shared_bytes: Option<Size>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub overrides: IndexMap<String, Value>,
    #[serde(default)]
    pub args: IndexMap<String, Argument>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub launches: Vec<Launch>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schedule: Option<Schedule>,
    /// Replaces the stepper's budget of statements per workgroup.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step_limit: Option<u64>,
}

fn version() -> u32 {
    VERSION
}

impl Experiment {
    pub fn new(language: Language, source: &str) -> Experiment {
        Experiment {
            version: VERSION,
            language,
            source: Some(source.to_owned()),
            ..Experiment::default()
        }
    }

    pub fn from_json(text: &str) -> Result<Experiment, Error> {
        let experiment: Experiment = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| Error::Unreadable(error.to_string()))?;
        if experiment.version != VERSION {
            return Err(Error::Version(experiment.version));
        }
        Ok(experiment)
    }

    pub fn text(&self) -> &str {
        self.source.as_deref().unwrap_or_default()
    }

    pub fn sources(&self) -> Source {
        Source::with_headers(self.text(), &self.files)
    }

    pub fn width(&self) -> u32 {
        self.subgroup_size.unwrap_or(self.language.rules().default_width)
    }

    pub fn step_budget(&self) -> u64 {
        self.step_limit.unwrap_or(limits::STEPS)
    }
}

/// The names among an experiment's `files` that an `#include` of `written` may mean: beside the
/// header that it is in, beside the main file, and last the file's own name without its folders.
pub fn header_names(includer: Option<&str>, written: &str) -> Vec<String> {
    let folder = includer.and_then(|name| name.rsplit_once('/')).map(|(folder, _)| folder);
    let from = |folder: Option<&str>| {
        let mut parts: Vec<&str> = folder.into_iter().flat_map(|own| own.split('/')).collect();
        for part in written.split(['/', '\\']) {
            match part {
                "." => {}
                ".." if parts.last().is_some_and(|&last| last != "..") => _ = parts.pop(),
                _ => parts.push(part),
            }
        }
        parts.join("/")
    };
    let file_name = written.rsplit(['/', '\\']).next().unwrap_or(written);
    let mut names = vec![from(folder), from(None), file_name.to_owned()];
    names.dedup();
    names
}
