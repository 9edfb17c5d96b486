//! An attempt to run one of a lesson's experiments.

use super::problem::Problem;
use base::finding::Finding;
use engine::{Failure, Session};
use experiment::Experiment;
use protocol::Fact;

/// Failing is not yet a problem, since a lesson may claim that its kernel does not compile.
pub struct Run(Result<Session, Failure>);

impl Run {
    pub fn of(experiment: &Experiment) -> Run {
        Run(Session::open(experiment, false))
    }

    /// The compiler's or the stepper's.
    pub fn findings(&self) -> &[Finding] {
        match &self.0 {
            Ok(session) => session.findings(),
            Err(Failure::Kernel(findings)) => findings,
            Err(Failure::Experiment(_)) => &[],
        }
    }

    pub fn session(&self) -> Result<&Session, Problem> {
        self.0.as_ref().map_err(|failure| match failure {
            Failure::Kernel(findings) => Problem::NotCompiled(Box::new(findings[0].clone())),
            Failure::Experiment(reason) => Problem::NotRun(reason.to_string()),
        })
    }

    /// From this run, unless the fact is about another experiment.
    pub fn answer(&self, fact: &Fact) -> Result<String, Problem> {
        let other = fact.about.as_ref().map(Run::of);
        let session = other.as_ref().unwrap_or(self).session()?;
        Ok(grader::answer(&fact.query, session)?.text)
    }
}
