//! Giving variables their memories.

use super::knowledge::{Declared, Mark};
use super::{Binding, Lowered, Lowerer, Place, Role};
use crate::ast::{AddressSpace, Name};
use crate::layout::StructKind;
use crate::sema::NOT_CONSTANT;
use crate::tree::{Declaration, Expr, Global, GlobalId, Home, Initial, LocalId, Storage};
use crate::types::{Kind, Type};
use base::finding::Finding;
use base::language::Language;
use base::source::Span;
use experiment::Parameter;
use ir::{Contents, Inst, Memory, MemoryId, Reg, Space};

impl Lowerer<'_> {
    /// Storage for a variable of one lane, or in ISPC of one gang. `follows` lets its constants
    /// fold.
    pub(super) fn variable(&mut self, name: &Name, ty: &Type, follows: bool) -> Place {
        let declared = Declared { name: name.clone(), span: self.builder.span };
        let is_uniform = self.is(Language::Ispc) && !ty.varies() && !name.is_empty();
        let is_shared = is_uniform
            && (ty.is_array() || self.knowledge.marks.contains(&Mark::Shared(declared.clone())));
        let space = match self.role {
            // What a routine shares with its kernels must be a buffer.
            Role::Routine if is_shared || ty.is_array() => Space::Buffer,
            _ if is_shared => Space::Workgroup,
            _ => Space::Private,
        };
        let shown_name = if self.frame.function.is_built_in() { "" } else { name };
        let layout = self.types().layout(ty);
        let memory = self.builder.memory(shown_name, &layout, space, Contents::Unwritten);
        if space == Space::Private {
            let follows = follows && (self.role != Role::Host || self.frame.function.is_built_in());
            self.knowledge.declare(memory, declared, follows, is_uniform);
        }
        self.whole(ty, memory)
    }

    /// A variable without a name that holds `registers`.
    pub(super) fn temporary(&mut self, ty: &Type, registers: &[Reg]) -> Lowered<Place> {
        let variable = self.variable(&Name::default(), ty, true);
        self.write(&variable, registers);
        Ok(variable)
    }

    /// The variable for a local, brought into scope.
    pub(super) fn named_variable(&mut self, id: LocalId, may_follow: bool) -> Place {
        let local = &self.frame.function.locals[id.0];
        let types = self.types();
        // A pointer's two numbers would mean nothing to a learner, so it keeps only its name.
        let is_opaque = types.holds_pointer(&local.ty)
            || types.is_kind(&local.ty, StructKind::Closure)
            || self.is_in_library();
        // The sizes of what an AMP routine allocates and launches have to be known.
        let is_needed = self.role == Role::Routine && self.is(Language::Amp);
        let is_fixed = local.ty.qualifiers.is_const || types.library_class(&local.ty).is_some();
        let follows = (is_opaque || is_needed || (is_fixed && may_follow)) && !local.ty.is_array();
        let outer = self.builder.span;
        if !local.span.is_empty() {
            self.builder.span = local.span;
        }
        let variable = self.variable(&local.name, &local.ty, follows);
        self.builder.span = outer;
        if self.is_shown() && !local.name.is_empty() {
            let scope = self.builder.scope;
            let site = self.builder.site.take_if(|_| is_opaque);
            self.builder.reveal(&local.name, variable.address.memory);
            if is_opaque {
                self.builder.scope = scope;
                self.builder.site = site;
            }
        }
        self.frame.bindings[id.0] = Some(Binding::Place(variable.clone()));
        variable
    }

    pub(super) fn binding(&self, id: LocalId) -> Lowered<Binding> {
        match &self.frame.bindings[id.0] {
            Some(binding) => Ok(binding.clone()),
            None => {
                let name = &self.frame.function.locals[id.0].name;
                self.error(format!("`{name}` is used before it has been given its value."))
            }
        }
    }

    /// `value`, as a local with this storage takes it.
    pub(super) fn argument(&mut self, storage: Storage, value: &Expr) -> Lowered<Binding> {
        if storage == Storage::Reference && value.is_place() {
            self.place(value).map(Binding::Place)
        } else {
            self.registers(value).map(Binding::Registers)
        }
    }

    /// Makes a local refer to a place, or start with these registers.
    pub(super) fn bind(&mut self, id: LocalId, value: Binding) {
        match (self.frame.function.locals[id.0].storage, value) {
            (Storage::Variable | Storage::Reference, Binding::Registers(registers)) => {
                let variable = self.named_variable(id, true);
                self.write(&variable, &registers);
            }
            (_, value) => self.frame.bindings[id.0] = Some(value),
        }
    }

    pub(super) fn declare(&mut self, declaration: &Declaration) -> Lowered<()> {
        let Declaration { local: id, value, setup } = declaration;
        let local = &self.frame.function.locals[id.0];
        self.at(local.span, |this| {
            match value {
                Some(value)
                    if local.storage == Storage::Variable && this.moves_in_memory(value) =>
                {
                    let variable = this.named_variable(*id, true);
                    this.copy_in_memory(&variable, value)?;
                }
                Some(value) => {
                    let value = this.argument(local.storage, value)?;
                    this.bind(*id, value);
                }
                None => {
                    let memory = this.named_variable(*id, true).address.memory;
                    if this.knowledge.is_private(memory) {
                        this.builder.emit(Inst::Reset(memory));
                    }
                }
            }
            setup.iter().try_for_each(|setup| this.effect(setup))
        })
    }

    pub(super) fn global(&mut self, id: GlobalId) -> Lowered<Place> {
        let global = self.context.module.global(id);
        let span = if global.is_per_use() { self.builder.span } else { global.span };
        let memory = match self.globals.get(&(id, span)) {
            Some(&memory) => memory,
            None if self.role == Role::Host => self.host_global(global)?,
            // The mistake is this use, and not the declaration.
            None if global.home == Home::Host => self.device_global(global, span)?,
            None => self.at(span, |this| this.device_global(global, span))?,
        };
        self.globals.insert((id, span), memory);
        let mut place = self.whole(&global.ty, memory);
        // Through its number, a host's access to a device's variable is found out when it happens.
        if self.role == Role::Host && matches!(global.home, Home::Device | Home::Managed) {
            let pointer = self.pointer_to(&place);
            place = self.dereference(&pointer, &global.ty);
        }
        Ok(place)
    }

    pub(super) fn memory_for(&self, global: &Global, span: Span) -> Memory {
        let (space, contents) = match &global.initial {
            _ if global.home == Home::Workgroup => (Space::Workgroup, Contents::Unwritten),
            Initial::Constant(bytes) => (Space::Buffer, Contents::Bytes(bytes.clone())),
            Initial::None | Initial::Computed(_) => (Space::Buffer, Contents::Zeros),
        };
        let qualifiers = global.ty.qualifiers;
        Memory {
            name: global.name.to_string(),
            ty: self.types().layout(&global.ty),
            space,
            size: self.types().stride(&global.ty),
            span,
            writable: !qualifiers.is_const && qualifiers.space != AddressSpace::Constant,
            contents,
        }
    }

    fn shared_memory(&mut self, global: &Global, mut memory: Memory) -> MemoryId {
        if global.is_sized_at_launch() {
            // Every `extern __shared__` array is the same bytes.
            let is_dynamic =
                |own: &Memory| own.space == Space::Workgroup && own.ty.open_array().is_some();
            let own = &self.builder.memories[self.first_memory..];
            if let Some(index) = own.iter().position(is_dynamic) {
                return MemoryId((self.first_memory + index) as u32);
            }
            memory.size = self.context.shared_bytes;
        } else if let Kind::Array(element, 0) = &global.ty.kind {
            // The library's has an element for each subgroup, which only the launch can tell.
            let subgroups = self.builder.kernel.lanes().div_ceil(self.context.width);
            let array = Kind::Array(element.clone(), subgroups).into();
            memory.ty = self.types().layout(&array);
            memory.size = self.types().stride(&array);
        }
        self.memory_like(memory, 0..0)
    }

    fn device_global(&mut self, global: &Global, span: Span) -> Lowered<MemoryId> {
        let name = &global.name;
        let memory = self.memory_for(global, span);
        if global.home == Home::Workgroup {
            return Ok(self.shared_memory(global, memory));
        }
        if self.types().holds_pointer(&global.ty) {
            return self.unsupported("pointers that are global or static");
        } else if global.home == Home::Host {
            return self.error(format!(
                "`{name}` belongs to the host, where a kernel cannot reach it. Pass it as a \
                 parameter, or make it a constant."
            ));
        }
        match (&global.initial, self.context.experiment) {
            (Initial::Computed(span), _) => Err(Finding::error(*span, NOT_CONSTANT)),
            (Initial::None, Some((linker, setup)))
                if linker.experiment.args.contains_key(&**name) =>
            {
                let role = if memory.writable {
                    experiment::Role::Output
                } else {
                    experiment::Role::Input
                };
                let parameter = Parameter::new(name, memory.ty, role);
                let buffer = linker.buffer(&mut self.builder.memories, &parameter, span, setup);
                buffer.or_else(|reason| self.error(reason.to_string()))
            }
            // An earlier launch may have left its value there.
            _ => Ok(self.memory_like(memory, 0..self.first_memory)),
        }
    }

    /// The one among these memories that equals `memory`, or else a new one.
    pub(super) fn memory_like(
        &mut self,
        memory: Memory,
        among: std::ops::Range<usize>,
    ) -> MemoryId {
        let memories = &mut self.builder.memories;
        let index =
            among.into_iter().find(|&index| memories[index] == memory).unwrap_or_else(|| {
                memories.push(memory);
                memories.len() - 1
            });
        MemoryId(index as u32)
    }
}
