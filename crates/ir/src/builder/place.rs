//! Typed places in memory, and reading and writing them.

use crate::{Address, AtomicOp, Builder, Contents, Inst, Memory, MemoryId, Op, Reg, Run};
use crate::{Scalar, Space, Subscript, Type};
use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct Place {
    pub address: Address,
    pub ty: Type,
}

impl Builder {
    pub fn memory(&mut self, name: &str, ty: &Type, space: Space, contents: Contents) -> MemoryId {
        self.memories.push(Memory {
            name: name.to_owned(),
            ty: ty.clone(),
            space,
            size: u32::try_from(ty.size()).unwrap_or(u32::MAX),
            span: self.span,
            writable: true,
            contents,
        });
        MemoryId(self.memories.len() as u32 - 1)
    }

    /// All of `memory`, seen as a `ty`.
    pub fn whole(&mut self, memory: MemoryId, ty: &Type) -> Place {
        Place { address: Address::new(memory, self.u32(0)), ty: ty.clone() }
    }

    /// A new private variable, not yet in scope.
    pub fn local(&mut self, name: &str, ty: &Type, contents: Contents) -> Place {
        let memory = self.memory(name, ty, Space::Private, contents);
        self.emit(Inst::Reset(memory));
        self.whole(memory, ty)
    }

    /// A new private variable that holds `values`. It comes into scope unless `name` is empty.
    pub fn define(&mut self, name: &str, ty: &Type, values: &[Reg]) -> Place {
        let memory = self.memory(name, ty, Space::Private, Contents::Zeros);
        let place = self.whole(memory, ty);
        self.store(&place, values);
        if !name.is_empty() {
            self.reveal(name, memory);
        }
        place
    }

    /// A buffer that starts with `values`, if all of them are constants.
    pub fn table(&mut self, name: &str, ty: &Type, values: &[Reg]) -> Option<Place> {
        let mut bytes = vec![0; ty.size() as usize];
        for ((offset, scalar), &value) in ty.scalars().into_iter().zip(values) {
            scalar.write(self.known(value)?, &mut bytes[offset as usize..]);
        }
        let memory = self.constant_memory(name, ty, bytes.into());
        Some(self.whole(memory, ty))
    }

    /// A buffer that always holds `bytes`. Equal ones are shared.
    pub fn constant_memory(&mut self, name: &str, ty: &Type, bytes: Rc<[u8]>) -> MemoryId {
        let contents = Contents::Bytes(bytes);
        let is_same = |memory: &Memory| {
            memory.contents == contents && memory.name == name && !memory.writable
        };
        let memory = match self.memories.iter().position(is_same) {
            Some(index) => MemoryId(index as u32),
            None => self.memory(name, ty, Space::Buffer, contents),
        };
        self.memories[memory.index()].writable = false;
        memory
    }

    pub fn displaced(&mut self, address: &Address, bytes: u32) -> Address {
        Address { offset: self.with(Op::Add, address.offset, bytes), ..address.clone() }
    }

    /// The address of element `index`. A `len` of 0 leaves the bound to the memory's size.
    pub fn indexed(&mut self, address: &Address, index: Reg, stride: u32, len: u32) -> Address {
        let position = self.convert(index, Scalar::U32);
        let bytes = self.with(Op::Mul, position, stride);
        let offset = self.binary(Op::Add, address.offset, bytes);
        let mut address = Address { offset, ..address.clone() };

        let subscript = Subscript { index, len, stride };
        let known_index = self.known(index).map(|bits| self.ty(index).signed(bits));
        let is_surely_inside = known_index.is_some_and(|index| subscript.admits(index));
        if !is_surely_inside {
            address.subscripts.push(subscript);
        }
        address
    }

    /// The scalars of `place`, in order.
    pub fn load(&mut self, place: &Place) -> Vec<Reg> {
        let mut values = vec![];
        for Run { offset, scalar, len } in place.ty.runs() {
            let address = self.displaced(&place.address, offset);
            let to: Vec<Reg> = (0..len).map(|_| self.temporary(scalar)).collect();
            values.extend(&to);
            self.emit(Inst::Load { to, scalar, address });
        }
        values
    }

    pub fn store(&mut self, place: &Place, values: &[Reg]) {
        let mut remaining = values.iter().copied();
        for Run { offset, scalar, len } in place.ty.runs() {
            let address = self.displaced(&place.address, offset);
            let values = remaining.by_ref().take(len as usize).collect();
            self.emit(Inst::Store { values, scalar, address });
        }
    }

    /// Returns the value that was there before.
    pub fn atomic(
        &mut self,
        op: AtomicOp,
        address: &Address,
        value: Reg,
        expected: Option<Reg>,
    ) -> Reg {
        let to = self.temporary(self.ty(value));
        let expected = expected.unwrap_or(value);
        self.emit(Inst::Atomic { to, op, value, expected, address: address.clone() });
        to
    }

    pub fn zeros(&mut self, ty: &Type) -> Vec<Reg> {
        ty.scalars().into_iter().map(|(_, scalar)| self.constant(scalar, 0)).collect()
    }
}
