//! The orders in which the stepper can run lanes and workgroups.

use serde::{Deserialize, Serialize};

/// The order in which the stepper runs lanes. Every one is an order that real hardware may choose.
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
}

impl Schedule {
    pub fn name(self) -> String {
        match self {
            Schedule::LockStep => "lock-step".into(),
            Schedule::WarpByWarp => "warp by warp".into(),
            Schedule::Reversed => "reversed".into(),
            Schedule::Random(seed) => format!("random, seed {seed}"),
        }
    }
}
