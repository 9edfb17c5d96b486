//! What a link in a lesson's text does: actions between `then`s. docs/teaching.md lists them.
//!
//! An action either changes the experiment, which is done here, or says what to look at, which is
//! noted in a [`Script`] for the page.

use experiment::{Argument, Experiment, Radix, Schedule, Size, paste};
use protocol::View;
use protocol::fact::{self, UnclosedQuote};
use serde::de::DeserializeOwned;
use std::str::FromStr;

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
    /// Claims about the changed experiment, for `lanelab check`.
    pub expectations: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum ScriptError {
    #[error(transparent)]
    UnclosedQuote(#[from] UnclosedQuote),
    #[error("`{words}` is not an action.")]
    UnknownAction { words: String },
    /// Of a view, a radix or a schedule.
    #[error(transparent)]
    UnknownName(serde_json::Error),
    #[error("`{text}` is not a count.")]
    NotACount { text: String },
    #[error("The kernel no longer has `{text}`. Reset it, and try again.")]
    TextIsGone { text: String },
    #[error("There is no input `{name}`.")]
    UnknownInput { name: String },
    #[error("`{name}` is empty.")]
    EmptyInput { name: String },
    #[error("There is no size `{name}`.")]
    UnknownSize { name: String },
    #[error(transparent)]
    Value(#[from] experiment::Error),
}

impl Script {
    /// The name of the variant that `text` starts by opening.
    pub fn opens(text: &str) -> Option<&str> {
        let file = text.strip_prefix("open ")?.split(' ').next()?;
        Some(file.trim_end_matches(".json"))
    }

    /// `original` is what `reset` goes back to.
    pub fn perform(
        text: &str,
        experiment: &mut Experiment,
        original: &Experiment,
    ) -> Result<Script, ScriptError> {
        let words = fact::split(text)?;
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let mut script = Script::default();
        for action in words.split(|word| *word == "then") {
            match action {
                ["expect", claim @ ..] => script.expectations.push(fact::join(claim)),
                ["step", place @ ..] => script.step = Some(fact_at(place)),
                ["view", names @ ..] => {
                    script.views = names.iter().copied().map(named).collect::<Result<_, _>>()?;
                }
                ["radix", name] => {
                    // `decimal` and `binary` are stored as `dec` and `bin`.
                    let abbreviation = &name[..name.floor_char_boundary(3)];
                    script.radix = Some(named(abbreviation)?);
                }
                ["lane", lane] => script.lane = Some(count(lane)?),
                ["bits", name] => {
                    script.bits = Some(name.to_string());
                    script.views = vec![View::Lanes];
                }
                // The caller has done this, with the help of `opens`.
                ["open", _] => {}
                ["reset"] => experiment.clone_from(original),
                _ => fact::first_of(action, |alternative| change(experiment, alternative))?,
            }
        }
        Ok(script)
    }
}

/// A fact whose answer is seen at the step that `place` names.
fn fact_at(place: &[&str]) -> String {
    if place == ["end"] {
        return "steps".to_owned();
    }
    let alternatives = place.split(|word| *word == "or");
    let facts: Vec<String> =
        alternatives.map(|words| format!("active at {}", fact::join(words))).collect();
    facts.join(" or ")
}

fn change(experiment: &mut Experiment, action: &[&str]) -> Result<(), ScriptError> {
    match *action {
        ["replace", old, new] => replace(experiment, old, new, 1)?,
        ["replace", old, new, occurrence] => replace(experiment, old, new, count(occurrence)?)?,
        ["set", target, "=", ref values @ ..] => set_input(experiment, target, values)?,
        ["size", name, "=", value] => {
            let value = count(value)?;
            let Some(size) = experiment.sizes.get_mut(name) else {
                return Err(ScriptError::UnknownSize { name: name.to_owned() });
            };
            *size = value;
        }
        ["override", name, "=", value] => {
            let Size(value) = Size::from_text(value);
            experiment.overrides.insert(name.to_owned(), value);
        }
        ["workgroups", ref counts @ ..] => experiment.workgroups = sizes(counts),
        ["workgroup_size", ref counts @ ..] if experiment.language.has_workgroup_size() => {
            experiment.workgroup_size = sizes(counts);
        }
        ["entry", name] => experiment.entry = Some(name.to_owned()),
        ["width", width] => experiment.subgroup_size = Some(count(width)?),
        ["schedule", "random", seed] => experiment.schedule = Some(Schedule::Random(count(seed)?)),
        ["schedule", "interleaved", seed] => {
            experiment.schedule = Some(Schedule::Interleaved(count(seed)?));
        }
        ["schedule", name] => experiment.schedule = Some(named(name)?),
        _ => return Err(ScriptError::UnknownAction { words: action.join(" ") }),
    }
    Ok(())
}

/// `occurrence` counts from 1.
fn replace(
    experiment: &mut Experiment,
    old: &str,
    new: &str,
    occurrence: usize,
) -> Result<(), ScriptError> {
    let mut source = experiment.text().to_owned();
    let Some((start, _)) = source.match_indices(old).nth(occurrence.saturating_sub(1)) else {
        return Err(ScriptError::TextIsGone { text: old.to_owned() });
    };
    source.replace_range(start..start + old.len(), new);
    experiment.source = Some(source);
    Ok(())
}

/// `target` is a whole input, or one value of it such as `values[2]`.
fn set_input(
    experiment: &mut Experiment,
    target: &str,
    values: &[&str],
) -> Result<(), ScriptError> {
    let (name, index) = match target.trim_end_matches(']').split_once('[') {
        Some((name, index)) => (name, Some(index)),
        None => (target, None),
    };
    let Some(argument) = experiment.args.get_mut(name) else {
        return Err(ScriptError::UnknownInput { name: name.to_owned() });
    };
    let Some(scalar) = argument.parts.first().map(|part| part.scalar) else {
        return Err(ScriptError::EmptyInput { name: name.to_owned() });
    };
    match index {
        Some(index) => argument.set_value(&experiment.sizes, count(index)?, &values.concat())?,
        None => *argument = Argument::list(scalar, paste::values(scalar, &values.join(" "))?),
    }
    Ok(())
}

/// The variant of an enum that is serialised as `name`.
fn named<T: DeserializeOwned>(name: &str) -> Result<T, ScriptError> {
    serde_json::from_value(name.into()).map_err(ScriptError::UnknownName)
}

fn count<T: FromStr>(text: &str) -> Result<T, ScriptError> {
    text.parse().map_err(|_| ScriptError::NotACount { text: text.to_owned() })
}

fn sizes(words: &[&str]) -> Vec<Size> {
    words.iter().map(|word| Size::from_text(word)).collect()
}

#[cfg(test)]
mod tests {
    use super::Script;
    use expect_test::{Expect, expect};
    use experiment::Experiment;
    use serde_json::json;

    /// Shows the fields of the experiment that the script changes, and the step that it goes to.
    fn check(text: &str, expected: Expect) {
        let before = json!({
            "version": 1,
            "language": "wgsl",
            "source": "a + a",
            "sizes": { "n": 2 },
            "args": { "x": { "u32": [1, 2] } },
        });
        let original: Experiment = serde_json::from_value(before.clone()).unwrap();
        let mut experiment = original.clone();
        let found = match Script::perform(text, &mut experiment, &original) {
            Ok(script) => {
                let mut changed = json!(experiment);
                changed.as_object_mut().unwrap().retain(|key, value| before[key] != *value);
                script.step.unwrap_or(changed.to_string())
            }
            Err(error) => error.to_string(),
        };
        expected.assert_eq(&found);
    }

    #[test]
    fn actions_change_the_experiment() {
        check("replace a b 2", expect![[r#"{"source":"a + b"}"#]]);
        check("replace c d or replace a b", expect![[r#"{"source":"b + a"}"#]]);
        check(
            "set x[1] = 7 then size n = 3",
            expect![[r#"{"sizes":{"n":3},"args":{"x":{"u32":[1,7]}}}"#]],
        );
        check("set x = 3 1 4", expect![[r#"{"args":{"x":{"u32":[3,1,4]}}}"#]]);
        check("width 8 then reset", expect!["{}"]);
    }

    #[test]
    fn a_step_is_found_through_a_fact() {
        check("step end", expect!["steps"]);
        check("step 'a +' 2 or b", expect!["active at 'a +' 2 or active at b"]);
    }

    #[test]
    fn what_cannot_be_done_is_explained() {
        check("replace c d", expect!["The kernel no longer has `c`. Reset it, and try again."]);
        check("set y = 1", expect!["There is no input `y`."]);
        check("size m = 1", expect!["There is no size `m`."]);
        check("lane one", expect!["`one` is not a count."]);
        check("workgroup_size 8", expect!["`workgroup_size 8` is not an action."]);
        check("step 'a", expect!["`step 'a` has a quote that is not closed."]);
    }
}
