//! Launching from a routine: AMP's `parallel_for_each` and ISPC's `launch`.
//!
//! The function that is launched is lowered as a kernel of its own, in the middle of the routine.
//! Arguments that are constants are copied into it, and the rest travel through a small buffer.

use super::{Binding, Frame, Lowered, Lowerer, Place, Role};
use crate::sema::NOT_CONSTANT;
use crate::tree::{Dispatch, Function, LocalId};
use base::language::Language;
use ir::{Builder, Contents, Inst, KernelId, MemoryId, Reg, Scalar, Space};

const SLOT: u32 = ir::host::Argument::SLOT;

/// Scalars of these types, one in each slot.
pub(super) fn slots(types: impl Iterator<Item = Scalar>) -> ir::Type {
    let field = |(index, scalar): (u32, Scalar)| ir::Field {
        name: index.to_string(),
        ty: ir::Type::Scalar(scalar),
        offset: SLOT * index,
    };
    let fields: Vec<ir::Field> = (0..).zip(types).map(field).collect();
    let size = SLOT * fields.len() as u32;
    ir::Type::Struct(ir::Record { name: "values".into(), fields, size }.into())
}

/// An argument on its way to a kernel.
struct Passed {
    /// For a reference, a pointer.
    scalars: Vec<Reg>,
    is_reference: bool,
}

impl<'a> Lowerer<'a> {
    pub(super) fn dispatch(&mut self, dispatch: &Dispatch) -> Lowered<()> {
        if self.role != Role::Routine {
            return self.unsupported("a launch from inside a kernel or task");
        }
        let mut size = [1; 3];
        let mut workgroups = [Reg::default(); 3];
        for axis in 0..3 {
            let lanes = self.register(&dispatch.size[axis])?;
            let Some(lanes) = self.builder.known(lanes) else { return self.error(NOT_CONSTANT) };
            size[axis] = lanes as u32;
            let count = self.register(&dispatch.workgroups[axis])?;
            workgroups[axis] = self.builder.convert(count, Scalar::U32);
        }
        front::check_workgroup_size(size).or_else(|reason| self.error(reason.to_string()))?;
        let function = self.context.module.function(dispatch.function);
        let mut passed = vec![];
        for argument in self.arguments(function, &dispatch.arguments)? {
            passed.push(self.pass(argument)?);
        }
        let buffer = self.send(&passed);
        self.as_kernel(size, |this, routine| this.receive(routine, function, &passed, buffer))?;
        let kernel = KernelId(self.launched.len() as u32 - 1);
        self.builder.emit(Inst::Launch { kernel, workgroups });
        Ok(())
    }

    fn pass(&mut self, argument: Binding) -> Lowered<Passed> {
        let passed = match argument {
            Binding::Place(place) => {
                Passed { scalars: self.pointer_to(&place), is_reference: true }
            }
            Binding::Registers(scalars) => Passed { scalars, is_reference: false },
        };
        let mut memories = passed.scalars.iter().filter_map(|&reg| self.memory_named(reg));
        if self.is(Language::Amp) && memories.any(|memory| self.knowledge.is_private(memory)) {
            return self.unsupported("an `array_view` of a single variable of the host");
        }
        self.escape(&passed.scalars);
        Ok(passed)
    }

    /// Stores what is not constant in a new buffer.
    fn send(&mut self, passed: &[Passed]) -> MemoryId {
        let all = passed.iter().flat_map(|argument| &argument.scalars).copied();
        let travelling: Vec<Reg> = all.filter(|&reg| self.builder.known(reg).is_none()).collect();
        let layout = slots(travelling.iter().map(|&reg| self.builder.ty(reg)));
        let buffer =
            self.builder.memory("passed to the kernel", &layout, Space::Buffer, Contents::Zeros);
        let mut place = self.builder.whole(buffer, &layout);
        place.address.uniform = true;
        self.builder.store(&place, &travelling);
        buffer
    }

    /// Runs `lower` in a new kernel. It is given the routine's builder, whose registers it may ask
    /// about.
    fn as_kernel(
        &mut self,
        size: [u32; 3],
        lower: impl FnOnce(&mut Self, &Builder) -> Lowered<()>,
    ) -> Lowered<()> {
        let memories = std::mem::take(&mut self.builder.memories);
        let mut kernel = Builder::new(memories, &self.builder.kernel.name, size);
        kernel.span = self.builder.span;
        kernel.kernel.lock_step = self.builder.kernel.lock_step;
        let mut routine = std::mem::replace(&mut self.builder, kernel);
        let privates = std::mem::take(&mut self.knowledge.privates);
        let masks = std::mem::take(&mut self.knowledge.masks);
        let epoch = self.knowledge.begin_epoch();
        self.role = Role::Kernel;

        let outcome = lower(self, &routine);

        self.role = Role::Routine;
        self.knowledge.epoch = epoch;
        self.knowledge.masks = masks;
        self.knowledge.privates = privates;
        routine.memories = std::mem::take(&mut self.builder.memories);
        self.launched.push(std::mem::replace(&mut self.builder, routine).kernel);
        outcome
    }

    fn receive(
        &mut self,
        routine: &Builder,
        function: &'a Function,
        passed: &[Passed],
        buffer: MemoryId,
    ) -> Lowered<()> {
        let layout = self.builder.memories[buffer.index()].ty.clone();
        let place = self.builder.whole(buffer, &layout);
        let mut arrived = self.builder.load(&place).into_iter();
        let mut arguments = vec![];
        for (argument, parameter) in passed.iter().zip(function.parameters()) {
            let copy = |&reg: &Reg| match routine.known(reg) {
                Some(bits) => self.builder.constant(routine.ty(reg), bits),
                None => arrived.next().unwrap_or_default(),
            };
            let scalars: Vec<Reg> = argument.scalars.iter().map(copy).collect();
            arguments.push(match argument.is_reference {
                true => Binding::Place(self.dereference(&scalars, &parameter.ty)),
                false => Binding::Registers(scalars),
            });
        }
        if function.captures.is_some()
            && let Some(Binding::Registers(scalars)) = arguments.first()
        {
            let object = self.temporary(&function.locals[0].ty, scalars)?;
            self.bind_kernel_lambda(function, &object)?;
            arguments[0] = Binding::Place(object);
        }
        self.inline(function, arguments)?;
        self.kernel_lambda = None;
        Ok(())
    }

    /// AMP's `launcher` calls the learner's lambda only in the lanes that are inside the extent.
    /// Its captures are the kernel's parameters, so every lane is given them first.
    fn bind_kernel_lambda(&mut self, launcher: &Function, object: &Place) -> Lowered<()> {
        let module = self.context.module;
        let mut callees = launcher.callees.iter().map(|&id| module.function(id));
        let Some(lambda) = callees.find(|callee| callee.captures.is_some()) else { return Ok(()) };
        let closure = &lambda.locals[0].ty;
        let fields = object.ty.struct_id().map_or(&[][..], |id| &module.types[id].fields);
        let Some(field) = fields.iter().find(|field| field.ty.is_like(closure)) else {
            return Ok(());
        };
        let place = self.displaced(Place { ty: closure.clone(), ..object.clone() }, field.offset);
        let frame = Frame::new(lambda, self.frame.exit, &self.knowledge);
        let outer = std::mem::replace(&mut self.frame, frame);
        self.bind(LocalId(0), Binding::Place(place));
        self.bind_captures()?;
        self.kernel_lambda = Some(std::mem::replace(&mut self.frame, outer));
        Ok(())
    }
}
