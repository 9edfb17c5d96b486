//! Follows undefined values, from unwritten memory and from shuffles of absent lanes, to where they
//! matter.
//!
//! Copying such a value is harmless, as when a struct is half filled in. So each register and byte
//! has a [`Tag`] beside it, which travels with the value (`propagate`). It is reported once it
//! decides a branch or an address, or leaves the kernel; the report names the read that it came
//! from.

mod origins;
mod propagate;
mod shadow;

use crate::findings::Findings;
use ir::{Collective, Contents, Inst, Program, Reg, Space, any_inst};
use origins::Origins;
use propagate::Propagation;
use shadow::Shadow;
use step::{Event, Now, PerWorkgroup};

/// [`DEFINED`], [`UNWRITTEN`], or the number of one of the [`Origins`].
type Tag = u16;
const DEFINED: Tag = 0;
/// Nothing has read it yet.
const UNWRITTEN: Tag = Tag::MAX;

#[derive(Default)]
pub(super) struct Undefined {
    shadows: PerWorkgroup<Shadow>,
    origins: Origins,
}

impl Undefined {
    /// `None` for a program in which no value can be undefined.
    pub fn if_needed(program: &Program) -> Option<Undefined> {
        let is_unwritten = |memory| program.memory(memory).contents == Contents::Unwritten;
        let is_source = |inst: &Inst| match inst {
            Inst::Forget { .. } | Inst::Collective { op: Collective::Shuffle, .. } => true,
            _ => inst.memory().is_some_and(is_unwritten),
        };
        let is_needed = program.kernels.iter().any(|kernel| any_inst(&kernel.body, is_source));
        is_needed.then(Undefined::default)
    }

    pub fn observe(&mut self, now: &Now, event: Event, findings: &mut Findings) {
        let shadow = self.shadows.at(now, event, || Shadow::new(now));
        let origins = &mut self.origins;
        match event {
            Event::Executed(inst, span) => {
                Propagation { shadow, origins, now, span }.follow(inst);
                for_each_use(now, inst, |reg| report_use(shadow, origins, now, reg, findings));
            }
            Event::Branched { condition, .. } => {
                report_use(shadow, origins, now, condition, findings);
            }
            Event::Releasing(_) => shadow.find_complete(now),
            _ => {}
        }
    }
}

/// Visits the operands whose values matter.
fn for_each_use(now: &Now, inst: &Inst, mut visit: impl FnMut(Reg)) {
    let leaving: &[Reg] = match inst {
        Inst::Store { values, address, .. }
            if now.program.memory(address.memory).space == Space::Buffer =>
        {
            values
        }
        Inst::Atomic { value, .. } => std::slice::from_ref(value),
        Inst::Print { values, .. } => values,
        _ => &[],
    };
    for &reg in leaving {
        visit(reg);
    }
    if let Some(address) = inst.address() {
        visit(address.offset);
    }
}

fn report_use(shadow: &Shadow, origins: &Origins, now: &Now, reg: Reg, findings: &mut Findings) {
    if shadow.is_clean(&[reg]) {
        return;
    }
    for lane in now.group.lanes() {
        if let Some(origin) = origins.finding(shadow.tag(reg, lane)) {
            findings.report(origin.kind, origin.labels[0].span, || origin.clone());
        }
    }
}
