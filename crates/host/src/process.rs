//! A host program that is running.

use crate::emit::{self, ENTRY, RESUMING};
use crate::image::{Entry, Image, Pointer, control};
use crate::site::{SiteKind, Sites};
use base::source::Span;
use ir::host::{Callee, HostProgram};
use ir::{Inst, MemoryId, Scalar, for_each_inst};
use std::rc::Rc;
use wasm::{Arena, Module};

pub struct Process {
    image: Image,
    sites: Sites,
    module: Module,
    has_begun: bool,
}

pub enum Stop {
    Request(Request),
    /// It cannot be resumed.
    Fault(Fault, Span),
}

pub struct Request {
    /// A service or a launch.
    pub callee: Callee,
    pub arguments: Vec<Value>,
    /// The call that the learner wrote.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub ty: Scalar,
    pub bits: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// An access to bytes that the host has no right to. It names a `variable` directly, or else
    /// goes through the pointer's number.
    Access {
        variable: Option<MemoryId>,
        pointer: Pointer,
        bytes: u32,
        writes: bool,
    },
    /// The stack has no room for a function's variables, which take so many `bytes`.
    StackFull {
        bytes: u64,
    },
    /// The wasm engine's own stack is full.
    CallsTooDeep,
    OutOfBudget {
        is_loop: bool,
    },
}

/// Something that the language leaves undefined, and that the host did.
pub struct Unmet {
    /// Such as "divides by zero".
    pub deed: Rc<str>,
    pub span: Span,
}

impl Process {
    /// `symbols` gives the number of each of the program's symbols, which the caller has allocated.
    /// The `budget` counts passes of loops.
    pub async fn start(
        program: &HostProgram,
        symbols: &[(MemoryId, u32)],
        budget: u64,
        arena: &mut Arena,
    ) -> Result<Process, wasm::Error> {
        let image = Image::lay_out(program, most_arguments(program), symbols, arena)?;
        let (code, sites) = emit::compile(program, &image, budget);
        let module = arena.load(&code).await?;
        Ok(Process { image, sites, module, has_begun: false })
    }

    /// Runs on, with the bits of the `answer` to the last request if there was one.
    pub async fn resume(&mut self, arena: &mut Arena, answer: u64) -> Result<Stop, wasm::Error> {
        arena.write(self.image.control + control::ANSWER, &answer.to_le_bytes());
        let state = if std::mem::replace(&mut self.has_begun, true) { RESUMING } else { 0 };
        let outcome = arena.call(&mut self.module, ENTRY, &[state as u32]).await;

        let [fault_site, number, offset, bytes, call_site] = arena.read_words(self.image.control);
        let last_call = self.sites.get(call_site).map(|call| call.span).unwrap_or_default();
        let site = match outcome {
            Ok(request_site) => self.sites.get(request_site),
            Err(wasm::Error::StackOverflow) => {
                return Ok(Stop::Fault(Fault::CallsTooDeep, last_call));
            }
            Err(error) => Some(self.sites.get(fault_site).ok_or(error)?),
        };
        let site = site.expect("the first function ends with a request to exit");
        let span = if site.span.is_empty() { last_call } else { site.span };
        let fault = match site.kind {
            SiteKind::Request { callee, ref arguments } => {
                let arguments = self.read_arguments(arena, arguments);
                return Ok(Stop::Request(Request { callee, arguments, span }));
            }
            SiteKind::Access { writes, variable } => {
                Fault::Access { variable, pointer: Pointer { number, offset }, bytes, writes }
            }
            SiteKind::Frame { bytes } => Fault::StackFull { bytes },
            // A loop in the library is none that the learner could mend.
            SiteKind::Budget { is_loop } => {
                Fault::OutOfBudget { is_loop: is_loop && !site.span.is_empty() }
            }
            SiteKind::Requirement { .. } | SiteKind::Call => unreachable!("these never stop"),
        };
        Ok(Stop::Fault(fault, span))
    }

    fn read_arguments(&self, arena: &Arena, types: &[Scalar]) -> Vec<Value> {
        let bytes = arena.read(self.image.control + control::ARGUMENTS, 8 * types.len() as u32);
        let slots = bytes.as_chunks().0.iter().map(|slot| u64::from_le_bytes(*slot));
        types.iter().zip(slots).map(|(&ty, bits)| Value { ty, bits }).collect()
    }

    /// The first, so far.
    pub fn unmet(&self, arena: &Arena) -> Option<Unmet> {
        let [number] = arena.read_words(self.image.control + control::UNMET_SITE);
        let site = self.sites.get(number)?;
        let SiteKind::Requirement { otherwise } = &site.kind else { return None };
        Some(Unmet { deed: Rc::clone(otherwise), span: site.span })
    }

    /// What a pointer with this number leads to.
    pub fn entry(&self, arena: &Arena, number: u32) -> Entry {
        self.image.entry(arena, number)
    }

    pub fn set_entry(&self, arena: &mut Arena, number: u32, entry: Entry) {
        self.image.set_entry(arena, number, entry);
    }
}

fn most_arguments(program: &HostProgram) -> u32 {
    let mut most = 0;
    for function in &program.functions {
        for_each_inst(&function.code.body, &mut |inst| {
            if let Inst::Call { arguments, .. } = inst {
                most = most.max(arguments.len() as u32);
            }
        });
    }
    most
}
