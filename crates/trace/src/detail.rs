//! Everything that happens in one step.

use base::source::Span;
use check::{Access, access_of};
use ir::{Inst, MemoryId, Op, Reg, Scalar, SiteId, Variable};
use rustc_hash::FxHashMap;
use step::{Event, FINISHED, Now, OUTSIDE, Observer, RETURNED, RegionKind, WAITING};

/// The most scalars of one variable that are shown.
const MOST_CELLS: usize = 16;

pub struct Detail {
    pub site: SiteId,
    pub active: Vec<u32>,
    /// Why each other lane does not run.
    pub waits: Vec<(Wait, Vec<u32>)>,
    /// The branches and loops round the statement, outermost first.
    pub enclosures: Vec<Enclosure>,
    /// The variables as the step found them.
    pub before: Vec<Cell>,
    pub notes: Vec<Noted>,
    pub accesses: Vec<Accessed>,
    /// The variable registers that it assigned, each with the register that it took.
    pub assigned: Vec<(Reg, Reg)>,
    pub operations: FxHashMap<Reg, (Op, [Reg; 3])>,
    /// The lanes' values of each register that it computed or computed from.
    pub values: FxHashMap<Reg, Vec<u64>>,
    /// The last branch: which of the active lanes found its condition true.
    pub decision: Option<Vec<u32>>,
    pub has_barrier: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    /// This condition had this truth for the lane.
    Because(Span, bool),
    AtBarrier,
    Done,
    /// The schedule has given other lanes the turn.
    Turn,
}

pub struct Enclosure {
    /// The condition and the truth that leads inside, or the loop.
    pub span: Span,
    pub truth: Option<bool>,
    pub inside: Vec<bool>,
}

/// One scalar of a variable, across the lanes.
#[derive(Clone)]
pub struct Cell {
    pub variable: String,
    /// Such as `.x`; empty for a scalar variable.
    pub path: String,
    pub scalar: Scalar,
    pub register: Option<Reg>,
    pub lanes: Vec<u64>,
}

/// The value of a source expression.
pub struct Noted {
    pub span: Span,
    pub is_call: bool,
    pub registers: Vec<Reg>,
    pub active: Vec<u32>,
}

pub struct Accessed {
    pub span: Span,
    pub memory: MemoryId,
    pub access: Access,
    pub bytes: u32,
    /// What was read or written; for an atomic, the old value.
    pub registers: Vec<Reg>,
    /// Each lane with its offset, and whether that is in bounds.
    pub lanes: Vec<(u32, u32, bool)>,
}

/// The variables visible at `site`, in order of declaration.
pub fn cells(now: &Now, site: SiteId) -> Vec<Cell> {
    let mut visible: Vec<&Variable> = vec![];
    for variable in now.kernel.scope(site) {
        if !visible.iter().any(|inner| inner.name == variable.name) {
            visible.push(variable);
        }
    }
    let scalars = |variable: &Variable| {
        let ty = &now.program.memory(variable.memory).ty;
        let cell = |(offset, scalar): (u32, Scalar)| {
            let register = variable
                .registers
                .iter()
                .flatten()
                .find(|(own, _)| *own == offset)
                .map(|(_, reg)| *reg);
            let stored = |lane| {
                now.bytes(variable.memory, lane)
                    .get(offset as usize..)
                    .filter(|bytes| !bytes.is_empty())
                    .map_or(0, |bytes| scalar.read(bytes))
            };
            let lanes = register.map_or_else(
                || (0..now.group.pcs.len()).map(stored).collect(),
                |reg| now.group.register(reg).to_vec(),
            );
            Cell {
                variable: variable.name.clone(),
                path: ty.leaf(offset.into(), 1).path,
                scalar,
                register,
                lanes,
            }
        };
        ty.scalars().into_iter().take(MOST_CELLS).map(cell).collect::<Vec<_>>()
    };
    visible.into_iter().rev().flat_map(scalars).collect()
}

