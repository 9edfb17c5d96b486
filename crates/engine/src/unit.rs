//! Hands a source to its language's front end, and joins an experiment's launches into a program.

use base::limits;
use base::source::Source;
use experiment::{Dispatch, Experiment, Interface, Language, SUBGROUP_SIZES, Setup};
use front::{Failure, LinkError, Linker, Lowered};
use ir::{Builder, Inst, KernelId, MemoryId, Program, Space};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::rc::Rc;

/// Parses and lowers an experiment's kernels.
pub fn compile(experiment: &Experiment) -> Result<Rc<Program>, Failure> {
    let source = checked_source(experiment)?;
    let program =
        Unit::parse(experiment, &source).and_then(|unit| unit.program(experiment, &source));
    program.map(Rc::new).map_err(|failure| failure.located(&source))
}

/// The experiment's files, if it is fit to be compiled.
pub(crate) fn checked_source(experiment: &Experiment) -> Result<Source, LinkError> {
    let width = experiment.width();
    let source = experiment.sources();
    check_size(&source)?;
    if experiment.source.is_none() {
        Err(LinkError::NoSource)
    } else if !SUBGROUP_SIZES.contains(&width) {
        Err(LinkError::SubgroupSize(width))
    } else if experiment.main.is_some() && !experiment.language.rules().has_programs {
        Err(LinkError::NoPrograms(experiment.language.name()))
    } else {
        Ok(source)
    }
}

fn check_size(source: &Source) -> Result<(), LinkError> {
    let bytes: usize = source.texts().map(str::len).sum();
    if bytes > limits::SOURCE_BYTES { Err(LinkError::SourceTooLarge) } else { Ok(()) }
}

/// A parsed source.
pub enum Unit {
    Wgsl(Box<front_wgsl::Unit>),
    C(Box<front_c::Unit>),
}

impl Unit {
    pub fn parse(experiment: &Experiment, source: &Source) -> Result<Unit, Failure> {
        check_size(source)?;
        if experiment.language == Language::Wgsl {
            return Ok(Unit::Wgsl(front_wgsl::Unit::parse(source)?.into()));
        }
        Ok(Unit::C(front_c::Unit::parse(experiment, &experiment.first_setup()?, source)?.into()))
    }

    pub fn entries(&self) -> Vec<String> {
        match self {
            Unit::Wgsl(unit) => unit.entries(),
            Unit::C(unit) => unit.entries(),
        }
    }

    pub fn has_main(&self) -> bool {
        matches!(self, Unit::C(unit) if unit.has_main())
    }

    pub fn interface(&self, setup: &Setup) -> Result<Interface, Failure> {
        match self {
            Unit::Wgsl(unit) => unit.interface(setup),
            Unit::C(unit) => unit.interface(setup),
        }
    }

    fn lower(&self, linker: &mut Linker, setup: &Setup) -> Result<Lowered, Failure> {
        match self {
            Unit::Wgsl(unit) => unit.lower(linker, setup).map(Lowered::Kernel),
            Unit::C(unit) if setup.overrides.is_empty() || linker.program.kernels.is_empty() => {
                unit.lower(linker, setup)
            }
            // Each launch has its own macros.
            Unit::C(_) => {
                let unit = front_c::Unit::parse(linker.experiment, setup, &linker.program.source)?;
                unit.lower(linker, setup)
            }
        }
    }

    /// Lowers every launch of `experiment`, and the host routine that issues them.
    fn program(&self, experiment: &Experiment, source: &Source) -> Result<Program, Failure> {
        let program = Program {
            source: source.clone(),
            subgroup_size: experiment.width(),
            rules: experiment.language.rules(),
            ..Program::default()
        };
        let mut linker = Linker { experiment, program };
        let mut host = Builder::new(vec![], "host", [1; 3]);
        let mut kernels: FxHashMap<&Setup, KernelId> = FxHashMap::default();
        let mut locals = Locals::default();
        let dispatches = experiment.dispatches()?;
        for Dispatch { setup, workgroups } in &dispatches {
            if !kernels.contains_key(setup) {
                let earlier_memories = linker.program.memories.len();
                match self.lower(&mut linker, setup)? {
                    Lowered::Kernel(kernel) => {
                        locals.share(&mut linker.program, kernel, earlier_memories);
                        kernels.insert(setup, kernel);
                    }
                    Lowered::Host(host) if dispatches.len() == 1 => {
                        return Ok(Program { host, ..linker.program });
                    }
                    Lowered::Host(_) => return Err(LinkError::RoutineAmongLaunches.into()),
                }
            }
            let kernel = kernels[setup];
            let workgroups = if experiment.language.has_grid() { *workgroups } else { [1; 3] };
            let lanes = linker.program.kernel(kernel).lanes_in_launch(workgroups);
            lanes.map_err(|_| LinkError::LaunchLanes)?;
            let workgroups = workgroups.map(|count| host.u32(count));
            host.emit(Inst::Launch { kernel, workgroups });
        }
        if let Unit::Wgsl(unit) = self {
            for Dispatch { setup, .. } in &dispatches {
                if kernels.remove(setup).is_some() {
                    unit.link_unused_outputs(&mut linker, setup);
                }
            }
        }
        linker.program.host = linker.add(host.kernel)?;
        Ok(linker.program)
    }
}

/// The private and workgroup memories of the kernels so far, as a range of ids for each.
///
/// A kernel that is lowered again for each of many launches declares the same ones each time. Much
/// of the work for a launch grows with the program's memories, so equal ones are shared.
#[derive(Default)]
struct Locals(Vec<Range<usize>>);

impl Locals {
    /// `kernel` has just declared the memories from `first` on.
    fn share(&mut self, program: &mut Program, kernel: KernelId, first: usize) {
        let own = &program.memories[first..];
        if own.iter().any(|memory| memory.space == Space::Buffer) {
            return;
        }
        let Some(same) = self.0.iter().find(|&range| program.memories[range.clone()] == *own)
        else {
            return self.0.push(first..program.memories.len());
        };
        let shared = |id: MemoryId| match id.index().checked_sub(first) {
            Some(position) => MemoryId((same.start + position) as u32),
            None => id,
        };
        program.kernels[kernel.index()].renumber_memories(shared);
        program.memories.truncate(first);
    }
}
