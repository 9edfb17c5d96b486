//! What a lesson's `expect` says of a run: that it is `wrong`, that it has a kind of finding, or
//! that two facts compare in some way.

use super::problem::Problem;
use super::run::Run;
use base::finding::Finding;
use course::Lesson;
use engine::{Difference, Session, Verdict};
use protocol::fact;

/// Unless the claims say otherwise, a run has no errors and agrees with the sequential answer.
/// Returns the run's result, or the error that was claimed.
pub fn check_all(lesson: &Lesson, claims: &[String], run: &Run) -> Result<String, Problem> {
    let mut should_be_wrong = false;
    let mut should_have_error = false;
    for claim in claims {
        if claim == "wrong" {
            should_be_wrong = true;
            continue;
        }
        let words = fact::split(claim)?;
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match Comparison::read(&words) {
            Some(comparison) => comparison.check(lesson, run)?,
            None => should_have_error |= find_reported(claim, run)?.kind.is_error(),
        }
    }

    if let Some(error) = run.findings().iter().find(|finding| finding.kind.is_error()) {
        if should_have_error {
            return Ok(error.message.clone());
        }
        return Err(Problem::UnclaimedError(Box::new(error.clone())));
    }
    let session = run.session()?;
    match difference_from_sequential(lesson, session)? {
        Some(Difference { element, values: [found, right] }) if !should_be_wrong => {
            Err(Problem::DiffersFromSequential { element, found, right })
        }
        None if should_be_wrong => Err(Problem::AgreesWithSequential),
        _ => Ok(describe(session)),
    }
}

/// The finding of the kind that `claim` names.
fn find_reported<'a>(claim: &str, run: &'a Run) -> Result<&'a Finding, Problem> {
    let findings = run.findings();
    findings.iter().find(|finding| finding.kind.name() == claim).ok_or_else(|| {
        let messages = findings.iter().map(|finding| finding.message.clone()).collect();
        Problem::NotReported { claim: claim.to_owned(), messages }
    })
}

fn difference_from_sequential(
    lesson: &Lesson,
    session: &Session,
) -> Result<Option<Difference>, Problem> {
    let Some(source) = lesson.sequential() else { return Ok(None) };
    let Session { experiment, program, checked, .. } = session;
    let (_, verdict) =
        engine::against_sequential(source, experiment, program, checked.outputs.as_ref())
            .map_err(|error| Problem::NotRun(error.to_string()))?;
    match verdict {
        Some(Verdict::Differs(difference)) => Ok(Some(difference)),
        Some(Verdict::Identical | Verdict::Rounding(_)) | None => Ok(None),
    }
}

/// The outputs and the advice, on one line.
fn describe(session: &Session) -> String {
    let result = session.digest().unwrap_or_default();
    let mut line = result.replace('\n', "; ");
    for advice in session.findings() {
        line += &format!(" (advice: {})", advice.message);
    }
    line
}

/// Such as `depth = 4`.
struct Comparison<'a> {
    words: &'a [&'a str],
    relation: Relation,
    left: &'a [&'a str],
    right: &'a [&'a str],
}

impl<'a> Comparison<'a> {
    fn read(words: &'a [&'a str]) -> Option<Comparison<'a>> {
        words.iter().enumerate().find_map(|(index, word)| {
            let relation = Relation::read(word)?;
            Some(Comparison { words, relation, left: &words[..index], right: &words[index + 1..] })
        })
    }

    fn check(&self, lesson: &Lesson, run: &Run) -> Result<(), Problem> {
        let left = evaluate(self.left, lesson, run)?;
        let right = evaluate(self.right, lesson, run)?;
        if self.relation.holds(&left, &right) {
            return Ok(());
        }
        Err(Problem::FalseComparison { claim: self.words.join(" "), left, right })
    }
}

/// A side that starts with a letter is a fact. Any other stands for itself.
fn evaluate(side: &[&str], lesson: &Lesson, run: &Run) -> Result<String, Problem> {
    match side {
        [first, ..] if first.starts_with(char::is_alphabetic) => {
            run.answer(&lesson.files.fact(&fact::join(side))?)
        }
        _ => Ok(side.join(" ")),
    }
}

#[derive(Clone, Copy)]
enum Relation {
    Equal,
    Unequal,
    Less,
    Greater,
}

impl Relation {
    fn read(word: &str) -> Option<Relation> {
        match word {
            "=" => Some(Relation::Equal),
            "!=" => Some(Relation::Unequal),
            "<" => Some(Relation::Less),
            ">" => Some(Relation::Greater),
            _ => None,
        }
    }

    fn holds(self, left: &str, right: &str) -> bool {
        match self {
            Relation::Equal => fact::says_the_same(left, right),
            Relation::Unequal => !fact::says_the_same(left, right),
            Relation::Less => is_less(left, right),
            Relation::Greater => is_less(right, left),
        }
    }
}

/// Only numbers and percentages have an order.
fn is_less(left: &str, right: &str) -> bool {
    let number = |text: &str| text.trim_end_matches('%').parse::<f64>();
    match (number(left), number(right)) {
        (Ok(left), Ok(right)) => left < right,
        _ => false,
    }
}
