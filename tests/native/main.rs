//! The native tests, as one binary so that they link once.
#![cfg(not(target_arch = "wasm32"))]

mod cases;
mod command;
mod cost;
mod findings;
mod flow;
mod fuzz;
mod hosts;
mod inputs;
mod large;
mod launches;
mod lessons;
mod races;
mod released;
mod rewind;
#[allow(dead_code, reason = "each test program uses a part of it")]
#[path = "../support/mod.rs"]
mod support;

use engine::{Backend, Report};
use experiment::{Experiment, Schedule};
use serde_json::{Value, json};

/// One of each family.
const SCHEDULES: [Schedule; 6] = [
    Schedule::LockStep,
    Schedule::WarpByWarp,
    Schedule::Reversed,
    Schedule::Random(3),
    Schedule::Overlapping,
    Schedule::Interleaved(3),
];

/// A WGSL experiment. `fields` are added to its JSON.
fn wgsl(source: &str, mut fields: Value) -> Experiment {
    fields["language"] = json!("wgsl");
    fields["source"] = json!(source);
    Experiment::from_json(&fields.to_string()).unwrap()
}

/// A CUDA experiment. `fields` are added to its JSON.
fn cuda(source: &str, mut fields: Value) -> Experiment {
    fields["language"] = json!("cuda");
    fields["source"] = json!(source);
    serde_json::from_value(fields).unwrap()
}

/// A CUDA program, with nothing on its command line.
fn program(source: &str) -> Experiment {
    cuda(source, json!({ "main": [] }))
}

/// One workgroup of `lanes` that runs `body` over `input` (1, 2, 3 …) and `out`, with a shared
/// `tile`. The body starts on line 4.
fn small(lanes: u32, body: &str) -> Experiment {
    let source = format!(
        "enable subgroups; @group(0) @binding(0) var<storage> input: array<u32>;
         @group(0) @binding(1) var<storage, read_write> out: array<u32>; \
         var<workgroup> tile: array<u32, 1024>;
         @compute @workgroup_size({lanes}) fn main(@builtin(local_invocation_index) i: u32) {{\n\
         {body}\n\
         }}"
    );
    let input: Vec<u32> = (1..=lanes).collect();
    let args = json!({ "input": { "u32": input }, "out": { "u32": { "len": lanes } } });
    wgsl(&source, json!({ "args": args }))
}

fn step(experiment: &Experiment) -> Report {
    lanelab::cli::run(experiment, Backend::Step).unwrap()
}

fn kinds(report: &Report) -> Vec<String> {
    report.findings.iter().map(|finding| finding.kind.name()).collect()
}
