//! A program's allocations, and what its pointers lead to.

use super::runtime::{Halt, Serving, Status};
use crate::Error;
use crate::heap::{AllocationId, Heap, Users};
use base::finding::{Finding, Label};
use base::source::Span;
use base::{limits, words};
use host::{Entry, Fault, HEAP_NUMBERS, Pointer, Process};
use ir::host::{Allocator, HostProgram};
use ir::{Contents, Memory, MemoryId};

/// No machine has so much, so asking for it is a slip and not a large problem.
const ABSURD_BYTES: u64 = 1 << 40;

/// What the program knows of each allocation in the heap, by its id.
#[derive(Default)]
pub(super) struct Allocations(Vec<Option<Allocation>>);

#[derive(Clone, Copy)]
pub(super) struct Allocation {
    pub id: AllocationId,
    pub allocator: Allocator,
    pub size: u32,
    /// The call that made it, or the declaration of a symbol.
    pub made_at: Span,
    pub is_symbol: bool,
    pub freed_at: Option<Span>,
}

impl Allocation {
    pub fn is_for_host(&self) -> bool {
        self.allocator != Allocator::Device
    }

    pub fn is_for_device(&self) -> bool {
        self.allocator.is_runtimes()
    }
}

impl AllocationId {
    /// That of a pointer into it.
    pub(super) fn number(self) -> u32 {
        HEAP_NUMBERS.start + self.0
    }
}

/// What a pointer's number stands for.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Null,
    /// It may have been freed.
    Allocation(Allocation),
    /// A global or a local of the host. Its size is 0 once its function has returned.
    Variable {
        memory: MemoryId,
        address: u32,
        size: u32,
    },
    /// No pointer was ever given this number.
    Nothing,
}

/// Bytes that the host may touch.
pub(super) struct HostBytes {
    pub address: u32,
    /// How many there are from there to the end of their memory.
    pub room: u32,
}

impl Allocations {
    /// Allocates the program's device variables, and gives the allocation of each.
    pub fn with_symbols(
        program: &HostProgram,
        heap: &mut Heap,
    ) -> Result<(Allocations, Vec<(MemoryId, AllocationId)>), Error> {
        let mut allocations = Allocations::default();
        let mut symbols = vec![];
        for symbol in &program.symbols {
            let memory = &program.memories[symbol.memory.index()];
            let id = allocate_variable(memory, heap)?;
            let allocator = if symbol.is_managed { Allocator::Managed } else { Allocator::Device };
            let (size, made_at) = (memory.size, memory.span);
            allocations.set(Allocation {
                id,
                allocator,
                size,
                made_at,
                is_symbol: true,
                freed_at: None,
            });
            symbols.push((symbol.memory, id));
        }
        Ok((allocations, symbols))
    }

    fn set(&mut self, allocation: Allocation) {
        let index = allocation.id.0 as usize;
        self.0.resize(self.0.len().max(index + 1), None);
        self.0[index] = Some(allocation);
    }

    fn numbered(&self, number: u32) -> Option<Allocation> {
        *self.0.get(number.checked_sub(HEAP_NUMBERS.start)? as usize)?
    }

    /// Tells the process how much of it the host may now touch.
    pub fn publish(&self, id: AllocationId, process: &Process, heap: &mut Heap) {
        let entry = match self.numbered(id.number()) {
            Some(own) if own.is_for_host() && own.freed_at.is_none() => {
                Entry { address: heap.address(id), size: own.size, variable: None }
            }
            _ => Entry::default(),
        };
        process.set_entry(&mut heap.arena, id.number(), entry);
    }
}

/// For a global variable that kernels use, with its first value.
pub(super) fn allocate_variable(memory: &Memory, heap: &mut Heap) -> Result<AllocationId, Error> {
    let id = heap.allocate(memory.size, Users::Kernels)?;
    if let Contents::Bytes(bytes) = &memory.contents {
        heap.write_piece(id, 0, bytes);
    }
    heap.mark_written(id, 0..memory.size);
    Ok(id)
}

pub(super) fn allocator_name(allocator: Allocator) -> &'static str {
    match allocator {
        Allocator::Malloc => "malloc",
        Allocator::Device => "cudaMalloc",
        Allocator::Managed => "cudaMallocManaged",
        Allocator::Pinned => "cudaMallocHost",
        Allocator::New => "new",
    }
}

fn releaser_name(allocator: Allocator) -> &'static str {
    match allocator {
        Allocator::Malloc => "free",
        Allocator::Device | Allocator::Managed => "cudaFree",
        Allocator::Pinned => "cudaFreeHost",
        Allocator::New => "delete",
    }
}

fn allocator_numbered(number: u64) -> Allocator {
    Allocator::numbered(number).expect("the library knows the allocators")
}

