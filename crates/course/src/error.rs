//! Why a lesson or an exercise cannot be read. Each displays as a sentence for its author.

use base::words::Suggestion;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("There is no page at `{address}`.")]
    NoPage { address: String },
    #[error("There is no file `{name}`.")]
    NoFile { name: String },
    #[error("{file}: {cause}")]
    Experiment { file: String, cause: Box<experiment::Error> },
    #[error("A lesson needs `experiments`, and an exercise a starter such as `starter.wgsl`.")]
    NothingToRun,

    // The header.
    #[error("The file must start with fields between two `---` lines.")]
    NoHeader,
    #[error("`{line}` is not a field such as `title: …`.")]
    MalformedField { line: String },
    #[error("`{name}` is not a field.{suggestion}")]
    UnknownField { name: String, suggestion: Suggestion },
    /// `cause` is serde's, and lists the names that are known.
    #[error("In `{field}`: {cause}.")]
    UnknownName { field: &'static str, cause: String },
    #[error("There is no `title`.")]
    NoTitle,

    // What only an exercise has.
    #[error(transparent)]
    ExerciseExperiment(experiment::Error),
    #[error(
        "`sizes: {line}` must give values to a size of experiment.json, as in `n = 1, 31, 65`."
    )]
    MalformedSizes { line: String },
    #[error("In `sizes`: `{text}` is not a count.")]
    SizeNotACount { text: String },
    #[error("`random: {item}` must name an argument and a range, as in `values 0..99`.")]
    MalformedRandom { item: String },
    #[error("`widths` are among 4, 8, 16, 32 and 64.")]
    UnknownWidth,
    #[error("`budget: {line}` must look like `depth <= 8`.")]
    MalformedBudget { line: String },

    // The Markdown.
    #[error("The link `{link}` must start with `do:`, `#/` or `https://`.")]
    ForbiddenLink { link: String },
    #[error(
        r"A `do:` link cannot be read. Keep it on one line, and inside it write `\<` and `\>`."
    )]
    BrokenScriptLink,
    #[error("A `predict` block needs a line that starts with `=`.")]
    PredictionWithoutFact,
}
