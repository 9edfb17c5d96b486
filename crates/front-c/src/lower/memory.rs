//! Variables, reading and writing places, and pointers.

use super::*;
use crate::pointers;

/// A private variable.
pub(super) struct Local {
    name: Name,
    span: Span,
    epoch: u32,
    /// For a uniform variable in ISPC: the masks round its declaration.
    uniform_under: Option<u32>,
    /// The constants that it holds, by offset, while every store to it has been straight after its declaration.
    constants: Option<FxHashMap<u32, (Scalar, u64)>>,
}

impl Lowerer<'_> {
    pub(super) fn whole(&mut self, ty: &Type, memory: MemoryId) -> Value {
        let address = Address { memory, offset: self.b.u32(0), subscripts: vec![], uniform: false };
        Value {
            ty: ty.clone(),
            at: At::Place(Place {
                address,
                span: self.b.span,
                is_scattered: false,
                components: None,
            }),
        }
    }

    /// Storage for a variable of one lane, or in ISPC of one gang. `is_followed` lets its constants be folded.
    pub(super) fn variable(&mut self, name: &Name, ty: &Type, is_followed: bool) -> Found<Value> {
        self.size_of(ty)?;
        let (span, is_uniform) =
            (self.b.span, self.is(Language::Ispc) && !ty.varies() && !self.is_folding);
        let is_shared = is_uniform
            && !name.is_empty()
            && (ty.is_array() || self.marks.contains(&Mark::Shared(name.clone(), span)));
        // What a host routine shares with its kernels must be a buffer.
        let space = match self.is_host && !self.is_folding {
            true if is_shared || ty.is_array() => Space::Buffer,
            _ if is_shared => Space::Workgroup,
            _ => Space::Private,
        };
        let memory = self.b.memory(
            if self.frame.is_library { "" } else { name },
            &self.layout(ty),
            space,
            Contents::Unwritten,
        );
        if space == Space::Private {
            let is_followed = self.is_folding
                || (is_followed && !self.marks.contains(&Mark::Changes(name.clone(), span)));
            let uniform_under = (is_uniform && !name.is_empty()).then_some(self.masks);
            self.locals.insert(
                memory,
                Local {
                    name: name.clone(),
                    span,
                    epoch: self.epoch,
                    uniform_under,
                    constants: is_followed.then(Default::default),
                },
            );
        }
        Ok(self.whole(ty, memory))
    }

    /// A variable that holds `registers`.
    pub(super) fn temporary(&mut self, ty: &Type, registers: &[Reg]) -> Found<Value> {
        let variable = self.variable(&Name::default(), ty, true)?;
        self.store(&variable, registers);
        Ok(variable)
    }

    /// Called where a place is needed.
    pub(super) fn want_place(&mut self, value: &Value) {
        if let At::Registers(registers) = &value.at {
            self.marks.extend(
                registers
                    .first()
                    .and_then(|reg| self.choices.get(reg))
                    .map(|&span| Mark::Refers(span)),
            );
        }
    }

    pub(super) fn in_memory(&mut self, value: Value) -> Found<Place> {
        self.want_place(&value);
        match value.at {
            At::Text(text) => {
                let bytes: Vec<Reg> = text
                    .bytes()
                    .chain([0])
                    .map(|byte| self.b.constant(Scalar::I8, byte as i8 as u64))
                    .collect();
                let memory = self
                    .b
                    .table("string", &self.layout(&value.ty), &bytes)
                    .map(|table| table.address.memory)
                    .unwrap_or_default();
                let whole = self.whole(&value.ty, memory);
                self.in_memory(whole)
            }
            At::Place(place @ Place { components: None, .. }) => Ok(place),
            _ => {
                let registers = self.read(&value)?;
                let temporary = self.temporary(&value.ty.plain(value.varies()), &registers)?;
                self.in_memory(temporary)
            }
        }
    }

    fn accessed(&mut self, ty: &Type, place: &Place) -> Vec<ir::Place> {
        let address = Address {
            uniform: self.b.kernel.lock_step && !ty.varies() && !place.is_scattered,
            ..place.address.clone()
        };
        match (&place.components, ty.numeric()) {
            (Some(components), Some((scalar, _))) => components
                .iter()
                .map(|index| ir::Place {
                    address: self.b.displaced(&address, index * scalar.size()),
                    ty: ir::Type::Scalar(scalar),
                })
                .collect(),
            _ => vec![ir::Place { address, ty: self.layout(ty) }],
        }
    }

    pub(super) fn read(&mut self, value: &Value) -> Found<Vec<Reg>> {
        let place = match &value.at {
            At::Registers(registers) => return Ok(registers.clone()),
            At::Place(place) => place,
            At::List(_) => return self.error("Braces can stand only where their type is known."),
            At::Text(_) => &self.in_memory(value.clone())?,
        };
        front::check_copy(&self.layout(&value.ty), self.b.span)?;
        self.at(place.span, |this| {
            let mut registers = vec![];
            for part in this.accessed(&value.ty, place) {
                let known: Vec<Option<Reg>> = part
                    .ty
                    .scalars()
                    .into_iter()
                    .map(|(offset, scalar)| this.known_at(&part.address, offset, scalar))
                    .collect();
                let loaded = if known.contains(&None) { this.b.load(&part) } else { vec![] };
                registers.extend(
                    known
                        .into_iter()
                        .enumerate()
                        .map(|(index, known)| known.unwrap_or_else(|| loaded[index])),
                );
            }
            this.note(&Value::new(value.ty.clone(), registers.clone()), false);
            Ok(registers)
        })
    }

    fn known_at(&mut self, address: &Address, offset: u32, scalar: Scalar) -> Option<Reg> {
        let offset = (self.b.known(address.offset).filter(|_| address.subscripts.is_empty())?
            as u32)
            .wrapping_add(offset);
        let bits = match self.b.memories.get(address.memory.index())? {
            ir::Memory { contents: Contents::Bytes(bytes), writable: false, .. }
                if self.is_folding =>
            {
                scalar.read(bytes.get(offset as usize..)?.get(..scalar.size() as usize)?)
            }
            _ => {
                self.locals
                    .get(&address.memory)?
                    .constants
                    .as_ref()?
                    .get(&offset)
                    .filter(|(own, _)| *own == scalar)?
                    .1
            }
        };
        Some(self.b.constant(scalar, bits))
    }

    /// Stores without asking whether that is allowed, as an initialiser does.
    pub(super) fn store(&mut self, target: &Value, mut registers: &[Reg]) {
        let Some(place) = target.place() else { return };
        let outer = std::mem::replace(&mut self.b.span, place.span);
        for part in self.accessed(&target.ty, place) {
            let own;
            (own, registers) = registers.split_at(part.ty.scalar_count() as usize);
            if !self.follow(&part, own, place.is_scattered) && self.holds_pointer(&target.ty) {
                own.iter().for_each(|&reg| self.escape(reg));
            }
            self.b.store(&part, own);
        }
        self.b.span = outer;
    }

    /// Returns whether the variable's contents are still known.
    fn follow(&mut self, place: &ir::Place, registers: &[Reg], is_scattered: bool) -> bool {
        let (memory, start) = (place.address.memory, self.b.known(place.address.offset));
        let Some(local) = self.locals.get_mut(&memory) else { return false };
        if local.uniform_under.is_some_and(|masks| {
            is_scattered || (masks != self.masks && !self.counters.contains(&memory.0))
        }) {
            self.marks.insert(Mark::Shared(local.name.clone(), local.span));
        }
        let Some((constants, start)) =
            local.constants.as_mut().zip(start).filter(|_| local.epoch == self.epoch)
        else {
            self.lose(memory);
            return false;
        };
        for ((offset, scalar), &reg) in place.ty.scalars().into_iter().zip(registers) {
            let offset = (start as u32).wrapping_add(offset);
            for other in offset.saturating_sub(7)..offset.saturating_add(scalar.size()) {
                if constants
                    .get(&other)
                    .is_some_and(|(own, _)| other.saturating_add(own.size()) > offset)
                {
                    constants.remove(&other);
                }
            }
            constants.extend(self.b.known(reg).map(|bits| (offset, (scalar, bits))));
        }
        true
    }

    pub(super) fn lose(&mut self, memory: MemoryId) {
        if let Some(local) = self.locals.get_mut(&memory)
            && local.constants.take().is_some()
            && !self.is_folding
        {
            self.marks.insert(Mark::Changes(local.name.clone(), local.span));
        }
    }

    /// The memory whose number `reg` is known to hold.
    pub(super) fn memory_named(&self, reg: Reg) -> Option<MemoryId> {
        self.b.known(reg).and_then(|bits| pointers::numbered(bits, &self.b.memories))
    }

    /// If `reg` names a variable, that can now be written from anywhere.
    pub(super) fn escape(&mut self, reg: Reg) {
        let Some(memory) = self.memory_named(reg) else {
            return;
        };
        self.lose(memory);
        let uniform = self.locals.get(&memory).filter(|local| local.uniform_under.is_some());
        self.marks.extend(uniform.map(|local| Mark::Shared(local.name.clone(), local.span)));
    }

    pub(super) fn assign(&mut self, target: &Value, value: Value) -> Found<Value> {
        let Qualifiers { is_const, space, .. } = target.ty.qualifiers;
        let name =
            target.place().map(|place| self.unit.source.quote(place.span)).unwrap_or_default();
        self.want_place(target);
        match target.place() {
            None => return self.error("Only a variable or an element can be assigned to."),
            Some(_) if target.ty.is_array() => {
                return self
                    .error("An array cannot be assigned whole. Copy its elements in a loop.");
            }
            Some(_) if is_const || space == AddressSpace::Constant => {
                return self.error(format!(
                    "`{name}` is read-only: it is `const`, or in constant memory."
                ));
            }
            Some(Place { components: Some(components), .. })
                if components.iter().collect::<FxHashSet<_>>().len() < components.len() =>
            {
                return self.error(format!(
                    "`{name}` names one component twice, so it cannot be assigned to."
                ));
            }
            _ => {}
        }
        let ty = target.ty.plain(target.varies());
        let registers = self.convert(value, &ty.clone().qualified(self.uniform()))?;
        self.store(target, &registers);
        Ok(Value::new(ty, registers))
    }

    pub(super) fn address_of(&mut self, value: Value) -> Found<Value> {
        let ty = value.ty.clone().qualified(self.uniform()).pointer();
        let Place { address, is_scattered, .. } = self.in_memory(value)?;
        let memory = pointers::register_of(address.memory)
            .unwrap_or_else(|| self.b.u32(pointers::number(address.memory)));
        Ok(Value::new(ty.plain(is_scattered), vec![address.offset, memory]))
    }

    /// An array as a pointer to its first element; anything else as it is.
    pub(super) fn decay(&mut self, value: Value) -> Found<Value> {
        match value.ty.element().filter(|_| value.ty.is_array()) {
            Some(ty) => self
                .in_memory(value)
                .and_then(|place| self.address_of(Value { ty, at: At::Place(place) })),
            None => Ok(value),
        }
    }

    /// The value as it is now, in registers.
    pub(super) fn loaded(&mut self, value: Value) -> Found<Value> {
        let value = self.decay(value)?;
        if value.place().is_none() {
            Ok(value)
        } else {
            Ok(Value::new(value.ty.plain(value.varies()), self.read(&value)?))
        }
    }

    pub(super) fn dereference(&mut self, pointer: Value) -> Found<Value> {
        let pointer = self.loaded(pointer)?;
        let Some(ty) = pointer.ty.element() else {
            return self.error(format!(
                "This is `{}`, not a pointer or an array.",
                self.name_of(&pointer.ty)
            ));
        };
        let registers = self.read(&pointer)?;
        let known = self.memory_named(registers[1]);
        if ty.is_vector() && !self.is(Language::Ispc) && !self.frame.is_library {
            let within = self.b.with(Op::And, registers[0], self.alignment(&ty) - 1);
            let is_aligned = self.b.with(Op::Eq, within, 0);
            self.b.require(
                is_aligned,
                &format!(
                    "uses a `{}` at an address that is no multiple of {}",
                    self.name_of(&ty),
                    self.alignment(&ty)
                ),
            );
        }
        let address = Address {
            memory: known.unwrap_or(pointers::indirect(registers[1])),
            offset: registers[0],
            subscripts: vec![],
            uniform: false,
        };
        Ok(Value {
            ty,
            at: At::Place(Place {
                address,
                span: self.b.span,
                is_scattered: pointer.varies(),
                components: None,
            }),
        })
    }

    pub(super) fn index(&mut self, base: Value, index: Value) -> Found<Value> {
        let (position, varies) = (self.integer(index.clone(), "An index")?, index.varies());
        let (ty, len, place) = match base.ty.kind {
            Kind::Vector(scalar, len) if !self.is(Language::Cuda) => {
                self.advise_on_vector_index();
                (Type::from(scalar).qualified(base.ty.qualifiers), len, self.in_memory(base)?)
            }
            Kind::Array(ref element, len) => {
                (Type::clone(element).qualified(base.ty.qualifiers), len, self.in_memory(base)?)
            }
            _ => self
                .dereference(base)
                .and_then(|first| Ok((first.ty.clone(), 0, self.in_memory(first)?)))?,
        };
        let address = self.b.indexed(&place.address, position, self.size_of(&ty)? as u32, len);
        Ok(Value {
            ty,
            at: At::Place(Place { address, is_scattered: place.is_scattered || varies, ..place }),
        })
    }
}