impl Serving<'_> {
    pub fn target(&self, number: u32) -> Target {
        if let Some(allocation) = self.runtime.allocations.numbered(number) {
            return Target::Allocation(allocation);
        }
        match self.runtime.process.entry(&self.heap.arena, number) {
            _ if number == 0 => Target::Null,
            Entry { address, size, variable: Some(memory) } => {
                Target::Variable { memory, address, size }
            }
            _ => Target::Nothing,
        }
    }

    /// Checks an access that the runtime makes for the host, as the process checks its own.
    pub fn host_bytes(&self, pointer: Pointer, len: u64, writes: bool) -> Result<HostBytes, Halt> {
        let Entry { address, size, .. } =
            self.runtime.process.entry(&self.heap.arena, pointer.number);
        if size == 0 || len.saturating_add(pointer.offset.into()) > size.into() {
            let bytes = len.clamp(1, u32::MAX.into()) as u32;
            return Err(self
                .describe(Fault::Access { variable: None, pointer, bytes, writes })
                .into());
        }
        Ok(HostBytes { address: address + pointer.offset, room: size - pointer.offset })
    }

    pub fn allocate(&mut self, allocator: u64, bytes: u64) -> Result<Pointer, Halt> {
        let allocator = allocator_numbered(allocator);
        if bytes >= ABSURD_BYTES {
            let name = allocator_name(allocator);
            let message =
                format!("`{name}` is asked for {}, and fails.", words::count(bytes, "byte"));
            let help = "The size is probably negative, or a product of `int`s that has overflowed.";
            self.runtime.findings.add(self.fault(message).help(help));
            if allocator.is_runtimes() {
                self.runtime.status(Status::OutOfMemory);
            }
            return Ok(Pointer::default());
        }
        if allocator.is_runtimes() && self.runtime.is_device_lost {
            self.runtime.status(Status::IllegalAddress);
            return Ok(Pointer::default());
        }
        let users = if allocator.is_runtimes() { Users::Kernels } else { Users::HostOnly };
        let fits = self.heap.bytes + bytes <= limits::BUFFER_BYTES;
        let size = bytes as u32;
        let id = match fits.then(|| self.heap.allocate(size, users)) {
            Some(Ok(id)) => id,
            _ => return Err(self.out_of_memory(bytes).into()),
        };
        let made_at = self.span;
        let allocation =
            Allocation { id, allocator, size, made_at, is_symbol: false, freed_at: None };
        // The host's own stores are not followed.
        if allocation.is_for_host() {
            self.heap.mark_written(id, 0..size);
        }
        self.heap.set_history(id, Label { span: made_at, text: "allocated here".into() });
        self.runtime.allocations.set(allocation);
        self.runtime.allocations.publish(id, &self.runtime.process, self.heap);
        Ok(Pointer { number: id.number(), offset: 0 })
    }

    fn out_of_memory(&self, bytes: u64) -> Finding {
        let in_mebibytes = |bytes: u64| words::grouped(bytes.div_ceil(1 << 20));
        let what = format!(
            "a program that needs this much memory: it has {} MiB and asks for {} more, where the \
             limit is {}",
            in_mebibytes(self.heap.bytes),
            in_mebibytes(bytes),
            in_mebibytes(limits::BUFFER_BYTES),
        );
        Finding::unsupported(self.span, what)
            .help("Make the arrays smaller, and free those that are done with.")
    }

    pub fn release(&mut self, allocator: u64, pointer: Pointer) -> u64 {
        let allocator = allocator_numbered(allocator);
        let name = releaser_name(allocator);
        let is_runtime_call = allocator.is_runtimes();
        if is_runtime_call {
            self.wait_for_device();
        }
        let finding = match self.target(pointer.number) {
            Target::Null if pointer.offset == 0 => None,
            Target::Allocation(own) if !own.is_symbol => {
                self.release_allocation(own, pointer, name)
            }
            target => {
                let message =
                    format!("`{name}` is given {}, which it cannot free.", self.name_of(target));
                Some(self.fault(message))
            }
        };
        let status = if finding.is_some() { Status::InvalidValue } else { Status::Success };
        if let Some(finding) = finding {
            self.runtime.findings.add(finding);
        }
        if is_runtime_call { self.runtime.status(status) } else { 0 }
    }

    /// Gives what is wrong with doing so by the function `name`, if it cannot be done.
    fn release_allocation(
        &mut self,
        own: Allocation,
        pointer: Pointer,
        name: &str,
    ) -> Option<Finding> {
        let right_name = releaser_name(own.allocator);
        let what = || self.name_of(Target::Allocation(own));
        let finding = if own.freed_at.is_some() {
            self.fault(format!("`{name}` is given {}.", what()))
        } else if right_name != name {
            self.fault(format!("`{name}` is given {}.", what()))
                .help(format!("Free it with `{right_name}`."))
        } else if pointer.offset != 0 {
            self.fault(format!("`{name}` is given a pointer into the middle of {}.", what()))
        } else {
            self.runtime.allocations.set(Allocation { freed_at: Some(self.span), ..own });
            self.runtime.allocations.publish(own.id, &self.runtime.process, self.heap);
            self.heap.release(own.id);
            return None;
        };
        Some(self.with_history(finding, Target::Allocation(own)))
    }

    /// `argv`, with a null pointer after the last.
    pub fn make_argument_list(&mut self) -> Result<Pointer, Halt> {
        let mut list = vec![];
        for argument in self.runtime.executable.arguments.clone() {
            list.extend(
                self.allocate_holding(&[argument.as_bytes(), &[0]].concat())?.bits().to_le_bytes(),
            );
        }
        list.extend(0u64.to_le_bytes());
        self.allocate_holding(&list)
    }

    fn allocate_holding(&mut self, bytes: &[u8]) -> Result<Pointer, Halt> {
        let pointer = self.allocate(Allocator::Malloc as u64, bytes.len() as u64)?;
        let place = self.host_bytes(pointer, 0, true)?;
        self.heap.arena.write(place.address, bytes);
        Ok(pointer)
    }

    /// The host program's memory with this id.
    pub fn variable(&self, id: MemoryId) -> &Memory {
        &self.runtime.executable.compiled.host.memories[id.index()]
    }
}
