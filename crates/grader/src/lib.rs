//! Judges runs for the course: marks answers to exercises, and answers the facts in lessons.

mod bind;
mod budget;
mod fact;
mod fault;
mod grade;
mod outputs;

pub use fact::{FactError, answer};
pub use grade::{ExerciseError, Grader};