impl Detail {
    fn new(now: &Now, site: SiteId) -> Detail {
        let (group, active) = (now.group, now.group.active_lanes());
        let mut reasons: Vec<Option<Wait>> = group
            .pcs
            .iter()
            .map(|&pc| match pc {
                RETURNED | FINISHED => Some(Wait::Done),
                WAITING.. => Some(Wait::AtBarrier),
                _ => None,
            })
            .collect();
        let (mut enclosures, here) = (vec![], now.listing.steps[site.index()]);
        for region in now.listing.around(site) {
            for (lane, reason) in reasons.iter_mut().enumerate().filter(|(lane, reason)| {
                reason.is_none() && group.active.binary_search(&(*lane as u16)).is_err()
            }) {
                let because = |branch: usize| {
                    Wait::Because(now.listing.conditions[branch], group.decisions[branch][lane])
                };
                *reason = match region.kind {
                    _ if group.pcs[lane] <= here || !group.is_in_team(lane) => Some(Wait::Turn),
                    RegionKind::Arm { branch, taken } => {
                        (group.decisions[branch][lane] != taken).then(|| because(branch))
                    }
                    _ if now.listing.conditions.is_empty() => None,
                    _ => (group.pcs[lane] >= region.code.end)
                        .then(|| because(group.last_branch[lane] as usize)),
                };
            }
            let inside = reasons.iter().map(Option::is_none).collect();
            match region.kind {
                RegionKind::Arm { branch, taken } => enclosures.push(Enclosure {
                    span: now.listing.conditions[branch],
                    truth: Some(taken),
                    inside,
                }),
                RegionKind::Loop(span) => enclosures.push(Enclosure { span, truth: None, inside }),
                RegionKind::Block => {}
            }
        }
        let mut waits: Vec<(Wait, Vec<u32>)> = vec![];
        for (lane, reason) in
            (0..).zip(reasons).filter(|(lane, _)| active.binary_search(lane).is_err())
        {
            let reason = reason.unwrap_or(Wait::Turn);
            match waits.iter_mut().find(|(known, _)| *known == reason) {
                Some((_, lanes)) => lanes.push(lane),
                None => waits.push((reason, vec![lane])),
            }
        }
        let (notes, accesses, assigned, operations, values) = Default::default();
        Detail {
            site,
            active,
            waits,
            enclosures,
            before: cells(now, site),
            notes,
            accesses,
            assigned,
            operations,
            values,
            decision: None,
            has_barrier: false,
        }
    }

    fn keep(&mut self, now: &Now, registers: &[Reg]) {
        self.values.extend(registers.iter().map(|&reg| (reg, now.group.register(reg).to_vec())));
    }
}

/// Fills in the detail of the step that it sees begin.
#[derive(Default)]
pub(crate) struct Watcher(pub Option<Detail>);

impl Observer for Watcher {
    fn observe(&mut self, now: &Now, event: Event) {
        if let Event::Executed(&Inst::Step(site), _) = event {
            self.0 = Some(Detail::new(now, site));
        }
        let (Some(detail), group) = (&mut self.0, now.group) else { return };
        match event {
            Event::Executed(&Inst::Compute { to, op, args }, _) => {
                detail.keep(now, &[to]);
                detail.keep(now, &args[..op.arity()]);
                detail.operations.insert(to, (op, args));
                detail
                    .assigned
                    .extend(now.kernel.registers[to.index()].is_variable.then_some((to, args[0])));
            }
            Event::Executed(Inst::Note { values, is_call }, span) => {
                detail.keep(now, values);
                detail.notes.retain(|note| note.span != span);
                detail.notes.push(Noted {
                    span,
                    is_call: *is_call,
                    registers: values.clone(),
                    active: group.active_lanes(),
                });
            }
            Event::Executed(Inst::Barrier(_), _) => detail.has_barrier = true,
            Event::Executed(inst, span)
                if let Some((address, (access, bytes))) =
                    inst.address().zip(access_of(now, inst)) =>
            {
                let registers =
                    if let Inst::Store { values, .. } = inst { values } else { inst.results() };
                detail.keep(now, registers);
                let wanted = group.register(address.offset);
                let lanes = group.active.iter().zip(&group.offsets).map(|(&lane, &offset)| {
                    (lane.into(), wanted[usize::from(lane)] as u32, offset != OUTSIDE)
                });
                detail.accesses.push(Accessed {
                    span,
                    memory: address.memory,
                    access,
                    bytes,
                    registers: registers.to_vec(),
                    lanes: lanes.collect(),
                });
            }
            Event::Branched { branch, .. }
                if now.listing.conditions[branch].contains(now.kernel.site(detail.site).span) =>
            {
                detail.decision = Some(
                    group
                        .active_lanes()
                        .into_iter()
                        .filter(|&lane| group.decisions[branch][lane as usize])
                        .collect(),
                );
            }
            _ => {}
        }
    }
}
