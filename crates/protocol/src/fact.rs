//! Facts: questions in a lesson's text that a run answers, and the words that they are written in.

use base::scalar::Scalar;
use experiment::Experiment;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fact {
    pub query: String,
    /// What it is about, where that is not the experiment on the page.
    pub about: Option<Experiment>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub text: String,
    /// Where it can be seen.
    pub step: Option<u32>,
    pub lane: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("`{text}` has a quote that is not closed.")]
pub struct UnclosedQuote {
    pub text: String,
}

impl Answer {
    /// Whether a learner's `guess` says the same, however it is punctuated.
    pub fn matches(&self, guess: &str) -> bool {
        says_the_same(guess, &self.text)
    }
}

/// Whether two texts list the same values, as "lanes 0 to 2" and "0, 1 and 2" do.
pub fn says_the_same(left: &str, right: &str) -> bool {
    listed_values(left) == listed_values(right)
}

/// The values in `text`, with ranges written out and each number spelt in one way.
fn listed_values(text: &str) -> Vec<String> {
    const FILLERS: [&str; 4] = ["", "and", "lane", "lanes"];
    let text = text.to_lowercase().replace('–', "..").replace(" to ", "..").replace('%', "");
    let mut values = Vec::new();
    for word in text.split([' ', ',', '(', ')']) {
        if FILLERS.contains(&word) {
            continue;
        }
        if let Some(range) = as_range(word) {
            values.extend(range.map(|number| number.to_string()));
        } else if let Ok(bits) = experiment::parse(Scalar::F64, word) {
            values.push(f64::from_bits(bits).to_string());
        } else {
            values.push(word.to_owned());
        }
    }
    values
}

/// `3..5` or `3-5`.
fn as_range(word: &str) -> Option<std::ops::RangeInclusive<u16>> {
    let (first, last) = word.split_once("..").or(word.split_once('-'))?;
    Some(first.parse().ok()?..=last.parse().ok()?)
}

/// The words of a fact, a claim or a link's script. Quotes group them as a shell's do.
pub fn split(text: &str) -> Result<Vec<String>, UnclosedQuote> {
    shlex::split(text).ok_or_else(|| UnclosedQuote { text: text.to_owned() })
}

/// The opposite of [`split`].
pub fn join(words: &[&str]) -> String {
    shlex::try_join(words.iter().copied()).unwrap_or_default()
}

/// Tries the alternatives between `or`s in turn. Gives the first success, or the last failure.
pub fn first_of<T, E>(
    words: &[&str],
    mut attempt: impl FnMut(&[&str]) -> Result<T, E>,
) -> Result<T, E> {
    let mut alternatives = words.split(|word| *word == "or");
    let mut outcome = attempt(alternatives.next().unwrap_or_default());
    for alternative in alternatives {
        if outcome.is_ok() {
            break;
        }
        outcome = attempt(alternative);
    }
    outcome
}

#[cfg(test)]
mod tests {
    use super::{first_of, listed_values};

    #[track_caller]
    fn check(text: &str, wanted: &[&str]) {
        assert_eq!(listed_values(text), wanted);
    }

    #[test]
    fn punctuation_and_spelling_do_not_count() {
        check("Lanes 0 and 1", &["0", "1"]);
        check("0–2", &["0", "1", "2"]);
        check("0 to 2", &["0", "1", "2"]);
        check("1-2, 7", &["1", "2", "7"]);
        check("(-3, 0x10)", &["-3", "16"]);
        check("50.0%", &["50"]);
        check("None", &["none"]);
    }

    #[test]
    fn alternatives_give_the_first_success_or_the_last_failure() {
        let parse = |words: &[&str]| words.concat().parse::<u32>().map_err(|_| words.concat());
        assert_eq!(first_of(&["a", "or", "1", "or", "2"], parse), Ok(1));
        assert_eq!(first_of(&["a", "or", "b"], parse), Err("b".to_owned()));
    }
}
