//! Judges runs for the course: marks answers to exercises, and answers the facts in lessons.

mod fact;
mod grade;

pub use fact::answer;
pub use grade::Grader;
