//! The counters, and the figures that are shown of them.

use super::this_step::ThisStep;
use crate::scene::Scene;
use check::Cost;
use protocol::Pinned;
use protocol::markup::clipped;

const LONGEST_CODE: usize = 34;
const TALLEST_BAR: f64 = 90.0;

/// Something that is counted in a `T`.
pub(super) struct Counter<T> {
    pub name: &'static str,
    meaning: &'static str,
    read: fn(&T) -> u64,
}

/// These are shown for each line, and for the whole run.
pub(super) const LINE_COUNTERS: [Counter<Cost>; 7] = [
    Counter {
        name: "Warp instructions",
        meaning: "operations issued by a subgroup with any lane active",
        read: |cost| cost.warp_instructions,
    },
    Counter {
        name: "Utilisation %",
        meaning: "the share of lanes active in those",
        read: |cost| (cost.utilisation * 100.0).round() as u64,
    },
    Counter {
        name: "Divergent branches",
        meaning: "times that a subgroup's lanes went both ways",
        read: |cost| cost.divergent_branches,
    },
    Counter {
        name: "Barriers",
        meaning: "times that a workgroup waited for all its lanes",
        read: |cost| cost.barriers,
    },
    Counter {
        name: "Atomic contention",
        meaning: "atomics queued behind another lane's on one address",
        read: |cost| cost.atomic_contention,
    },
    Counter {
        name: "Global sectors",
        meaning: "32-byte pieces of buffers that each access touched",
        read: |cost| cost.global_sectors,
    },
    Counter {
        name: "Bank conflicts",
        meaning: "extra passes through 32 banks of shared memory",
        read: |cost| cost.bank_conflicts,
    },
];

/// These are shown only for the whole run.
const RUN_COUNTERS: [Counter<Pinned>; 3] = [
    Counter {
        name: "Global accesses",
        meaning: "loads and stores of buffers, by a subgroup",
        read: |run| run.cost.global_accesses,
    },
    Counter { name: "Work", meaning: "operations on data", read: |run| run.work.into() },
    Counter { name: "Depth", meaning: "their longest chain", read: |run| run.depth.into() },
];

pub(super) struct Layout {
    pub subgroup_size: u32,
    /// What pinning this run would keep.
    pub run: Pinned,
    pub has_pinned: bool,
    /// What the language calls a workgroup, if only one was counted.
    pub only_one: Option<&'static str>,
    pub totals: Vec<Total>,
    /// `None` before the first step.
    pub this_step: Option<ThisStep>,
    /// Empty for a run that is too long to repeat.
    pub utilisations: Vec<Utilisation>,
    pub lines: Vec<Line>,
}

pub(super) struct Total {
    pub name: &'static str,
    pub meaning: &'static str,
    pub now: u64,
    pub pinned: Option<u64>,
}

/// The bar for one subgroup size.
pub(super) struct Utilisation {
    pub subgroup_size: u32,
    pub percent: f64,
    pub bar_height: f64,
    pub is_own: bool,
}

pub(super) struct Line {
    pub number: u32,
    pub code: String,
    pub is_current: bool,
    /// For each of [`LINE_COUNTERS`].
    pub counts: Vec<u64>,
}

impl Layout {
    pub fn new(scene: &Scene) -> Layout {
        let session = scene.session;
        let run = Pinned {
            cost: session.checked.costs.total(&session.program),
            work: session.trace.flow.work,
            depth: session.trace.flow.depth,
        };
        let pinned = scene.viewing.pinned.as_ref();
        Layout {
            subgroup_size: session.program.subgroup_size,
            totals: totals(&run, pinned),
            run,
            has_pinned: pinned.is_some(),
            only_one: session.only().map(|_| session.program.rules.workgroup_word),
            this_step: scene.detail.map(|detail| ThisStep::new(scene, detail)),
            utilisations: utilisations(scene),
            lines: lines(scene),
        }
    }
}

impl<T> Counter<T> {
    fn total(&self, now: &T, pinned: Option<&T>) -> Total {
        Total {
            name: self.name,
            meaning: self.meaning,
            now: (self.read)(now),
            pinned: pinned.map(self.read),
        }
    }
}

fn totals(run: &Pinned, pinned: Option<&Pinned>) -> Vec<Total> {
    let mut totals = vec![];
    for counter in &LINE_COUNTERS {
        totals.push(counter.total(&run.cost, pinned.map(|pinned| &pinned.cost)));
    }
    for counter in &RUN_COUNTERS {
        totals.push(counter.total(run, pinned));
    }
    totals
}

fn utilisations(scene: &Scene) -> Vec<Utilisation> {
    let mut bars = vec![];
    for &(subgroup_size, share) in scene.session.utilisations() {
        bars.push(Utilisation {
            subgroup_size,
            percent: share * 100.0,
            bar_height: share * TALLEST_BAR,
            is_own: subgroup_size == scene.now.program.subgroup_size,
        });
    }
    bars
}

fn lines(scene: &Scene) -> Vec<Line> {
    let source_lines: Vec<&str> = scene.source().text().lines().collect();
    let current = scene.statement().map(|span| scene.source().line(span));
    let mut lines = vec![];
    for (number, cost) in scene.session.checked.costs.by_line(scene.now.program) {
        let code = source_lines.get(number as usize - 1).unwrap_or(&"");
        lines.push(Line {
            number,
            code: clipped(code.trim(), LONGEST_CODE),
            is_current: current == Some(number),
            counts: LINE_COUNTERS.iter().map(|counter| (counter.read)(&cost)).collect(),
        });
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::Layout;
    use crate::testing::{at_step, look, run};
    use expect_test::expect;
    use protocol::Viewing;
    use protocol::markup::put;

    #[test]
    fn totals_stand_beside_those_of_the_pinned_run() {
        let pinned = look(&run("out[i] = input[i];"), &at_step(0), Layout::new).run;
        let viewing = Viewing { pinned: Some(pinned), ..at_step(2) };
        let layout = look(&run("if i < 3 {\n  out[i] = input[i] * 2;\n}"), &viewing, Layout::new);

        let mut out = String::new();
        for total in &layout.totals {
            put!(out, "{}: {} to {}\n", total.name, total.pinned.unwrap(), total.now);
        }
        for line in &layout.lines {
            let mark = if line.is_current { " <" } else { "" };
            put!(out, "{} `{}` {:?}{mark}\n", line.number, line.code, line.counts);
        }
        expect![[r#"
            Warp instructions: 8 to 9
            Utilisation %: 100 to 86
            Divergent branches: 0 to 1
            Barriers: 0 to 0
            Atomic contention: 0 to 0
            Global sectors: 4 to 2
            Bank conflicts: 0 to 0
            Global accesses: 4 to 2
            Work: 0 to 3
            Depth: 0 to 1
            2 `if i < 3 {` [4, 100, 1, 0, 0, 0, 0]
            3 `out[i] = input[i] * 2;` [5, 75, 0, 0, 0, 2, 0] <
        "#]]
        .assert_eq(&out);
    }
}
