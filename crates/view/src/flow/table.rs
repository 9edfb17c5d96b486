//! Flow as a table.

use super::{Subject, Tense};
use crate::table::{Entry, MOST_ROWS, Table};
use protocol::Action;
use std::cmp::Reverse;
use trace::flow::NodeId;

const MOST_SOURCES: usize = 8;

pub(super) fn lay_out(subject: &Subject) -> Table<5> {
    let flow = subject.flow;
    let mut made: Vec<NodeId> = flow.sources.keys().copied().collect();
    made.retain(|&id| subject.tense(flow.node(id)) != Tense::Future);
    made.sort_unstable_by_key(|&id| (Reverse(flow.node(id).step), id));
    Table {
        caption: "The latest values first, each with what it was made from",
        headings: ["Step", "Lane", "Place", "Value", "Made from"],
        rows: made.into_iter().take(MOST_ROWS).map(|id| row(subject, id)).collect(),
    }
}

fn row(subject: &Subject, id: NodeId) -> [Entry; 5] {
    let flow = subject.flow;
    let node = flow.node(id);
    let mut sources = vec![];
    for &source in flow.sources[&id].iter().take(MOST_SOURCES) {
        sources.push(format!("{} = {}", place(subject, source), subject.value(flow.node(source))));
    }
    let visit = Action::Node { id, lane: node.lane.into(), step: node.step, is_lit: true };
    [
        Entry::Button { label: node.step.to_string(), action: visit },
        Entry::Text(node.lane.to_string()),
        Entry::Text(place(subject, id)),
        Entry::Text(subject.value(node)),
        Entry::Text(sources.join(", ")),
    ]
}

/// Such as `tile[3]` or `sum of lane 3`.
fn place(subject: &Subject, id: NodeId) -> String {
    let flow = subject.flow;
    let node = flow.node(id);
    match node.location() {
        Some(location) => subject.element(node, location),
        None => format!("{} of lane {}", flow.rows[flow.row(id) as usize].name, node.lane),
    }
}

#[cfg(test)]
mod tests {
    use super::{Subject, lay_out};
    use crate::testing::{at_step, look, run};
    use expect_test::expect;
    use protocol::View;

    #[test]
    fn the_latest_value_comes_first_with_its_sources() {
        let session = run("if i == 2 { out[0] = input[0] + input[7]; }");
        let table = look(&session, &at_step(2), |scene| lay_out(&Subject::new(scene, View::Flow)));
        expect![[r#"
            2 | 2 | input[0] | 1 |
            2 | 2 | input[7] | 8 |
            2 | 2 | out[0] | 9 | input[0] = 1, input[7] = 8
        "#]]
        .assert_eq(&table.outline());
    }
}
