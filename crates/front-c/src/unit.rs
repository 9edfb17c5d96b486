//! A source whose kernels an experiment launches.

use crate::ast;
use crate::lower::lower_for_experiment;
use crate::parameters::describe;
use crate::sema::{Analyser, EntryError, Problem};
use crate::stated::{self, StatedLaunch};
use crate::syntax::{Pass, Syntax};
use crate::tree::{FunctionId, Global, Side};
use base::finding::Finding;
use base::language::Language;
use base::source::Source;
use experiment::{Experiment, Interface, Parameter, Role, Setup};
use front::{Failure, LinkError, Linker, Lowered};
use std::cell::RefCell;
use std::rc::Rc;

pub struct Unit {
    syntax: Rc<Syntax>,
    /// It keeps what it has checked, for the next launch.
    analyser: RefCell<Analyser>,
}

/// The kernel that a launch names.
struct Entry {
    declaration: Rc<ast::Function>,
    id: FunctionId,
    required_size: Option<[u32; 3]>,
}

impl Unit {
    pub fn parse(experiment: &Experiment, setup: &Setup, source: &Source) -> Result<Unit, Failure> {
        let syntax = Rc::new(Syntax::read(experiment, setup, source, Pass::Device)?);
        Ok(Unit { analyser: Analyser::new(Rc::clone(&syntax)).into(), syntax })
    }

    pub fn has_main(&self) -> bool {
        self.syntax.has_main()
    }

    /// A template is offered with the arguments that the host code gives it, or failing that with
    /// made-up ones.
    pub fn entries(&self) -> Vec<String> {
        let entry = |kernel: &Rc<ast::Function>| {
            if kernel.generics.is_empty() {
                return kernel.name.to_string();
            }
            if let Some(launch) = self.stated_launch(&kernel.name) {
                return self.analyser.borrow().module.function(launch.kernel).full_name();
            }
            let open = kernel.generics.iter().filter(|generic| generic.default.is_none());
            let made_up: Vec<&str> =
                open.map(|own| if own.ty.is_some() { "32" } else { "int" }).collect();
            match made_up[..] {
                [] => kernel.name.to_string(),
                _ => format!("{}<{}>", kernel.name, made_up.join(",")),
            }
        };
        self.syntax.kernels().into_iter().map(entry).collect()
    }

    fn stated_launch(&self, kernel: &str) -> Option<StatedLaunch> {
        if self.syntax.language != Language::Cuda {
            return None;
        }
        let mut analyser = self.analyser.borrow_mut();
        // The host code is not run, so its errors do not count.
        analyser.errors_anywhere(&[Side::Host]);
        stated::find(&analyser.module, kernel)
    }

    fn entry(&self, setup: &Setup) -> Result<Entry, Failure> {
        let kernels = self.syntax.kernels();
        let names: Vec<String> = kernels.iter().map(|kernel| kernel.name.to_string()).collect();
        let written = setup.entry.as_deref().unwrap_or_default();
        let (stem, arguments) = written.split_at(written.find('<').unwrap_or(written.len()));
        let wanted = setup.entry.as_ref().map(|_| stem.trim());
        let marker = self.syntax.language.rules().kernel_marker;
        let declaration = Rc::clone(kernels[front::choose_entry(&names, wanted, marker)?]);
        let unfit = |error: Box<Finding>| LinkError::Template {
            entry: written.into(),
            reason: error.message,
        };
        let arguments =
            self.syntax.template_arguments(arguments, declaration.span).map_err(unfit)?;
        let mut analyser = self.analyser.borrow_mut();
        let id = analyser.entry(&declaration, &arguments).map_err(|error| match error {
            EntryError::Template(error) => Failure::from(unfit(error)),
            EntryError::Signature(error) => error.into(),
        })?;
        let required_size = match analyser.required_size(&declaration) {
            Ok(size) => size,
            Err(Problem::New(error)) => return Err(error.into()),
            Err(Problem::Reported) => None,
        };
        Ok(Entry { declaration, id, required_size })
    }

    pub fn interface(&self, setup: &Setup) -> Result<Interface, Failure> {
        let Entry { declaration, id, required_size } = self.entry(setup)?;
        let entries = self.entries();
        let launch = self.stated_launch(&declaration.name);
        let constants = self.analyser.borrow_mut().open_constants();
        let module = &self.analyser.borrow().module;
        let mut parameters = vec![];
        for (index, parts) in describe(&module.types, module.function(id))?.into_iter().enumerate()
        {
            let suggested = launch.as_ref().and_then(|launch| *launch.arguments.get(index)?);
            parameters
                .extend(parts.into_iter().map(|part| Parameter { suggested, ..part.parameter }));
        }
        for global in constants.into_iter().map(|id| module.global(id)) {
            parameters.push(Parameter::new(
                &global.name,
                module.types.layout(&global.ty),
                Role::Input,
            ));
        }
        let gang =
            (self.syntax.language == Language::Ispc).then_some([2 * self.syntax.width, 1, 1]);
        let stated_size = launch.as_ref().and_then(|launch| launch.workgroup_size);
        let needs_shared_bytes = module.globals.iter().any(Global::is_sized_at_launch);
        Ok(Interface {
            entries,
            entry: declaration.name.to_string(),
            parameters,
            workgroup_size: required_size.or(stated_size).or(gang),
            workgroups: launch.as_ref().and_then(|launch| launch.workgroups),
            overrides: setup.overrides.keys().map(|name| (name.clone(), true)).collect(),
            needs_shared_bytes,
            shared_bytes: launch.and_then(|launch| launch.shared_bytes),
            has_main: self.has_main(),
        })
    }

    pub fn lower(&self, linker: &mut Linker, setup: &Setup) -> Result<Lowered, Failure> {
        let entry = self.entry(setup)?;
        let size = self.workgroup_size(&entry, setup)?;
        let mut analyser = self.analyser.borrow_mut();
        describe(&analyser.module.types, analyser.module.function(entry.id))?;
        let mut errors = vec![];
        if !analyser.module.function(entry.id).result.is_void() && self.syntax.language.has_grid() {
            let message = "A kernel returns `void`. Write its results to a buffer.";
            errors.push(*Finding::error(entry.declaration.span, message));
        }
        if let Err(others) = analyser.check(&[entry.id], &[Side::Device, Side::Both]) {
            errors.extend(others);
        }
        if !errors.is_empty() {
            return Err(Failure::Kernel(errors));
        }
        let module = &analyser.module;
        let lowered = lower_for_experiment(&self.syntax, module, entry.id, size, linker, setup)?;
        linker.program.memories = lowered.memories;
        let mut last = Default::default();
        for kernel in lowered.kernels {
            last = linker.add(kernel)?;
        }
        Ok(if lowered.is_routine { Lowered::Host(last) } else { Lowered::Kernel(last) })
    }

    fn workgroup_size(&self, entry: &Entry, setup: &Setup) -> Result<[u32; 3], LinkError> {
        let size = match (self.syntax.language, entry.required_size, setup.workgroup_size) {
            (Language::Ispc, ..) => [self.syntax.width, 1, 1],
            (Language::Amp, ..) => [1; 3],
            (_, Some(required), Some(given)) if required != given => {
                return Err(LinkError::OtherWorkgroupSize { given, required });
            }
            (_, required, given) => required.or(given).ok_or(LinkError::NoWorkgroupSize)?,
        };
        front::check_workgroup_size(size)?;
        Ok(size)
    }
}
