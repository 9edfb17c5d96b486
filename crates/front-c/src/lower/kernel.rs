//! A whole kernel: its parameters, from an experiment's arguments or from a program's launch.

use super::knowledge::Marks;
use super::{Binding, Context, Lowerer, Role, dispatch};
use crate::Syntax;
use crate::parameters::{self, Described};
use crate::pointers;
use crate::tree::{Function, FunctionId, LocalId, Module, Storage};
use base::language::Language;
use experiment::Setup;
use front::{Failure, LinkError, Linker};
use ir::host::{Argument, LaunchSite, Shape};
use ir::{Builder, Contents, Kernel, Memory, MemoryId, Reg, Scalar, Space};

/// The kernels that a routine launches, and last the kernel or the routine itself.
pub struct Kernels {
    pub memories: Vec<Memory>,
    pub kernels: Vec<Kernel>,
    pub is_routine: bool,
}

/// Lowers `id` until no walk learns anything new. `start` binds its parameters.
fn lower_kernel<'a>(
    context: Context<'a>,
    id: FunctionId,
    size: [u32; 3],
    mut memories: Vec<Memory>,
    start: impl Fn(&mut Lowerer<'a>) -> Result<(), Failure>,
) -> Result<Kernels, Failure> {
    let module = context.module;
    let function = module.function(id);
    let reached: Vec<&Function> =
        module.reachable(&[id]).into_iter().map(|id| module.function(id)).collect();
    let is_routine =
        module.types.language == Language::Amp || reached.iter().any(|own| own.dispatches);
    let role = if is_routine { Role::Routine } else { Role::Kernel };
    let earlier_memories = memories.len();
    let mut marks = Marks::default();
    loop {
        let mut builder = Builder::new(memories, &function.name, size);
        builder.kernel.lock_step = module.types.language == Language::Ispc;
        let mut lowerer = Lowerer::new(context, role, function, builder);
        let known = marks.len();
        lowerer.knowledge.marks = marks;
        start(&mut lowerer)?;
        lowerer.builder.span = function.span;
        lowerer.body()?;
        let Lowerer { mut builder, mut launched, knowledge, .. } = lowerer;
        if knowledge.marks.len() == known {
            for advice in reached.iter().flat_map(|function| &function.advice) {
                if !builder.kernel.advice.contains(advice) {
                    builder.kernel.advice.push(advice.clone());
                }
            }
            launched.push(builder.kernel);
            let (memories, kernels) = pointers::resolve(builder.memories, launched);
            return Ok(Kernels { memories, kernels, is_routine });
        }
        marks = knowledge.marks;
        memories = builder.memories;
        memories.truncate(earlier_memories);
    }
}

pub fn lower_for_experiment(
    syntax: &Syntax,
    module: &Module,
    id: FunctionId,
    size: [u32; 3],
    linker: &mut Linker,
    setup: &Setup,
) -> Result<Kernels, Failure> {
    let described = parameters::describe(&module.types, module.function(id))?;
    let memories = std::mem::take(&mut linker.program.memories);
    let linker = &*linker;
    let context = Context {
        module,
        width: syntax.width,
        source: &syntax.source,
        shared_bytes: setup.shared_bytes,
        experiment: Some((linker, setup)),
    };
    lower_kernel(context, id, size, memories, |lowerer| {
        for (index, parts) in described.iter().enumerate() {
            lowerer.builder.span = lowerer.frame.function.locals[index].span;
            let mut registers = vec![];
            for part in parts {
                registers.extend(lowerer.given(part, linker, setup)?);
            }
            let is_place = parts.iter().any(|part| part.is_place);
            lowerer.bind_parameter(LocalId(index), registers, is_place);
        }
        Ok(())
    })
}

