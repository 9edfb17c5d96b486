//! The rows of the picture: one for each instruction that gives values a home, in each iteration of
//! its loops.
//!
//! A row is found by where it is in the program, never by when it ran. So all the workgroups of a
//! launch share their rows, and every schedule gives the same picture. That place is a list of
//! numbers, an [`Order`]:
//!
//! ```text
//! phase, (start of loop, iteration)*, statement, instruction, component of a vector
//! ```
//!
//! Loops and statements are both given by program counter. Comparing two lists from the left
//! therefore puts their rows in the order of the program with its loops unrolled.

use super::NodeId;
use super::position::{Position, loops};
use crate::cells;
use ir::{Inst, Reg, SiteId};
use rustc_hash::FxHashMap;
use step::{Code, Now, Region, RegionKind};

/// Naming an iteration costs a look at every variable, and nobody reads further down than this.
const MOST_NAMED_ITERATIONS: u32 = 256;
/// What stands for the counter of a loop that has none.
const ROUND: &str = "round";

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// The variable or array that its values are put in, or loaded from.
    pub name: String,
    /// The loop counters, such as `stride 4`.
    pub round: String,
    /// `None` in the host routine.
    pub launch: Option<u32>,
    pub lanes: u32,
    /// Columns for each workgroup of its launch.
    pub group_width: u32,
    /// How many barriers its workgroup had passed.
    pub barriers: u32,
    /// Its drawn nodes, by column.
    pub nodes: Vec<NodeId>,
    pub(super) order: Order,
}

/// Identifies a row, and sorts rows into program order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Order(Vec<u32>);

/// The rows of a whole run, in the order that they were first needed.
#[derive(Default)]
pub(super) struct Rows {
    pub rows: Vec<Row>,
    /// Counts launch boundaries, so that the host's rows fall between the launches.
    pub phase: u32,
    indices: FxHashMap<Order, u32>,
}

impl Rows {
    /// The index of the row for one component of the instruction at `position`. Whoever comes to a
    /// row first names it.
    pub fn find_or_add(
        &mut self,
        now: &Now,
        position: &Position,
        component: u32,
        name: impl FnOnce() -> String,
    ) -> u32 {
        let order = Order::new(self.phase, position, component);
        if let Some(&index) = self.indices.get(&order) {
            return index;
        }
        let index = self.rows.len() as u32;
        self.indices.insert(order.clone(), index);
        self.rows.push(Row {
            name: name(),
            round: round_name(&counters(now, position)),
            launch: now.group.launch,
            lanes: now.kernel.lanes(),
            group_width: 0,
            barriers: position.barriers,
            nodes: vec![],
            order,
        });
        index
    }
}

impl Order {
    fn new(phase: u32, position: &Position, component: u32) -> Order {
        let path = &position.path;
        let mut numbers = Vec::with_capacity(2 * path.iterations.len() + 4);
        numbers.push(phase);
        for iteration in &path.iterations {
            numbers.extend([iteration.loop_start, iteration.number]);
        }
        if let Some(statement) = path.statement {
            numbers.push(statement);
        }
        numbers.extend([position.slot, component]);
        Order(numbers)
    }
}

/// What names one iteration of a loop.
struct Counter<'a> {
    name: &'a str,
    value: String,
}

/// One for each loop round the current statement, outermost first.
fn counters<'a>(now: &Now<'a>, position: &Position) -> Vec<Counter<'a>> {
    let Some(site) = now.group.site else { return vec![] };
    let mut counters = vec![];
    for (region, iteration) in loops(now, site).zip(&position.path.iterations) {
        if iteration.number < MOST_NAMED_ITERATIONS
            && let Some(counter) = own_counter(now, site, region)
        {
            counters.push(counter);
        } else {
            counters.push(Counter { name: ROUND, value: (iteration.number + 1).to_string() });
        }
    }
    counters
}

/// The first variable in a loop's heading that the loop assigns and the active lanes agree on. The
/// IR does not keep a heading apart from its body, so the heading is read from the source.
fn own_counter<'a>(now: &Now<'a>, site: SiteId, region: &Region) -> Option<Counter<'a>> {
    let RegionKind::Loop(span) = region.kind else { return None };
    let heading = now.program.source.slice(span).split('{').next()?;
    let cells = cells(now, site);
    let active = &now.group.active;
    for word in heading.split(|character: char| !character.is_alphanumeric() && character != '_') {
        let Some(cell) = cells.iter().find(|cell| {
            cell.variable == word
                && cell.path.is_empty()
                && cell.register.is_some_and(|register| assigns(now, region, register))
        }) else {
            continue;
        };
        let value = cell.lanes[usize::from(active[0])];
        if active.iter().all(|&lane| cell.lanes[usize::from(lane)] == value) {
            return Some(Counter { name: word, value: cell.scalar.show(value) });
        }
    }
    None
}

fn assigns(now: &Now, region: &Region, register: Reg) -> bool {
    now.listing.code[region.code.start as usize..region.code.end as usize]
        .iter()
        .any(|code| matches!(code, Code::Inst(Inst::Compute { to, .. }, _) if *to == register))
}

/// Such as `size 8, stride 4`. The rounds of an inner loop are written shortly: `round 2.3`.
fn round_name(counters: &[Counter]) -> String {
    let mut text = String::new();
    for (depth, Counter { name, value }) in counters.iter().enumerate() {
        text += &if depth == 0 {
            format!("{name} {value}")
        } else if *name == ROUND {
            format!(".{value}")
        } else {
            format!(", {name} {value}")
        };
    }
    text
}

#[cfg(test)]
mod tests {
    use super::{Counter, ROUND, round_name};

    fn check(names: &[&str], expected: &str) {
        let counters: Vec<Counter> = (names.iter().zip(1..))
            .map(|(name, value): (_, u32)| Counter { name, value: value.to_string() })
            .collect();
        assert_eq!(round_name(&counters), expected);
    }

    #[test]
    fn rounds_are_named_from_the_outside_in() {
        check(&[], "");
        check(&["size", "stride"], "size 1, stride 2");
        check(&[ROUND, ROUND], "round 1.2");
        check(&[ROUND, "stride"], "round 1, stride 2");
    }
}
