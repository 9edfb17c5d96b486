//! Finds reads of a program's device memory that nothing has written.

use crate::findings::{Findings, Happened, subject};
use crate::{Access, access_of};
use base::finding::{Finding, Kind, Label};
use base::ranges::Ranges;
use base::source::Span;
use ir::{AtomicOp, Inst, MemoryId, Program, any_inst};
use step::{Event, Now};

/// A buffer that has values in only some of its bytes when a launch begins.
pub struct PartlyWritten {
    pub memory: MemoryId,
    pub written: Ranges,
    /// The last thing that the host did to it.
    pub history: Option<Label>,
}

pub(super) struct Unwritten {
    /// Those that may be read.
    buffers: Vec<PartlyWritten>,
}

fn reads(inst: &Inst) -> bool {
    match inst {
        Inst::Load { .. } => true,
        Inst::Atomic { op, .. } => !matches!(op, AtomicOp::Store | AtomicOp::Exchange),
        _ => false,
    }
}

impl Unwritten {
    pub fn new(program: &Program, mut buffers: Vec<PartlyWritten>) -> Unwritten {
        buffers.retain(|buffer| {
            let reads_it = |inst: &Inst| inst.memory() == Some(buffer.memory) && reads(inst);
            program.kernels.iter().any(|kernel| any_inst(&kernel.body, reads_it))
        });
        Unwritten { buffers }
    }

    pub fn observe(&mut self, now: &Now, event: Event, findings: &mut Findings) {
        match event {
            // There is no telling what they wrote.
            Event::WorkgroupsSkipped => self.buffers.retain(|own| !now.kernel.writes(own.memory)),
            Event::Executed(inst, span) if !self.buffers.is_empty() => {
                self.access(now, inst, span, findings);
            }
            _ => {}
        }
    }

    fn access(&mut self, now: &Now, inst: &Inst, span: Span, findings: &mut Findings) {
        let Some((memory, (access, bytes))) = inst.memory().zip(access_of(now, inst)) else {
            return;
        };
        let buffer = self.buffers.iter_mut().find(|buffer| buffer.memory == memory);
        let Some(PartlyWritten { written, history, .. }) = buffer else { return };
        for (lane, offset) in now.group.accesses() {
            let range = offset..offset + bytes;
            // Part of a vector or a struct may be padding, so its first byte decides.
            if reads(inst) && !written.contains(offset) {
                let element = || now.program.memory(memory).element(offset, bytes);
                let describe = || {
                    let mut finding = describe(now, span, lane, access, element());
                    finding.labels.extend(history.clone());
                    finding
                };
                findings.report(Kind::UninitializedRead, span, describe);
            }
            if matches!(access, Access::Write | Access::Atomic) {
                written.insert(range);
            }
        }
    }
}

fn describe(now: &Now, span: Span, lane: usize, access: Access, element: String) -> Finding {
    let who = subject(now, lane);
    let verb = access.verb();
    let message =
        format!("{who} {verb} `{element}`, which nothing has written since it was allocated.");
    let help = "New device memory is not zeroed. Copy to it or clear it with `cudaMemset` first, \
                and check that the size of the copy is in bytes.";
    let finding =
        Finding::new(Kind::UninitializedRead, message).help(help).label(span, "read here");
    finding.at(now, vec![lane as u32], Some(element))
}
