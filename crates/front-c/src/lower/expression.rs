//! Expressions, as the registers of their scalars.

use super::{Binding, Lowered, Lowerer, Place};
use crate::layout::StructKind;
use crate::tree::{Expr, ExprKind, Part, Shown};
use crate::types::Type;
use ir::{Inst, Reg};

impl Lowerer<'_> {
    /// Runs `expr`, and reads nothing that it merely names.
    pub(super) fn effect(&mut self, expr: &Expr) -> Lowered<()> {
        match &expr.kind {
            ExprKind::Conditional { .. } => self.registers(expr).map(drop),
            _ if expr.is_place() => self.place(expr).map(drop),
            _ => self.registers(expr).map(drop),
        }
    }

    /// The one register of a number.
    pub(super) fn register(&mut self, expr: &Expr) -> Lowered<Reg> {
        Ok(self.registers(expr)?[0])
    }

    pub(super) fn all_registers(&mut self, exprs: &[Expr]) -> Lowered<Vec<Vec<Reg>>> {
        exprs.iter().map(|expr| self.registers(expr)).collect()
    }

    pub(super) fn registers(&mut self, expr: &Expr) -> Lowered<Vec<Reg>> {
        // Choosing between two values costs less than choosing between their addresses.
        if expr.is_place() && !matches!(expr.kind, ExprKind::Conditional { .. }) {
            let place = self.place(expr)?;
            return self.read(&place);
        }
        self.at(expr.span, |this| {
            let registers = this.compute(expr)?;
            this.note(&expr.ty, &registers, expr.shown);
            Ok(registers)
        })
    }

    /// Records the value of the expression at the builder's span, for the stepper's sentence.
    pub(super) fn note(&mut self, ty: &Type, registers: &[Reg], shown: Shown) {
        if shown != Shown::Never && ty.numeric().is_some() && self.is_shown() && !self.is_expanded {
            self.builder.note(registers, shown == Shown::AsCall);
        }
    }

    fn compute(&mut self, expr: &Expr) -> Lowered<Vec<Reg>> {
        let ty = &expr.ty;
        match &expr.kind {
            ExprKind::Constant(bytes) => {
                let scalars = self.scalars_of(ty)?.into_iter();
                let constant = |(offset, scalar): (u32, ir::Scalar)| {
                    self.builder.constant(scalar, scalar.read(&bytes[offset as usize..]))
                };
                Ok(scalars.map(constant).collect())
            }
            ExprKind::Local(id) => match self.binding(*id)? {
                Binding::Registers(registers) => Ok(registers),
                Binding::Place(place) => self.read(&place),
            },
            ExprKind::Same(inner) | ExprKind::Load(inner) => self.registers(inner),
            ExprKind::AddressOf(target) => {
                let place = self.addressable(target)?;
                Ok(self.pointer_to(&place))
            }
            ExprKind::Swizzle { vector, components } => {
                let all = self.registers(vector)?;
                Ok(components.iter().map(|&index| all[index as usize]).collect())
            }
            ExprKind::Convert(operand) => self.convert(operand, ty),
            ExprKind::Unary(unary, operand) => self.unary(*unary, operand),
            ExprKind::Binary { op, left, right } => self.binary(*op, left, right),
            ExprKind::Step { op, pointer, count } => self.step_pointer(*op, pointer, count),
            ExprKind::Pointers { op, left, right } => self.relate_pointers(*op, left, right, ty),
            ExprKind::Logical { op, left, right } => self.logical(*op, left, right),
            ExprKind::Conditional { condition, then, otherwise } => {
                self.choose(condition, [then, otherwise], ty, Self::registers)
            }
            ExprKind::Assign { target, value } => Ok(self.assign(target, value)?.1),
            ExprKind::Sequence(all) => match all.split_last() {
                Some((last, before)) if !ty.is_void() => {
                    before.iter().try_for_each(|effect| self.effect(effect))?;
                    self.registers(last)
                }
                _ => all.iter().try_for_each(|effect| self.effect(effect)).map(|()| vec![]),
            },
            ExprKind::Let { local, value, body } => {
                let value = self.argument(self.frame.function.locals[local.0].storage, value)?;
                self.bind(*local, value);
                self.registers(body)
            }
            ExprKind::Aggregate(parts) => self.aggregate(parts, ty),
            ExprKind::Construct { object, setup } => {
                let variable = self.variable(&Default::default(), ty, true);
                self.builder.emit(Inst::Reset(variable.address.memory));
                self.frame.bindings[object.0] = Some(Binding::Place(variable.clone()));
                self.effect(setup)?;
                self.read(&variable)
            }
            ExprKind::Call { function, arguments } => self.call(*function, arguments),
            ExprKind::CallEach { function, arguments, len } => {
                self.call_each(*function, arguments, *len)
            }
            ExprKind::Intrinsic(intrinsic, arguments) => self.intrinsic(intrinsic, arguments, ty),
            ExprKind::Dispatch(dispatch) => self.dispatch(dispatch).map(|()| vec![]),
            ExprKind::Launch(launch) => self.launch(launch).map(|()| vec![]),
            ExprKind::Text(_)
            | ExprKind::Global(_)
            | ExprKind::Dereference(_)
            | ExprKind::Field { .. }
            | ExprKind::Index { .. }
            | ExprKind::Braces(_) => self.error("Braces can stand only where their type is known."),
        }
    }

    /// The offset and type of each scalar of a value that is small enough for registers.
    pub(super) fn scalars_of(&self, ty: &Type) -> Lowered<Vec<(u32, ir::Scalar)>> {
        let layout = self.types().layout(ty);
        front::check_copy(&layout, self.builder.span)?;
        Ok(layout.scalars())
    }

    /// Gives the target, and what was stored in it if that went through registers.
    pub(super) fn assign(&mut self, target: &Expr, value: &Expr) -> Lowered<(Place, Vec<Reg>)> {
        if self.moves_in_memory(value) {
            let place = self.place(target)?;
            self.copy_in_memory(&place, value)?;
            return Ok((place, vec![]));
        }
        let registers = self.registers(value)?;
        let place = self.place(target)?;
        self.write(&place, &registers);
        Ok((place, registers))
    }

    fn aggregate(&mut self, parts: &[Part], ty: &Type) -> Lowered<Vec<Reg>> {
        let scalars = self.scalars_of(ty)?;
        let mut registers: Vec<Reg> =
            scalars.iter().map(|&(_, scalar)| self.builder.constant(scalar, 0)).collect();
        // The members of a union are read from the same bytes.
        if self.types().is_kind(ty, StructKind::Union) {
            let union = self.temporary(ty, &registers)?;
            for part in parts {
                let value = self.registers(&part.value)?;
                self.write(&Place { ty: part.value.ty.clone(), ..union.clone() }, &value);
            }
            return self.read(&union);
        }
        for part in parts {
            let value = self.registers(&part.value)?;
            let first = scalars.partition_point(|&(offset, _)| offset < part.offset);
            registers[first..][..value.len()].copy_from_slice(&value);
        }
        Ok(registers)
    }
}
