//! Advice about legal kernels that rarely mean what they say.

use base::finding::{Finding, Kind};
use base::words;
use ir::{Contents, Inst, Memory, Program, Space, Type};
use step::{Event, Now};

const READ: u8 = 1;
const WRITTEN: u8 = 2;

/// Which elements of each argument were touched.
pub(super) struct Coverage {
    buffers: Vec<Option<Touched>>,
    /// The lanes of each launch.
    launches: Vec<u64>,
}

struct Touched {
    start: u32,
    stride: u32,
    elements: Vec<u8>,
    /// Counters and histograms are not expected to be filled.
    has_atomics: bool,
}

impl Coverage {
    pub fn new(program: &Program) -> Coverage {
        let touched = |memory: &Memory| {
            let whole = (0, memory.size.max(1));
            let (start, stride) = memory
                .ty
                .open_array()
                .or(memory.ty.elements().map(|(_, _, stride)| (0, stride)))
                .unwrap_or(whole);
            let elements = vec![0; memory.element_count().unwrap_or(1) as usize];
            matches!(memory.contents, Contents::Argument(_)).then_some(Touched {
                start,
                stride,
                elements,
                has_atomics: false,
            })
        };
        Coverage { buffers: program.memories.iter().map(touched).collect(), launches: vec![] }
    }

    pub fn observe(&mut self, now: &Now, event: Event) {
        match event {
            Event::LaunchBoundary if now.group.launch.is_some() => {
                self.launches.push(
                    now.group
                        .grid
                        .iter()
                        .fold(now.kernel.lanes().into(), |lanes, &axis| lanes * u64::from(axis)),
                );
            }
            Event::Executed(inst, _)
                if let Some(touched) =
                    inst.address().and_then(|it| self.buffers[it.memory.index()].as_mut()) =>
            {
                let Some((access, bytes)) = super::access_of(now, inst) else { return };
                let mark = if access == super::Access::Read { READ } else { WRITTEN };
                touched.has_atomics |= matches!(inst, Inst::Atomic { .. });
                let Touched { start, stride, ref mut elements, .. } = *touched;
                for further in 0..(bytes / stride.max(1)).max(1) {
                    for (_, offset) in now.group.accesses().filter(|&(_, offset)| offset >= start) {
                        let index = if stride == 4 {
                            (offset - start) / 4
                        } else {
                            (offset - start) / stride
                        };
                        elements
                            .get_mut((index + further) as usize)
                            .into_iter()
                            .for_each(|element| *element |= mark);
                    }
                }
            }
            _ => {}
        }
    }

    pub fn advice(&self, program: &Program) -> Vec<Finding> {
        let advice = |((id, memory), touched): ((_, &Memory), &Touched)| {
            let (name, len) = (&memory.name, touched.elements.len());
            let untouched: Vec<u32> = (0..)
                .zip(&touched.elements)
                .filter(|(_, mark)| **mark == 0)
                .map(|(index, _)| index)
                .collect();
            let first = *untouched.first()? as usize;
            if first + untouched.len() == len && self.launches == [first as u64] {
                let message = format!(
                    "The launch has {}, but `{name}` has {len} elements. Nothing touches the last {}.",
                    words::count(first, "lane"),
                    untouched.len()
                );
                let help = "Round the number of workgroups up, and guard the lanes past the end.";
                return Some(
                    Finding::new(Kind::LaunchTooSmall, message).help(help).label(memory.span, ""),
                );
            }
            let is_output = program.kernels.iter().any(|kernel| kernel.writes(id))
                && touched.elements.iter().all(|mark| mark & READ == 0);
            let which = if memory.element_count().is_some() {
                format!(" at index {}", words::numbers(&untouched))
            } else {
                String::new()
            };
            let finding = Finding::new(
                Kind::UnwrittenOutput,
                format!("No lane writes `{name}`{which}, so what was there before stays."),
            );
            (is_output && !touched.has_atomics).then(|| finding.label(memory.span, ""))
        };
        let buffers = program
            .memories_in(Space::Buffer)
            .filter_map(|(id, memory)| Some(((id, memory), self.buffers[id.index()].as_ref()?)));
        let mut findings: Vec<Finding> = buffers.filter_map(advice).collect();
        findings.dedup_by_key(|finding| {
            (finding.kind == Kind::LaunchTooSmall).then_some(()).ok_or(finding.message.clone())
        });
        findings
    }
}

/// Advice for arguments whose size suggests that they were packed more tightly than the kernel reads them.
pub fn strides(program: &Program) -> Vec<Finding> {
    let advice = |(_, memory): (_, &Memory)| {
        let Type::Array { element, len: 0, stride } = &memory.ty else { return None };
        let packed: u32 = element.scalars().iter().map(|(_, scalar)| scalar.size()).sum();
        let is_vec3 = matches!(**element, Type::Vector(_, 3));
        let (count, name) = (memory.size / stride.max(&1), &memory.name);
        // Sizes that fit both ways are only suspect if another buffer has the packed count.
        let matches_another = || {
            program
                .memories_in(Space::Buffer)
                .any(|(_, other)| other.element_count() == Some(memory.size / packed))
        };
        if memory.size.is_multiple_of(*stride)
            && !(is_vec3 && memory.size.is_multiple_of(packed) && matches_another())
        {
            return None;
        }
        let message = format!(
            "`{name}` has {} bytes, and each `{element}` takes {stride}, so the kernel sees {}.",
            memory.size,
            words::count(count, "element")
        );
        let help = match stride - packed.min(*stride) {
            0 => "Give it a whole number of elements.".to_owned(),
            padding => format!(
                "Each element ends with or holds {padding} bytes of padding. Put that into the data, or read packed scalars instead."
            ),
        };
        Some(Finding::new(Kind::StrideMismatch, message).help(help).label(memory.span, ""))
    };
    program.memories_in(Space::Buffer).filter_map(advice).collect()
}
