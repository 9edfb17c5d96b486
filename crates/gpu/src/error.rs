//! Why a program did not run on the GPU.

use ir::{Op, Scalar};
use std::fmt;

/// Displays as a sentence for the learner.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("This browser offers no WebGPU adapter.")]
    NoWebGpu,
    #[error("No WebGPU adapter was found.")]
    NoAdapter,
    #[error("WebGPU refused a device: {reason}.")]
    NoDevice { reason: String },
    #[error("{}", loss_sentence(.reason))]
    Lost { reason: String },
    #[error("The WebGPU device was lost before the results could be read.")]
    Unreadable,
    #[error("The WebGPU device stopped answering.")]
    NoAnswer,
    #[error("The kernel cannot run on WebGPU: {0}.")]
    Refused(#[from] Refusal),
}

/// The device may give no reason.
fn loss_sentence(reason: &str) -> String {
    format!("The WebGPU device was lost. {reason}").trim_end().to_owned()
}

/// What stands in one kernel's way. Displays as a clause, to follow "cannot run on WebGPU: ".
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    // What WGSL cannot say.
    #[error("it relies on a fence between workgroups, which WebGPU does not have")]
    FenceBetweenWorkgroups,
    #[error("it has 64-bit atomics, which WebGPU does not")]
    WideAtomic,
    #[error("WebGPU has no `{}` for {ty}", .op.name())]
    MissingOperation { op: Op, ty: Scalar },
    #[error("its blocks, or the cases of a `switch`, nest deeper than WGSL allows")]
    NestedTooDeep,

    // What this adapter cannot do.
    #[error("it needs {needed} {resource}, and this adapter allows {limit}")]
    OverLimit { resource: Resource, needed: u64, limit: u64 },
    #[error("the device is out of memory")]
    OutOfMemory,
    #[error("its compiler reports \"{message}\"")]
    ByCompiler { message: String },
    #[error("the device reports \"{message}\"")]
    ByDevice { message: String },
}

/// Something of which an adapter allows a kernel only so much.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Lanes,
    LanesAlongZ,
    Buffers,
    WorkgroupBytes,
    BufferBytes,
}

impl fmt::Display for Resource {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Resource::Lanes => "lanes in a workgroup",
            Resource::LanesAlongZ => "lanes along z",
            Resource::Buffers => "buffers",
            Resource::WorkgroupBytes => "bytes of workgroup memory",
            Resource::BufferBytes => "bytes in one buffer",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{Error, Refusal};
    use expect_test::{Expect, expect};

    fn check(error: Error, expected: Expect) {
        expected.assert_eq(&error.to_string());
    }

    #[test]
    fn a_loss_has_its_reason_if_there_is_one() {
        check(Error::Lost { reason: String::new() }, expect!["The WebGPU device was lost."]);
        check(
            Error::Lost { reason: "Destroyed.\n".into() },
            expect!["The WebGPU device was lost. Destroyed."],
        );
    }

    #[test]
    fn a_refusal_becomes_a_sentence() {
        check(
            Refusal::OutOfMemory.into(),
            expect!["The kernel cannot run on WebGPU: the device is out of memory."],
        );
    }
}
