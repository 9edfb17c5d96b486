//! What timing an experiment at another size gives.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    /// The same compiler, without vectors or threads.
    #[default]
    OneLane,
    Simd,
    Gpu,
}

impl Target {
    pub const ALL: [Target; 3] = [Target::OneLane, Target::Simd, Target::Gpu];

    pub fn title(self) -> &'static str {
        match self {
            Target::OneLane => "One lane at a time",
            Target::Simd => "SIMD128",
            Target::Gpu => "WebGPU",
        }
    }
}

/// Times are in milliseconds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// Values in the largest buffer.
    pub elements: u32,
    /// In all the buffers.
    pub bytes: u64,
    pub upload: f64,
    /// A median, by the device's timestamps where it has them.
    pub kernel: f64,
    pub read_back: f64,
    pub adapter: Option<String>,
    /// How its outputs compare with the first target's at this size.
    pub check: String,
}
