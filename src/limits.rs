//! The sizes past which input is refused. docs/limits.md states them for users.

pub const SOURCE_BYTES: usize = 256 << 10;
/// Brackets, blocks and operators inside one another.
pub const NESTING: usize = 120;
/// Calls and template instantiations inside one another.
pub const CALL_DEPTH: usize = 48;
/// Tokens after macro expansion.
pub const TOKENS: usize = 1_000_000;
/// Operations in a program once every call is inlined.
pub const OPERATIONS: usize = 200_000;
/// Scalars in a value that is copied whole.
pub const VALUE_SCALARS: u64 = 16_384;
pub const WORKGROUP_LANES: u32 = 1024;
pub const LAUNCH_LANES: u64 = 1 << 31;
pub const LAUNCHES: usize = 4096;
pub const WORKGROUP_BYTES: u64 = 256 << 10;
pub const PRIVATE_BYTES: u64 = 64 << 10;
/// All buffers together.
pub const BUFFER_BYTES: u64 = 1536 << 20;
/// All buffers together, on the stepper, whose race detector keeps 12 bytes for each.
pub const STEPPER_BUFFER_BYTES: u64 = 64 << 20;
/// Statements that one workgroup may run on the stepper, each counted once for every 32 active lanes.
pub const STEPS: u64 = 1_000_000;
/// Loop iterations that one workgroup may run on SIMD128, each counted once for every chunk of lanes.
pub const SIMD_ITERATIONS: u32 = 1 << 28;
/// Lines that `printf` may produce.
pub const PRINTED_LINES: usize = 10_000;
