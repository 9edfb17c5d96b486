//! Advice about legal kernels that rarely mean what they say.

use crate::{Access, access_of};
use base::finding::{Finding, Kind};
use base::words;
use ir::{Contents, Inst, Memory, MemoryId, Program, Space, Type};
use step::{Event, Now};

const UNTOUCHED: u8 = 0;
const READ: u8 = 1;
const WRITTEN: u8 = 2;

/// Which elements of each argument were touched.
pub(super) struct Coverage {
    /// By memory.
    buffers: Vec<Option<Touched>>,
    lanes_in_launches: Vec<u64>,
}

struct Touched {
    /// The offset of the first element, and the bytes from each to the next.
    start: u32,
    stride: u32,
    marks: Vec<u8>,
    /// Counters and histograms are not expected to be filled.
    has_atomics: bool,
}

impl Touched {
    fn of(memory: &Memory) -> Option<Touched> {
        let Contents::Argument(_) = memory.contents else { return None };
        let (start, stride) = match (memory.ty.open_array(), memory.ty.elements()) {
            (Some(open), _) => open,
            (None, Some((_, _, stride))) => (0, stride),
            (None, None) => (0, memory.size),
        };
        let marks = vec![UNTOUCHED; memory.element_count().unwrap_or(1) as usize];
        Some(Touched { start, stride: stride.max(1), marks, has_atomics: false })
    }

    fn mark(&mut self, now: &Now, access: Access, bytes: u32) {
        const WORD: u32 = 4;
        let mark = if access == Access::Read { READ } else { WRITTEN };
        let Touched { start, stride, .. } = *self;
        self.has_atomics |= access.is_atomic();
        for further in 0..(bytes / stride).max(1) {
            for (_, offset) in now.group.accesses().filter(|&(_, offset)| offset >= start) {
                // Dividing by a constant is much faster.
                let index = if stride == WORD {
                    (offset - start) / WORD
                } else {
                    (offset - start) / stride
                };
                if let Some(marks) = self.marks.get_mut((index + further) as usize) {
                    *marks |= mark;
                }
            }
        }
    }

    fn untouched(&self) -> Vec<u32> {
        let marks = (0..).zip(&self.marks);
        marks.filter(|&(_, &mark)| mark == UNTOUCHED).map(|(index, _)| index).collect()
    }
}

impl Coverage {
    pub fn new(program: &Program) -> Coverage {
        let buffers = program.memories.iter().map(Touched::of).collect();
        Coverage { buffers, lanes_in_launches: vec![] }
    }

    pub fn observe(&mut self, now: &Now, event: Event) {
        match event {
            Event::LaunchBoundary if now.group.launch.is_some() => {
                self.lanes_in_launches.extend(now.kernel.lanes_in_launch(now.group.grid));
            }
            Event::Executed(
                inst @ (Inst::Load { .. } | Inst::Store { .. } | Inst::Atomic { .. }),
                _,
            ) => {
                if let Some((memory, (access, bytes))) = inst.memory().zip(access_of(now, inst))
                    && let Some(touched) = &mut self.buffers[memory.index()]
                {
                    touched.mark(now, access, bytes);
                }
            }
            _ => {}
        }
    }

    pub fn advice(&self, program: &Program) -> Vec<Finding> {
        let buffers = program.memories_in(Space::Buffer);
        let mut findings: Vec<Finding> =
            buffers.filter_map(|(id, _)| self.advice_for(program, id)).collect();
        // A launch that is too small is so for all its buffers.
        let is_too_small = |finding: &Finding| finding.kind == Kind::LaunchTooSmall;
        findings.dedup_by(|later, earlier| is_too_small(later) && is_too_small(earlier));
        findings
    }

    fn advice_for(&self, program: &Program, id: MemoryId) -> Option<Finding> {
        let memory = program.memory(id);
        let touched = self.buffers[id.index()].as_ref()?;
        let name = &memory.name;
        let len = touched.marks.len();
        let untouched = touched.untouched();
        let first = *untouched.first()? as usize;
        if first + untouched.len() == len && self.lanes_in_launches == [first as u64] {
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
            && touched.marks.iter().all(|mark| mark & READ == 0);
        if !is_output || touched.has_atomics {
            return None;
        }
        let which = match memory.element_count() {
            Some(_) => format!(" at index {}", words::numbers(&untouched)),
            None => String::new(),
        };
        let message = format!("No lane writes `{name}`{which}, so what was there before stays.");
        Some(Finding::new(Kind::UnwrittenOutput, message).label(memory.span, ""))
    }
}

/// Advice for arguments whose size suggests that they were packed more tightly than the kernel
/// reads them.
pub fn strides(program: &Program) -> Vec<Finding> {
    let buffers = program.memories_in(Space::Buffer);
    buffers.filter_map(|(_, memory)| stride_advice(program, memory)).collect()
}

fn stride_advice(program: &Program, memory: &Memory) -> Option<Finding> {
    let Memory { name, size, .. } = memory;
    let Type::Array { ref element, len: 0, stride } = memory.ty else { return None };
    let packed: u32 = element.scalars().iter().map(|(_, scalar)| scalar.size()).sum();
    // Sizes that fit both ways are only suspect if another buffer has the packed count.
    let has_packed_count = |other: &Memory| other.element_count() == Some(size / packed);
    let seems_packed = matches!(**element, Type::Vector(_, 3))
        && size.is_multiple_of(packed)
        && program.memories_in(Space::Buffer).any(|(_, other)| has_packed_count(other));
    if size.is_multiple_of(stride) && !seems_packed {
        return None;
    }
    let seen = words::count(size / stride.max(1), "element");
    let message = format!(
        "`{name}` has {size} bytes, and each `{element}` takes {stride}, so the kernel sees {seen}."
    );
    let help = match stride.saturating_sub(packed) {
        0 => "Give it a whole number of elements.".to_owned(),
        padding => format!(
            "Each element ends with or holds {padding} bytes of padding. Put that into the data, \
             or read packed scalars instead."
        ),
    };
    Some(Finding::new(Kind::StrideMismatch, message).help(help).label(memory.span, ""))
}
