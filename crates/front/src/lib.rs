//! What the front ends share: linking kernels to an experiment's arguments, and the limits on them.

use base::finding::Finding;
use base::source::{Source, Span};
use base::{limits, words};
use experiment::{Experiment, Setup};
pub use experiment::{Interface, Parameter, Role};
use ir::{Builder, Contents, Kernel, KernelId, Memory, MemoryId, Program, Scalar, Space, Type};

/// Why there is no program.
#[derive(Debug)]
pub enum Failure {
    /// The kernel is invalid, or uses what Lanelab lacks.
    Kernel(Vec<Finding>),
    /// The experiment does not fit the kernel.
    Experiment(String),
}

impl Failure {
    /// The reason, or the first finding's message.
    pub fn sentence(self) -> String {
        match self {
            Failure::Kernel(findings) => findings[0].message.clone(),
            Failure::Experiment(reason) => reason,
        }
    }

    pub fn located(self, source: &Source) -> Failure {
        match self {
            Failure::Kernel(findings) => Failure::Kernel(
                findings.into_iter().map(|finding| finding.located(source)).collect(),
            ),
            other => other,
        }
    }
}

impl From<Box<Finding>> for Failure {
    fn from(finding: Box<Finding>) -> Failure {
        Failure::Kernel(vec![*finding])
    }
}

impl From<experiment::Error> for Failure {
    fn from(error: experiment::Error) -> Failure {
        Failure::Experiment(error.to_string())
    }
}

impl From<String> for Failure {
    fn from(reason: String) -> Failure {
        Failure::Experiment(reason)
    }
}

pub enum Lowered {
    Kernel(KernelId),
    /// A routine that issues its own launches.
    Host(KernelId),
}

/// Joins kernels into a program, and their parameters to the experiment's arguments.
pub struct Linker<'a> {
    pub experiment: &'a Experiment,
    pub program: Program,
}

impl Linker<'_> {
    /// The position in `args` of the argument for `parameter`.
    pub fn argument(&self, parameter: &Parameter, setup: &Setup) -> Result<usize, String> {
        let name = setup.bind.get(&parameter.name).unwrap_or(&parameter.name);
        self.experiment.args.get_index_of(name).ok_or_else(|| {
            let near = words::nearest(name, self.experiment.args.keys().map(String::as_str));
            let hint =
                near.map(|near| format!(" It has `{near}`: is that misspelt?")).unwrap_or_default();
            format!(
                "The kernel needs `{name}` ({}), but `args` has no such entry.{hint}",
                parameter.ty
            )
        })
    }

    /// The buffer for `parameter`, which every launch that names the same argument shares.
    pub fn buffer(
        &self,
        memories: &mut Vec<Memory>,
        parameter: &Parameter,
        span: Span,
        setup: &Setup,
    ) -> Result<MemoryId, String> {
        let index = self.argument(parameter, setup)?;
        let (name, argument) =
            self.experiment.args.get_index(index).expect("the position was just looked up");
        let size = argument
            .size(&self.experiment.sizes)
            .map_err(|reason| format!("`{name}`: {reason}"))?;
        let mut buffers =
            memories.iter().filter(|memory| memory.space == Space::Buffer && memory.name != *name);
        if buffers.by_ref().map(|memory| u64::from(memory.size)).sum::<u64>() + size
            > limits::BUFFER_BYTES
        {
            return Err(format!(
                "With `{name}` the buffers pass the limit of {} MiB.",
                limits::BUFFER_BYTES >> 20
            ));
        }
        if size < parameter.ty.size() {
            let (ty, needed) = (&parameter.ty, parameter.ty.size());
            return Err(format!(
                "`{name}` has {}, but its type {ty} takes {needed}.",
                words::count(size, "byte")
            ));
        }
        let contents = Contents::Argument(index);
        let id =
            memories.iter().position(|memory| memory.contents == contents).unwrap_or_else(|| {
                let (name, ty) = (name.clone(), parameter.ty.clone());
                memories.push(Memory {
                    name,
                    ty,
                    space: Space::Buffer,
                    size: size as u32,
                    span,
                    writable: false,
                    contents,
                });
                memories.len() - 1
            });
        memories[id].writable |= parameter.role == Role::Output;
        Ok(MemoryId(id as u32))
    }

    pub fn add(&mut self, kernel: Kernel) -> Result<KernelId, Failure> {
        for (space, limit, owner) in [
            (Space::Workgroup, limits::WORKGROUP_BYTES, "A workgroup"),
            (Space::Private, limits::PRIVATE_BYTES, "A lane"),
        ] {
            let memories = || {
                kernel
                    .memories()
                    .into_iter()
                    .map(|id| self.program.memory(id))
                    .filter(|it| it.space == space)
            };
            if let Some(largest) = memories().max_by_key(|memory| memory.size)
                && memories().map(|memory| u64::from(memory.size)).sum::<u64>() > limit
            {
                let message = format!(
                    "{owner} can have at most {} KiB of memory, and `{}` passes that.",
                    limit >> 10,
                    largest.name
                );
                return Err(Finding::error(largest.span, message).into());
            }
        }
        self.program.kernels.push(kernel);
        Ok(KernelId(self.program.kernels.len() as u32 - 1))
    }
}

