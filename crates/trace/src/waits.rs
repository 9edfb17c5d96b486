//! Why each idle lane does not run a statement.
//!
//! The interpreter keeps no mask stack, only a program counter for each lane and the way that it
//! last went at each branch. The stack is rebuilt here by going through the regions round the
//! statement, outermost first. The first region that a lane is outside of gives its reason, and the
//! lanes that have no reason yet are that region's mask.

use base::source::Span;
use ir::SiteId;
use step::{FINISHED, Now, RETURNED, Region, RegionKind, WAITING};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    /// This condition had this truth for the lane.
    Because {
        condition: Span,
        truth: bool,
    },
    AtBarrier,
    Done,
    /// The schedule has given other lanes the turn.
    Turn,
}

/// Lanes that are idle for the same reason.
pub struct Waiting {
    pub reason: Wait,
    pub lanes: Vec<u32>,
}

/// A branch or a loop round a statement.
pub struct Enclosure {
    pub kind: EnclosureKind,
    /// For each lane, whether it is inside.
    pub inside: Vec<bool>,
}

pub enum EnclosureKind {
    /// `truth` is the value of the condition that leads inside.
    Branch {
        condition: Span,
        truth: bool,
    },
    Loop(Span),
}

pub(crate) struct Explanation {
    pub waits: Vec<Waiting>,
    pub enclosures: Vec<Enclosure>,
}

pub(crate) fn explain(now: &Now, site: SiteId) -> Explanation {
    let group = now.group;
    let is_idle = |lane: usize| group.active.binary_search(&(lane as u16)).is_err();
    let mut reasons: Vec<Option<Wait>> = group.pcs.iter().map(|&pc| reason_in_pc(pc)).collect();

    let mut enclosures = vec![];
    for region in now.listing.around(site) {
        for (lane, reason) in reasons.iter_mut().enumerate() {
            if reason.is_none() && is_idle(lane) {
                *reason = reason_in_region(now, site, region, lane);
            }
        }
        let kind = match region.kind {
            RegionKind::Arm { branch, taken } => {
                EnclosureKind::Branch { condition: now.listing.conditions[branch], truth: taken }
            }
            RegionKind::Loop(span) => EnclosureKind::Loop(span),
            RegionKind::Block => continue,
        };
        enclosures.push(Enclosure { kind, inside: reasons.iter().map(Option::is_none).collect() });
    }

    let mut waits: Vec<Waiting> = vec![];
    for (lane, reason) in reasons.into_iter().enumerate() {
        if !is_idle(lane) {
            continue;
        }
        let reason = reason.unwrap_or(Wait::Turn);
        match waits.iter_mut().find(|waiting| waiting.reason == reason) {
            Some(waiting) => waiting.lanes.push(lane as u32),
            None => waits.push(Waiting { reason, lanes: vec![lane as u32] }),
        }
    }
    Explanation { waits, enclosures }
}

fn reason_in_pc(pc: u32) -> Option<Wait> {
    match pc {
        RETURNED | FINISHED => Some(Wait::Done),
        WAITING.. => Some(Wait::AtBarrier),
        _ => None,
    }
}

/// `None` if the lane is inside `region`, so that its reason lies further in.
fn reason_in_region(now: &Now, site: SiteId, region: &Region, lane: usize) -> Option<Wait> {
    let group = now.group;
    let because_of = |branch: usize| Wait::Because {
        condition: now.listing.conditions[branch],
        truth: group.decisions[branch][lane],
    };

    // Only a lane that is ahead of the statement can have been led past it by a branch.
    let is_ahead = group.pcs[lane] > now.listing.steps[site.index()];
    if !is_ahead || !group.is_in_team(lane) {
        return Some(Wait::Turn);
    }
    match region.kind {
        RegionKind::Arm { branch, taken } => {
            let went_other_way = group.decisions[branch][lane] != taken;
            went_other_way.then(|| because_of(branch))
        }
        RegionKind::Loop(_) | RegionKind::Block => {
            let has_left = group.pcs[lane] >= region.code.end;
            let has_branches = !now.listing.conditions.is_empty();
            (has_left && has_branches).then(|| because_of(group.last_branch[lane] as usize))
        }
    }
}
