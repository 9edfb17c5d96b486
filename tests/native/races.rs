//! The race detector against a reference that compares every pair of accesses.

use crate::{SCHEDULES, step, wgsl};
use base::finding::Kind;
use experiment::Schedule;
use serde_json::json;

const LANES: u32 = 4;
const CELLS: u32 = 64;
/// More than are resident at once.
const MOST_WORKGROUPS: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Line {
    Barrier {
        shared: bool,
    },
    /// Lanes below `active` touch the cell `lane * stride + workgroup * group_stride + offset`.
    Access {
        shared: bool,
        writes: bool,
        active: u32,
        stride: u32,
        group_stride: u32,
        offset: u32,
    },
}

fn generate(random: &mut fastrand::Rng) -> Vec<Line> {
    let line = |random: &mut fastrand::Rng| match random.u32(..3) {
        0 => Line::Barrier { shared: random.bool() },
        _ => Line::Access {
            shared: random.bool(),
            writes: random.bool(),
            active: random.u32(1..=LANES),
            stride: [0, 1, 1, 1, 2][random.usize(..5)],
            group_stride: [0, 3, 8, 8, 8, 8][random.usize(..6)],
            offset: random.u32(..3),
        },
    };
    (0..random.usize(2..9)).map(|_| line(random)).collect()
}

/// One lane's access of one cell.
struct Touch {
    shared: bool,
    cell: u32,
    writes: bool,
    workgroup: u32,
    lane: u32,
    /// How many barriers for its memory came before it.
    epoch: usize,
}

impl Touch {
    fn races_with(&self, other: &Touch) -> bool {
        let is_unordered = if self.workgroup == other.workgroup {
            self.lane != other.lane && self.epoch == other.epoch
        } else {
            !self.shared
        };
        (self.shared, self.cell) == (other.shared, other.cell)
            && (self.writes || other.writes)
            && is_unordered
    }
}

fn reference_finds_a_race(lines: &[Line], workgroups: u32) -> bool {
    let mut touches = vec![];
    for (at, line) in lines.iter().enumerate() {
        let Line::Access { shared, writes, active, stride, group_stride, offset } = *line else {
            continue;
        };
        let epoch =
            lines[..at].iter().filter(|&&earlier| earlier == Line::Barrier { shared }).count();
        for workgroup in 0..workgroups {
            for lane in 0..active {
                let cell = (lane * stride + workgroup * group_stride + offset) % CELLS;
                touches.push(Touch { shared, cell, writes, workgroup, lane, epoch });
            }
        }
    }
    touches.iter().any(|one| touches.iter().any(|other| one.races_with(other)))
}

fn detector_finds_a_race(lines: &[Line], workgroups: u32, schedule: Schedule) -> bool {
    let text = |line: &Line| match *line {
        Line::Barrier { shared } => {
            format!("{}Barrier();\n", if shared { "workgroup" } else { "storage" })
        }
        Line::Access { shared, writes, active, stride, group_stride, offset } => {
            let cell = format!(
                "{}[(i * {stride} + w.x * {group_stride} + {offset}) % {CELLS}]",
                if shared { "tile" } else { "data" }
            );
            format!(
                "if i < {active} {{ {} }}\n",
                if writes { format!("{cell} = v + 1;") } else { format!("v += {cell};") }
            )
        }
    };
    let source = format!(
        "@group(0) @binding(0) var<storage, read_write> data: array<u32>;\
         var<workgroup> tile: array<u32, {CELLS}>;
         @compute @workgroup_size({LANES}) \
         fn main(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) w: vec3u) {{
         var v = i;\n{}}}",
        lines.iter().map(text).collect::<String>()
    );
    let args = json!({ "data": { "u32": { "len": CELLS } } });
    let fields = json!({ "workgroups": [workgroups], "schedule": schedule, "args": args });
    let errors: Vec<Kind> = step(&wgsl(&source, fields))
        .findings
        .iter()
        .map(|it| it.kind)
        .filter(|kind| kind.is_error())
        .collect();
    assert!(errors.iter().all(|&kind| kind == Kind::DataRace), "{errors:?} in {source}");
    !errors.is_empty()
}

#[test]
fn the_detector_agrees_with_brute_force_under_every_schedule() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut racy = 0;
    for _ in 0..1200 {
        let lines = generate(&mut random);
        let workgroups = random.u32(1..=MOST_WORKGROUPS);
        let schedule = random.choice(SCHEDULES).unwrap().with_seed(random.u32(..));
        let wanted = reference_finds_a_race(&lines, workgroups);
        let found = detector_finds_a_race(&lines, workgroups, schedule);
        assert_eq!(found, wanted, "{workgroups} workgroups, {schedule:?}: {lines:?}");
        racy += u32::from(wanted);
    }
    assert!((300..900).contains(&racy), "{racy} of the generated kernels race");
}

#[test]
fn deleting_a_barrier_is_noticed_exactly_when_it_was_needed() {
    let (mut random, mut needed) = (fastrand::Rng::with_seed(2), 0);
    while needed < 50 {
        let lines = generate(&mut random);
        for at in (0..lines.len()).filter(|&at| {
            matches!(lines[at], Line::Barrier { .. }) && !reference_finds_a_race(&lines, 1)
        }) {
            let without = [&lines[..at], &lines[at + 1..]].concat();
            let wanted = reference_finds_a_race(&without, 1);
            assert_eq!(
                detector_finds_a_race(&without, 1, Schedule::LockStep),
                wanted,
                "{without:?}"
            );
            needed += u32::from(wanted);
        }
    }
}
