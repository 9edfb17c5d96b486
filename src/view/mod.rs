//! The pictures, as markup. Each is a function of the trace and of what the learner is looking at.
//!
//! They are drawn in the worker, where the trace is, and hold only what is on screen. An element that can be clicked
//! carries an [`Action`] for the page to apply.

mod bits;
mod compiled;
mod cost;
mod flow;
mod lanes;
pub mod markup;
mod memory;
pub mod scale;
mod sentence;
mod session;
mod table;

pub use session::{Frame, Seek, Session, Summary};

use crate::check::Cost;
use crate::experiment::Radix;
use crate::ir::{Reg, Scalar};
use crate::step::Now;
use crate::trace::Detail;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum View {
    #[default]
    Flow,
    Lanes,
    Memory,
    Cost,
    Compiled,
    /// Flow, under the other schedule of a race.
    Rival,
    /// Times at many sizes. The page draws it, since it is no picture of the trace.
    Scale,
}

impl View {
    pub const TABS: [View; 5] = [View::Flow, View::Lanes, View::Memory, View::Cost, View::Compiled];

    pub fn title(self) -> &'static str {
        ["Flow", "Lanes", "Memory", "Cost", "Compiled", "Other schedule", "Scale"][self as usize]
    }
}

/// What the learner is looking at. All views share it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Viewing {
    pub step: u32,
    pub lane: Option<u32>,
    pub node: Option<u32>,
    /// The variable or expression that is open as bits.
    pub value: Option<String>,
    /// The element of a finding, to be marked.
    pub element: Option<String>,
    pub radix: Radix,
    pub show_indices: bool,
    pub heat: bool,
    pub as_table: bool,
    /// The Flow picture's column width in pixels; without one it fits the pane.
    pub zoom: Option<f32>,
    /// For the arrays that do not follow the current access: the first element shown.
    pub pages: Vec<(String, u32)>,
    pub pinned: Option<Pinned>,
}

/// A run kept for comparison.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pinned {
    pub cost: Cost,
    pub work: u32,
    pub depth: u32,
}

/// A view's place on screen, in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pane {
    pub view: View,
    pub size: [f32; 2],
    pub scroll: [f32; 2],
    /// Scroll so that the current step is in sight.
    pub follows: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub markup: String,
    /// What stays below it while it scrolls.
    pub caption: String,
    pub scroll: Option<[f32; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    Lane(u32),
    /// Selects a value in Flow. If it is already lit, goes to its step.
    Node {
        id: u32,
        lane: u32,
        step: u32,
        is_lit: bool,
    },
    Value {
        name: String,
        lane: Option<u32>,
    },
    Step(u32),
    Line(u32),
    Page(String, u32),
    Scroll([f32; 2]),
    Pin(Option<Pinned>),
    Clear,
}

impl Viewing {
    /// The end of the run, told of its first lane.
    pub fn opening() -> Viewing {
        Viewing { step: u32::MAX, lane: Some(0), ..Viewing::default() }
    }

    /// Applies the actions that only change what is looked at.
    pub fn apply(&mut self, action: Action) {
        match action {
            Action::Lane(lane) => (self.lane, self.node) = (Some(lane), None),
            Action::Node { step, lane, is_lit: true, .. } => (self.step, self.lane) = (step, Some(lane)),
            Action::Node { id, lane, step, .. } => {
                (self.node, self.lane, self.step) = (Some(id), Some(lane), self.step.max(step))
            }
            Action::Value { name, lane }
                if self.value.as_ref() == Some(&name) && (lane.is_none() || lane == self.lane) =>
            {
                self.value = None
            }
            Action::Value { name, lane } => (self.value, self.lane) = (Some(name), lane.or(self.lane)),
            Action::Step(step) => self.step = step,
            Action::Page(name, first) => {
                self.pages.retain(|(other, _)| *other != name);
                self.pages.push((name, first));
            }
            Action::Pin(pinned) => self.pinned = pinned,
            Action::Clear => (self.node, self.value, self.element) = (None, None, None),
            Action::Line(_) | Action::Scroll(_) => {}
        }
    }
}

/// One moment of a run, ready to be drawn.
struct Scene<'a> {
    session: &'a Session,
    viewing: &'a Viewing,
    /// The machine after the step.
    now: Now<'a>,
    detail: Option<&'a Detail>,
    /// The lane that the sentence is about.
    lane: u32,
}

impl Scene<'_> {
    fn show(&self, scalar: Scalar, bits: u64) -> String {
        self.viewing.radix.show(scalar, bits)
    }

    /// What `registers` held in `lane` during the step: a number, or several in brackets.
    fn show_all(&self, registers: &[Reg], lane: u32) -> String {
        let value = |reg: &Reg| {
            self.detail
                .and_then(|detail| detail.values.get(reg))
                .map_or("?".into(), |lanes| self.show(self.now.kernel.ty(*reg), lanes[lane as usize]))
        };
        tuple(registers.iter().map(value).collect())
    }
}

fn tuple(mut values: Vec<String>) -> String {
    const MOST: usize = 8;
    if values.len() > MOST {
        values.splice(MOST.., ["…".to_owned()]);
    }
    if values.len() == 1 { values.concat() } else { format!("({})", values.join(", ")) }
}

/// A number in at most `room` characters, rounded if it is a float.
fn fitted(shown: String, scalar: Scalar, bits: u64, room: usize) -> String {
    if shown.len() <= room {
        return shown;
    }
    if scalar == Scalar::Bool {
        return shown[..1].to_uppercase();
    }
    let value = scalar.to_f64(bits);
    let decimals = (0..room)
        .rev()
        .map(|digits| format!("{value:.digits$}"))
        .filter(|short| !short.ends_with("00") || !short.contains('.'))
        .filter(|_| scalar.is_float() && value.abs() >= 0.01);
    let exponents = (0..room)
        .rev()
        .map(|digits| format!("{value:.digits$e}"))
        .filter(|_| !shown.starts_with("0x") && !shown.starts_with("0b"));
    decimals.chain(exponents).find(|short| short.len() <= room).unwrap_or_else(|| markup::clipped(&shown, room))
}
