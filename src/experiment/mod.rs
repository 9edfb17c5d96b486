//! The experiment: a kernel, its inputs and its launch. docs/experiments.md describes the format.

mod argument;
mod edit;
mod number;
pub mod paste;
mod size;

pub use argument::{Argument, Fill, Part, Values};
pub use number::{Radix, from_json, parse, to_json};
pub use size::{Size, Sizes};

use crate::{limits, words};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub const VERSION: u32 = 1;
pub const SUBGROUP_SIZES: [u32; 5] = [4, 8, 16, 32, 64];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    Wgsl,
    Opencl,
    Cuda,
    Ispc,
    Amp,
}

impl Language {
    pub const ALL: [Language; 5] = [Self::Wgsl, Self::Opencl, Self::Cuda, Self::Ispc, Self::Amp];

    pub fn name(self) -> &'static str {
        ["WGSL", "OpenCL C", "CUDA", "ISPC", "C++ AMP"][self as usize]
    }

    pub fn extension(self) -> &'static str {
        ["wgsl", "cl", "cu", "ispc", "cpp"][self as usize]
    }

    pub fn of_file(name: &str) -> Option<Language> {
        let extension = name.rsplit_once('.')?.1;
        Language::ALL.into_iter().find(|language| language.extension().eq_ignore_ascii_case(extension))
    }

    /// The language whose entry-point syntax `source` uses.
    pub fn of_source(source: &str) -> Option<Language> {
        let marks = [
            (Language::Wgsl, &["@compute"][..]),
            (Language::Cuda, &["__global__"]),
            (Language::Amp, &["parallel_for_each"]),
            (Language::Opencl, &["__kernel", "kernel void"]),
            (Language::Ispc, &["export void", "programIndex"]),
        ];
        marks
            .into_iter()
            .find(|(_, marks)| marks.iter().any(|mark| source.contains(mark)))
            .map(|(language, _)| language)
    }

    /// What this language calls the lanes that move together.
    pub fn subgroup_word(self) -> &'static str {
        ["subgroup", "sub-group", "warp", "gang", "warp"][self as usize]
    }

    pub fn is_cpp(self) -> bool {
        matches!(self, Language::Cuda | Language::Amp)
    }

    /// Whether the experiment, not the source, gives the number of workgroups.
    pub fn has_grid(self) -> bool {
        !matches!(self, Language::Ispc | Language::Amp)
    }

    /// Whether the experiment, not the source, gives the size of a workgroup.
    pub fn has_workgroup_size(self) -> bool {
        matches!(self, Language::Opencl | Language::Cuda)
    }
}

/// The order in which the stepper runs lanes. Every one is an order that real hardware may choose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Schedule {
    /// The whole workgroup, one statement at a time.
    #[default]
    LockStep,
    /// Each subgroup as far as it can go, lowest first.
    WarpByWarp,
    /// Highest workgroup and lane first, each as far as it can go.
    Reversed,
    /// Turns drawn from this seed.
    Random(u32),
}

impl Schedule {
    pub fn name(self) -> String {
        match self {
            Schedule::LockStep => "lock-step".into(),
            Schedule::WarpByWarp => "warp by warp".into(),
            Schedule::Reversed => "reversed".into(),
            Schedule::Random(seed) => format!("random, seed {seed}"),
        }
    }
}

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

/// One entry of `launches`. What it leaves out comes from the experiment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Launch {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub workgroups: Vec<Size>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub workgroup_size: Vec<Size>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared_bytes: Option<Size>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub overrides: IndexMap<String, Value>,
    /// From parameter names to argument names.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub bind: IndexMap<String, String>,
    /// How many times to launch. The size `pass` counts them from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeat: Option<Size>,
    /// Two arguments that change places after each pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub swap: Option<[String; 2]>,
}

/// A launch with its defaults filled in and its sizes worked out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dispatch {
    pub workgroups: [u32; 3],
    pub setup: Setup,
}

/// All that the code of a launched kernel depends on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    pub entry: Option<String>,
    pub workgroup_size: Option<[u32; 3]>,
    pub shared_bytes: u32,
    pub overrides: IndexMap<String, Value>,
    pub bind: IndexMap<String, String>,
    /// The experiment's sizes, and `pass` in a repeated launch.
    pub sizes: Sizes,
}

