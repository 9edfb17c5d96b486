//! The WGSL front end. naga parses and validates; this lowers its module, and adds the rules that browsers enforce.

mod bridge;
mod builtin;
mod errors;
mod expression;
mod lower;
mod outline;
mod statement;
mod token;
mod types;
mod uniformity;

use base::finding::Finding;
use base::source::{Source, Span};
use experiment::Setup;
use front::{Failure, Interface, Linker, Parameter, Role, choose_entry};
use ir::{Builder, Contents, KernelId};
use lower::Lowerer;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, Module, ShaderStage, StorageAccess};

pub struct Unit {
    module: Module,
    bridged: bridge::Bridged,
    outline: Vec<outline::Statement>,
    attributes: types::MemberAttributes,
    source: Source,
    /// Whether naga takes the bridged source as it is, so that native wgpu will.
    runs_natively: bool,
}

fn span(span: naga::Span) -> Span {
    span.to_range().map(|range| Span::new(range.start, range.end)).unwrap_or_default()
}

impl Unit {
    pub fn parse(source: &Source) -> Result<Unit, Box<Finding>> {
        let tokens = token::tokens(source.text());
        bridge::check_tokens(&tokens).and_then(|()| types::check_structs(&tokens))?;
        let bridged = bridge::bridge(source.text(), &tokens)?;
        let module = naga::front::wgsl::parse_str(&bridged.text)
            .map_err(|error| errors::parse_error(&error, source, &tokens))?;
        let capabilities = Capabilities::SUBGROUP | Capabilities::SHADER_FLOAT16;
        let flags = ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY;
        let mut validator = Validator::new(
            flags,
            capabilities | Capabilities::default() | Capabilities::IMMEDIATES,
        );
        let is_plain = validator.validate(&module).is_ok();
        if !is_plain {
            validator
                .validate(&bridge::relaxed(&module))
                .map_err(|error| errors::validation_error(&error, source, &tokens))?;
        }
        let (outline, attributes) =
            (outline::outline(&tokens), types::member_attributes(&tokens, &module));
        // naga loses `@align` in nested structs, and cannot pass a pointer to an element on to a native driver.
        let has_pointers = module.types.iter().any(|(_, ty)| ty.inner.pointer_space().is_some());
        let runs_natively = is_plain && attributes.is_empty() && !has_pointers;
        Ok(Unit { module, bridged, outline, attributes, source: source.clone(), runs_natively })
    }

    fn kernels(&self) -> impl Iterator<Item = &naga::EntryPoint> {
        self.module.entry_points.iter().filter(|entry| entry.stage == ShaderStage::Compute)
    }

    pub fn entries(&self) -> Vec<String> {
        self.kernels().map(|entry| entry.name.clone()).collect()
    }

    fn entry(&self, setup: &Setup) -> Result<(Vec<String>, &naga::EntryPoint), Failure> {
        let names = self.entries();
        let chosen = choose_entry(&names, setup.entry.as_deref(), "`@compute`")?;
        Ok((names, self.kernels().nth(chosen).expect("the names are theirs")))
    }

    pub fn interface(&self, setup: &Setup) -> Result<Interface, Failure> {
        let (entries, entry) = self.entry(setup)?;
        let overrides = self
            .module
            .overrides
            .iter()
            .filter_map(|(_, it)| Some((it.name.clone()?, it.init.is_some())));
        let mut interface = Interface {
            entries,
            entry: entry.name.clone(),
            overrides: overrides.collect(),
            ..Interface::default()
        };
        // An override that is still to be given must not hide the rest of the interface.
        let mut setup = setup.clone();
        for (name, _) in interface.overrides.iter().filter(|(_, has_default)| !has_default) {
            setup.overrides.entry(name.clone()).or_insert(1.into());
        }
        let mut lowerer = Lowerer::new(self, Builder::default(), &setup, 32);
        interface.workgroup_size = Some(lowerer.workgroup_size(entry)?);
        for (handle, _) in self.module.global_variables.iter() {
            interface.parameters.extend(lowerer.parameter(handle)?);
        }
        Ok(interface)
    }

    pub fn lower(&self, linker: &mut Linker, setup: &Setup) -> Result<KernelId, Failure> {
        let (_, entry) = self.entry(setup)?;
        let builder =
            Builder::new(std::mem::take(&mut linker.program.memories), &entry.name, [1; 3]);
        let mut lowerer = Lowerer::new(self, builder, setup, linker.program.subgroup_size);
        lowerer.linker = Some(linker);
        lowerer.entry_point(entry)?;
        let (memories, kernel) = lowerer.builder.finish();
        uniformity::check(self, &entry.function).map_err(Failure::Kernel)?;
        linker.program.memories = memories;
        linker.add(kernel)
    }

    /// A writable binding that no launch uses needs no argument, but one that it is given is still an output.
    pub fn link_unused_outputs(&self, linker: &mut Linker, setup: &Setup) {
        let (mut lowerer, mut memories) = (
            Lowerer::new(self, Builder::default(), setup, 32),
            std::mem::take(&mut linker.program.memories),
        );
        for (handle, _) in self.module.global_variables.iter() {
            if let Ok(Some(parameter @ Parameter { role: Role::Output, .. })) =
                lowerer.parameter(handle)
                && linker.argument(&parameter, setup).is_ok_and(|index| {
                    memories.iter().all(|it| it.contents != Contents::Argument(index))
                })
            {
                _ = linker.buffer(&mut memories, &parameter, lowerer.builder.span, setup);
            }
        }
        linker.program.memories = memories;
    }
}

impl Lowerer<'_> {
    /// What the experiment must supply for a global variable, if anything.
    fn parameter(
        &mut self,
        handle: naga::Handle<naga::GlobalVariable>,
    ) -> Result<Option<Parameter>, Failure> {
        let global = &self.unit.module.global_variables[handle];
        self.builder.span = span(self.unit.module.global_variables.get_span(handle));
        let role = match global.space {
            AddressSpace::Uniform => Role::Value,
            AddressSpace::Storage { access } if access.contains(StorageAccess::STORE) => {
                Role::Output
            }
            AddressSpace::Storage { .. } => Role::Input,
            _ => return Ok(None),
        };
        Ok(Some(Parameter::new(
            global.name.as_deref().unwrap_or_default(),
            self.ty(global.ty)?,
            role,
        )))
    }
}
