//! From an experiment's source to a [`Program`].

mod c;
mod wgsl;

use crate::experiment::{Dispatch, Experiment, Language, SUBGROUP_SIZES, Setup};
use crate::finding::Finding;
use crate::ir::{Builder, Contents, Inst, Kernel, KernelId, Memory, MemoryId, Program, Scalar, Space, Type};
use crate::source::{Source, Span};
use crate::{limits, words};
use serde::{Deserialize, Serialize};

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
            Failure::Kernel(findings) => {
                Failure::Kernel(findings.into_iter().map(|finding| finding.located(source)).collect())
            }
            other => other,
        }
    }
}

impl From<Box<Finding>> for Failure {
    fn from(finding: Box<Finding>) -> Failure {
        Failure::Kernel(vec![*finding])
    }
}

impl From<String> for Failure {
    fn from(reason: String) -> Failure {
        Failure::Experiment(reason)
    }
}

/// What a kernel asks of an experiment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Interface {
    pub entries: Vec<String>,
    pub entry: String,
    pub parameters: Vec<Parameter>,
    /// Where the source states it.
    pub workgroup_size: Option<[u32; 3]>,
    /// Where the source's own host code states it.
    pub workgroups: Option<[u32; 3]>,
    /// The names of the WGSL overrides, and whether each has a default.
    pub overrides: Vec<(String, bool)>,
    pub needs_shared_bytes: bool,
    /// Where the source's own host code states it.
    pub shared_bytes: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub ty: Type,
    pub role: Role,
    /// What the source's own host code passes: a value, or the bytes that it allocates for a buffer.
    pub suggested: Option<f64>,
}

impl Parameter {
    fn new(name: &str, ty: Type, role: Role) -> Parameter {
        Parameter { name: name.to_owned(), ty, role, suggested: None }
    }
}

enum Lowered {
    Kernel(KernelId),
    /// A routine that issues its own launches.
    Host(KernelId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// A buffer that the kernel cannot write.
    Input,
    Output,
    /// Passed by value, or a uniform.
    Value,
    /// Workgroup memory, of which the experiment gives the length.
    Local,
}

/// A parsed source.
pub enum Unit {
    Wgsl(Box<wgsl::Unit>),
    C(Box<c::Unit>),
}

impl Unit {
    pub fn parse(experiment: &Experiment, source: &Source) -> Result<Unit, Failure> {
        if source.text().len() > limits::SOURCE_BYTES {
            return Err(format!("The source is larger than the limit of {} KiB.", limits::SOURCE_BYTES >> 10).into());
        }
        match experiment.language {
            Language::Wgsl => Ok(Unit::Wgsl(wgsl::Unit::parse(source)?.into())),
            _ => Ok(Unit::C(c::Unit::parse(experiment, &experiment.first_setup()?, source)?.into())),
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
            Unit::C(_) => c::Unit::parse(linker.experiment, setup, &linker.program.source)?.lower(linker, setup),
        }
    }

