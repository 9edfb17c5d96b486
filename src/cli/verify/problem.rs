//! Why a check of a lesson does not hold. Each displays after the check's subject and a colon.

use base::finding::Finding;

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error(transparent)]
    Lesson(#[from] course::Error),
    #[error(transparent)]
    Script(#[from] course::ScriptError),
    #[error(transparent)]
    Fact(#[from] grader::FactError),
    #[error(transparent)]
    Exercise(#[from] grader::ExerciseError),
    #[error(transparent)]
    UnclosedQuote(#[from] protocol::fact::UnclosedQuote),

    #[error("line {lines:?}: {message}", lines = .0.lines, message = .0.message)]
    NotCompiled(Box<Finding>),
    /// With the engine's sentence.
    #[error("{0}")]
    NotRun(String),
    #[error(
        "{kind} on line {lines:?}: {message}",
        kind = .0.kind.name(),
        lines = .0.lines,
        message = .0.message
    )]
    UnclaimedError(Box<Finding>),

    #[error("what it opens is not among the `experiments`")]
    UnknownVariant,
    #[error("`{name}` has no value at that step")]
    NoBits { name: String },

    #[error("no {claim} among {messages:?}")]
    NotReported { claim: String, messages: Vec<String> },
    #[error("`{claim}` does not hold: the sides are {left} and {right}")]
    FalseComparison { claim: String, left: String, right: String },
    #[error("`{element}` is {found}, but sequential.cpp gives {right}")]
    DiffersFromSequential { element: String, found: String, right: String },
    #[error("it should be wrong, but does not differ from sequential.cpp")]
    AgreesWithSequential,
}
