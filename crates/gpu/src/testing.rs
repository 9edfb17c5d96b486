//! Tiny kernels for the tests, which look at the WGSL that each becomes.

use crate::print;
use expect_test::Expect;
use ir::{Builder, Builtin, Contents, Kernel, Place, Program, Reg, Scalar, Space, Type};
use naga::valid::{Capabilities, ValidationFlags, Validator};

const LANES: u32 = 8;
const SUBGROUP_SIZE: u32 = 4;

/// A program whose only kernel is what `fill` builds.
pub fn program(fill: impl FnOnce(&mut Builder)) -> Program {
    let mut builder = Builder::new(vec![], "test", [LANES, 1, 1]);
    fill(&mut builder);
    let (memories, kernel) = builder.finish();
    Program { memories, kernels: vec![kernel], subgroup_size: SUBGROUP_SIZE, ..Program::default() }
}

/// Compares the WGSL for the kernel that `fill` builds, or the reason why there is none.
pub fn check(fill: impl FnOnce(&mut Builder), expected: Expect) {
    let program = program(fill);
    check_kernel(&program, &program.kernels[0], expected);
}

/// The WGSL must also be valid.
pub fn check_kernel(program: &Program, kernel: &Kernel, expected: Expect) {
    let text = match print(program, kernel) {
        Ok(printed) => printed.text(),
        Err(refusal) => return expected.assert_eq(&refusal.to_string()),
    };
    expected.assert_eq(&with_helpers_abridged(&text));
    let module = naga::front::wgsl::parse_str(&text).unwrap();
    Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).unwrap();
}

/// Keeps only the name of each function after the entry point.
fn with_helpers_abridged(text: &str) -> String {
    let (entry_point, helpers) = text.split_once("\n}\n").unwrap();
    let mut abridged = format!("{}\n}}\n", entry_point.trim_start());
    for header in helpers.lines().filter(|line| line.starts_with("fn ")) {
        let (name, _) = header.split_once('(').unwrap();
        abridged += &format!("{name}…\n");
    }
    abridged
}

/// The element at `index` of a new array, which has one for each lane.
pub fn element(builder: &mut Builder, name: &str, space: Space, ty: Scalar, index: Reg) -> Place {
    let array = Type::array(Type::Scalar(ty), LANES, ty.size());
    let memory = builder.memory(name, &array, space, Contents::Zeros);
    let whole = builder.whole(memory, &array);
    let address = builder.indexed(&whole.address, index, ty.size(), LANES);
    Place { address, ty: Type::Scalar(ty) }
}

/// This lane's element of a new buffer.
pub fn own_element(builder: &mut Builder, name: &str, ty: Scalar) -> Place {
    let lane = builder.builtin(Builtin::LaneIndex);
    element(builder, name, Space::Buffer, ty, lane)
}

/// Replaces this lane's element of a buffer called `data` with what `change` makes of it.
pub fn update(builder: &mut Builder, ty: Scalar, change: impl FnOnce(&mut Builder, Reg) -> Reg) {
    let place = own_element(builder, "data", ty);
    let old = builder.load(&place)[0];
    let new = change(builder, old);
    builder.store(&place, &[new]);
}
