//! Small runs for the layouts' tests.

use crate::scene::Scene;
use engine::Session;
use experiment::Experiment;
use protocol::{Pane, Viewing};

/// Runs `body` in one workgroup of eight lanes, in subgroups of four. Each lane has its index `i`,
/// the buffers `input` (1 to 8) and `out`, and the workgroup array `tile`. The body is on line 2.
pub(crate) fn run(body: &str) -> Session {
    run_with("", body)
}

/// The same, with more `declarations`.
pub(crate) fn run_with(declarations: &str, body: &str) -> Session {
    let source = format!(
        "enable f16; {declarations} \
         @group(0) @binding(0) var<storage> input: array<u32>; \
         @group(0) @binding(1) var<storage, read_write> out: array<u32>; \
         var<workgroup> tile: array<u32, 8>; \
         @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {{\n\
         {body}\n}}"
    );
    let json = r#"{
        "language": "wgsl",
        "subgroup_size": 4,
        "schedule": "lock-step",
        "args": { "input": { "u32": [1, 2, 3, 4, 5, 6, 7, 8] }, "out": { "u32": { "len": 8 } } }
    }"#;
    let experiment = Experiment { source: Some(source), ..Experiment::from_json(json).unwrap() };
    match Session::open(&experiment, false) {
        Ok(session) => session,
        Err(failure) => panic!("{failure:?}"),
    }
}

pub(crate) fn at_step(step: u32) -> Viewing {
    Viewing { step, ..Viewing::default() }
}

pub(crate) fn pane(width: f32, height: f32) -> Pane {
    Pane { size: [width, height], ..Pane::default() }
}

pub(crate) fn look<T>(session: &Session, viewing: &Viewing, read: impl FnOnce(&Scene) -> T) -> T {
    let (machine, detail) = session.trace.visit(viewing.step);
    read(&Scene::new(session, viewing, &machine, detail.as_ref()))
}
