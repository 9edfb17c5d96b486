//! Joins kernels into a program, and their parameters to the experiment's arguments.

use crate::{Failure, LinkError, check_memories};
use base::finding::Finding;
use base::source::Span;
use base::{limits, words};
use experiment::{Experiment, Parameter, Role, Setup};
use ir::{Contents, Kernel, KernelId, Memory, MemoryId, Program, Scalar, Space};

pub struct Linker<'a> {
    pub experiment: &'a Experiment,
    pub program: Program,
}

/// What a front end has added to the program.
#[derive(Clone, Copy)]
pub enum Lowered {
    Kernel(KernelId),
    /// A routine that issues its own launches.
    Host(KernelId),
}

impl Linker<'_> {
    /// The position in `args` of the argument for `parameter`.
    pub fn argument(&self, parameter: &Parameter, setup: &Setup) -> Result<usize, LinkError> {
        let name = setup.bind.get(&parameter.name).unwrap_or(&parameter.name);
        let args = &self.experiment.args;
        args.get_index_of(name).ok_or_else(|| LinkError::NoArgument {
            name: name.clone(),
            ty: parameter.ty.to_string(),
            near: words::nearest(name, args.keys().map(String::as_str)).map(str::to_owned),
        })
    }

    /// The buffer for `parameter`, which every launch that names the same argument shares.
    pub fn buffer(
        &self,
        memories: &mut Vec<Memory>,
        parameter: &Parameter,
        span: Span,
        setup: &Setup,
    ) -> Result<MemoryId, LinkError> {
        let index = self.argument(parameter, setup)?;
        let (name, argument) = self.experiment.args.get_index(index).expect("it was just found");
        let name = name.clone();
        let size = match argument.size(&self.experiment.sizes) {
            Ok(size) => size,
            Err(cause) => return Err(LinkError::argument(&name, cause)),
        };
        let others = memories.iter().filter(|own| own.space == Space::Buffer && own.name != name);
        if others.map(|own| u64::from(own.size)).sum::<u64>() + size > limits::BUFFER_BYTES {
            return Err(LinkError::BuffersTooLarge(name));
        }
        let needed = parameter.ty.size();
        if size < needed {
            let ty = parameter.ty.to_string();
            return Err(LinkError::ArgumentTooSmall { name, size, ty, needed });
        }
        let contents = Contents::Argument(index);
        let position = memories.iter().position(|memory| memory.contents == contents);
        let position = position.unwrap_or_else(|| {
            memories.push(Memory {
                name,
                ty: parameter.ty.clone(),
                space: Space::Buffer,
                size: size as u32,
                span,
                writable: false,
                contents,
            });
            memories.len() - 1
        });
        memories[position].writable |= parameter.role == Role::Output;
        Ok(MemoryId(position as u32))
    }

    pub fn add(&mut self, kernel: Kernel) -> Result<KernelId, Failure> {
        check_memories(&kernel, &self.program.memories)?;
        self.program.kernels.push(kernel);
        Ok(KernelId(self.program.kernels.len() as u32 - 1))
    }
}

/// The position in `entries` of the kernel that is wanted. `marker` is what makes a function one.
pub fn choose_entry(
    entries: &[String],
    wanted: Option<&str>,
    marker: &str,
) -> Result<usize, Failure> {
    match (wanted, entries) {
        (_, []) => {
            let message = format!("There is no kernel here: no function is marked {marker}.");
            Err(Finding::error(Span::default(), message).into())
        }
        (None, [_]) => Ok(0),
        (None, _) => Err(LinkError::SeveralEntries(entries.into()).into()),
        (Some(name), _) => entries.iter().position(|entry| entry == name).ok_or_else(|| {
            LinkError::NoSuchEntry { name: name.into(), entries: entries.into() }.into()
        }),
    }
}

/// The register bits of an override or `-D` value.
pub fn override_bits(name: &str, scalar: Scalar, setup: &Setup) -> Result<Option<u64>, LinkError> {
    let Some(value) = setup.overrides.get(name) else { return Ok(None) };
    match experiment::from_json(scalar, value, &setup.sizes) {
        Ok(bits) => Ok(Some(bits)),
        Err(cause) => Err(LinkError::Override { name: name.into(), cause }),
    }
}
