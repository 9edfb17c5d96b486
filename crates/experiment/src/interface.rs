//! What a kernel asks of an experiment: its parameters, and what it says of its launch.

use base::layout::Type;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Interface {
    pub entries: Vec<String>,
    pub entry: String,
    pub parameters: Vec<Parameter>,
    /// Where the source states it.
    pub workgroup_size: Option<[u32; 3]>,
    /// Where the source's own host code states it.
    pub workgroups: Option<[u32; 3]>,
    /// The names of the WGSL overrides, and whether each has a default.
    pub overrides: Vec<(String, bool)>,
    pub needs_shared_bytes: bool,
    /// Where the source's own host code states it.
    pub shared_bytes: Option<u32>,
    /// Whether the source could also be run as a whole program.
    pub has_main: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub ty: Type,
    pub role: Role,
    /// What the source's own host code passes: a value, or the bytes that it allocates for a
    /// buffer.
    pub suggested: Option<f64>,
}

impl Parameter {
    pub fn new(name: &str, ty: Type, role: Role) -> Parameter {
        Parameter { name: name.to_owned(), ty, role, suggested: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// A buffer that the kernel cannot write.
    Input,
    Output,
    /// Passed by value, or a uniform.
    Value,
    /// Workgroup memory, of which the experiment gives the length.
    Local,
}
