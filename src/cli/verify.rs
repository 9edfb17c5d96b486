//! Checks a lesson or an exercise as its author would: by running all that it offers and says.
//!
//! Each fact and link is tried on each variant as it ships. An exercise's solutions, starters and
//! wrong answers are marked.

mod claim;
mod problem;
mod run;

use base::finding::Kind;
use course::{KernelFile, Lesson, Script, Variant};
use engine::Session;
use experiment::Experiment;
use grader::Grader;
use problem::Problem;
use protocol::{Exercise, Pane, Reason, View, Viewing};
use run::Run;

/// One line of `lanelab check`.
pub struct Check {
    pub holds: bool,
    pub text: String,
}

impl Check {
    /// A good `outcome` says what was found, for the author to read over.
    fn new(subject: &str, outcome: Result<String, Problem>) -> Check {
        match outcome {
            Ok(found) => Check { holds: true, text: format!("{subject}: {found}") },
            Err(problem) => Check { holds: false, text: format!("{subject}: {problem}") },
        }
    }
}

pub fn verify(lesson: &Lesson) -> Vec<Check> {
    let mut checks = Vec::new();
    for (index, variant) in lesson.variants.iter().enumerate() {
        checks.extend(check_variant(lesson, variant, index == 0));
    }
    for link in &lesson.links {
        if let Some(name) = Script::opens(&link.script)
            && lesson.variant_named(name).is_none()
        {
            checks.push(Check::new(&format!("[{}]", link.label), Err(Problem::UnknownVariant)));
        }
    }
    if let Some(exercise) = &lesson.exercise {
        checks.extend(check_answers(lesson, exercise));
    }
    checks
}

fn check_variant(lesson: &Lesson, variant: &Variant, is_first: bool) -> Vec<Check> {
    let name = &variant.name;
    let run = Run::of(&variant.experiment);
    let mut checks = Vec::new();
    // An exercise's variants are starters, which are meant to be wrong.
    if lesson.exercise.is_none() {
        checks.push(Check::new(name, claim::check_all(lesson, &lesson.claims_about(name), &run)));
    }
    for fact in &lesson.facts {
        // A fact about another file has one answer whatever the variant.
        if is_first || fact.about.is_none() {
            checks.push(Check::new(&format!("{name}, `={}`", fact.query), run.answer(fact)));
        }
    }
    for link in &lesson.links {
        if Script::opens(&link.script).is_none_or(|opened| opened == name) {
            let outcome = follow_link(lesson, &link.script, &variant.experiment);
            checks.push(Check::new(&format!("{name}, [{}]", link.label), outcome));
        }
    }
    checks
}

fn follow_link(lesson: &Lesson, text: &str, original: &Experiment) -> Result<String, Problem> {
    let mut experiment = original.clone();
    let script = Script::perform(text, &mut experiment, original)?;
    let run = Run::of(&experiment);
    if let Some(query) = &script.step {
        let session = run.session()?;
        let answer = grader::answer(query, session)?;
        if let Some(name) = &script.bits
            && let Some(step) = answer.step
            && !opens_as_bits(session, name, step, script.lane)
        {
            return Err(Problem::NoBits { name: name.clone() });
        }
    }
    if experiment == *original && script.expectations.is_empty() {
        return Ok("done".to_owned());
    }
    claim::check_all(lesson, &script.expectations, &run)
}

/// Only a value that the Lanes view has a row for changes its picture when it is opened.
fn opens_as_bits(session: &Session, name: &str, step: u32, lane: Option<u32>) -> bool {
    let pictures_with = |value: Option<String>| {
        let viewing = Viewing { step, lane, value, ..Viewing::default() };
        view::frame(session, &viewing, &[Pane { view: View::Lanes, ..Pane::default() }]).pictures
    };
    pictures_with(Some(name.to_owned())) != pictures_with(None)
}

/// The kernels that come with an exercise.
#[derive(Clone, Copy)]
enum AnswerKind {
    Solution,
    Starter,
    Wrong,
}

impl AnswerKind {
    const ALL: [AnswerKind; 3] = [AnswerKind::Solution, AnswerKind::Starter, AnswerKind::Wrong];

    /// What the names of its files start with.
    fn stem(self) -> &'static str {
        match self {
            AnswerKind::Solution => "solution",
            AnswerKind::Starter => "starter",
            AnswerKind::Wrong => "wrong",
        }
    }

    fn should_get(self, reason: Reason, file: KernelFile) -> bool {
        match self {
            AnswerKind::Solution => reason == Reason::Passed,
            // A starter must run, and leave something to do.
            AnswerKind::Starter => !matches!(
                reason,
                Reason::Passed
                    | Reason::DoesNotFit
                    | Reason::Finding(Kind::CompileError | Kind::Unsupported)
            ),
            AnswerKind::Wrong => declared_reason(file.source) == Some(&reason.to_string()),
        }
    }
}

/// A wrong answer starts with a line such as `// Fails: data-race`.
fn declared_reason(source: &str) -> Option<&str> {
    let first_line = source.lines().next()?;
    first_line.strip_prefix("// Fails:")?.split_whitespace().next()
}

fn check_answers(lesson: &Lesson, exercise: &Exercise) -> Vec<Check> {
    let grader = match Grader::new(exercise) {
        Ok(grader) => grader,
        Err(error) => return vec![Check::new("sequential.cpp", Err(error.into()))],
    };
    let mut checks = Vec::new();
    for kind in AnswerKind::ALL {
        for file in lesson.files.kernels(kind.stem()) {
            let grade = grader.grade(file.language, file.source);
            checks.push(Check {
                holds: kind.should_get(grade.reason, file),
                text: format!("{}: {}. {}", file.name, grade.reason, grade.message),
            });
        }
    }
    checks
}
