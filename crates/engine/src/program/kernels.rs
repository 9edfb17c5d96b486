//! Turns a `<<<…>>>` into a [`Launch`], of a kernel that is lowered for its [`Shape`].
//!
//! A kernel runs fastest with its arguments compiled in, but a loop of launches must not compile it
//! each time. So every argument is compiled in until a launch gives it another value; from then on
//! it is read from a buffer. A kernel that is given a step number is thus lowered twice.

use super::memory::{Allocation, Target, allocate_variable};
use super::output::{CallKind, LaunchCall};
use super::runtime::{Halt, Serving, Status};
use crate::Error;
use crate::heap::{AllocationId, Heap, Intent};
use crate::launch::{Binding, Launch};
use base::finding::Finding;
use base::{limits, words};
use host::{Entry, Value};
use ir::host::{Argument, HostProgram, LaunchSite, Shape};
use ir::{Contents, KernelId, Memory, MemoryId, Program, Space, Type};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use step::Grid;

const KERNEL: KernelId = KernelId(0);
/// What CUDA allows on every GPU that is still sold.
const MOST_BLOCK_SIZE: [u32; 3] = [1024, 1024, 64];
const MOST_GRID_SIZE: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
const MOST_SHARED_BYTES: u64 = 48 << 10;

pub(super) struct Kernels {
    /// By launch site.
    sites: Vec<Site>,
    /// The device's variables and tables, which all kernels share.
    globals: Vec<(Memory, AllocationId)>,
    /// Those of the globals that the host names too.
    symbols: Vec<AllocationId>,
    launches: u32,
    /// Whether some launch has been refused.
    pub has_failed: bool,
}

struct Site {
    name: Rc<str>,
    /// What each argument has been in every launch so far. Empty before the first.
    arguments: Vec<Argument>,
    lowered: FxHashMap<Shape, Rc<Lowered>>,
}

struct Lowered {
    program: Rc<Program>,
    /// Those that its code touches.
    used: Vec<MemoryId>,
    /// Of its shared arrays, static and dynamic together. A scalar may be the library's own.
    shared_bytes: u64,
    /// One for each of the program's buffers.
    buffers: Vec<Buffer>,
}

struct Buffer {
    memory: MemoryId,
    intent: Intent,
    /// `None` for one that the launch's pointers lead to.
    allocation: Option<AllocationId>,
}

/// The sizes in `<<<…>>>`.
struct Configuration {
    grid: [u32; 3],
    block: [u32; 3],
    shared_bytes: u64,
}

/// What a launch's pointers lead to, in the order of a shape's buffers.
struct Reached {
    number: u32,
    target: Target,
    /// The first parameter that leads there.
    parameter: String,
}

impl Reached {
    /// Its allocation, if a kernel may use it.
    fn usable(&self) -> Option<Allocation> {
        match self.target {
            Target::Allocation(own) if own.is_for_device() && own.freed_at.is_none() => Some(own),
            _ => None,
        }
    }
}

impl Kernels {
    pub fn new(program: &HostProgram, symbols: &[(MemoryId, AllocationId)]) -> Kernels {
        let site = |site: &LaunchSite| Site {
            name: site.name.as_str().into(),
            arguments: vec![],
            lowered: FxHashMap::default(),
        };
        let global = |&(memory, id): &(MemoryId, _)| (program.memories[memory.index()].clone(), id);
        Kernels {
            sites: program.sites.iter().map(site).collect(),
            globals: symbols.iter().map(global).collect(),
            symbols: symbols.iter().map(|&(_, id)| id).collect(),
            launches: 0,
            has_failed: false,
        }
    }

    fn global(&mut self, memory: &Memory, heap: &mut Heap) -> Result<AllocationId, Error> {
        let is_same = |other: &Memory| {
            (&other.name, other.span, other.size, &other.contents)
                == (&memory.name, memory.span, memory.size, &memory.contents)
        };
        if let Some(&(_, id)) = self.globals.iter().find(|(other, _)| is_same(other)) {
            return Ok(id);
        }
        let id = allocate_variable(memory, heap)?;
        self.globals.push((memory.clone(), id));
        Ok(id)
    }

    fn prepare(&mut self, mut program: Program, heap: &mut Heap) -> Result<Lowered, Error> {
        let kernel = program.kernel(KERNEL);
        let mut buffers = vec![];
        for (id, memory) in program.memories_in(Space::Buffer) {
            let allocation = match memory.contents {
                Contents::Argument(_) => None,
                _ => Some(self.global(memory, heap)?),
            };
            let intent = if kernel.writes(id) { Intent::Write } else { Intent::Read };
            buffers.push(Buffer { memory: id, intent, allocation });
        }
        let used = kernel.memories();
        let shared = used.iter().map(|&id| program.memory(id));
        let shared = shared
            .filter(|own| own.space == Space::Workgroup && matches!(own.ty, Type::Array { .. }));
        let shared_bytes = shared.map(|own| u64::from(own.size)).sum();

        // A back end may compile a constant's bytes in, but the host can copy to a symbol.
        for buffer in &buffers {
            if buffer.allocation.is_some_and(|id| self.symbols.contains(&id)) {
                program.memories[buffer.memory.index()].contents = Contents::Zeros;
            }
        }
        Ok(Lowered { used, shared_bytes, buffers, program: Rc::new(program) })
    }
}

