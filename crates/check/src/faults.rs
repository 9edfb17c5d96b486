//! The faults that show in a single moment: bounds, undefined operations, divergent barriers and runaway loops.

use super::{Findings, Happened, access_of, lane_name};
use base::finding::{Finding, Kind};
use base::source::{Source, Span};
use base::{limits, words};
use ir::{Address, Inst};
use step::{Code, Event, Now, OUTSIDE, RETURNED, RegionKind, WAITING};

pub(super) fn observe(now: &Now, event: Event, findings: &mut Findings) {
    let group = now.group;
    match event {
        Event::Executed(Inst::Require { holds, otherwise }, span) => {
            let failing = || {
                group
                    .active
                    .iter()
                    .map(|&lane| u32::from(lane))
                    .filter(|&lane| group.register(*holds)[lane as usize] == 0)
            };
            for lane in failing() {
                findings.report(Kind::UndefinedOperation, span, span, || {
                    let (who, text) = (
                        lane_name(now, lane as usize, group.index),
                        now.program.source.quote(span),
                    );
                    let message = format!(
                        "In `{text}`, {who} {otherwise}. The language leaves the result undefined."
                    );
                    Finding::new(Kind::UndefinedOperation, message).label(span, "").at(
                        now,
                        failing().collect(),
                        None,
                    )
                });
            }
        }
        Event::Executed(inst, span)
            if let Some(address) = inst.address()
                && group.offsets.contains(&OUTSIDE) =>
        {
            let outside = || {
                group
                    .active
                    .iter()
                    .zip(&group.offsets)
                    .filter(|(_, offset)| **offset == OUTSIDE)
                    .map(|(&lane, _)| u32::from(lane))
            };
            for _ in outside() {
                findings.report(Kind::OutOfBounds, span, span, || {
                    out_of_bounds(now, inst, address, span, outside().collect())
                });
            }
        }
        Event::Releasing(_) if group.pcs.iter().any(|&pc| pc != group.pcs[0]) => {
            divergence(now, findings)
        }
        Event::OutOfBudget => {
            findings
                .report(Kind::StepLimit, Span::default(), Span::default(), || out_of_budget(now))
        }
        _ => {}
    }
}

fn out_of_bounds(
    now: &Now,
    inst: &Inst,
    address: &Address,
    span: Span,
    lanes: Vec<u32>,
) -> Finding {
    let (memory, lane) = (now.program.memory(address.memory), lanes[0] as usize);
    let (access, bytes) = access_of(now, inst).expect("it has an address");
    let (offset, name) = (now.group.register(address.offset)[lane] as u32, &memory.name);
    let who = words::capitalised(&lane_name(now, lane, now.group.index));
    let index_of = |subscript: &ir::Subscript| {
        now.kernel.ty(subscript.index).signed(now.group.register(subscript.index)[lane])
    };
    let broken = address.subscripts.iter().rfind(|it| !it.admits(index_of(it)));
    let is_outermost = address.subscripts.len() == 1
        && broken.is_some_and(|it| Some(it.len) == memory.element_count());
    let mut element = memory.element(offset, bytes);
    let verb = access.verb();
    let message = match (broken, memory.element_count()) {
        (Some(subscript), len) if subscript.len == 0 => {
            element = format!("{name}[{}]", index_of(subscript));
            let wrapped = if index_of(subscript) >> 16 == 0xFFFF {
                " An unsigned index that goes below 0 wraps round to this."
            } else {
                ""
            };
            format!(
                "{who} {verb} `{element}`, but `{name}` has {}.{wrapped}",
                words::count(len.unwrap_or(1), "element")
            )
        }
        _ if memory.size == 0 && memory.space == ir::Space::Workgroup => {
            format!(
                "{who} {verb} `{element}`, but the launch gives `{name}` no bytes. Set its dynamic shared memory, `shared_bytes`."
            )
        }
        (Some(subscript), _) if !is_outermost || memory.ty.elements().is_none() => {
            element = now.program.source.quote(span);
            format!(
                "{who} {verb} `{name}` at index {}, where the indices are 0 to {}.",
                index_of(subscript),
                subscript.len - 1
            )
        }
        (Some(subscript), _) => {
            element = format!("{name}[{}]", index_of(subscript));
            format!(
                "{who} {verb} `{element}`, but `{name}` has {}.",
                words::count(subscript.len, "element")
            )
        }
        _ if u64::from(offset) + u64::from(bytes) <= memory.size.into() => {
            let message = format!(
                "{who} {verb} `{name}` at byte {offset}, which is not a multiple of the value's size."
            );
            return Finding::new(Kind::UndefinedOperation, message).label(span, "").at(
                now,
                lanes,
                Some(element),
            );
        }
        _ if memory.size == 0 && name.is_empty() => format!("{who} {verb} through a null pointer."),
        (_, Some(len)) => {
            format!("{who} {verb} `{element}`, but `{name}` has {}.", words::count(len, "element"))
        }
        (_, None) => {
            format!(
                "{who} {verb} byte {} of `{name}`, which has {}.",
                offset as i32,
                words::count(memory.size, "byte")
            )
        }
    };
    let effect = now.program.rules.out_of_bounds_effect;
    let help = format!(
        "Guard the access with a test of the index, or size the array for the launch. {effect}"
    );
    Finding::new(Kind::OutOfBounds, message).help(help).label(span, words::lanes(&lanes)).at(
        now,
        lanes,
        Some(element),
    )
}

