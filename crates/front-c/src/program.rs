//! A source whose own `main` is run. Its host code is lowered once, and a kernel whenever a launch
//! gives it a new shape.

use crate::lower::{Kernels, lower_for_launch, lower_host};
use crate::sema::{Analyser, EntryError};
use crate::syntax::{DEVICE_MACRO, MAIN, Pass, Syntax};
use crate::tree::{FunctionId, Side};
use base::finding::{Finding, Kind};
use base::source::{Source, Span};
use experiment::{Experiment, Setup};
use front::Failure;
use ir::host::{HostProgram, Shape};
use ir::{Builder, KernelId, MemoryId, Program};
use std::rc::Rc;

pub struct WholeProgram {
    pub host: HostProgram,
    device: Checked,
    /// The kernel of each of the host's launch sites.
    kernels: Vec<FunctionId>,
}

/// The source as one pass reads it, with `main` and all that it reaches checked.
struct Checked {
    syntax: Rc<Syntax>,
    analyser: Analyser,
    main: FunctionId,
}

impl Checked {
    fn new(
        experiment: &Experiment,
        setup: &Setup,
        source: &Source,
        pass: Pass,
    ) -> Result<Checked, Failure> {
        let syntax = Rc::new(Syntax::read(experiment, setup, source, pass)?);
        let Some(main) = syntax.main() else {
            let absent = *Finding::error(Span::default(), "There is no `main()` here to run.");
            return Err(Failure::Kernel(vec![
                syntax.globals.why_unread(MAIN).cloned().unwrap_or(absent),
            ]));
        };
        let mut analyser = Analyser::new(Rc::clone(&syntax));
        analyser.declare_all_globals().map_err(Failure::Kernel)?;
        let main = analyser.entry(main, &[]).map_err(|error| {
            let (EntryError::Template(error) | EntryError::Signature(error)) = error;
            Failure::from(error)
        })?;
        let roots = [&[main], &analyser.initialisers[..]].concat();
        analyser.check(&roots, &[Side::Host, Side::Device, Side::Both]).map_err(Failure::Kernel)?;
        Ok(Checked { syntax, analyser, main })
    }

    /// Its instance of the function that `other` knows as `id`.
    fn counterpart(&self, other: &Checked, id: FunctionId) -> Result<FunctionId, Failure> {
        let identity = |checked: &Checked, id: FunctionId| {
            let function = checked.analyser.module.function(id);
            (function.span, function.full_name())
        };
        let wanted = identity(other, id);
        let mut all = (0..self.analyser.module.functions.len()).map(FunctionId);
        all.find(|&own| identity(self, own) == wanted).ok_or_else(|| {
            let what =
                format!("a kernel that is launched only where `{DEVICE_MACRO}` is undefined");
            Finding::unsupported(wanted.0, what).into()
        })
    }
}

impl WholeProgram {
    pub fn compile(experiment: &Experiment, source: &Source) -> Result<WholeProgram, Failure> {
        let setup = experiment.first_setup()?;
        let for_host = Checked::new(experiment, &setup, source, Pass::Host)?;
        let Analyser { module, initialisers, .. } = &for_host.analyser;
        let (host, mut kernels) =
            lower_host(&for_host.syntax, module, initialisers, for_host.main)?;
        // The second pass would give the same unless the source can tell them apart.
        let device = if source.texts().any(|text| text.contains(DEVICE_MACRO)) {
            let device = Checked::new(experiment, &setup, source, Pass::Device)?;
            for kernel in &mut kernels {
                *kernel = device.counterpart(&for_host, *kernel)?;
            }
            device
        } else {
            for_host
        };
        let program = WholeProgram { host, device, kernels };
        program.try_each_kernel()?;
        Ok(program)
    }

    /// Some errors show only in lowering, and a compiler would give them before anything ran.
    fn try_each_kernel(&self) -> Result<(), Failure> {
        for (index, site) in self.host.sites.iter().enumerate() {
            match self.specialise(index, &site.any_shape()) {
                Err(Failure::Kernel(errors)) if errors[0].kind == Kind::CompileError => {
                    return Err(Failure::Kernel(errors));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A program of one kernel, that of this launch site. Its first memories are `shape`'s buffers.
    pub fn specialise(&self, site: usize, shape: &Shape) -> Result<Program, Failure> {
        let Checked { syntax, analyser, .. } = &self.device;
        let (kernel, site) = (self.kernels[site], &self.host.sites[site]);
        let lowered = lower_for_launch(syntax, &analyser.module, kernel, site, shape)?;
        let Kernels { mut memories, mut kernels, .. } = lowered;
        front::check_memories(&kernels[0], &memories)?;
        // A cast can take `const` away.
        for (id, buffer) in (0..).map(MemoryId).zip(&mut memories[..shape.buffers.len()]) {
            buffer.writable |= kernels[0].writes(id);
        }
        // The host is the program's own, so the stepper's has nothing to do.
        kernels.push(Builder::new(vec![], "host", [1; 3]).kernel);
        Ok(Program {
            source: syntax.source.clone(),
            memories,
            host: KernelId(kernels.len() as u32 - 1),
            kernels,
            subgroup_size: syntax.width,
            rules: syntax.language.rules(),
        })
    }
}
