//! Places: finding them, reading and writing them, and pointers to them.
//!
//! A pointer is two registers: an offset, and the number of a memory.

use super::{Binding, Lowered, Lowerer, Place, Role};
use crate::pointers;
use crate::tree::{Expr, ExprKind, Shown};
use crate::types::Type;
use base::language::Language;
use ir::{Address, Builtin, MemoryId, Op, Reg, Scalar};

impl Lowerer<'_> {
    /// All of `memory`, as a `ty`.
    pub(super) fn whole(&mut self, ty: &Type, memory: MemoryId) -> Place {
        let offset = self.builder.u32(0);
        self.place_at(ty, Address { memory, offset, subscripts: vec![], uniform: false })
    }

    fn place_at(&self, ty: &Type, address: Address) -> Place {
        Place {
            address,
            ty: ty.clone(),
            span: self.builder.span,
            is_written_out: false,
            is_scattered: false,
            components: None,
        }
    }

    /// Where `expr` is. A value is put in a temporary.
    pub(super) fn place(&mut self, expr: &Expr) -> Lowered<Place> {
        if !expr.is_place() {
            let registers = self.registers(expr)?;
            return self.temporary(&expr.ty.plain(expr.varies()), &registers);
        }
        self.at(expr.span, |this| {
            let mut place = this.find(expr)?;
            place.ty = expr.ty.clone();
            place.is_scattered |= expr.is_scattered();
            if !expr.span.is_empty() {
                place.span = expr.span;
                place.is_written_out = true;
            }
            Ok(place)
        })
    }

    /// The same, with scattered components copied together, so that it has one address.
    pub(super) fn addressable(&mut self, expr: &Expr) -> Lowered<Place> {
        let place = self.place(expr)?;
        if place.components.is_none() {
            return Ok(place);
        }
        let registers = self.read(&place)?;
        self.temporary(&expr.ty.plain(expr.varies()), &registers)
    }

    fn find(&mut self, expr: &Expr) -> Lowered<Place> {
        match &expr.kind {
            ExprKind::Local(id) => match self.binding(*id)? {
                Binding::Place(place) => Ok(place),
                Binding::Registers(registers) => self.temporary(&expr.ty, &registers),
            },
            ExprKind::Global(id) => self.global(*id),
            ExprKind::Text(text) => Ok(self.text(text, &expr.ty)),
            ExprKind::Same(inner) => self.place(inner),
            ExprKind::Dereference(pointer) => {
                let pointer = self.registers(pointer)?;
                Ok(self.dereference(&pointer, &expr.ty))
            }
            ExprKind::Field { object, offset } => {
                let object = self.addressable(object)?;
                Ok(self.displaced(object, *offset))
            }
            ExprKind::Index { first, index, len } => {
                let first = self.addressable(first)?;
                let index = self.register(index)?;
                let stride = self.types().stride(&expr.ty);
                let address = self.builder.indexed(&first.address, index, stride, *len);
                Ok(Place { address, ..first })
            }
            ExprKind::Swizzle { vector, components } => self.swizzle(vector, components),
            ExprKind::Conditional { condition, then, otherwise } => {
                let pointer = self.choose_place(condition, then, otherwise)?;
                Ok(self.dereference(&pointer, &expr.ty))
            }
            ExprKind::Call { function, arguments } => {
                let pointer = self.call(*function, arguments)?;
                Ok(self.dereference(&pointer, &expr.ty))
            }
            ExprKind::Assign { target, value } => Ok(self.assign(target, value)?.0),
            ExprKind::Sequence(all) if let Some((last, before)) = all.split_last() => {
                before.iter().try_for_each(|effect| self.effect(effect))?;
                self.place(last)
            }
            _ => self.error("Only a variable or an element has an address."),
        }
    }

    pub(super) fn displaced(&mut self, place: Place, bytes: u32) -> Place {
        Place { address: self.builder.displaced(&place.address, bytes), ..place }
    }

    fn text(&mut self, text: &str, ty: &Type) -> Place {
        let bytes: Vec<u8> = text.bytes().chain([0]).collect();
        let memory = self.builder.constant_memory("string", &self.types().layout(ty), bytes.into());
        self.whole(ty, memory)
    }

    fn swizzle(&mut self, vector: &Expr, picked: &[u32]) -> Lowered<Place> {
        let place = self.place(vector)?;
        let components: Vec<u32> = match &place.components {
            Some(outer) => picked.iter().map(|&index| outer[index as usize]).collect(),
            None => picked.to_vec(),
        };
        let size = vector.ty.numeric().map_or(0, |(scalar, _)| scalar.size());
        Ok(match components[..] {
            [only] => self.displaced(Place { components: None, ..place }, only * size),
            _ => Place { components: Some(components), ..place },
        })
    }

    /// The parts of `place` that each lie together.
    fn parts(&mut self, place: &Place) -> Vec<ir::Place> {
        let uniform = self.builder.kernel.lock_step && !place.ty.varies() && !place.is_scattered;
        let address = Address { uniform, ..place.address.clone() };
        let (Some(components), Some((scalar, _))) = (&place.components, place.ty.numeric()) else {
            return vec![ir::Place { address, ty: self.types().layout(&place.ty) }];
        };
        let component = |index: &u32| ir::Place {
            address: self.builder.displaced(&address, index * scalar.size()),
            ty: ir::Type::Scalar(scalar),
        };
        components.iter().map(component).collect()
    }

    pub(super) fn read(&mut self, place: &Place) -> Lowered<Vec<Reg>> {
        front::check_copy(&self.types().layout(&place.ty), self.builder.span)?;
        self.at(place.span, |this| {
            let mut registers = vec![];
            for part in this.parts(place) {
                let scalars = part.ty.scalars().into_iter();
                let known: Vec<Option<Reg>> =
                    scalars.map(|(offset, scalar)| this.known_at(&part, offset, scalar)).collect();
                let loaded = if known.contains(&None) { this.builder.load(&part) } else { vec![] };
                let either =
                    |(index, known): (usize, Option<Reg>)| known.unwrap_or_else(|| loaded[index]);
                registers.extend(known.into_iter().enumerate().map(either));
            }
            if place.is_written_out {
                this.note(&place.ty, &registers, Shown::AsOperation);
            }
            Ok(registers)
        })
    }

    fn known_at(&mut self, part: &ir::Place, offset: u32, scalar: Scalar) -> Option<Reg> {
        let address = &part.address;
        let start = self.builder.known(address.offset).filter(|_| address.subscripts.is_empty())?;
        let offset = (start as u32).wrapping_add(offset);
        let bits = self.knowledge.constant_at(address.memory, offset, scalar)?;
        Some(self.builder.constant(scalar, bits))
    }

    pub(super) fn write(&mut self, place: &Place, mut registers: &[Reg]) {
        let outer = std::mem::replace(&mut self.builder.span, place.span);
        for part in self.parts(place) {
            let (own, rest) = registers.split_at(part.ty.scalar_count() as usize);
            registers = rest;
            let is_followed = self.knowledge.stored(&self.builder, &part, own, place.is_scattered);
            if !is_followed && self.types().holds_pointer(&place.ty) {
                self.escape(own);
            }
            self.builder.store(&part, own);
        }
        self.builder.span = outer;
    }

    /// The memory whose number `reg` is known to hold.
    pub(super) fn memory_named(&self, reg: Reg) -> Option<MemoryId> {
        let bits = self.builder.known(reg).filter(|_| self.role != Role::Host)?;
        pointers::numbered(bits, &self.builder.memories)
    }

    /// The variables that any of `registers` name can now be written from anywhere.
    pub(super) fn escape(&mut self, registers: &[Reg]) {
        for &reg in registers {
            if let Some(memory) = self.memory_named(reg) {
                self.knowledge.escaped(memory);
            }
        }
    }

    pub(super) fn pointer_to(&mut self, place: &Place) -> Vec<Reg> {
        let memory = place.address.memory;
        let number = match memory.pointer() {
            Some(number) => number,
            // A host's variable has another number in each call of its function.
            None if self.role == Role::Host => {
                self.knowledge.escaped(memory);
                self.builder.builtin(Builtin::NumberOf(memory))
            }
            None => self.builder.u32(pointers::number(memory)),
        };
        vec![place.address.offset, number]
    }

    pub(super) fn dereference(&mut self, pointer: &[Reg], ty: &Type) -> Place {
        let (offset, number) = (pointer[0], pointer[1]);
        if ty.is_vector() && !self.is(Language::Ispc) && self.is_shown() {
            let alignment = self.types().alignment(ty);
            let within = self.builder.with(Op::And, offset, alignment - 1);
            let is_aligned = self.builder.with(Op::Eq, within, 0);
            let name = self.types().name_of(ty);
            let otherwise =
                format!("uses a `{name}` at an address that is no multiple of {alignment}");
            self.builder.require(is_aligned, &otherwise);
        }
        let memory = self.memory_named(number).unwrap_or(MemoryId::through(number));
        self.place_at(ty, Address { memory, offset, subscripts: vec![], uniform: false })
    }
}
