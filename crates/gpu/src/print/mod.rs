//! Prints a kernel as WGSL that a learner can read, with their own names.
//!
//! The module is an array for each memory ([`arrays`]), the entry point ([`body`]), and then the
//! helper functions that this calls ([`helpers`]).

mod arrays;
mod body;
mod control;
mod expression;
mod helpers;
mod instruction;
mod names;
mod operation;

use crate::Refusal;
use crate::lower::lower;
use arrays::Array;
use base::source::Span;
use body::{Body, Printer};
use ir::{Binding, Kernel, Program};
use names::Namer;
use rustc_hash::FxHashMap;

/// The name of the entry point.
pub const ENTRY: &str = "main";

/// A line of WGSL, and the source that it came from.
pub type Line = (String, Option<Span>);

pub struct Printed {
    pub lines: Vec<Line>,
    pub bindings: Vec<Binding>,
}

impl Printed {
    pub fn text(&self) -> String {
        self.lines.iter().flat_map(|(line, _)| [line, "\n"]).collect()
    }
}

/// A parameter of the entry point.
struct Parameter {
    builtin: &'static str,
    name: &'static str,
    ty: &'static str,
}

const LANE_INDEX: Parameter =
    Parameter { builtin: "local_invocation_index", name: "lane_index", ty: "u32" };
const LANE_ID: Parameter =
    Parameter { builtin: "local_invocation_id", name: "lane_id", ty: "vec3<u32>" };
const GROUP_ID: Parameter =
    Parameter { builtin: "workgroup_id", name: "group_id", ty: "vec3<u32>" };
const GROUP_COUNT: Parameter =
    Parameter { builtin: "num_workgroups", name: "group_count", ty: "vec3<u32>" };
const PARAMETERS: [Parameter; 4] = [LANE_INDEX, LANE_ID, GROUP_ID, GROUP_COUNT];

pub fn print(program: &Program, kernel: &Kernel) -> Result<Printed, Refusal> {
    let lowered = lower(program, kernel)?;
    let kernel = &lowered.kernel;
    let mut lines = vec![];
    let mut bindings = vec![];

    let mut namer = Namer::default();
    for parameter in PARAMETERS {
        namer.reserve(parameter.name);
    }
    namer.reserve(ENTRY);
    namer.reserve(instruction::ATTEMPT);

    let mut arrays = FxHashMap::default();
    for id in kernel.memories() {
        let memory = &lowered.memories[id.index()];
        let array = Array::new(namer.unique(&memory.name), id, memory, kernel);
        lines.push((array.declare(kernel, &mut bindings), Some(memory.span)));
        arrays.insert(id, array);
    }

    let body = Printer::new(kernel, arrays, namer, lowered.names).print()?;
    let [x, y, z] = kernel.workgroup_size;
    let parameters = parameters_for(&body).join(",\n        ");
    push_plain(&mut lines, "");
    push_plain(&mut lines, &format!("@compute @workgroup_size({x}, {y}, {z})"));
    push_plain(&mut lines, &format!("fn {ENTRY}({parameters}) {{"));
    for declaration in &body.variables {
        push_plain(&mut lines, &format!("    {declaration}"));
    }
    lines.extend(body.lines);
    push_plain(&mut lines, "}");

    for helper in helpers::needed_for(&body.called_helpers) {
        push_plain(&mut lines, "");
        push_plain(&mut lines, helper.text.trim_end());
    }
    Ok(Printed { lines, bindings })
}

/// Declares the parameters that the body reads.
fn parameters_for(body: &Body) -> Vec<String> {
    let mut declarations = vec![];
    for Parameter { builtin, name, ty } in PARAMETERS {
        if body.read_parameters.contains(name) {
            declarations.push(format!("@builtin({builtin}) {name}: {ty}"));
        }
    }
    declarations
}

/// Appends lines that come from no part of the source.
fn push_plain(lines: &mut Vec<Line>, text: &str) {
    for line in text.split('\n') {
        lines.push((line.to_owned(), None));
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, update};
    use expect_test::expect;
    use ir::{Builder, Builtin, Op, Scalar};

    #[test]
    fn an_empty_kernel_has_no_parameters() {
        check(
            |_| {},
            expect![[r#"
                @compute @workgroup_size(8, 1, 1)
                fn main() {
                }
            "#]],
        );
    }

    #[test]
    fn parameters_and_helpers_come_as_they_are_needed() {
        let divide_by_zero = |builder: &mut Builder, _| {
            let group = builder.builtin(Builtin::WorkgroupId(1));
            builder.with(Op::Div, group, 0)
        };
        check(
            |builder| update(builder, Scalar::U32, divide_by_zero),
            expect![[r#"
                @group(0) @binding(0) var<storage, read_write> data: array<u32>;

                @compute @workgroup_size(8, 1, 1)
                fn main(@builtin(local_invocation_index) lane_index: u32,
                        @builtin(workgroup_id) group_id: vec3<u32>) {
                    data[lane_index] = group_id.y / u32(at_run_time(0u));
                }
                fn at_run_time…
            "#]],
        );
    }
}
