//! What one lane computed in the step, with its real values.

use super::assignment::{Assignment, assigns_several};
use super::filler::{Fill, Filler};
use crate::scene::Scene;
use check::Access;
use ir::{Reg, SiteKind};
use protocol::markup::clipped;
use trace::{Accessed, Detail};

const LONGEST_CHAIN: usize = 150;
const LONGEST_EXPRESSION: usize = 120;

pub(super) enum Arithmetic {
    /// Things that are equal, from an assignment's target to its result:
    /// `tile[1] = tile[1] + tile[3] = 20 + 18 = 38`.
    Chain(Vec<String>),
    /// What a statement with several assignments leaves: `t = 3, i = 67`.
    Results(Vec<String>),
    Atomic {
        element: String,
        old_value: String,
    },
    /// Any other statement, with values in place of names.
    Expression {
        filled: String,
        truth: Option<bool>,
    },
}

impl Arithmetic {
    /// `subject` is such as "Lane 3".
    pub fn told_of(&self, subject: &str) -> String {
        match self {
            Arithmetic::Chain(links) => {
                format!("{subject}: `{}`", clipped(&links.join(" = "), LONGEST_CHAIN))
            }
            Arithmetic::Results(results) => {
                format!("{subject}: `{}`", clipped(&results.join(", "), LONGEST_CHAIN))
            }
            Arithmetic::Atomic { element, old_value } => {
                format!("{subject} updates `{element}`, which held {old_value}.")
            }
            Arithmetic::Expression { filled, truth } => {
                let filled = clipped(filled, LONGEST_EXPRESSION);
                match truth {
                    Some(truth) => format!("{subject}: `{filled}` is {truth}."),
                    None => format!("{subject}: `{filled}`"),
                }
            }
        }
    }
}

/// `None` where there is nothing to add to what the source says.
pub(super) fn of_lane(scene: &Scene, detail: &Detail, lane: u32) -> Option<Arithmetic> {
    let filler = Filler { scene, detail, lane };
    if let Some(atomic) = filler.accesses(Access::Atomic).next() {
        return Some(Arithmetic::Atomic {
            element: filler.element(atomic)?,
            old_value: scene.show_registers(&atomic.registers, lane),
        });
    }

    let site = scene.now.kernel.site(detail.site);
    let statement = scene.source().slice(site.span);
    if site.kind != SiteKind::Condition
        && let Some(assignment) = Assignment::parse(statement, site.span.start)
    {
        if assigns_several(statement) {
            return results(&filler);
        }
        return chain(&filler, &assignment);
    }

    let filled = filler.fill(site.span, Fill::Values);
    if detail.has_barrier || filled == scene.source().quote(site.span) {
        return None;
    }
    let truth = detail.decision.as_ref().map(|true_in| true_in.contains(&lane));
    Some(Arithmetic::Expression { filled, truth })
}

fn results(filler: &Filler) -> Option<Arithmetic> {
    let Filler { scene, detail, lane } = *filler;
    let mut results = vec![];
    for variable in scene.now.kernel.scope(detail.site) {
        let registers: Vec<Reg> =
            variable.registers.iter().flatten().map(|&(_, own)| own).collect();
        if detail.assigned.iter().any(|assignment| registers.contains(&assignment.variable)) {
            results.push(format!("{} = {}", variable.name, scene.show_registers(&registers, lane)));
        }
    }
    // A scope lists its newest variable first.
    results.reverse();
    for write in filler.accesses(Access::Write) {
        let value = scene.show_registers(&write.registers, lane);
        results.extend(filler.element(write).map(|element| format!("{element} = {value}")));
    }
    (!results.is_empty()).then_some(Arithmetic::Results(results))
}

fn chain(filler: &Filler, assignment: &Assignment) -> Option<Arithmetic> {
    let writes: Vec<&Accessed> = filler.accesses(Access::Write).collect();
    let name = target_name(filler, assignment, &writes)?;
    let old_value = filler.fill(assignment.target, Fill::Values);
    let with_names = right_side(filler, assignment, &name, Fill::Names);
    let with_values = right_side(filler, assignment, &old_value, Fill::Values);

    let mut links = vec![name];
    // The result says all that a lone literal would.
    let is_literal = with_names == with_values && !with_names.contains([' ', '(']);
    if !is_literal {
        links.push(with_names);
        links.push(with_values);
    }
    let results = result_registers(filler, &writes);
    if !results.is_empty() {
        links.push(filler.scene.show_registers(&results, filler.lane));
    }
    links.dedup();
    (links.len() > 1).then_some(Arithmetic::Chain(links))
}

/// The element that the lane wrote, or else the target as the source has it.
fn target_name(filler: &Filler, assignment: &Assignment, writes: &[&Accessed]) -> Option<String> {
    let source = filler.scene.source();
    let target = source.slice(assignment.target);
    // `x`, in both `let x: u32` and `unsigned int x`.
    let declared = target.split(':').next()?.split_whitespace().last()?;
    match writes {
        [only] => filler.element(only),
        _ if target.contains('[') => Some(source.quote(assignment.target)),
        _ => Some(declared.to_owned()),
    }
}

/// Spells out `x *= a + b` as `x * (a + b)`, with `target` for the `x`.
fn right_side(filler: &Filler, assignment: &Assignment, target: &str, fill: Fill) -> String {
    let value = match assignment.value {
        Some(value) => filler.fill(value, fill),
        None => "1".to_owned(),
    };
    let Some(operator) = assignment.operator else { return value };
    let needs_brackets = value.contains(' ') && !value.ends_with(')');
    if needs_brackets {
        format!("{target} {operator} ({value})")
    } else {
        format!("{target} {operator} {value}")
    }
}

/// What the lane stored, or else the source's variables that the step assigned.
fn result_registers(filler: &Filler, writes: &[&Accessed]) -> Vec<Reg> {
    let stored: Vec<Reg> = writes.iter().flat_map(|write| &write.registers).copied().collect();
    if !stored.is_empty() {
        return stored;
    }
    let is_in_scope = |register: &Reg| {
        let variables = filler.scene.now.kernel.scope(filler.detail.site);
        let mut registers = variables.filter_map(|variable| variable.registers.as_ref()).flatten();
        registers.any(|(_, own)| own == register)
    };
    let assigned = filler.detail.assigned.iter().map(|assignment| assignment.variable);
    assigned.filter(is_in_scope).collect()
}