/// The position in `entries` of the kernel that is wanted.
pub fn choose_entry(
    entries: &[String],
    wanted: Option<&str>,
    marker: &str,
) -> Result<usize, Failure> {
    let offered = words::code_list(entries);
    match (wanted, entries.len()) {
        (_, 0) => Err(Finding::error(
            Span::default(),
            format!("There is no kernel here: no function is marked {marker}."),
        )
        .into()),
        (None, 1) => Ok(0),
        (None, _) => {
            Err(format!("The source has the kernels {offered}. Name one in `entry`.").into())
        }
        (Some(name), _) => {
            let found = entries.iter().position(|entry| entry == name);
            found.ok_or_else(|| {
                format!("`entry` is `{name}`, but the source has only {offered}.").into()
            })
        }
    }
}

pub fn check_workgroup_size(size: [u32; 3]) -> Result<(), String> {
    let lanes = size.iter().fold(1u64, |lanes, &axis| lanes.saturating_mul(axis.into()));
    if (1..=limits::WORKGROUP_LANES.into()).contains(&lanes) {
        return Ok(());
    }
    Err(format!(
        "A workgroup has 1 to {} lanes; this one would have {}.",
        words::grouped(limits::WORKGROUP_LANES.into()),
        words::grouped(lanes)
    ))
}

/// Refuses a kernel that inlining has made too large.
pub fn check_growth(builder: &Builder) -> Result<(), Box<Finding>> {
    if builder.calls.len() > limits::CALL_DEPTH {
        return Err(Finding::unsupported(
            builder.span,
            format!("recursion, or calls more than {} deep", limits::CALL_DEPTH),
        ));
    }
    if builder.size + builder.kernel.registers.len() / 2 > limits::OPERATIONS {
        let limit = words::count(limits::OPERATIONS, "operation");
        return Err(Finding::unsupported(
            builder.span,
            format!("kernels of more than {limit}, once calls are inlined"),
        ));
    }
    Ok(())
}

pub fn check_type((depth, members): (usize, usize), span: Span) -> Result<(), Box<Finding>> {
    if depth > limits::TYPE_DEPTH || members > limits::TYPE_MEMBERS {
        let members = words::count(limits::TYPE_MEMBERS, "member");
        return Err(Finding::unsupported(
            span,
            format!("types more than {} deep, or with more than {members}", limits::TYPE_DEPTH),
        ));
    }
    Ok(())
}

pub fn check_copy(ty: &Type, span: Span) -> Result<(), Box<Finding>> {
    if ty.scalar_count() > limits::VALUE_SCALARS {
        return Err(Finding::unsupported(
            span,
            format!("copies of more than {}", words::count(limits::VALUE_SCALARS, "value")),
        ));
    }
    Ok(())
}

/// The register bits of an override or `-D` value.
pub fn override_bits(name: &str, scalar: Scalar, setup: &Setup) -> Result<Option<u64>, String> {
    let bits =
        setup.overrides.get(name).map(|value| experiment::from_json(scalar, value, &setup.sizes));
    bits.transpose().map_err(|reason| format!("The override `{name}`: {reason}"))
}
