//! Runs that do not end.

use super::lanes_where;
use crate::findings::Happened;
use base::finding::{Finding, Kind};
use base::source::{Source, Span};
use base::{limits, words};
use std::ops::Range;
use step::{Code, Now, RegionKind, WAITING};

struct Loop {
    code: Range<u32>,
    span: Span,
}

pub(super) fn describe(now: &Now) -> Finding {
    let mut loops = loops_being_repeated(now);
    let Some(innermost) = loops.pop() else { return too_many_launches(now) };
    let source = &now.program.source;
    let inside = lanes_where(now, |pc| innermost.code.contains(&(pc & !WAITING)));
    let steps = words::count(now.step, "step");
    let after = format!("{steps}, with {} still in it", words::lanes(&inside));
    let mut finding = runaway_loop(source, innermost.span, &after);
    for outer in loops {
        let text = "inside this loop, which may be the one that never ends";
        finding = finding.label(first_line(source, outer.span), text);
    }
    finding.at(now, inside, None)
}

/// Those round the active lanes, outermost first, if they are at the jump back to a loop's top.
fn loops_being_repeated(now: &Now) -> Vec<Loop> {
    let pc = now.group.lanes().next().map_or(0, |lane| now.group.pcs[lane]);
    let mut loops = vec![];
    if matches!(now.listing.code.get(pc as usize), Some(&Code::Jump(target)) if target <= pc) {
        for region in now.listing.regions.iter().filter(|region| region.code.contains(&pc)) {
            if let RegionKind::Loop(span) = region.kind {
                loops.push(Loop { code: region.code.clone(), span });
            }
        }
    }
    loops
}

fn too_many_launches(now: &Now) -> Finding {
    let most = words::grouped(limits::LAUNCHES as u64);
    let message =
        format!("The program asks for more than {most} launches, or one of too many lanes.");
    let span = now.group.site.map(|site| now.kernel.site(site).span).unwrap_or_default();
    Finding::new(Kind::StepLimit, message).label(span, "").at(now, vec![], None)
}

/// The finding for the loop at `span`, which was stopped `after` so much.
pub fn runaway_loop(source: &Source, span: Span, after: &str) -> Finding {
    let help = "Check that its condition can become false. An unsigned counter is never below 0, \
                and halving or doubling 0 leaves 0.";
    Finding::new(Kind::StepLimit, format!("This loop had not ended after {after}."))
        .help(help)
        .label(first_line(source, span), "")
}

fn first_line(source: &Source, span: Span) -> Span {
    let len = source.slice(span).lines().next().map_or(0, str::len);
    Span { end: span.start + len as u32, ..span }
}
