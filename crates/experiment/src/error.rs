//! Why an experiment, or a value in it, cannot be used. Each displays as a sentence for the
//! learner.

use base::limits;
use base::scalar::Scalar;
use base::words::Suggestion;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("The experiment cannot be read: {0}.")]
    Unreadable(String),
    #[error(
        "The experiment has version {0}; this Lanelab reads version {known}.",
        known = crate::VERSION
    )]
    Version(u32),
    #[error("An experiment can hold at most {most} launches.", most = limits::LAUNCHES)]
    TooManyLaunches,
    #[error("`{field}` has {count} numbers, but a launch has only three axes.")]
    TooManyAxes { field: &'static str, count: usize },
    #[error("A launch names `{name}`, which is not in `args`.{suggestion}")]
    UnknownArgument { name: String, suggestion: Suggestion },

    #[error(transparent)]
    Number(#[from] NumberError),
    #[error("In `{field}`: {cause}")]
    InField { field: String, cause: NumberError },
    #[error("`{field}` is {value}, which is not whole. Round it with `ceil(…)` or `floor(…)`.")]
    FractionalCount { field: String, value: f64 },
    #[error("`{field}` is {value}, but must lie between 0 and {most}.", most = u32::MAX)]
    CountOutOfRange { field: String, value: f64 },

    #[error("At index {index}, {cause}")]
    AtIndex { index: u32, cause: NumberError },
    #[error("`fill` is a number, \"iota\" or \"hash\": {0}")]
    Fill(NumberError),
    #[error("`mod` cannot be 0.")]
    ZeroModulus,
    #[error("it has {given} values, but its type {ty} takes {wanted}.")]
    ValueCount { given: u64, ty: String, wanted: usize },

    #[error("A buffer of more than {most} values can only be filled.")]
    TooLongToList { most: u32 },
    #[error("There is no such value.")]
    NoSuchValue,
    #[error("Only a buffer of one type can be resized.")]
    MixedTypes,

    #[error("The text has `...` where values were left out. Print the whole array and paste that.")]
    Elided,
    #[error(
        "`{0}` could be one number or two. Write decimals with a point, or put a space after each \
         separating comma."
    )]
    AmbiguousComma(String),
    #[error("Value {position}: {cause}")]
    PastedValue { position: usize, cause: NumberError },
    #[error("There are no values in the text.")]
    NothingPasted,
}

/// Why some text is not the number that is needed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum NumberError {
    #[error("`{0}` is not a number.")]
    NotANumber(String),
    #[error("`{0}` has a comma. Write decimals with a point, and thousands without a separator.")]
    Comma(String),
    #[error("`{text}` is too large for {scalar}.")]
    TooLarge { text: String, scalar: Scalar },
    #[error("`{text}` is not a whole number, as {scalar} needs.")]
    NotWhole { text: String, scalar: Scalar },
    #[error("`{0}` has lost digits on its way here. Write it in full, as a string.")]
    LostDigits(String),
    #[error("`{text}` does not fit {scalar}, which holds {least} to {most}.")]
    OutOfRange { text: String, scalar: Scalar, least: i128, most: i128 },

    #[error("the expression ends too early.")]
    EndsEarly,
    #[error("`{0}` cannot be read.")]
    Unexpected(String),
    #[error("it divides by zero.")]
    DividesByZero,
    #[error("the expression is nested too deeply.")]
    TooDeep,
    #[error("`{name}` is neither a number nor one of the `sizes`.{suggestion}")]
    UnknownSize { name: String, suggestion: Suggestion },
    #[error(
        "`{0}(…)` is not one of ceil(x), floor(x), log2(x), min(x, y), max(x, y) and pow(x, y)."
    )]
    UnknownFunction(String),
}

/// Why some JSON is not an argument.
#[derive(Debug, thiserror::Error)]
pub enum FormError {
    #[error("{FORM}")]
    NotAnObject,
    #[error("{FORM}, with one type in each pair of braces")]
    NotOneType,
    #[error("`{0}` is not one of i8 u8 i16 u16 i32 u32 i64 u64 f16 f32 f64")]
    UnknownType(String),
    #[error(transparent)]
    Fill(#[from] serde_json::Error),
}

const FORM: &str = r#"an argument looks like {"u32": [1, 2, 3]} or {"f32": {"len": 16}}"#;
