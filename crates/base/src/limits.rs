//! The sizes past which input is refused. docs/limits.md states them for users.

pub const SOURCE_BYTES: usize = 256 << 10;
/// Brackets, blocks and operators inside one another.
pub const NESTING: usize = 120;
/// Calls and template instantiations inside one another.
pub const CALL_DEPTH: usize = 48;
/// The same, once calls are inlined.
pub const INLINED_NESTING: usize = 400;
/// Arrays and structs inside one another, and the members of a type when those of its members are
/// counted too.
pub const TYPE_DEPTH: usize = 32;
pub const TYPE_MEMBERS: usize = 4096;
/// Different structs, counting each instance of a template.
pub const STRUCTS: usize = 2048;
/// Functions, constants and overrides of a WGSL module, which naga orders recursively.
pub const DECLARATIONS: usize = 512;
/// Cases in one `switch` of the C family.
pub const CASES: usize = 256;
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
/// Statements that one workgroup may run on the stepper, each counted once for every 32 active
/// lanes.
pub const STEPS: u64 = 1_000_000;
/// Loop iterations that one workgroup may run on SIMD128, each counted once for every chunk of
/// lanes.
pub const SIMD_ITERATIONS: u32 = 1 << 28;
/// Locals in a function of the SIMD128 module, which is wasm's own limit.
pub const SIMD_LOCALS: u64 = 50_000;
/// The same, times the kernel's branches: a browser's compiler copies every local at each.
pub const SIMD_LOCALS_AT_BRANCHES: u64 = 1 << 25;
/// Characters in a share link, and the bytes that they may expand to.
pub const LINK_CHARACTERS: usize = 256 << 10;
pub const LINK_BYTES: usize = 4 << 20;
/// Statements that one workgroup of a graded kernel may run.
pub const GRADED_STEPS: u64 = 100_000;
/// Lines that `printf` may produce.
pub const PRINTED_LINES: usize = 10_000;
/// Expressions evaluated for one constant, how deep they may go, and the bytes of one value.
pub const CONSTANT_STEPS: usize = 2_000_000;
pub const CONSTANT_DEPTH: usize = 1500;
pub const CONSTANT_BYTES: usize = 4 << 20;
/// Different functions, counting each instance of a template.
pub const FUNCTIONS: usize = 20_000;
/// Levels of the typed tree, which has several for each level of the source.
pub const LOWERED_NESTING: usize = 3 * INLINED_NESTING;
/// Scalars that a host function takes or gives, which is wasm's own limit.
pub const HOST_CALL_SCALARS: usize = 1000;
/// Headers that one source may include, counting each time.
pub const INCLUDES: usize = 1000;
/// Passes of loops in a program's host code. A call of a function that calls on counts as one too.
pub const HOST_ITERATIONS: u64 = 1 << 32;
/// The launches, copies and fills of one program.
pub const PROGRAM_CALLS: usize = 200_000;
/// What one program may print.
pub const OUTPUT_BYTES: usize = 16 << 20;
/// The buffers of one launch of a program, past which the stepper neither checks nor shows it.
pub const STEPPED_LAUNCH_BYTES: u64 = 512 << 20;
