//! Why there is no program.

use base::finding::Finding;
use base::source::Source;
use base::{limits, words};

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The kernel is invalid, or uses what Lanelab lacks. There is at least one finding.
    #[error("{}", .0[0].message)]
    Kernel(Vec<Finding>),
    #[error(transparent)]
    Experiment(#[from] LinkError),
}

/// The experiment does not fit the kernel.
#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error(transparent)]
    Invalid(Box<experiment::Error>),
    #[error("The experiment has no `source`.")]
    NoSource,
    #[error("The source is larger than the limit of {} KiB.", limits::SOURCE_BYTES >> 10)]
    SourceTooLarge,
    #[error("`subgroup_size` is {0}, but must be 4, 8, 16, 32 or 64.")]
    SubgroupSize(u32),
    #[error("Only CUDA has whole programs, so a {0} experiment cannot have `main`.")]
    NoPrograms(&'static str),

    #[error("The source has the kernels {}. Name one in `entry`.", words::code_list(.0))]
    SeveralEntries(Vec<String>),
    #[error("`entry` is `{name}`, but the source has only {}.", words::code_list(.entries))]
    NoSuchEntry { name: String, entries: Vec<String> },
    #[error("`entry` is `{entry}`, which does not fit the kernel's template. {reason}")]
    Template { entry: String, reason: String },
    #[error("A function that launches kernels itself cannot be one of several `launches`.")]
    RoutineAmongLaunches,

    #[error("The experiment needs a `workgroup_size`.")]
    NoWorkgroupSize,
    #[error("`workgroup_size` is {given:?}, but the kernel requires {required:?}.")]
    OtherWorkgroupSize { given: [u32; 3], required: [u32; 3] },
    #[error(
        "A workgroup has 1 to {} lanes; this one would have {}.",
        words::grouped(limits::WORKGROUP_LANES.into()),
        words::grouped(*.0)
    )]
    WorkgroupLanes(u64),
    #[error(
        "The launch has more than the limit of {}.",
        words::count(limits::LAUNCH_LANES, "lane")
    )]
    LaunchLanes,

    #[error("The kernel needs `{name}` ({ty}), but `args` has no such entry.{}", misspelt(.near))]
    NoArgument { name: String, ty: String, near: Option<String> },
    #[error("`{name}`: {cause}")]
    Argument { name: String, cause: Box<experiment::Error> },
    #[error("`{name}` has {}, but its type {ty} takes {needed}.", words::count(*.size, "byte"))]
    ArgumentTooSmall { name: String, size: u64, ty: String, needed: u64 },
    #[error(
        "With `{0}` the buffers pass the limit of {most} MiB.",
        most = limits::BUFFER_BYTES >> 20
    )]
    BuffersTooLarge(String),
    #[error(
        "The stepper takes at most {} MiB of buffers. SIMD128 and WebGPU take more.",
        limits::STEPPER_BUFFER_BYTES >> 20
    )]
    TooLargeToStep,
    #[error("The override `{0}` has no default. Give it a value in `overrides`.")]
    NoOverrideValue(String),
    #[error("The kernel has no override `{name}`.{suggestion}")]
    NoSuchOverride { name: String, suggestion: words::Suggestion },
    #[error("The override `{name}`: {cause}")]
    Override { name: String, cause: experiment::NumberError },
}

fn misspelt(near: &Option<String>) -> String {
    near.as_ref().map(|near| format!(" It has `{near}`: is that misspelt?")).unwrap_or_default()
}

impl Failure {
    pub fn located(self, source: &Source) -> Failure {
        match self {
            Failure::Kernel(findings) => {
                Failure::Kernel(findings.into_iter().map(|own| own.located(source)).collect())
            }
            other => other,
        }
    }
}

impl From<Box<Finding>> for Failure {
    fn from(finding: Box<Finding>) -> Failure {
        Failure::Kernel(vec![*finding])
    }
}

impl From<experiment::Error> for LinkError {
    fn from(error: experiment::Error) -> LinkError {
        LinkError::Invalid(error.into())
    }
}

impl LinkError {
    /// For a fault in the argument called `name`.
    pub fn argument(name: &str, cause: experiment::Error) -> LinkError {
        LinkError::Argument { name: name.to_owned(), cause: cause.into() }
    }
}

impl From<experiment::Error> for Failure {
    fn from(error: experiment::Error) -> Failure {
        Failure::Experiment(error.into())
    }
}
