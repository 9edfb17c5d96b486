//! What the front ends share: linking kernels to an experiment's arguments, and the limits on them.

mod error;
mod limit;
mod linker;

pub use error::{Failure, LinkError};
pub use experiment::{Interface, Parameter, Role};
pub use limit::{check_copy, check_growth, check_memories, check_type, check_workgroup_size};
pub use linker::{Linker, Lowered, choose_entry, override_bits};
