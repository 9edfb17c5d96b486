//! Holds a run to an exercise's bounds on its counters.

use crate::fault::{Fault, OverBudget};
use engine::Session;
use experiment::Experiment;
use protocol::Budget;

pub(crate) fn check(run: &Experiment, budgets: &[Budget]) -> Result<(), Fault> {
    // Some counters need a trace, which is too slow to record for nothing.
    if budgets.is_empty() {
        return Ok(());
    }
    let session = Session::open(run, false)?;
    for budget in budgets {
        let counter = budget.counter.clone();
        let Some(value) = session.counter(&counter) else {
            return Err(Fault::UnknownCounter { counter });
        };
        let bound = budget.bound.value(&run.sizes).map_err(Fault::does_not_fit)?;
        let is_ceiling = budget.is_ceiling;
        let is_broken = if is_ceiling { value > bound } else { value < bound };
        if is_broken {
            let over = OverBudget { run: run.clone(), counter, is_ceiling, bound, value };
            return Err(Fault::OverBudget(Box::new(over)));
        }
    }
    Ok(())
}
