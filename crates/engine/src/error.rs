//! Why a run could not be made. What is wrong with a kernel that does run is a finding instead.

use front::{Failure, LinkError};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Compile(#[from] Failure),
    #[error(transparent)]
    Gpu(#[from] gpu::Error),
    #[error(transparent)]
    Wasm(#[from] wasm::Error),
    #[error(
        "This kernel is too long for SIMD128 once its calls are inlined. Put what it repeats in a \
         loop."
    )]
    TooLongForSimd,
    #[error("The run did not get to launch {} when it was repeated.", .0 + 1)]
    LaunchNotReached(u32),
    #[error("An earlier block of this launch does not end, so this one cannot be reached.")]
    WorkgroupNotReached,
    #[error(
        "The stepper shows a launch with at most {} MiB of buffers. Make the arrays smaller.",
        base::limits::STEPPED_LAUNCH_BYTES >> 20
    )]
    LaunchTooLargeToShow,
}

impl From<LinkError> for Error {
    fn from(error: LinkError) -> Error {
        Error::Compile(error.into())
    }
}

impl From<experiment::Error> for Error {
    fn from(error: experiment::Error) -> Error {
        Error::Compile(error.into())
    }
}
