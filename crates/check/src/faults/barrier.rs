//! Barriers that only some lanes of a workgroup reach.

use super::lanes_where;
use crate::findings::{Findings, Happened};
use base::finding::{Finding, Kind};
use base::words;
use std::collections::BTreeSet;
use step::{Code, Now, RETURNED, WAITING};

/// Reports each barrier at which lanes are waiting.
pub(super) fn report(now: &Now, findings: &mut Findings) {
    let pcs = &now.group.pcs;
    let is_waiting = |pc: &u32| (WAITING..RETURNED).contains(pc);
    let barriers: BTreeSet<u32> = pcs.iter().copied().filter(is_waiting).collect();
    for barrier in barriers {
        let Code::Inst(_, span) = now.listing.code[(barrier - WAITING) as usize] else { continue };
        let others_returned = pcs.iter().all(|&pc| pc == barrier || pc == RETURNED);
        let is_allowed = others_returned && now.program.rules.barriers_skip_returned;
        let kind = if is_allowed { Kind::ReturnBeforeBarrier } else { Kind::BarrierDivergence };
        findings.report(kind, span, || {
            let present = words::lanes(&lanes_where(now, |pc| pc == barrier));
            let absent = lanes_where(now, |pc| pc != barrier);
            let why = if others_returned { "returned before it" } else { "went another way" };
            let message = format!(
                "This barrier is reached by {present}, but {} {why}.",
                words::lanes(&absent)
            );
            let help = if is_allowed {
                "NVIDIA's GPUs do not wait for threads that have returned, but OpenCL and WGSL \
                 forbid this. Guard the work with an `if` instead."
            } else {
                "Every lane of the workgroup must reach the same barrier, or a GPU may hang. Guard \
                 the work, not the barrier."
            };
            Finding::new(kind, message).help(help).label(span, present).at(now, absent, None)
        });
    }
}
