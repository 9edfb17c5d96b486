//! What the page and its worker say to each other, and the links that a page is shared by.
//!
//! The page knows the engine only through this crate.

mod exercise;
pub mod fact;
mod frame;
mod grade;
pub mod link;
pub mod markup;
pub mod program;
pub mod request;
mod viewing;

pub use exercise::{Budget, Exercise, RandomArgument, TrialError};
pub use fact::{Answer, Fact};
pub use frame::{Frame, Seek, Summary};
pub use grade::{Failing, Grade, Reason};
pub use program::{Console, Piece, Stage, StageKind, Strip};
pub use request::{Opened, Preview, RealRun, Request};
pub use viewing::{Action, Pane, Picture, Pinned, View, Viewing};
