//! The WGSL front end. naga parses and validates; this crate lowers its module to the lane IR, and
//! makes it accept and refuse what a browser does.
//!
//! [`Unit::parse`] runs once for a source:
//!
//! 1. `token` splits the text, for the facts that naga does not keep.
//! 2. `precheck` refuses what must not reach naga.
//! 3. `bridge` rewrites what naga would wrongly refuse.
//! 4. naga parses and validates, and `errors` rewords what it reports.
//! 5. `outline` lists the statements as they were written, and `attributes` the layouts asked for.
//!
//! [`Unit::lower`] runs for each entry point and set of overrides that an experiment launches:
//!
//! 6. `lower` builds the kernel.
//! 7. `uniformity` applies WGSL's rules on where a barrier may stand.

mod attributes;
mod bridge;
mod errors;
mod lower;
mod outline;
mod precheck;
#[cfg(test)]
mod testing;
mod token;
mod uniformity;

use attributes::LayoutAttributes;
use base::finding::Finding;
use base::source::{Source, Span};
use bridge::Bridged;
use experiment::Setup;
use front::{Failure, Interface, Linker, Role, choose_entry};
use ir::{Builder, Contents, KernelId};
use lower::Lowerer;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{EntryPoint, Module, ShaderStage};

/// A valid WGSL source.
pub struct Unit {
    source: Source,
    bridged: Bridged,
    module: Module,
    outline: Vec<outline::Statement>,
    attributes: LayoutAttributes,
    /// Whether native wgpu will do right by the bridged source.
    runs_natively: bool,
}

impl Unit {
    pub fn parse(source: &Source) -> Result<Unit, Box<Finding>> {
        let tokens = token::tokens(source.text());
        precheck::check(&tokens)?;
        let bridged = bridge::bridge(source, &tokens)?;
        let module = naga::front::wgsl::parse_str(&bridged.text)
            .map_err(|error| errors::parse_error(&error, source, &tokens))?;

        let mut validator = validator();
        let is_valid_to_naga = validator.validate(&module).is_ok();
        if !is_valid_to_naga || !module.overrides.is_empty() {
            validator
                .validate(&bridge::with_overrides_in_a_function(bridge::relaxed(&module)))
                .map_err(|error| errors::validation_error(&error, source, &tokens))?;
        }

        // naga loses `@align` in nested structs, and cannot pass a pointer to an element on to a
        // native driver.
        let attributes = LayoutAttributes::read(&tokens, &module);
        let has_pointers = module.types.iter().any(|(_, ty)| ty.inner.pointer_space().is_some());
        let runs_natively = is_valid_to_naga && attributes.is_empty() && !has_pointers;

        let outline = outline::outline(&tokens);
        Ok(Unit { source: source.clone(), bridged, module, outline, attributes, runs_natively })
    }

    /// The names of the compute entry points.
    pub fn entries(&self) -> Vec<String> {
        self.kernels().map(|entry| entry.name.clone()).collect()
    }

    pub fn interface(&self, setup: &Setup) -> Result<Interface, Failure> {
        let entry = self.entry(setup)?;
        let mut interface = Interface {
            entries: self.entries(),
            entry: entry.name.clone(),
            ..Interface::default()
        };

        let mut setup = setup.clone();
        for (_, declared) in self.module.overrides.iter() {
            let Some(name) = &declared.name else { continue };
            let has_default = declared.init.is_some();
            interface.overrides.push((name.clone(), has_default));
            // An override that is still to be given must not hide the rest of the interface.
            if !has_default {
                setup.overrides.entry(name.clone()).or_insert(1.into());
            }
        }

        let mut lowerer = Lowerer::for_declarations(self, &setup);
        interface.workgroup_size = Some(lowerer.workgroup_size(entry)?);
        for (handle, _) in self.module.global_variables.iter() {
            if let Some(parameter) = lowerer.parameter(handle)? {
                interface.parameters.push(parameter);
            }
        }
        Ok(interface)
    }

    pub fn lower(&self, linker: &mut Linker, setup: &Setup) -> Result<KernelId, Failure> {
        let entry = self.entry(setup)?;
        let memories = std::mem::take(&mut linker.program.memories);
        let builder = Builder::new(memories, &entry.name, [1; 3]);
        let mut lowerer = Lowerer::new(self, setup, builder, linker);
        lowerer.entry_point(entry)?;
        let (memories, kernel) = lowerer.finish();

        uniformity::check(self, &entry.function).map_err(Failure::Kernel)?;
        linker.program.memories = memories;
        linker.add(kernel)
    }

    /// A writable binding that no launch uses needs no argument, but if it is given one, that is
    /// still an output.
    pub fn link_unused_outputs(&self, linker: &mut Linker, setup: &Setup) {
        let mut lowerer = Lowerer::for_declarations(self, setup);
        let mut memories = std::mem::take(&mut linker.program.memories);
        for (handle, _) in self.module.global_variables.iter() {
            let Ok(Some(parameter)) = lowerer.parameter(handle) else { continue };
            let Ok(argument) = linker.argument(&parameter, setup) else { continue };
            let contents = Contents::Argument(argument);
            let is_linked = memories.iter().any(|memory| memory.contents == contents);
            if parameter.role == Role::Output && !is_linked {
                let declared_at = to_span(self.module.global_variables.get_span(handle));
                // Nothing needs this buffer, so an argument that does not fit it is no error.
                _ = linker.buffer(&mut memories, &parameter, declared_at, setup);
            }
        }
        linker.program.memories = memories;
    }

    fn kernels(&self) -> impl Iterator<Item = &EntryPoint> {
        self.module.entry_points.iter().filter(|entry| entry.stage == ShaderStage::Compute)
    }

    fn entry(&self, setup: &Setup) -> Result<&EntryPoint, Failure> {
        let chosen = choose_entry(&self.entries(), setup.entry.as_deref(), "`@compute`")?;
        Ok(self.kernels().nth(chosen).expect("the names are theirs"))
    }

    /// Whether `span` lies in the learner's text, and not in what the bridge appended.
    fn is_in_source(&self, span: Span) -> bool {
        span.end as usize <= self.source.text().len()
    }
}

fn validator() -> Validator {
    // `uniformity` takes the place of naga's own analysis, which is not the one that browsers run.
    let flags = ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY;
    let capabilities = Capabilities::default()
        | Capabilities::SUBGROUP
        | Capabilities::SHADER_FLOAT16
        | Capabilities::IMMEDIATES;
    Validator::new(flags, capabilities)
}

/// What naga has no place for gets an empty span.
fn to_span(span: naga::Span) -> Span {
    match span.to_range() {
        Some(range) => Span::new(range.start, range.end),
        None => Span::default(),
    }
}
