//! The launches that an experiment asks for, with their defaults and sizes worked out.

use crate::{Error, Experiment, Part, Size, Sizes, Values};
use base::{limits, words};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

/// The size that counts the passes of a repeated launch, from 0.
pub const PASS: &str = "pass";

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
    /// How many times to launch.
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
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Setup {
    pub entry: Option<String>,
    pub workgroup_size: Option<[u32; 3]>,
    pub shared_bytes: u32,
    pub overrides: IndexMap<String, Value>,
    pub bind: IndexMap<String, String>,
    /// The experiment's sizes, and [`PASS`] in a repeated launch whose code depends on it.
    pub sizes: Sizes,
}

/// Maps are equal in any order, so they are hashed in that of their keys.
impl Hash for Setup {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.entry, self.workgroup_size, self.shared_bytes).hash(state);
        BTreeMap::from_iter(&self.overrides).hash(state);
        BTreeMap::from_iter(&self.bind).hash(state);
        BTreeMap::from_iter(&self.sizes).hash(state);
    }
}

impl Experiment {
    /// Every launch, in order.
    pub fn dispatches(&self) -> Result<Vec<Dispatch>, Error> {
        let only = [Launch::default()];
        let launches = if self.launches.is_empty() { &only[..] } else { &self.launches };
        let mut dispatches = vec![];
        for launch in launches {
            let passes = match &launch.repeat {
                Some(repeat) => repeat.count("repeat", &self.sizes)?,
                None => 1,
            };
            if dispatches.len().saturating_add(passes as usize) > limits::LAUNCHES {
                return Err(Error::TooManyLaunches);
            }
            let sees_pass = self.compiles_in_pass(launch);
            for pass in 0..passes {
                let mut dispatch = self.dispatch(launch, pass)?;
                // Passes that differ in nothing else share their code.
                if !sees_pass {
                    dispatch.setup.sizes = self.sizes.clone();
                }
                dispatches.push(dispatch);
            }
        }
        Ok(dispatches)
    }

    pub fn first_setup(&self) -> Result<Setup, Error> {
        let first = self.dispatches()?.into_iter().next();
        Ok(first.map(|dispatch| dispatch.setup).unwrap_or_default())
    }

    fn dispatch(&self, launch: &Launch, pass: u32) -> Result<Dispatch, Error> {
        let mut sizes = self.sizes.clone();
        if launch.repeat.is_some() {
            sizes.insert(PASS.into(), pass.into());
        }
        let bind = self.bindings(launch, pass)?;
        let workgroups = axes("workgroups", &launch.workgroups, &self.workgroups, &sizes)?;
        let workgroup_size =
            axes("workgroup_size", &launch.workgroup_size, &self.workgroup_size, &sizes)?;
        let shared_bytes = match launch.shared_bytes.as_ref().or(self.shared_bytes.as_ref()) {
            Some(size) => size.count("shared_bytes", &sizes)?,
            None => 0,
        };
        let setup = Setup {
            entry: launch.entry.clone().or(self.entry.clone()),
            workgroup_size,
            shared_bytes,
            overrides: self.overrides.clone().into_iter().chain(launch.overrides.clone()).collect(),
            bind,
            sizes,
        };
        Ok(Dispatch { workgroups: workgroups.unwrap_or([1; 3]), setup })
    }

    /// Whether a value that is compiled in may be written in terms of [`PASS`].
    fn compiles_in_pass(&self, launch: &Launch) -> bool {
        let names_it = |value: &Value| value.as_str().is_some_and(|text| text.contains(PASS));
        let part_names_it = |part: &Part| match &part.values {
            Values::List(values) => values.iter().any(names_it),
            Values::Fill(fill) => {
                let modulus = fill.modulus.iter().map(|size| &size.0);
                [&fill.len.0].into_iter().chain(&fill.fill).chain(modulus).any(names_it)
            }
        };
        self.overrides.values().chain(launch.overrides.values()).any(names_it)
            || self.args.values().flat_map(|argument| &argument.parts).any(part_names_it)
    }

    /// The launch's `bind`, with its swapped pair the other way round in every second pass.
    fn bindings(&self, launch: &Launch, pass: u32) -> Result<IndexMap<String, String>, Error> {
        let mut bind = launch.bind.clone();
        for name in bind.values().chain(launch.swap.iter().flatten()) {
            if !self.args.contains_key(name) {
                let suggestion = words::suggestion(name, self.args.keys().map(String::as_str));
                return Err(Error::UnknownArgument { name: name.clone(), suggestion });
            }
        }
        let Some([first, second]) = launch.swap.as_ref().filter(|_| pass % 2 == 1) else {
            return Ok(bind);
        };
        for name in [first, second] {
            bind.entry(name.clone()).or_insert_with(|| name.clone());
        }
        for name in bind.values_mut() {
            if name == first {
                name.clone_from(second);
            } else if name == second {
                name.clone_from(first);
            }
        }
        Ok(bind)
    }
}

/// A launch's `own` sizes along three axes, or else those `common` to the experiment.
fn axes(
    field: &'static str,
    own: &[Size],
    common: &[Size],
    sizes: &Sizes,
) -> Result<Option<[u32; 3]>, Error> {
    let given = if own.is_empty() { common } else { own };
    if given.len() > 3 {
        return Err(Error::TooManyAxes { field, count: given.len() });
    }
    let mut axes = [1; 3];
    for (axis, size) in axes.iter_mut().zip(given) {
        *axis = size.count(field, sizes)?;
    }
    Ok((!given.is_empty()).then_some(axes))
}
