//! The orders in which the stepper can run lanes and workgroups.

use serde::{Deserialize, Serialize};

/// Every one is an order that real hardware may choose. Under the first four, a workgroup ends
/// before the next begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Schedule {
    /// The whole workgroup, one statement at a time.
    #[default]
    LockStep,
    /// Each subgroup as far as it can go, lowest first.
    WarpByWarp,
    /// Highest workgroup and lane first, each as far as it can go.
    Reversed,
    /// Turns drawn from this seed.
    Random(u32),
    /// Several workgroups at once, each taking one statement in turn, in lock-step.
    Overlapping,
    /// Several workgroups at once, with their turns and their lanes' drawn from this seed.
    Interleaved(u32),
}

impl Schedule {
    /// Its name without the seed.
    pub fn family(self) -> &'static str {
        match self {
            Schedule::LockStep => "lock-step",
            Schedule::WarpByWarp => "warp by warp",
            Schedule::Reversed => "reversed",
            Schedule::Random(_) => "random",
            Schedule::Overlapping => "overlapping workgroups",
            Schedule::Interleaved(_) => "interleaved workgroups",
        }
    }

    pub fn name(self) -> String {
        match self.seed() {
            Some(seed) => format!("{}, seed {seed}", self.family()),
            None => self.family().into(),
        }
    }

    /// One that has no seed stays as it is.
    pub fn with_seed(self, seed: u32) -> Schedule {
        match self {
            Schedule::Random(_) => Schedule::Random(seed),
            Schedule::Interleaved(_) => Schedule::Interleaved(seed),
            other => other,
        }
    }

    pub fn overlaps_workgroups(self) -> bool {
        matches!(self, Schedule::Overlapping | Schedule::Interleaved(_))
    }

    pub fn seed(self) -> Option<u32> {
        match self {
            Schedule::Random(seed) | Schedule::Interleaved(seed) => Some(seed),
            _ => None,
        }
    }
}
