//! The stepper: the reference interpreter for the lane IR.
//!
//! A [`Machine`] is a plain value, so a clone is a checkpoint. It only runs: tracing, fault finding
//! and counting are [`Observer`]s, which are told of each [`Event`].
//!
//! Three choices decide what runs next, from the outside in:
//!
//! | Choice | Made by | Where |
//! | --- | --- | --- |
//! | Which workgroups have begun, and which of those has the turn | the schedule | `residents` |
//! | Which of its lanes may run: its *team* | the schedule | `team` |
//! | Which of those are *active*: the ones furthest behind | the code's layout | `code` |
//!
//! The active lanes then run one source statement, which is one *step* (`statement`).

mod code;
mod event;
mod execute;
mod machine;
mod residents;
mod statement;
mod team;
mod workgroup;

pub use code::{Code, Listing, Region, RegionKind};
pub use event::{Event, Now, Observer, PerWorkgroup};
pub use execute::{shuffle_source, subgroups};
pub use machine::{Grid, Machine, Outcome};
pub use workgroup::{FINISHED, OUTSIDE, RETURNED, WAITING, Workgroup};

use std::rc::Rc;

/// The bytes of each buffer, by memory id. Clones share a buffer until one of them writes to it.
pub type Buffers = Vec<Rc<Vec<u8>>>;
