//! The launch as the unit: any workgroup opens alone, workgroups overlap, and many launches are
//! cheap.

use crate::{cuda, program};
use base::finding::{Kind, Position};
use engine::{Backend, Engine, OpenRun, Session, Whole};
use experiment::report::Focus;
use experiment::{Experiment, Schedule};
use ir::{Scalar, Space};
use pollster::block_on;
use protocol::{Pane, View, Viewing};
use serde_json::json;

fn open(experiment: &Experiment, focus: Option<Focus>) -> OpenRun {
    block_on(Engine::new(|| 0.0).open(experiment, focus, false)).unwrap()
}

/// A word of the buffer called `name`, after `step` steps.
fn word(session: &Session, step: u32, name: &str, index: usize) -> u64 {
    let mut buffers = session.program.memories_in(Space::Buffer);
    let (id, _) = buffers.find(|(_, memory)| memory.name == name).unwrap();
    Scalar::U32.read(&session.trace.machine_at(step).buffers[id.index()][4 * index..])
}

const ADD: &str =
    "__global__ void add(int *v, int by) { v[blockIdx.x * blockDim.x + threadIdx.x] += by; }";

#[test]
fn a_late_block_of_a_large_launch_opens_on_what_the_earlier_ones_left() {
    let source = format!(
        "{ADD} int main() {{ int *v; cudaMalloc(&v, 16 << 20); cudaMemset(v, 0, 16 << 20);
         for (int by = 1; by <= 12; by++) add<<<16384, 256>>>(v, by); }}"
    );
    let mut run = open(&program(&source), Some(Focus { launch: 0, workgroup: 3000 }));
    // The last launch has no snapshot, so the program runs again to get there.
    for (launch, before, after) in [(0, 0, 1), (11, 66, 78), (1, 1, 3)] {
        block_on(run.look_at(Some(Focus { launch, workgroup: 3000 })));
        let session = run.session().unwrap();
        assert_eq!(session.trace.last_step(), 1);
        let [earlier, own, later] = [2999, 3000, 3001].map(|block| 256 * block + 7);
        assert_eq!([earlier, own].map(|index| word(session, 0, "v", index)), [after, before]);
        assert_eq!([own, later].map(|index| word(session, 1, "v", index)), [after, before]);

        let panes = View::TABS.map(|view| Pane { view, size: [800.0, 500.0], ..Pane::default() });
        let frame = view::frame(session, &Viewing::opening(), &panes);
        assert!(frame.pictures.iter().all(|picture| picture.markup.starts_with('<')));
        let flow = &session.trace.flow;
        assert_eq!(flow.column(flow.rows[0].nodes[7]), 7, "the block stands at the left edge");
        assert!(frame.pictures[2].markup.contains("v[768000]"));
    }
}

#[test]
fn a_workgroup_of_an_experiment_opens_too_and_a_focus_past_the_end_is_the_last() {
    let args = json!({ "v": { "i32": { "len": 640 } }, "by": { "i32": ["pass + 1"] } });
    let launches = json!([{ "repeat": 3 }]);
    let fields =
        json!({ "workgroups": [20], "workgroup_size": [32], "args": args, "launches": launches });
    let mut run = open(&cuda(ADD, fields), Some(Focus { launch: 9, workgroup: 99 }));
    assert_eq!(run.focus(), Some(Focus { launch: 2, workgroup: 19 }));
    assert_eq!([0, 1].map(|step| word(run.session().unwrap(), step, "v", 639)), [3, 6]);
    block_on(run.look_at(None));
    assert_eq!(run.session().unwrap().trace.last_step(), 60);
}

#[test]
fn a_fault_in_the_last_block_is_found_and_placed_without_checking_them_all() {
    let source = "__global__ void shift(const int *in, int *out, int n) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        out[i] = in[i + 1];
    }
    int main() { int n = 1 << 24, *in, *out; cudaMalloc(&in, 4 * n); cudaMalloc(&out, 4 * n);
        cudaMemset(in, 0, 4 * n); shift<<<n / 256, 256>>>(in, out, n); }";
    let run = open(&program(source), None);
    let [finding] = run.findings() else { panic!("{:?}", run.findings()) };
    assert_eq!(finding.kind, Kind::OutOfBounds);
    let position = finding.first.as_ref().unwrap().position;
    assert_eq!(position, Some(Position { launch: 0, workgroup: 65_535, step: 2 }));
    let Whole::Program(whole) = &run.whole else { panic!("it is a program") };
    let coverage = whole.coverage();
    assert!((2..coverage.workgroups / 2).contains(&coverage.checked_workgroups), "{coverage:?}");
}

