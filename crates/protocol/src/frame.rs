//! What the worker says of a run: all of it in short, and one moment in full.

use crate::{Console, Picture, Strip};
use base::cost::Cost;
use base::finding::Printed;
use base::schedule::Schedule;
use base::source::Span;
use experiment::report::Replay;
use serde::{Deserialize, Serialize};

/// What the page shows of a run, and of the part of it that is being stepped.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub steps: u32,
    pub is_cut_short: bool,
    pub schedule: Schedule,
    pub replay: Option<Replay>,
    /// For each stretch of the timeline: the share of lanes active, and whether it is a barrier.
    pub bars: Vec<(f32, bool)>,
    pub lines: Vec<(u32, Cost)>,
    pub has_calls: bool,
    /// The outputs, shortly.
    pub result: Option<String>,
    pub launch: String,
    /// The first lines that `printf` printed.
    pub printed: Vec<Printed>,
    /// For a program, and for an experiment with many workgroups.
    pub strip: Option<Strip>,
    /// For a program.
    pub console: Option<Console>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub step: u32,
    pub sentence: String,
    pub statement: Option<Span>,
    /// The part of it that is open as bits.
    pub part: Option<Span>,
    /// For each variable in scope, what to say when the pointer rests on its name.
    pub hovers: Vec<(String, String)>,
    pub pictures: Vec<Picture>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Seek {
    Barrier,
    /// The next step that is not inside a call made from here.
    Over,
    /// The next step on any of these lines.
    Lines(Vec<u32>),
    /// The next step on this line, starting again from the top if there is none.
    Line(u32),
}