impl Site {
    /// Takes in one launch's arguments, and leaves out of them those that have ever differed.
    fn generalise(&mut self, arguments: &mut [Argument]) {
        if self.arguments.is_empty() {
            self.arguments = arguments.to_vec();
        }
        for (argument, so_far) in arguments.iter_mut().zip(&mut self.arguments) {
            if matches!(argument, Argument::Known(_)) && argument != so_far {
                *so_far = Argument::Varies;
                *argument = Argument::Varies;
            }
        }
    }
}

impl Configuration {
    /// What is wrong with it, and the usual repair.
    fn fault(&self) -> Option<(String, &'static str)> {
        let threads: u128 = self.block.iter().map(|&size| u128::from(size)).product();
        let too_long = |sizes: [u32; 3], most: [u32; 3], whole: &str| {
            let axis = (0..3).find(|&axis| sizes[axis] > most[axis])?;
            let [size, most] = [sizes[axis], most[axis]].map(|count| words::grouped(count.into()));
            Some(format!(
                "its {whole} is {size} long in {}, and the limit is {most}",
                ["x", "y", "z"][axis]
            ))
        };
        let smaller =
            "Use smaller blocks, and more of them. The number of blocks comes first in `<<<…>>>`.";
        if self.grid.contains(&0) {
            Some(("its grid has no blocks".into(), "Round up: `(n + threads - 1) / threads`."))
        } else if threads == 0 {
            Some(("its blocks have no threads".into(), "Every size of a `dim3` is at least 1."))
        } else if threads > limits::WORKGROUP_LANES.into() {
            let threads = words::count(threads, "thread");
            Some((format!("a block would have {threads}, and the limit is 1,024"), smaller))
        } else if let Some(reason) = too_long(self.block, MOST_BLOCK_SIZE, "block") {
            Some((reason, smaller))
        } else if let Some(reason) = too_long(self.grid, MOST_GRID_SIZE, "grid") {
            Some((reason, "Put the long side in x, and check that no size is negative."))
        } else {
            shared_memory_fault(self.shared_bytes)
        }
    }
}

fn shared_memory_fault(bytes: u64) -> Option<(String, &'static str)> {
    (bytes > MOST_SHARED_BYTES).then(|| {
        let bytes = words::count(bytes, "byte");
        let reason =
            format!("a block would have {bytes} of shared memory, and the limit is 48 KiB");
        (reason, "Work on smaller tiles.")
    })
}

