//! What is said below the picture.

use super::render::fate_sign;
use super::{Subject, Tense};
use base::words;
use experiment::Schedule;
use ir::Program;
use protocol::markup::{prose, put};
use trace::flow::{Fate, Location};

pub(super) struct Caption {
    rival: Option<Schedule>,
    /// A sentence on where the selected value came from.
    origin: Option<String>,
    warnings: Vec<Warning>,
    work: u32,
    depth: u32,
    full_at: Option<u32>,
}

struct Warning {
    fate: Fate,
    elements: String,
}

impl Caption {
    pub fn new(subject: &Subject) -> Caption {
        Caption {
            rival: subject.rival,
            origin: origin(subject),
            warnings: warnings(subject),
            work: subject.flow.work,
            depth: subject.flow.depth,
            full_at: subject.flow.full_at,
        }
    }

    pub fn render(&self) -> String {
        let mut out = String::new();
        if let Some(schedule) = self.rival {
            let name = schedule.name();
            put!(out, "<p><strong>The other schedule ({name}), to its end.</strong></p>");
        }
        if let Some(origin) = &self.origin {
            put!(out, r#"<p class="origin">{}</p>"#, prose(origin));
        }
        for Warning { fate, elements } in &self.warnings {
            let sign = fate_sign(*fate);
            let meaning = match fate {
                Fate::Dropped => "Never reaching the result",
                Fate::Repeated => "Counted more than once",
            };
            put!(out, r#"<p class="warning">{sign} {meaning}: {}.</p>"#, prose(elements));
        }
        if self.work > 0 {
            let work = words::count(self.work, "operation");
            let depth = words::grouped(self.depth.into());
            let steps = words::grouped(self.work.into());
            put!(out, "<p><strong>Work {work}</strong> on data, <strong>depth {depth}</strong>.");
            put!(out, " One after another, they would take {steps} steps.</p>");
        }
        if let Some(step) = self.full_at {
            let step = words::grouped(step.into());
            put!(out, "<p>The picture ends at step {step}, where it reached its size limit.</p>");
        }
        out
    }
}

fn origin(subject: &Subject) -> Option<String> {
    let node = subject.flow.node(subject.selected?);
    if subject.tense(node) == Tense::Future {
        return None;
    }
    let mut inputs: Vec<Location> =
        subject.lit.iter().filter_map(|&id| subject.flow.node(id).input()).collect();
    inputs.sort_unstable();
    let origin = if inputs.is_empty() {
        "indices and constants alone".to_owned()
    } else {
        let count = words::count(inputs.len(), "input");
        format!("{count}: {}", elements(subject.scene.now.program, &inputs))
    };
    let mut sentence = format!("{} came from {origin}.", subject.value(node));
    if subject.scene.viewing.node.is_some() {
        sentence += " Click a lit value to go to its step.";
    }
    Some(sentence)
}

fn warnings(subject: &Subject) -> Vec<Warning> {
    let Some(reduction) = &subject.flow.reduction else { return vec![] };
    let mut warnings = vec![];
    for fate in [Fate::Dropped, Fate::Repeated] {
        let inputs = reduction.inputs_with(fate);
        if !inputs.is_empty() {
            warnings.push(Warning { fate, elements: elements(subject.scene.now.program, &inputs) });
        }
    }
    warnings
}

/// Such as "`values[1, 3, … 15]` and `scale`".
fn elements(program: &Program, sorted: &[Location]) -> String {
    let mut names = vec![];
    for locations in sorted.chunk_by(|left, right| left.memory == right.memory) {
        let memory = program.memory(locations[0].memory);
        let Some((_, _, stride)) = memory.ty.elements() else {
            names.push(memory.name.clone());
            continue;
        };
        let mut indices: Vec<u32> =
            locations.iter().map(|location| location.offset / stride).collect();
        indices.dedup();
        names.push(format!("{}[{}]", memory.name, words::numbers(&indices)));
    }
    words::code_list(names)
}
