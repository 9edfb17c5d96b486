//! Typed places in memory, and reading and writing them.

use super::*;

#[derive(Clone, Debug)]
pub struct Place {
    pub address: Address,
    pub ty: Type,
}

impl Builder {
    /// All of `memory`, seen as a `ty`.
    pub fn whole(&mut self, memory: MemoryId, ty: &Type) -> Place {
        Place {
            address: Address { memory, offset: self.u32(0), subscripts: vec![], uniform: false },
            ty: ty.clone(),
        }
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
        let contents = Contents::Bytes(bytes.into());
        let same = |memory: &Memory| {
            memory.contents == contents && memory.name == name && !memory.writable
        };
        let existing = self.memories.iter().position(same).map(|index| MemoryId(index as u32));
        let memory = existing.unwrap_or_else(|| self.memory(name, ty, Space::Buffer, contents));
        self.memories[memory.index()].writable = false;
        Some(self.whole(memory, ty))
    }

    pub fn displaced(&mut self, address: &Address, bytes: u32) -> Address {
        Address { offset: self.with(Op::Add, address.offset, bytes), ..address.clone() }
    }

    /// The address of element `index`. A `len` of 0 leaves the bound to the memory's size.
    pub fn indexed(&mut self, address: &Address, index: Reg, stride: u32, len: u32) -> Address {
        let position = self.convert(index, Scalar::U32);
        let bytes = self.with(Op::Mul, position, stride);
        let mut address =
            Address { offset: self.binary(Op::Add, address.offset, bytes), ..address.clone() };
        let subscript = Subscript { index, len, stride };
        if self.known(index).is_none_or(|bits| !subscript.admits(self.ty(index).signed(bits))) {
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
        let mut values = values.iter().copied();
        for Run { offset, scalar, len } in place.ty.runs() {
            let address = self.displaced(&place.address, offset);
            self.emit(Inst::Store {
                values: values.by_ref().take(len as usize).collect(),
                scalar,
                address,
            });
        }
    }

    pub fn atomic(
        &mut self,
        op: AtomicOp,
        address: &Address,
        value: Reg,
        expected: Option<Reg>,
    ) -> Reg {
        let to = self.temporary(self.ty(value));
        self.emit(Inst::Atomic {
            to,
            op,
            value,
            expected: expected.unwrap_or(value),
            address: address.clone(),
        });
        to
    }

    pub fn zeros(&mut self, ty: &Type) -> Vec<Reg> {
        ty.scalars().into_iter().map(|(_, scalar)| self.constant(scalar, 0)).collect()
    }
}
