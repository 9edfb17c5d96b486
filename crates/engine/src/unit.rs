//! Hands a source to its language's front end.

use base::limits;
use base::source::Source;
use experiment::{Dispatch, Experiment, Interface, Language, SUBGROUP_SIZES, Setup};
use front::{Failure, Linker, Lowered};
use ir::{Builder, Inst, KernelId, Program};

/// A parsed source.
pub enum Unit {
    Wgsl(Box<front_wgsl::Unit>),
    C(Box<front_c::Unit>),
}

impl Unit {
    pub fn parse(experiment: &Experiment, source: &Source) -> Result<Unit, Failure> {
        if source.text().len() > limits::SOURCE_BYTES {
            return Err(format!(
                "The source is larger than the limit of {} KiB.",
                limits::SOURCE_BYTES >> 10
            )
            .into());
        }
        match experiment.language {
            Language::Wgsl => Ok(Unit::Wgsl(front_wgsl::Unit::parse(source)?.into())),
            _ => Ok(Unit::C(
                front_c::Unit::parse(experiment, &experiment.first_setup()?, source)?.into(),
            )),
        }
    }

    pub fn entries(&self) -> Vec<String> {
        match self {
            Unit::Wgsl(unit) => unit.entries(),
            Unit::C(unit) => unit.entries(),
        }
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
            Unit::C(_) => front_c::Unit::parse(linker.experiment, setup, &linker.program.source)?
                .lower(linker, setup),
        }
    }

    /// Lowers every launch of `experiment`, and the host routine that issues them.
    pub fn program(&self, experiment: &Experiment, source: &Source) -> Result<Program, Failure> {
        let width = experiment.width();
        if !SUBGROUP_SIZES.contains(&width) {
            return Err(
                format!("`subgroup_size` is {width}, but must be 4, 8, 16, 32 or 64.").into()
            );
        }
        let program = Program {
            source: source.clone(),
            subgroup_size: width,
            rules: experiment.language.rules(),
            ..Program::default()
        };
        let mut linker = Linker { experiment, program };
        let mut host = Builder::new(vec![], "host", [1; 3]);
        let mut lowered: Vec<(&Setup, KernelId)> = vec![];
        let dispatches = experiment.dispatches()?;
        for Dispatch { setup, workgroups } in &dispatches {
            let known = lowered
                .iter()
                .find(|(other, _)| *other == setup)
                .map(|&(_, kernel)| Lowered::Kernel(kernel));
            let kernel = match known.map_or_else(|| self.lower(&mut linker, setup), Ok)? {
                Lowered::Kernel(kernel) => kernel,
                Lowered::Host(host) if dispatches.len() == 1 => {
                    return Ok(Program { host, ..linker.program });
                }
                Lowered::Host(_) => {
                    return Err("A function that launches kernels itself cannot be one of several `launches`."
                        .to_owned()
                        .into());
                }
            };
            lowered.push((setup, kernel));
            let workgroups = if experiment.language.has_grid() { *workgroups } else { [1; 3] };
            linker.program.kernel(kernel).lanes_in_launch(workgroups).map_err(|e| e.to_string())?;
            let workgroups = workgroups.map(|count| host.u32(count));
            host.emit(Inst::Launch { kernel, workgroups });
        }
        if let Unit::Wgsl(unit) = self {
            lowered.iter().for_each(|(setup, _)| unit.link_unused_outputs(&mut linker, setup));
        }
        linker.program.host = linker.add(host.kernel)?;
        Ok(linker.program)
    }
}
