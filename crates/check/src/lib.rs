//! Observers that find faults and count cost. They know the IR, and nothing of any one language.

mod advice;
mod cost;
mod faults;
mod printed;
mod races;
mod undefined;

pub use advice::strides;
pub use base::cost::Cost;
pub use base::finding::Printed;
pub use cost::{Costs, bank_passes, sectors};
pub use faults::runaway_loop;

use base::finding::{Finding, Kind, Moment};
use base::source::Span;
use ir::{Inst, Program};
use rustc_hash::FxHashMap;
use step::{Event, Now, Observer};

/// Every check, as one observer.
pub struct Checks {
    pub costs: Costs,
    pub printed: Vec<Printed>,
    findings: Findings,
    races: races::Races,
    undefined: Option<undefined::Undefined>,
    coverage: advice::Coverage,
}

impl Checks {
    pub fn new(program: &Program) -> Checks {
        Checks {
            costs: Costs::new(program),
            printed: vec![],
            findings: Findings::default(),
            races: races::Races::new(program),
            undefined: undefined::Undefined::if_needed(program),
            coverage: advice::Coverage::new(program),
        }
    }

    /// Whether two writes race. Lock-step then loses an update, so it is itself a schedule that goes wrong.
    pub fn has_competing_writes(&self) -> bool {
        self.findings.has_competing_writes
    }

    /// Errors in the order in which they first happened, then advice.
    pub fn findings(&self, program: &Program) -> Vec<Finding> {
        let mut findings = self.findings.list.clone();
        if !findings.iter().any(|finding| finding.kind.is_error()) {
            findings.extend(self.coverage.advice(program));
        }
        findings.sort_by_key(|finding| !finding.kind.is_error());
        findings
    }
}

impl Observer for Checks {
    fn observe(&mut self, now: &Now, event: Event) {
        if matches!(event, Event::Executed(Inst::Note { .. }, _)) {
            return;
        }
        self.costs.observe(now, event);
        if let Some(undefined) = &mut self.undefined {
            undefined.observe(now, event, &mut self.findings);
        }
        if !matches!(event, Event::Executed(Inst::Compute { .. } | Inst::Step(_), _)) {
            faults::observe(now, event, &mut self.findings);
            self.races.observe(now, event, &mut self.findings);
            self.coverage.observe(now, event);
            printed::observe(now, event, &mut self.printed);
        }
    }
}

/// Keeps one finding for each kind and pair of places, however often it happens.
#[derive(Default)]
struct Findings {
    list: Vec<Finding>,
    known: FxHashMap<(Kind, Span, Span), usize>,
    has_competing_writes: bool,
}

impl Findings {
    fn report(&mut self, kind: Kind, a: Span, b: Span, describe: impl FnOnce() -> Finding) {
        const MOST: usize = 100;
        let key = (kind, a.min(b), a.max(b));
        match self.known.get(&key) {
            Some(&index) => self.list[index].count += 1,
            None if self.list.len() < MOST => {
                self.known.insert(key, self.list.len());
                self.list.push(describe());
            }
            None => {}
        }
    }
}

/// Says when a fault first happened.
trait Happened {
    fn at(self, now: &Now, lanes: Vec<u32>, element: Option<String>) -> Self;
}

impl Happened for Finding {
    fn at(mut self, now: &Now, lanes: Vec<u32>, element: Option<String>) -> Finding {
        self.first = Some(Moment { step: now.step, lanes, element });
        self
    }
}

/// "lane 3", and its workgroup where there are several.
fn lane_name(now: &Now, lane: usize, workgroup: u32) -> String {
    match now.group.grid {
        _ if now.group.launch.is_none() && now.kernel.lanes() == 1 => "the host".into(),
        [1, 1, 1] => format!("lane {lane}"),
        _ => format!("lane {lane} of workgroup {workgroup}"),
    }
}

/// What an instruction does to memory, and to how many bytes.
pub fn access_of(now: &Now, inst: &Inst) -> Option<(Access, u32)> {
    use ir::AtomicOp;
    match inst {
        Inst::Load { to, scalar, .. } => Some((Access::Read, scalar.size() * to.len() as u32)),
        Inst::Store { values, scalar, .. } => {
            Some((Access::Write, scalar.size() * values.len() as u32))
        }
        Inst::Atomic { to, op: AtomicOp::Load, .. } => {
            Some((Access::AtomicRead, now.kernel.ty(*to).size()))
        }
        Inst::Atomic { to, .. } => Some((Access::Atomic, now.kernel.ty(*to).size())),
        _ => None,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    Atomic,
    AtomicRead,
}

impl Access {
    pub fn verb(self) -> &'static str {
        ["reads", "writes", "atomically updates", "atomically reads"][self as usize]
    }
}
