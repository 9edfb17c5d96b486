//! Observers that find faults and count cost. They know the IR, and nothing of any one language.

mod access;
mod advice;
mod cost;
mod faults;
mod findings;
mod printed;
mod races;
mod undefined;
mod unwritten;

pub use access::{Access, access_of};
pub use advice::strides;
pub use base::cost::Cost;
pub use base::finding::Printed;
pub use cost::{Costs, bank_passes, sectors};
pub use faults::runaway_loop;
pub use findings::Findings;
pub use printed::formatted;
pub use unwritten::PartlyWritten;

use base::finding::Finding;
use ir::{Inst, Program};
use step::{Event, Now, Observer};

/// Every check, as one observer.
pub struct Checks {
    pub costs: Costs,
    pub printed: Vec<Printed>,
    findings: Findings,
    races: races::Races,
    undefined: Option<undefined::Undefined>,
    unwritten: unwritten::Unwritten,
    coverage: Option<advice::Coverage>,
}

impl Checks {
    /// For a run from its start to its end, whose buffers all have contents.
    pub fn for_whole_run(program: &Program) -> Checks {
        Checks {
            coverage: Some(advice::Coverage::new(program)),
            ..Checks::for_part(program, vec![])
        }
    }

    /// For some workgroups of one launch.
    pub fn for_part(program: &Program, partly_written: Vec<PartlyWritten>) -> Checks {
        Checks {
            costs: Costs::new(program),
            printed: vec![],
            findings: Findings::default(),
            races: races::Races::new(program),
            undefined: undefined::Undefined::if_needed(program),
            unwritten: unwritten::Unwritten::new(program, partly_written),
            coverage: None,
        }
    }

    /// Whether two writes race. Lock-step then loses an update, so it is itself a schedule that
    /// goes wrong.
    pub fn has_competing_writes(&self) -> bool {
        self.races.has_competing_writes
    }

    /// Errors in the order in which they first happened, then advice.
    pub fn findings(&self, program: &Program) -> Vec<Finding> {
        let mut findings = self.findings.clone().into_list();
        let has_errors = findings.iter().any(|finding| finding.kind.is_error());
        if let Some(coverage) = self.coverage.as_ref().filter(|_| !has_errors) {
            findings.extend(coverage.advice(program));
        }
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
        // Most events are these, which none of the rest needs.
        if matches!(event, Event::Executed(Inst::Compute { .. } | Inst::Step(_), _)) {
            return;
        }
        faults::observe(now, event, &mut self.findings);
        self.races.observe(now, event, &mut self.findings);
        self.unwritten.observe(now, event, &mut self.findings);
        if let Some(coverage) = &mut self.coverage {
            coverage.observe(now, event);
        }
        printed::observe(now, event, &mut self.printed);
    }
}