    /// Lowers every launch of `experiment`, and the host routine that issues them.
    pub fn program(&self, experiment: &Experiment, source: &Source) -> Result<Program, Failure> {
        let width = experiment.width();
        if !SUBGROUP_SIZES.contains(&width) {
            return Err(format!("`subgroup_size` is {width}, but must be 4, 8, 16, 32 or 64.").into());
        }
        let program = Program { source: source.clone(), subgroup_size: width, ..Program::default() };
        let mut linker = Linker { experiment, program };
        let mut host = Builder::new(vec![], "host", [1; 3]);
        let mut lowered: Vec<(&Setup, KernelId)> = vec![];
        let dispatches = experiment.dispatches()?;
        for Dispatch { setup, workgroups } in &dispatches {
            let known = lowered.iter().find(|(other, _)| *other == setup).map(|&(_, kernel)| Lowered::Kernel(kernel));
            let kernel = match known.map_or_else(|| self.lower(&mut linker, setup), Ok)? {
                Lowered::Kernel(kernel) => kernel,
                Lowered::Host(host) if dispatches.len() == 1 => return Ok(Program { host, ..linker.program }),
                Lowered::Host(_) => {
                    return Err("A function that launches kernels itself cannot be one of several `launches`."
                        .to_owned()
                        .into());
                }
            };
            lowered.push((setup, kernel));
            let workgroups = if experiment.language.has_grid() { *workgroups } else { [1; 3] };
            linker.program.kernel(kernel).check_grid(workgroups)?;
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
            let hint = near.map(|near| format!(" It has `{near}`: is that misspelt?")).unwrap_or_default();
            format!("The kernel needs `{name}` ({}), but `args` has no such entry.{hint}", parameter.ty)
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
        let (name, argument) = self.experiment.args.get_index(index).expect("the position was just looked up");
        let size = argument.size(&self.experiment.sizes).map_err(|reason| format!("`{name}`: {reason}"))?;
        let mut buffers = memories.iter().filter(|memory| memory.space == Space::Buffer && memory.name != *name);
        if buffers.by_ref().map(|memory| u64::from(memory.size)).sum::<u64>() + size > limits::BUFFER_BYTES {
            return Err(format!("With `{name}` the buffers pass the limit of {} MiB.", limits::BUFFER_BYTES >> 20));
        }
        if size < parameter.ty.size() {
            let (ty, needed) = (&parameter.ty, parameter.ty.size());
            return Err(format!("`{name}` has {}, but its type {ty} takes {needed}.", words::count(size, "byte")));
        }
        let contents = Contents::Argument(index);
        let id = memories.iter().position(|memory| memory.contents == contents).unwrap_or_else(|| {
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
            let memories =
                || kernel.memories().into_iter().map(|id| self.program.memory(id)).filter(|it| it.space == space);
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
fn choose_entry(entries: &[String], wanted: Option<&str>, marker: &str) -> Result<usize, Failure> {
    let offered = words::code_list(entries);
    match (wanted, entries.len()) {
        (_, 0) => {
            Err(Finding::error(Span::default(), format!("There is no kernel here: no function is marked {marker}."))
                .into())
        }
        (None, 1) => Ok(0),
        (None, _) => Err(format!("The source has the kernels {offered}. Name one in `entry`.").into()),
        (Some(name), _) => {
            let found = entries.iter().position(|entry| entry == name);
            found.ok_or_else(|| format!("`entry` is `{name}`, but the source has only {offered}.").into())
        }
    }
}

fn check_workgroup_size(size: [u32; 3]) -> Result<(), String> {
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
fn check_growth(builder: &Builder) -> Result<(), Box<Finding>> {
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

fn check_type((depth, members): (usize, usize), span: Span) -> Result<(), Box<Finding>> {
    if depth > limits::TYPE_DEPTH || members > limits::TYPE_MEMBERS {
        let members = words::count(limits::TYPE_MEMBERS, "member");
        return Err(Finding::unsupported(
            span,
            format!("types more than {} deep, or with more than {members}", limits::TYPE_DEPTH),
        ));
    }
    Ok(())
}

fn check_copy(ty: &Type, span: Span) -> Result<(), Box<Finding>> {
    if ty.scalar_count() > limits::VALUE_SCALARS {
        return Err(Finding::unsupported(
            span,
            format!("copies of more than {}", words::count(limits::VALUE_SCALARS, "value")),
        ));
    }
    Ok(())
}

/// For a character that slides and web pages put in place of a plain one: its name, and what it stands for.
fn typographic(character: char) -> Option<(&'static str, &'static str)> {
    Some(match character {
        '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{3000}' => ("a no-break or typographic space", " "),
        '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => ("an invisible character", ""),
        '‘' | '’' => ("a curly quote", "'"),
        '“' | '”' => ("a curly quote", "\""),
        '‐' | '‑' | '–' | '—' | '−' => ("a long dash", "-"),
        '×' | '∗' => ("a multiplication sign", "*"),
        '≤' => ("a less-or-equal sign", "<="),
        '≥' => ("a greater-or-equal sign", ">="),
        '…' => ("an ellipsis", "..."),
        _ => return None,
    })
}

pub fn with_plain_characters(text: &str) -> String {
    text.chars()
        .map(|character| typographic(character).map_or(character.into(), |(_, plain)| plain.to_owned()))
        .collect()
}

fn lookalike(character: char, span: Span) -> Option<Box<Finding>> {
    let (name, plain) = typographic(character)?;
    let message = format!(
        "This is {name} (U+{:04X}), which often comes with code pasted from slides or the web.",
        character as u32
    );
    let help = match plain {
        "" => "Delete it.".into(),
        " " => "Replace it with a plain space.".into(),
        _ => format!("Replace it with `{plain}`."),
    };
    Some(Box::new(Finding::error(span, message).help(help)))
}

/// The register bits of an override or `-D` value.
fn override_bits(name: &str, scalar: Scalar, setup: &Setup) -> Result<Option<u64>, String> {
    let bits = setup.overrides.get(name).map(|value| crate::experiment::from_json(scalar, value, &setup.sizes));
    bits.transpose().map_err(|reason| format!("The override `{name}`: {reason}"))
}
