//! Variables, their parts, and the loads, stores and atomics that touch them.

use super::{Lowerer, Plain, Value};
use front::{Failure, check_copy};
use ir::{AtomicOp, Contents, Op, Place, Reg, Space, Type};
use naga::{AtomicFunction, Expression, Handle, LocalVariable, TypeInner};

impl Lowerer<'_> {
    /// A variable gets its memory when it is declared or first used. Each call has its own.
    pub(super) fn local(&mut self, handle: Handle<LocalVariable>) -> Result<Place, Failure> {
        if let Some(place) = self.frame.locals.get(&handle) {
            return Ok(place.clone());
        }
        let function = self.frame.function.expect("only functions have locals");
        let local = &function.local_variables[handle];
        let name = local.name.as_deref().unwrap_or_default();
        let ty = self.ty(local.ty)?;
        let memory = self.builder.memory(name, &ty, Space::Private, Contents::Zeros);
        let place = self.builder.whole(memory, &ty);
        self.frame.locals.insert(handle, place.clone());
        Ok(place)
    }

    /// A member, element or component.
    pub(super) fn part(&mut self, base: Handle<Expression>, index: Reg) -> Result<Value, Failure> {
        let whole = match self.value(base)? {
            Value::Pointer(place) => return Ok(Value::Pointer(self.part_of_place(&place, index))),
            Value::Plain(whole) => whole,
        };
        if let Some(index) = self.builder.known(index)
            && let Some(part) = part_of_value(&whole, index as usize)
        {
            return Ok(Value::Plain(part));
        }
        // Only memory can be indexed at run time, or out of bounds.
        let memory = self.in_memory(base, &whole);
        let place = self.part_of_place(&memory, index);
        Ok(Value::Plain(Plain { regs: self.builder.load(&place), ty: place.ty }))
    }

    /// Copies the value of `expression`, which is being indexed, to a memory named after it.
    fn in_memory(&mut self, expression: Handle<Expression>, value: &Plain) -> Place {
        let names = self.frame.function.map(|function| &function.named_expressions);
        let name = match names.and_then(|names| names.get(&expression)) {
            Some(name) => name,
            // naga keeps no name for a constant.
            None => {
                let access = self.unit.source.slice(self.builder.span);
                access.split_once('[').map_or(access, |(array, _)| array)
            }
        };
        let place = match self.builder.table(name, &value.ty, &value.regs) {
            Some(table) => table,
            // It is named only afterwards, so that it does not come into scope.
            None => self.builder.define("", &value.ty, &value.regs),
        };
        self.builder.memories[place.address.memory.index()].name = name.to_owned();
        place
    }

    fn part_of_place(&mut self, place: &Place, index: Reg) -> Place {
        if let Type::Struct(record) = &place.ty {
            let field = &record.fields[self.builder.known(index).unwrap_or(0) as usize];
            let address = self.builder.displaced(&place.address, field.offset);
            return Place { address, ty: field.ty.clone() };
        }
        let (ty, mut len, stride) = place.ty.elements().expect("naga checks what can be indexed");
        if len == 0 {
            let length = self.array_length(place);
            len = self.builder.known(length).unwrap_or(0) as u32;
        }
        Place { address: self.builder.indexed(&place.address, index, stride, len), ty }
    }

    /// An array without a length has as many elements as fit in the rest of its buffer.
    pub(super) fn array_length(&mut self, array: &Place) -> Reg {
        let buffer_size = self.builder.memories[array.address.memory.index()].size;
        let room = self.builder.from(Op::Sub, buffer_size.into(), array.address.offset);
        let stride = array.ty.open_array().map_or(1, |(_, stride)| stride);
        self.builder.with(Op::Div, room, stride)
    }

    pub(super) fn load(&mut self, pointer: Handle<Expression>) -> Result<Plain, Failure> {
        let place = self.place(pointer)?;
        check_copy(&place.ty, self.builder.span)?;
        let regs = if self.points_to_atomic(pointer) {
            let unused = self.builder.constant(place.ty.scalar(), 0);
            vec![self.builder.atomic(AtomicOp::Load, &place.address, unused, None)]
        } else {
            self.builder.load(&place)
        };
        Ok(Plain { ty: place.ty, regs })
    }

    pub(super) fn store(
        &mut self,
        pointer: Handle<Expression>,
        value: Handle<Expression>,
    ) -> Result<(), Failure> {
        let place = self.place(pointer)?;
        let regs = self.plain(value)?.regs;
        if self.points_to_atomic(pointer) {
            self.builder.atomic(AtomicOp::Store, &place.address, regs[0], None);
        } else {
            self.builder.store(&place, &regs);
        }
        Ok(())
    }

    pub(super) fn atomic(
        &mut self,
        pointer: Handle<Expression>,
        function: AtomicFunction,
        operand: Handle<Expression>,
        result: Option<Handle<Expression>>,
    ) -> Result<(), Failure> {
        let place = self.place(pointer)?;
        let operand = self.plain(operand)?;
        let expected = match function {
            AtomicFunction::Exchange { compare: Some(expected) } => Some(self.reg(expected)?),
            _ => None,
        };
        let op = atomic_op(function);
        let old = self.builder.atomic(op, &place.address, operand.regs[0], expected);

        let Some(result) = result else { return Ok(()) };
        let value = match (expected, &self.frame.expressions[result]) {
            // The result is a struct. Lanelab's exchange never fails without a reason.
            (Some(expected), &Expression::AtomicResult { ty, .. }) => {
                let is_exchanged = self.builder.binary(Op::Eq, old, expected);
                Plain { ty: self.ty(ty)?, regs: vec![old, is_exchanged] }
            }
            _ => Plain { ty: operand.ty, regs: vec![old] },
        };
        self.set_result(result, value);
        Ok(())
    }

    /// naga gives `atomicLoad` and `atomicStore` as plain accesses through a pointer to an atomic.
    fn points_to_atomic(&self, pointer: Handle<Expression>) -> bool {
        matches!(self.pointee(pointer), Some(TypeInner::Atomic(_)))
    }

    /// What `pointer` points to, wherever that may be an atomic. The IR's types have none.
    fn pointee(&self, pointer: Handle<Expression>) -> Option<&TypeInner> {
        let module = &self.unit.module;
        let part = |base, index: u32| match self.pointee(base)? {
            TypeInner::Array { base: element, .. } => Some(*element),
            TypeInner::Struct { members, .. } => Some(members[index as usize].ty),
            _ => None,
        };
        let ty = match self.frame.expressions[pointer] {
            Expression::GlobalVariable(global) => module.global_variables[global].ty,
            Expression::Access { base, .. } => part(base, 0)?,
            Expression::AccessIndex { base, index } => part(base, index)?,
            Expression::FunctionArgument(index) => {
                let parameter = &self.frame.function?.arguments[index as usize];
                match module.types[parameter.ty].inner {
                    TypeInner::Pointer { base, .. } => base,
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(&module.types[ty].inner)
    }
}

/// `None` if `index` is out of bounds.
fn part_of_value(whole: &Plain, index: usize) -> Option<Plain> {
    let slice = |ty: Type, start: u64| {
        let regs = whole.regs[start as usize..][..ty.scalar_count() as usize].to_vec();
        Plain { ty, regs }
    };
    if let Type::Struct(record) = &whole.ty {
        let start = record.fields[..index].iter().map(|field| field.ty.scalar_count()).sum();
        return Some(slice(record.fields[index].ty.clone(), start));
    }
    let (element, len, _) = whole.ty.elements()?;
    if index >= len as usize {
        return None;
    }
    let start = index as u64 * element.scalar_count();
    Some(slice(element, start))
}

fn atomic_op(function: AtomicFunction) -> AtomicOp {
    match function {
        AtomicFunction::Add => AtomicOp::Update(Op::Add),
        AtomicFunction::Subtract => AtomicOp::Update(Op::Sub),
        AtomicFunction::And => AtomicOp::Update(Op::And),
        AtomicFunction::ExclusiveOr => AtomicOp::Update(Op::Xor),
        AtomicFunction::InclusiveOr => AtomicOp::Update(Op::Or),
        AtomicFunction::Min => AtomicOp::Update(Op::Min),
        AtomicFunction::Max => AtomicOp::Update(Op::Max),
        AtomicFunction::Exchange { compare: None } => AtomicOp::Exchange,
        AtomicFunction::Exchange { compare: Some(_) } => AtomicOp::CompareExchange,
    }
}