impl Serving<'_> {
    /// `None` if it fails, as it would on a GPU.
    pub async fn launch(&mut self, site: usize, words: &[Value]) -> Result<Option<Launch>, Halt> {
        let sizes = |first: usize| [0, 1, 2].map(|axis| words[first + axis].bits as u32);
        let configuration =
            Configuration { grid: sizes(0), block: sizes(3), shared_bytes: words[6].bits };
        let launch = self.try_launch(site, &configuration, &words[7..])?;

        let kernels = &mut self.runtime.kernels;
        kernels.has_failed |= launch.is_none();
        kernels.launches += u32::from(launch.is_some());
        let call = LaunchCall {
            number: launch.as_ref().map(|launch| launch.grid.launch),
            name: Rc::clone(&kernels.sites[site].name),
            grid: configuration.grid,
            workgroup_size: configuration.block,
            checked_workgroups: 0,
        };
        self.record(CallKind::Launch(call))?;
        Ok(launch)
    }

    fn try_launch(
        &mut self,
        site: usize,
        configuration: &Configuration,
        values: &[Value],
    ) -> Result<Option<Launch>, Halt> {
        if self.runtime.is_device_lost {
            self.runtime.status(Status::IllegalAddress);
            return Ok(None);
        }
        if let Some(fault) = configuration.fault() {
            self.refuse_launch(fault);
            return Ok(None);
        }
        let (shape, reached) = self.shape(site, configuration, values);
        let lowered = self.lowered(site, shape)?;
        if let Some(fault) = shared_memory_fault(lowered.shared_bytes) {
            self.refuse_launch(fault);
            return Ok(None);
        }
        if lowered.program.kernel(KERNEL).lanes_in_launch(configuration.grid).is_err() {
            let what =
                format!("a launch of more than {}", words::count(limits::LAUNCH_LANES, "thread"));
            return Err(Halt::Finding(Finding::unsupported(self.span, what)));
        }
        let is_used = |position: usize| lowered.used.contains(&MemoryId(position as u32));
        let mut unusable = reached.iter().enumerate().filter(|(_, own)| own.usable().is_none());
        if let Some((_, bad)) = unusable.find(|&(position, _)| is_used(position)) {
            self.runtime.findings.add(self.bad_pointer(bad));
            self.runtime.is_device_lost = true;
            return Ok(None);
        }

        let bindings = self.bind(&lowered, &reached, values)?;
        let grid = Grid {
            launch: self.runtime.kernels.launches,
            kernel: KERNEL,
            size: configuration.grid,
        };
        Ok(Some(Launch { program: Rc::clone(&lowered.program), grid, bindings }))
    }

    fn refuse_launch(&mut self, (reason, repair): (String, &str)) {
        let help =
            format!("{repair} A launch fails silently unless `cudaGetLastError()` is checked.");
        let finding =
            self.fault(format!("This launch fails, and its kernel never runs: {reason}."));
        self.refuse(finding.help(help), Status::InvalidValue);
    }

    fn shape(
        &mut self,
        site: usize,
        configuration: &Configuration,
        values: &[Value],
    ) -> (Shape, Vec<Reached>) {
        let mut arguments: Vec<Argument> =
            values.iter().map(|value| Argument::Known(value.bits)).collect();
        let mut reached: Vec<Reached> = vec![];
        for pointer in &self.runtime.executable.compiled.host.sites[site].pointers {
            let number = values[pointer.position + 1].bits as u32;
            if number == 0 {
                continue;
            }
            let position =
                reached.iter().position(|own| own.number == number).unwrap_or_else(|| {
                    reached.push(Reached {
                        number,
                        target: self.target(number),
                        parameter: pointer.name.clone(),
                    });
                    reached.len() - 1
                });
            arguments[pointer.position + 1] = Argument::Buffer(position as u32);
        }
        self.runtime.kernels.sites[site].generalise(&mut arguments);
        let shape = Shape {
            workgroup_size: configuration.block,
            shared_bytes: configuration.shared_bytes as u32,
            arguments,
            buffers: reached
                .iter()
                .map(|own| own.usable().map_or(0, |usable| usable.size))
                .collect(),
        };
        (shape, reached)
    }

    fn lowered(&mut self, site: usize, shape: Shape) -> Result<Rc<Lowered>, Error> {
        let kernels = &mut self.runtime.kernels;
        if let Some(lowered) = kernels.sites[site].lowered.get(&shape) {
            return Ok(Rc::clone(lowered));
        }
        let program = self.runtime.executable.compiled.specialise(site, &shape)?;
        let lowered = Rc::new(kernels.prepare(program, self.heap)?);
        kernels.sites[site].lowered.insert(shape, Rc::clone(&lowered));
        Ok(lowered)
    }

    /// Until the host waits, it cannot know what the kernel has written, so its accesses fault.
    fn put_in_flight(&mut self, id: AllocationId) {
        self.runtime.in_flight.retain(|&(other, _)| other != id);
        self.runtime.in_flight.push((id, self.span));
        self.runtime.process.set_entry(&mut self.heap.arena, id.number(), Entry::default());
    }

    fn bad_pointer(&self, bad: &Reached) -> Finding {
        let message = format!(
            "This launch passes {} as `{}`, and a kernel cannot reach that.",
            self.name_of(bad.target),
            bad.parameter
        );
        let help = "Pass a pointer from `cudaMalloc` that has not been freed, and fill it with \
                    `cudaMemcpy`. On a GPU the kernel fails, and so does every call after it.";
        self.with_history(self.fault(message).help(help), bad.target)
    }

    fn bind(
        &mut self,
        lowered: &Lowered,
        reached: &[Reached],
        values: &[Value],
    ) -> Result<Rc<[Binding]>, Error> {
        let mut bindings = vec![];
        for &Buffer { memory, intent, allocation } in &lowered.buffers {
            let declared = lowered.program.memory(memory);
            let allocation = match allocation {
                Some(allocation) => allocation,
                None => match reached[memory.index()].usable() {
                    Some(usable) => usable.id,
                    // The kernel never follows this pointer, so an empty buffer will do.
                    None => self.runtime.kernels.global(declared, self.heap)?,
                },
            };
            if declared.contents == Contents::Launch && lowered.used.contains(&memory) {
                let slots: Vec<u8> =
                    values.iter().flat_map(|value| value.bits.to_le_bytes()).collect();
                self.heap.write_piece(allocation, 0, &slots[..declared.size as usize]);
            }
            if let Target::Allocation(own) = self.target(allocation.number())
                && own.is_for_host()
                && own.freed_at.is_none()
            {
                self.runtime.lent.push(allocation);
                if intent == Intent::Write {
                    self.put_in_flight(allocation);
                }
            }
            bindings.push(Binding { memory, allocation, intent });
        }
        Ok(bindings.into())
    }
}
