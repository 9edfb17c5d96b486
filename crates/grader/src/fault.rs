//! The ways in which an answer fails, and the mark that each gets.

use base::finding::Finding;
use base::words;
use engine::Failure;
use experiment::Experiment;
use protocol::{Failing, Grade, Reason};
use std::fmt::Display;

pub(crate) enum Fault {
    NotCompiled(Box<Finding>),
    /// The kernel cannot run on the exercise's arguments, for the reason that the engine gives.
    DoesNotFit(String),
    /// The stepper found an error in this run.
    Found {
        run: Box<Experiment>,
        finding: Box<Finding>,
    },
    NeverWritten {
        output: String,
    },
    WrongValue(Box<WrongValue>),
    UnknownCounter {
        counter: String,
    },
    OverBudget(Box<OverBudget>),
}

/// The first element of the outputs that is wrong.
pub(crate) struct WrongValue {
    pub run: Experiment,
    pub element: String,
    pub found: String,
    pub right: String,
    /// Whether the element's position is the one that it has after sorting.
    pub is_sorted: bool,
    pub last_write: Option<LastWrite>,
}

#[derive(Clone, Copy)]
pub(crate) struct LastWrite {
    pub step: u32,
    pub lane: u32,
}

pub(crate) struct OverBudget {
    pub run: Experiment,
    pub counter: String,
    pub is_ceiling: bool,
    pub bound: f64,
    pub value: f64,
}

impl Fault {
    pub fn does_not_fit(reason: impl Display) -> Fault {
        Fault::DoesNotFit(reason.to_string())
    }

    pub fn into_grade(self) -> Grade {
        match self {
            Fault::NotCompiled(finding) => Grade::of(&finding),
            Fault::DoesNotFit(reason) => Grade::new(Reason::DoesNotFit, reason),
            Fault::Found { run, finding } => grade_finding(*run, &finding),
            Fault::NeverWritten { output } => {
                Grade::new(Reason::WrongOutput, format!("The kernel never writes `{output}`."))
            }
            Fault::WrongValue(wrong) => wrong.into_grade(),
            Fault::UnknownCounter { counter } => Grade::new(
                Reason::DoesNotFit,
                format!("The exercise's budget names `{counter}`, which is not a counter."),
            ),
            Fault::OverBudget(over) => over.into_grade(),
        }
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Fault {
        match failure {
            Failure::Kernel(findings) => Fault::NotCompiled(Box::new(findings[0].clone())),
            Failure::Experiment(reason) => Fault::does_not_fit(reason),
        }
    }
}

fn grade_finding(run: Experiment, finding: &Finding) -> Grade {
    let Grade { reason, message, .. } = Grade::of(finding);
    let message = format!("{}: {message}", conditions(&run));
    let first = finding.first.as_ref();
    let failing = Failing {
        experiment: run,
        step: first.map(|moment| moment.step),
        lane: first.and_then(|moment| moment.lanes.first().copied()),
        element: first.and_then(|moment| moment.element.clone()),
    };
    Grade { reason, message, failing: Some(Box::new(failing)) }
}

impl WrongValue {
    fn into_grade(self) -> Grade {
        let WrongValue { run, element, found, right, is_sorted, last_write } = self;
        let conditions = conditions(&run);
        let sorted = if is_sorted { "once both are sorted, " } else { "" };
        let mut message =
            format!("{conditions}: {sorted}`{element}` is {found}, but should be {right}.");
        if last_write.is_none() {
            message += " No lane writes it.";
        }
        let failing = Failing {
            experiment: run,
            step: last_write.map(|write| write.step),
            lane: last_write.map(|write| write.lane),
            element: Some(element),
        };
        Grade { reason: Reason::WrongOutput, message, failing: Some(Box::new(failing)) }
    }
}

impl OverBudget {
    fn into_grade(self) -> Grade {
        let to_hundredths = |number: f64| (number * 100.0).round() / 100.0;
        let counter = self.counter.replace('_', " ");
        let limit = if self.is_ceiling { "at most" } else { "at least" };
        let bound = to_hundredths(self.bound);
        let value = to_hundredths(self.value);
        let conditions = conditions(&self.run);
        let message = format!(
            "The outputs are right, but the budget for {counter} is {limit} {bound}. \
             {conditions}: this kernel has {value}."
        );
        let failing = Failing { experiment: self.run, step: None, lane: None, element: None };
        Grade { reason: Reason::OverBudget, message, failing: Some(Box::new(failing)) }
    }
}

/// Such as "With n = 65 (width 8, reversed)".
fn conditions(run: &Experiment) -> String {
    let sizes: Vec<String> =
        run.sizes.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    let inputs = if sizes.is_empty() { "seeded inputs".to_owned() } else { words::list(&sizes) };
    let schedule = run.schedule.unwrap_or_default().name();
    format!("With {inputs} (width {}, {schedule})", run.width())
}