/// The memories begin with one buffer for each of `shape`'s, and then that of the arguments which
/// are not compiled in.
pub fn lower_for_launch(
    syntax: &Syntax,
    module: &Module,
    id: FunctionId,
    site: &LaunchSite,
    shape: &Shape,
) -> Result<Kernels, Failure> {
    let function = module.function(id);
    let context = Context {
        module,
        width: syntax.width,
        source: &syntax.source,
        shared_bytes: shape.shared_bytes,
        experiment: None,
    };
    lower_kernel(context, id, shape.workgroup_size, site.buffers_of(shape), |lowerer| {
        let mut registers = lowerer.launched_with(site, shape).into_iter();
        for (index, parameter) in function.parameters().iter().enumerate() {
            let is_reference = parameter.storage == Storage::Reference;
            let count = if is_reference { 2 } else { lowerer.scalars_of(&parameter.ty)?.len() };
            lowerer.bind_parameter(
                LocalId(index),
                registers.by_ref().take(count).collect(),
                is_reference,
            );
        }
        Ok(())
    })
}

impl Lowerer<'_> {
    /// With `is_place`, `registers` are a pointer to what the parameter refers to.
    fn bind_parameter(&mut self, id: LocalId, registers: Vec<Reg>, is_place: bool) {
        if is_place {
            let place = self.dereference(&registers, &self.frame.function.locals[id.0].ty);
            return self.bind(id, Binding::Place(place));
        }
        // A value is compiled in, but a GPU would not know it, so it is not folded.
        let variable = self.named_variable(id, false);
        self.write(&variable, &registers);
    }

    /// The registers that the experiment gives one part of a parameter.
    fn given(
        &mut self,
        part: &Described,
        linker: &Linker,
        setup: &Setup,
    ) -> Result<Vec<Reg>, Failure> {
        let parameter = &part.parameter;
        let argument =
            || linker.argument(parameter, setup).map(|index| &linker.experiment.args[index]);
        let unfit = |cause| LinkError::argument(&parameter.name, cause);
        let memory = match parameter.role {
            experiment::Role::Value if parameter.ty.scalar_count() == 0 => return Ok(vec![]),
            experiment::Role::Value => {
                let values = argument()?.scalars(&setup.sizes, &parameter.ty).map_err(unfit)?;
                let scalars = parameter.ty.scalars().into_iter().zip(values);
                return Ok(scalars
                    .map(|((_, scalar), bits)| self.builder.constant(scalar, bits))
                    .collect());
            }
            experiment::Role::Local => {
                let size = argument()?.size(&setup.sizes)?;
                let memory = self.builder.memory(
                    &parameter.name,
                    &parameter.ty,
                    Space::Workgroup,
                    Contents::Unwritten,
                );
                self.builder.memories[memory.index()].size = size.try_into().unwrap_or(u32::MAX);
                memory
            }
            experiment::Role::Input | experiment::Role::Output => {
                linker.buffer(&mut self.builder.memories, parameter, self.builder.span, setup)?
            }
        };
        let mut registers = vec![self.builder.u32(0), self.builder.u32(pointers::number(memory))];
        if part.has_count {
            let count = self.builder.memories[memory.index()].element_count().unwrap_or(0);
            registers.push(self.builder.constant(Scalar::I32, count.into()));
        }
        Ok(registers)
    }

    /// The scalars of all the arguments of a launch.
    fn launched_with(&mut self, site: &LaunchSite, shape: &Shape) -> Vec<Reg> {
        let layout = dispatch::slots(site.scalars.iter().map(|scalar| scalar.widened()));
        let buffer = self.builder.memory("arguments", &layout, Space::Buffer, Contents::Launch);
        self.builder.memories[buffer.index()].writable = false;
        let scalar = |(index, (argument, &scalar)): (u32, (&Argument, &Scalar))| match *argument {
            Argument::Known(bits) => self.builder.constant(scalar, bits),
            Argument::Buffer(position) => self.builder.u32(pointers::number(MemoryId(position))),
            Argument::Varies => {
                let mut place = self.builder.whole(buffer, &ir::Type::Scalar(scalar.widened()));
                place.address = self.builder.displaced(&place.address, Argument::SLOT * index);
                self.builder.load(&place)[0]
            }
        };
        (0..).zip(shape.arguments.iter().zip(&site.scalars)).map(scalar).collect()
    }
}
