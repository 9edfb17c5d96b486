//! The words for what stops a process, and for what a pointer leads to.

use super::memory::{Allocation, Target, allocator_name};
use super::runtime::Serving;
use base::finding::{Finding, Kind};
use base::source::Span;
use base::{limits, words};
use host::{Fault, Pointer, STACK_BYTES};
use ir::{Memory, MemoryId};

impl Serving<'_> {
    /// A noun phrase, such as "device memory (`cudaMalloc` on line 7)".
    pub fn name_of(&self, target: Target) -> String {
        let source = self.runtime.source();
        match target {
            Target::Null => "a null pointer".into(),
            Target::Nothing => "a pointer that was never given a value".into(),
            Target::Allocation(Allocation { freed_at: Some(span), .. }) => {
                format!("memory that was freed on line {}", source.line_name(span))
            }
            Target::Allocation(own) if own.is_symbol => {
                format!("the device variable `{}`", source.quote(own.made_at))
            }
            // Only `argv` is made before the learner's code runs.
            Target::Allocation(own) if own.made_at.is_empty() => "the command line".into(),
            Target::Allocation(own) => {
                let side = match (own.is_for_host(), own.is_for_device()) {
                    (true, true) => "memory",
                    (true, false) => "host memory",
                    (false, _) => "device memory",
                };
                let line = source.line_name(own.made_at);
                format!("{side} (`{}` on line {line})", allocator_name(own.allocator))
            }
            Target::Variable { memory, size, .. } => {
                let name = variable_name(self.variable(memory));
                if size == 0 { format!("{name}, whose function has returned") } else { name }
            }
        }
    }

    /// Adds labels at the places where `target` was made and freed.
    pub fn with_history(&self, mut finding: Finding, target: Target) -> Finding {
        let places = match target {
            Target::Allocation(own) if own.is_symbol => vec![(own.made_at, "declared here")],
            Target::Allocation(own) => {
                vec![
                    (own.made_at, "allocated here"),
                    (own.freed_at.unwrap_or_default(), "freed here"),
                ]
            }
            Target::Variable { memory, .. } => vec![(self.variable(memory).span, "declared here")],
            Target::Null | Target::Nothing => vec![],
        };
        for (span, text) in places {
            if !span.is_empty() && !self.span.contains(span) {
                finding = finding.label(span, text);
            }
        }
        finding
    }

    pub fn describe(&self, fault: Fault) -> Finding {
        match fault {
            Fault::Access { variable, pointer, bytes, writes } => {
                self.bad_access(variable, pointer, bytes, if writes { "writes" } else { "reads" })
            }
            Fault::StackFull { bytes } if bytes > (STACK_BYTES / 8).into() => {
                let message = format!(
                    "This function's variables take {}, and the stack of {} MiB has no room for \
                     them.",
                    words::count(bytes, "byte"),
                    STACK_BYTES >> 20,
                );
                self.fault(message).help("Get large arrays from `malloc`, or make them `static`.")
            }
            Fault::StackFull { .. } | Fault::CallsTooDeep => {
                let message = "Calls are nested so deeply here that Lanelab's stack is full.";
                let help = "Check that the recursion has a case that ends it, or make it a loop.";
                Finding::new(Kind::StepLimit, message).help(help).label(self.span, "")
            }
            Fault::OutOfBudget { is_loop } => {
                let passes = words::grouped(limits::HOST_ITERATIONS);
                if is_loop {
                    let after = format!("the host had made {passes} passes of its loops");
                    return check::runaway_loop(self.runtime.source(), self.span, &after);
                }
                let message =
                    format!("The host was stopped here, after {passes} calls and passes of loops.");
                Finding::new(Kind::StepLimit, message).label(self.span, "")
            }
        }
    }

    fn bad_access(
        &self,
        variable: Option<MemoryId>,
        pointer: Pointer,
        bytes: u32,
        verb: &str,
    ) -> Finding {
        let target = match variable {
            Some(memory) => {
                Target::Variable { memory, address: 0, size: self.variable(memory).size }
            }
            None => self.target(pointer.number),
        };
        let what = self.name_of(target);
        let finding = match target {
            Target::Null | Target::Nothing => {
                let help = "See where it should get its value. `cudaMalloc` needs the pointer's \
                            address, as in `&p`, and `argv` ends with the last argument given.";
                self.fault(format!("The host {verb} through {what}.")).help(help)
            }
            Target::Allocation(Allocation { freed_at: Some(_), .. })
            | Target::Variable { size: 0, .. } => self.fault(format!("The host {verb} {what}.")),
            Target::Allocation(own) if let Some(launch) = self.launch_writing(own) => {
                let message =
                    format!("The host {verb} {what} while a kernel may still be writing it.");
                let help = "A launch returns before its kernel runs. Call \
                            `cudaDeviceSynchronize()` first.";
                self.fault(message).help(help).label(launch, "launched here")
            }
            Target::Allocation(own) if !own.is_for_host() => {
                let copy = if own.is_symbol {
                    "`cudaMemcpyToSymbol` or `cudaMemcpyFromSymbol`"
                } else {
                    "`cudaMemcpy`"
                };
                self.fault(format!("The host {verb} {what}, which only a kernel can reach."))
                    .help(format!("Keep a copy on the host, and move the values with {copy}."))
            }
            Target::Variable { memory, .. }
                if let Some(overrun) = self.array_overrun(memory, pointer, bytes) =>
            {
                self.overrun(format!("The host {verb} {overrun}."))
            }
            Target::Allocation(Allocation { size, .. }) | Target::Variable { size, .. } => {
                let range = byte_range(pointer.offset, bytes.into());
                self.overrun(format!(
                    "The host {verb} {range} of {what}, which has {}.",
                    words::count(size, "byte")
                ))
            }
        };
        self.with_history(finding, target)
    }

    fn launch_writing(&self, allocation: Allocation) -> Option<Span> {
        let mut in_flight = self.runtime.in_flight.iter();
        in_flight.find(|(id, _)| *id == allocation.id).map(|&(_, launch)| launch)
    }

    /// Such as "`a[8]`, but `a` has 8 elements", for an access of one element.
    fn array_overrun(&self, id: MemoryId, pointer: Pointer, bytes: u32) -> Option<String> {
        let memory = self.variable(id);
        let (_, len, stride) = memory.ty.elements().filter(|_| !memory.span.is_empty())?;
        let element = memory.element(pointer.offset, bytes);
        let count = words::count(len, "element");
        (bytes <= stride).then(|| format!("`{element}`, but `{}` has {count}", memory.name))
    }

    fn overrun(&self, message: String) -> Finding {
        let help = "A real program may carry on, with some other value spoilt. Check the index, \
                    and that the size counts bytes: `n * sizeof(float)`.";
        Finding::new(Kind::OutOfBounds, message).help(help).label(self.span, "")
    }
}

fn variable_name(memory: &Memory) -> String {
    match memory.name.as_str() {
        "" => "a temporary of the host".into(),
        _ if !memory.writable && matches!(memory.contents, ir::Contents::Bytes(_)) => {
            "a constant of the host".into()
        }
        name => format!("the host's variable `{name}`"),
    }
}

/// Such as "bytes 400 to 403". An offset counts as signed.
pub(super) fn byte_range(offset: u32, len: u64) -> String {
    let signed = |byte: i128| {
        format!("{}{}", if byte < 0 { "-" } else { "" }, words::grouped(byte.unsigned_abs() as u64))
    };
    let first = i128::from(offset as i32);
    match len {
        0 | 1 => format!("byte {}", signed(first)),
        _ => format!(
            "bytes {} to {}",
            signed(first),
            signed((first + i128::from(len) - 1).min(u64::MAX.into()))
        ),
    }
}
