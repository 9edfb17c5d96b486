//! What a link in a lesson's text does: actions between `then`s.

use experiment::{Argument, Experiment, Radix, Schedule, Size, paste};
use protocol::View;
use protocol::fact::{first_of, split};
use serde::de::DeserializeOwned;

/// What is left for the page to do once the experiment has been changed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    /// A fact, whose step is the one to go to.
    pub step: Option<String>,
    pub views: Vec<View>,
    pub radix: Option<Radix>,
    pub lane: Option<u32>,
    /// The variable or expression to open as bits.
    pub bits: Option<String>,
    pub expectations: Vec<String>,
}

fn named<T: DeserializeOwned>(name: &str) -> Result<T, String> {
    serde_json::from_value(name.into()).map_err(|error| error.to_string())
}

fn number<T: std::str::FromStr>(text: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("`{text}` is not a count."))
}

fn joined(words: &[&str]) -> String {
    shlex::try_join(words.iter().copied()).unwrap_or_default()
}

impl Script {
    /// The variant that `text` starts by opening.
    pub fn opens(text: &str) -> Option<&str> {
        Some(text.strip_prefix("open ")?.split(' ').next()?.trim_end_matches(".json"))
    }

    /// `original` is what `reset` goes back to.
    pub fn perform(
        text: &str,
        experiment: &mut Experiment,
        original: &Experiment,
    ) -> Result<Script, String> {
        let mut script = Script::default();
        for action in split(text)?.split(|word| word == "then") {
            let words: Vec<&str> = action.iter().map(String::as_str).collect();
            match words[..] {
                ["expect", ref claim @ ..] => script.expectations.push(joined(claim)),
                ["step", ..] => {
                    let facts: Vec<String> = words[1..]
                        .split(|word| *word == "or")
                        .map(|place| format!("active at {}", joined(place)))
                        .collect();
                    script.step = Some(if words[1..] == ["end"] {
                        "steps".into()
                    } else {
                        facts.join(" or ")
                    });
                }
                ["view", ref views @ ..] => {
                    script.views = views.iter().map(|view| named(view)).collect::<Result<_, _>>()?
                }
                ["radix", radix] => {
                    script.radix = Some(named(&radix[..radix.floor_char_boundary(3)])?)
                }
                ["lane", lane] => script.lane = Some(number(lane)?),
                ["bits", name] => {
                    (script.bits, script.views) = (Some(name.into()), vec![View::Lanes])
                }
                ["open", _] => {}
                ["reset"] => experiment.clone_from(original),
                _ => first_of(action, |words| change(words, experiment))?,
            }
        }
        Ok(script)
    }
}

fn change(words: &[&str], experiment: &mut Experiment) -> Result<(), String> {
    let sizes = |words: &[&str]| words.iter().map(|word| Size::from_text(word)).collect();
    match *words {
        ["replace", old, new] | ["replace", old, new, _] => {
            let (mut source, which) = (
                experiment.text().to_owned(),
                words.get(3).map_or(Ok(1), |which| number::<usize>(which))?,
            );
            let (at, _) = source
                .match_indices(old)
                .nth(which.saturating_sub(1))
                .ok_or(format!("The kernel no longer has `{old}`. Reset it, and try again."))?;
            source.replace_range(at..at + old.len(), new);
            experiment.source = Some(source);
        }
        ["set", target, "=", ref values @ ..] => {
            let (name, index) = target
                .trim_end_matches(']')
                .split_once('[')
                .map_or((target, None), |(name, index)| (name, Some(index)));
            let argument =
                experiment.args.get_mut(name).ok_or(format!("There is no input `{name}`."))?;
            let scalar = argument.parts.first().ok_or(format!("`{name}` is empty."))?.scalar;
            match index {
                Some(index) => {
                    argument.set_value(&experiment.sizes, number(index)?, &values.concat())?
                }
                None => {
                    *argument = Argument::list(scalar, paste::values(scalar, &values.join(" "))?)
                }
            }
        }
        ["size", name, "=", value] => {
            *experiment.sizes.get_mut(name).ok_or(format!("There is no size `{name}`."))? =
                number(value)?
        }
        ["override", name, "=", value] => {
            _ = experiment.overrides.insert(name.into(), Size::from_text(value).0)
        }
        ["workgroups", ref counts @ ..] => experiment.workgroups = sizes(counts),
        ["workgroup_size", ref counts @ ..] if experiment.language.has_workgroup_size() => {
            experiment.workgroup_size = sizes(counts)
        }
        ["entry", name] => experiment.entry = Some(name.into()),
        ["width", width] => experiment.subgroup_size = Some(number(width)?),
        ["schedule", "random", seed] => experiment.schedule = Some(Schedule::Random(number(seed)?)),
        ["schedule", name] => experiment.schedule = Some(named(name)?),
        _ => return Err(format!("`{}` is not an action.", words.join(" "))),
    }
    Ok(())
}
