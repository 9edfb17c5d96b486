//! Everything that happens in one step.

use crate::cells::{Cell, cells};
use crate::waits::{Enclosure, Explanation, Waiting, explain};
use base::source::Span;
use check::{Access, access_of};
use ir::{Inst, MemoryId, Op, Reg, SiteId};
use rustc_hash::FxHashMap;
use step::{Event, Now, OUTSIDE, Observer};

pub struct Detail {
    pub site: SiteId,
    /// Ascending, and never empty.
    pub active: Vec<u32>,
    /// Why each other lane does not run.
    pub waits: Vec<Waiting>,
    /// The branches and loops round the statement, outermost first.
    pub enclosures: Vec<Enclosure>,
    /// The variables as the step found them.
    pub before: Vec<Cell>,
    pub notes: Vec<Noted>,
    pub accesses: Vec<Accessed>,
    pub assigned: Vec<Assignment>,
    /// How each register that it computed was computed.
    pub operations: FxHashMap<Reg, Operation>,
    /// The lanes' values of each register that it computed or computed from.
    pub values: FxHashMap<Reg, Vec<u64>>,
    /// The last branch: which of the active lanes found its condition true.
    pub decision: Option<Vec<u32>>,
    pub has_barrier: bool,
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
    pub lanes: Vec<LaneAccess>,
}

/// One lane's part in an access.
#[derive(Clone, Copy)]
pub struct LaneAccess {
    pub lane: u32,
    /// The offset that it asked for, even out of bounds.
    pub offset: u32,
    pub is_in_bounds: bool,
}

/// A variable's register took the value of another.
pub struct Assignment {
    pub variable: Reg,
    pub source: Reg,
}

#[derive(Clone, Copy)]
pub struct Operation {
    pub op: Op,
    pub args: [Reg; 3],
}

/// Fills in the detail of the step that it sees begin.
#[derive(Default)]
pub(crate) struct Watcher {
    pub detail: Option<Detail>,
}

impl Observer for Watcher {
    fn observe(&mut self, now: &Now, event: Event) {
        if let Event::Executed(&Inst::Step(site), _) = event {
            self.detail = Some(Detail::new(now, site));
        }
        let Some(detail) = &mut self.detail else { return };
        match event {
            Event::Executed(&Inst::Compute { to, op, args }, _) => {
                detail.add_operation(now, to, Operation { op, args });
            }
            Event::Executed(Inst::Note { values, is_call }, span) => {
                detail.add_note(now, span, values, *is_call);
            }
            Event::Executed(Inst::Barrier(_), _) => detail.has_barrier = true,
            Event::Executed(inst, span) => detail.add_if_access(now, inst, span),
            Event::Branched { branch, .. } => detail.add_branch(now, branch),
            _ => {}
        }
    }
}

impl Detail {
    pub fn is_active(&self, lane: u32) -> bool {
        self.active.binary_search(&lane).is_ok()
    }

    /// `lane` if it runs the step, or else the first that does.
    pub fn active_or_first(&self, lane: u32) -> u32 {
        if self.is_active(lane) { lane } else { self.active[0] }
    }

    fn new(now: &Now, site: SiteId) -> Detail {
        let Explanation { waits, enclosures } = explain(now, site);
        Detail {
            site,
            active: now.group.active_lanes(),
            waits,
            enclosures,
            before: cells(now, site),
            notes: vec![],
            accesses: vec![],
            assigned: vec![],
            operations: FxHashMap::default(),
            values: FxHashMap::default(),
            decision: None,
            has_barrier: false,
        }
    }

    fn keep_values(&mut self, now: &Now, registers: &[Reg]) {
        for &register in registers {
            self.values.insert(register, now.group.register(register).to_vec());
        }
    }

    fn add_operation(&mut self, now: &Now, to: Reg, operation: Operation) {
        self.keep_values(now, &[to]);
        self.keep_values(now, &operation.args[..operation.op.arity()]);
        self.operations.insert(to, operation);
        if now.kernel.registers[to.index()].is_variable {
            self.assigned.push(Assignment { variable: to, source: operation.args[0] });
        }
    }

    /// An expression that is evaluated again keeps only its last value.
    fn add_note(&mut self, now: &Now, span: Span, registers: &[Reg], is_call: bool) {
        self.keep_values(now, registers);
        self.notes.retain(|note| note.span != span);
        self.notes.push(Noted {
            span,
            is_call,
            registers: registers.to_vec(),
            active: now.group.active_lanes(),
        });
    }

    fn add_if_access(&mut self, now: &Now, inst: &Inst, span: Span) {
        let Some(address) = inst.address() else { return };
        let Some((access, bytes)) = access_of(now, inst) else { return };
        let registers = match inst {
            Inst::Store { values, .. } => values,
            _ => inst.results(),
        };
        self.keep_values(now, registers);

        let wanted_offsets = now.group.register(address.offset);
        let mut lanes = vec![];
        for (&lane, &resolved_offset) in now.group.active.iter().zip(&now.group.offsets) {
            lanes.push(LaneAccess {
                lane: lane.into(),
                offset: wanted_offsets[usize::from(lane)] as u32,
                is_in_bounds: resolved_offset != OUTSIDE,
            });
        }
        self.accesses.push(Accessed {
            span,
            memory: address.memory,
            access,
            bytes,
            registers: registers.to_vec(),
            lanes,
        });
    }

    /// A branch inside the statement, such as that of `&&`, is not the statement's decision.
    fn add_branch(&mut self, now: &Now, branch: usize) {
        let statement = now.kernel.site(self.site).span;
        if now.listing.conditions[branch].contains(statement) {
            let mut lanes = now.group.active_lanes();
            lanes.retain(|&lane| now.group.decisions[branch][lane as usize]);
            self.decision = Some(lanes);
        }
    }
}
