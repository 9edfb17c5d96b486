//! The faults that show in a single moment: bounds, undefined operations, divergent barriers and
//! runaway loops.

mod barrier;
mod bounds;
mod budget;

pub use budget::runaway_loop;

use crate::findings::{Findings, Happened, lane_name};
use base::finding::{Finding, Kind};
use base::source::Span;
use ir::{Inst, Reg};
use step::{Event, Now, OUTSIDE};

pub(super) fn observe(now: &Now, event: Event, findings: &mut Findings) {
    let group = now.group;
    match event {
        Event::Executed(Inst::Require { holds, otherwise }, span) => {
            check_requirement(now, *holds, otherwise, span, findings);
        }
        Event::Executed(inst, span)
            if let Some(address) = inst.address()
                && group.offsets.contains(&OUTSIDE) =>
        {
            bounds::report(now, inst, address, span, findings);
        }
        Event::Releasing(_) if group.pcs.iter().any(|&pc| pc != group.pcs[0]) => {
            barrier::report(now, findings);
        }
        Event::OutOfBudget => {
            findings.report(Kind::StepLimit, Span::default(), || budget::describe(now));
        }
        _ => {}
    }
}

fn check_requirement(now: &Now, holds: Reg, otherwise: &str, span: Span, findings: &mut Findings) {
    let failing = now.group.lanes().filter(|&lane| now.group.register(holds)[lane] == 0);
    for lane in failing.clone() {
        findings.report(Kind::UndefinedOperation, span, || {
            let who = lane_name(now, lane, now.group.index);
            let text = now.program.source.quote(span);
            let message = format!(
                "In `{text}`, {who} {otherwise}. The language leaves the result undefined."
            );
            let lanes = failing.clone().map(|lane| lane as u32).collect();
            Finding::new(Kind::UndefinedOperation, message).label(span, "").at(now, lanes, None)
        });
    }
}

/// The lanes whose place in the code passes `test`.
fn lanes_where(now: &Now, test: impl Fn(u32) -> bool) -> Vec<u32> {
    (0..).zip(&now.group.pcs).filter(|&(_, &pc)| test(pc)).map(|(lane, _)| lane).collect()
}