fn divergence(now: &Now, findings: &mut Findings) {
    let pcs = &now.group.pcs;
    let lanes = |test: &dyn Fn(u32) -> bool| {
        (0..).zip(pcs).filter(|(_, pc)| test(**pc)).map(|(lane, _)| lane).collect::<Vec<u32>>()
    };
    let mut barriers: Vec<u32> =
        pcs.iter().copied().filter(|pc| (WAITING..RETURNED).contains(pc)).collect();
    barriers.sort_unstable();
    barriers.dedup();
    for barrier in barriers {
        let Code::Inst(_, span) = now.listing.code[(barrier - WAITING) as usize] else { continue };
        let only_returned = pcs.iter().all(|&pc| pc == barrier || pc == RETURNED);
        let kind = if only_returned && now.program.rules.barriers_skip_returned {
            Kind::ReturnBeforeBarrier
        } else {
            Kind::BarrierDivergence
        };
        findings.report(kind, span, span, || {
            let (here, absent) = (lanes(&|pc| pc == barrier), lanes(&|pc| pc != barrier));
            let why = if only_returned { "returned before it" } else { "went another way" };
            let message = format!("This barrier is reached by {}, but {} {why}.", words::lanes(&here), words::lanes(&absent));
            let help = match kind {
                Kind::ReturnBeforeBarrier => "NVIDIA's GPUs do not wait for threads that have returned, but OpenCL and WGSL forbid this. Guard the work with an `if` instead.",
                _ => "Every lane of the workgroup must reach the same barrier, or a GPU may hang. Guard the work, not the barrier.",
            };
            Finding::new(kind, message).help(help).label(span, words::lanes(&here)).at(now, absent, None)
        });
    }
}

fn out_of_budget(now: &Now) -> Finding {
    let pc = now.group.active.first().map_or(0, |&lane| now.group.pcs[usize::from(lane)]);
    let is_looping =
        matches!(now.listing.code.get(pc as usize), Some(&Code::Jump(target)) if target <= pc);
    let loops = now.listing.regions.iter().filter(|region| is_looping && region.code.contains(&pc));
    let loops: Vec<_> = loops
        .filter_map(|region| {
            if let RegionKind::Loop(span) = region.kind { Some((region, span)) } else { None }
        })
        .collect();
    let Some(&(region, span)) = loops.last() else {
        let message = format!(
            "The program asks for more than {} launches, or one of too many lanes.",
            words::grouped(limits::LAUNCHES as u64)
        );
        let span = now.group.site.map(|site| now.kernel.site(site).span).unwrap_or_default();
        return Finding::new(Kind::StepLimit, message).label(span, "").at(now, vec![], None);
    };
    let inside: Vec<u32> = (0..)
        .zip(&now.group.pcs)
        .filter(|(_, pc)| region.code.contains(&(**pc & !WAITING)))
        .map(|(lane, _)| lane)
        .collect();
    let after =
        format!("{}, with {} still in it", words::count(now.step, "step"), words::lanes(&inside));
    let outer =
        loops[..loops.len() - 1].iter().map(|(_, span)| first_line(&now.program.source, *span));
    let finding = runaway_loop(&now.program.source, span, &after);
    outer
        .fold(finding, |finding, span| {
            finding.label(span, "inside this loop, which may be the one that never ends")
        })
        .at(now, inside, None)
}

/// The finding for the loop at `span`, which was stopped `after` so much.
pub fn runaway_loop(source: &Source, span: Span, after: &str) -> Finding {
    Finding::new(Kind::StepLimit, format!("This loop had not ended after {after}."))
        .help("Check that its condition can become false. An unsigned counter is never below 0, and halving or doubling 0 leaves 0.")
        .label(first_line(source, span), "")
}

fn first_line(source: &Source, span: Span) -> Span {
    Span { end: span.start + source.slice(span).lines().next().map_or(0, str::len) as u32, ..span }
}
