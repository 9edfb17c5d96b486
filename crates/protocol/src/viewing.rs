//! What the learner is looking at, and what a click changes about that.

use base::cost::Cost;
use experiment::Radix;
use experiment::report::Focus;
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
        match self {
            View::Flow => "Flow",
            View::Lanes => "Lanes",
            View::Memory => "Memory",
            View::Cost => "Cost",
            View::Compiled => "Compiled",
            View::Rival => "Other schedule",
            View::Scale => "Scale",
        }
    }
}

/// What the learner is looking at. All views share it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Viewing {
    /// The workgroup that `step` counts in. Without one, it counts over all of an experiment, or in
    /// a program's first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focus: Option<Focus>,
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

/// What a click on part of a picture does. It is carried by the part's `data-action` attribute.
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
    /// Opens a value as bits, or closes it if it is open in that lane.
    Value {
        name: String,
        lane: Option<u32>,
    },
    Step(u32),
    /// Goes to the next step on this line.
    Line(u32),
    /// Shows the named array from this element on.
    Page(String, u32),
    Scroll([f32; 2]),
    Pin(Option<Pinned>),
    /// Drops the selected node, value and element.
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
            Action::Lane(lane) => {
                self.lane = Some(lane);
                self.node = None;
            }
            Action::Node { id, lane, step, is_lit } => {
                self.lane = Some(lane);
                if is_lit {
                    self.step = step;
                } else {
                    self.node = Some(id);
                    self.step = self.step.max(step);
                }
            }
            Action::Value { name, lane } => self.toggle_value(name, lane),
            Action::Step(step) => self.step = step,
            Action::Page(name, first) => {
                self.pages.retain(|(other, _)| *other != name);
                self.pages.push((name, first));
            }
            Action::Pin(pinned) => self.pinned = pinned,
            Action::Clear => {
                self.node = None;
                self.value = None;
                self.element = None;
            }
            Action::Line(_) | Action::Scroll(_) => {}
        }
    }

    fn toggle_value(&mut self, name: String, lane: Option<u32>) {
        let lane = lane.or(self.lane);
        let is_open = self.value.as_ref() == Some(&name) && lane == self.lane;
        self.value = if is_open { None } else { Some(name) };
        self.lane = lane;
    }
}