impl Experiment {
    pub fn new(language: Language, source: &str) -> Experiment {
        Experiment { version: VERSION, language, source: Some(source.to_owned()), ..Experiment::default() }
    }

    pub fn from_json(text: &str) -> Result<Experiment, String> {
        let experiment: Experiment = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| format!("The experiment cannot be read: {error}."))?;
        if experiment.version != VERSION {
            return Err(format!(
                "The experiment has version {}; this Lanelab reads version {VERSION}.",
                experiment.version
            ));
        }
        Ok(experiment)
    }

    pub fn text(&self) -> &str {
        self.source.as_deref().unwrap_or_default()
    }

    pub fn width(&self) -> u32 {
        self.subgroup_size.unwrap_or(if self.language == Language::Ispc { 8 } else { 32 })
    }

    pub fn step_budget(&self) -> u64 {
        self.step_limit.unwrap_or(limits::STEPS)
    }

    /// Every launch, in order.
    pub fn dispatches(&self) -> Result<Vec<Dispatch>, String> {
        let only = [Launch::default()];
        let mut dispatches = vec![];
        for launch in if self.launches.is_empty() { &only[..] } else { &self.launches } {
            let passes = launch.repeat.as_ref().map_or(Ok(1), |repeat| repeat.count("repeat", &self.sizes))?;
            if dispatches.len() + passes as usize > limits::LAUNCHES {
                return Err(format!("An experiment can hold at most {} launches.", limits::LAUNCHES));
            }
            for pass in 0..passes {
                dispatches.push(self.dispatch(launch, pass)?);
            }
        }
        Ok(dispatches)
    }

    pub fn first_setup(&self) -> Result<Setup, String> {
        Ok(self.dispatches()?.into_iter().next().map(|dispatch| dispatch.setup).unwrap_or_default())
    }

    fn dispatch(&self, launch: &Launch, pass: u32) -> Result<Dispatch, String> {
        let mut sizes = self.sizes.clone();
        if launch.repeat.is_some() {
            sizes.insert("pass".into(), pass.into());
        }
        let axes = |field: &str, own: &[Size], common: &[Size]| -> Result<Option<[u32; 3]>, String> {
            let given = if own.is_empty() { common } else { own };
            if given.len() > 3 {
                return Err(format!("`{field}` has {} numbers, but a launch has only three axes.", given.len()));
            }
            let mut axes = [1; 3];
            for (axis, size) in axes.iter_mut().zip(given) {
                *axis = size.count(field, &sizes)?;
            }
            Ok((!given.is_empty()).then_some(axes))
        };
        let mut bind = launch.bind.clone();
        for name in bind.values().chain(launch.swap.iter().flatten()) {
            if !self.args.contains_key(name) {
                let hint = words::suggestion(name, self.args.keys().map(String::as_str));
                return Err(format!("A launch names `{name}`, which is not in `args`.{hint}"));
            }
        }
        if let Some(pair) = launch.swap.as_ref().filter(|_| pass % 2 == 1) {
            for name in pair {
                bind.entry(name.clone()).or_insert_with(|| name.clone());
            }
            for name in bind.values_mut() {
                if let Some(side) = pair.iter().position(|swapped| swapped == name) {
                    name.clone_from(&pair[1 - side]);
                }
            }
        }
        let shared_bytes = launch.shared_bytes.as_ref().or(self.shared_bytes.as_ref());
        Ok(Dispatch {
            workgroups: axes("workgroups", &launch.workgroups, &self.workgroups)?.unwrap_or([1; 3]),
            setup: Setup {
                entry: launch.entry.clone().or(self.entry.clone()),
                workgroup_size: axes("workgroup_size", &launch.workgroup_size, &self.workgroup_size)?,
                shared_bytes: shared_bytes.map_or(Ok(0), |size| size.count("shared_bytes", &sizes))?,
                overrides: self.overrides.clone().into_iter().chain(launch.overrides.clone()).collect(),
                bind,
                sizes,
            },
        })
    }
}