#[test]
fn a_fault_in_a_block_that_went_unchecked_is_found_once_it_is_opened() {
    let source = "__global__ void fill(int *v) {
            v[blockIdx.x == 60000 ? -1 : threadIdx.x + blockIdx.x * 256] = 1;
        }
        int main() { int *v; cudaMalloc(&v, 4 << 24); fill<<<1 << 16, 256>>>(v); }";
    let mut run = open(&program(source), None);
    assert_eq!(run.findings(), []);
    for workgroup in [60_000, 0, 60_000] {
        block_on(run.look_at(Some(Focus { launch: 0, workgroup })));
        let [finding] = run.findings() else { panic!("{:?}", run.findings()) };
        let position = finding.first.as_ref().unwrap().position.unwrap();
        assert_eq!((finding.kind, position.workgroup), (Kind::OutOfBounds, 60_000));
    }
}

/// Each workgroup takes a total, and puts it back with one more.
fn careless_count(schedule: Schedule) -> Experiment {
    let source = "__global__ void count(int *total) {
        int seen = atomicAdd(total, 0);
        atomicExch(total, seen + 1);
    }";
    let args = json!({ "total": { "i32": [0] } });
    cuda(
        source,
        json!({ "workgroups": [8], "workgroup_size": [1], "args": args, "schedule": schedule }),
    )
}

#[test]
fn workgroups_that_overlap_lose_updates_that_others_keep() {
    let total =
        |schedule| json!(crate::step(&careless_count(schedule)).outputs)["total"]["i32"][0].clone();
    assert_eq!([Schedule::LockStep, Schedule::Random(1)].map(total), [8, 8]);
    // Four at a time read the same total.
    assert_eq!(total(Schedule::Overlapping), 2);
    assert!(total(Schedule::Interleaved(1)).as_i64() < Some(8));

    let advice = &crate::step(&careless_count(Schedule::LockStep)).findings[0];
    assert_eq!(advice.kind, Kind::ScheduleDependent);
    assert!(
        advice.message.contains("is 2 under one schedule (overlapping workgroups)"),
        "{advice:?}"
    );
}

#[test]
fn correct_cases_give_the_same_when_workgroups_overlap() {
    let mut tried = 0;
    for mut case in crate::support::cases().filter(|case| case.expected.findings.is_empty()) {
        let plain = crate::step(&case.experiment);
        let is_wide =
            case.experiment.dispatches().unwrap().iter().any(|own| own.workgroups != [1; 3]);
        if !is_wide || !plain.findings.is_empty() {
            continue;
        }
        tried += 1;
        for schedule in [Schedule::Overlapping, Schedule::Interleaved(5)] {
            case.experiment.schedule = Some(schedule);
            let outcome = block_on(case.run(&mut Engine::new(|| 0.0), Backend::Step));
            assert_eq!(outcome, Ok(()), "{} under {schedule:?}", case.name);
            let session = Session::open(&case.experiment, false).unwrap();
            let panes =
                View::TABS.map(|view| Pane { view, size: [800.0, 500.0], ..Pane::default() });
            let viewing = Viewing { step: session.trace.last_step() / 2, ..Viewing::default() };
            assert_eq!(view::frame(&session, &viewing, &panes).pictures.len(), panes.len());
        }
    }
    assert!(tried > 50, "{tried}");
}

#[test]
fn repeated_launches_share_their_code_or_at_least_their_memories() {
    let source = "__global__ void k(int *v, int by) { int own[2] = {by, 1}; v[threadIdx.x] += \
                  own[v[0] & 1]; }";
    let compiled = |by, repeat: u32| {
        let args = json!({ "v": { "i32": { "len": 4 } }, "by": { "i32": [by] } });
        let fields =
            json!({ "workgroup_size": [4], "args": args, "launches": [{ "repeat": repeat }] });
        engine::compile(&cuda(source, fields)).unwrap()
    };
    assert_eq!(compiled("2", 400).device_kernels().count(), 1);
    assert_eq!(compiled("pass", 400).device_kernels().count(), 400);
    assert_eq!(compiled("pass", 400).memories.len(), compiled("pass", 2).memories.len());
}

#[test]
fn a_loop_of_launches_lowers_its_kernel_twice() {
    let source = format!(
        "{ADD} int main() {{ int *v; cudaMalloc(&v, 128); cudaMemset(v, 0, 128);
         for (int by = 0; by < 300; by++) add<<<1, 32>>>(v, by); }}"
    );
    let mut run = open(&program(&source), None);
    let mut program_of = |launch| {
        block_on(run.look_at(Some(Focus { launch, workgroup: 0 })));
        run.session().unwrap().program.clone()
    };
    let [first, second, last] = [0, 1, 299].map(&mut program_of);
    assert!(!std::rc::Rc::ptr_eq(&first, &second) && std::rc::Rc::ptr_eq(&second, &last));
    assert_eq!(word(run.session().unwrap(), 1, "v", 0), 299 * 300 / 2);
}
