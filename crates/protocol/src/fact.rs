//! Facts: questions in a lesson's text that a run answers, and the words that they are written in.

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

impl Answer {
    /// Whether a learner's `guess` says the same, however it is punctuated.
    pub fn matches(&self, guess: &str) -> bool {
        let numbers = |text: &str| {
            let ranges =
                text.to_lowercase().replace("–", "..").replace(" to ", "..").replace('%', "");
            let mut all = vec![];
            for word in ranges
                .split([' ', ',', '(', ')'])
                .filter(|word| !["", "and", "lane", "lanes"].contains(word))
            {
                match word
                    .split_once("..")
                    .or(word.split_once('-'))
                    .and_then(|(a, b)| a.parse::<u16>().ok().zip(b.parse().ok()))
                {
                    Some((first, last)) => all.extend((first..=last).map(|n| n.to_string())),
                    None => all.push(
                        experiment::parse(base::scalar::Scalar::F64, word)
                            .map_or(word.into(), |bits| f64::from_bits(bits).to_string()),
                    ),
                }
            }
            all
        };
        numbers(guess) == numbers(&self.text)
    }
}

pub fn split(text: &str) -> Result<Vec<String>, String> {
    shlex::split(text).ok_or(format!("`{text}` has a quote that is not closed."))
}

/// The first of the alternatives between `or`s that `attempt` accepts.
pub fn first_of<T>(
    words: &[String],
    attempt: impl FnMut(&[&str]) -> Result<T, String>,
) -> Result<T, String> {
    let (words, mut attempt, mut outcome) =
        (words.iter().map(String::as_str).collect::<Vec<_>>(), attempt, Err(String::new()));
    for alternative in words.split(|word| *word == "or") {
        outcome = outcome.or_else(|_| attempt(alternative));
    }
    outcome
}
