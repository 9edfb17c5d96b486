//! Lowers expressions to scalars.

use super::types::matrix;
use super::{Lowerer, Plain, Value, not_in_compute_shaders};
use front::{Failure, check_copy};
use ir::{Op, Place, Reg, Scalar, Type};
use naga::{Expression, Handle, Literal, RelationalFunction, UnaryOperator};

impl Lowerer<'_> {
    /// Each expression is evaluated once: where naga emits it, or else where it is first used.
    pub(super) fn value(&mut self, handle: Handle<Expression>) -> Result<Value, Failure> {
        if let Some(value) = self.frame.values.get(&handle) {
            return Ok(value.clone());
        }
        let outer_span = self.builder.span;
        if self.frame.function.is_some() {
            self.locate(self.frame.expressions.get_span(handle));
        }
        let expression = &self.frame.expressions[handle];
        let value = self.evaluate(expression)?;
        if let Value::Plain(Plain { regs, .. }) = &value {
            match expression {
                Expression::FunctionArgument(_) => {}
                // The source does not show these constants, so they are noted as a call is.
                Expression::ArrayLength(_) | Expression::Override(_) => {
                    self.builder.note(regs, true);
                }
                _ => self.builder.note(regs, false),
            }
        }
        self.builder.span = outer_span;
        self.frame.values.insert(handle, value.clone());
        Ok(value)
    }

    pub(super) fn plain(&mut self, handle: Handle<Expression>) -> Result<Plain, Failure> {
        match self.value(handle)? {
            Value::Plain(plain) => Ok(plain),
            Value::Pointer(_) => Err(self.error("This is a pointer, where a value is needed.")),
        }
    }

    /// The value of an expression whose type is a scalar.
    pub(super) fn reg(&mut self, handle: Handle<Expression>) -> Result<Reg, Failure> {
        Ok(self.plain(handle)?.regs[0])
    }

    pub(super) fn place(&mut self, handle: Handle<Expression>) -> Result<Place, Failure> {
        match self.value(handle)? {
            Value::Pointer(place) => Ok(place),
            Value::Plain(_) => Err(self.error("This is a value, where a pointer is needed.")),
        }
    }

    /// Gives the expression that stands for a statement's result its value.
    pub(super) fn set_result(&mut self, result: Handle<Expression>, value: Plain) {
        self.builder.note(&value.regs, true);
        self.frame.values.insert(result, Value::Plain(value));
    }

    /// `f16` is computed in `f32`, so the result of each operation on it must be rounded.
    pub(super) fn rounded(&mut self, mut value: Plain) -> Plain {
        if value.ty.scalar() == Scalar::F16 {
            for reg in &mut value.regs {
                *reg = self.builder.convert(*reg, Scalar::F16);
            }
        }
        value
    }

    /// Takes the expressions that may give a pointer, and hands on the rest.
    fn evaluate(&mut self, expression: &Expression) -> Result<Value, Failure> {
        match *expression {
            Expression::Constant(handle) => self.constant(self.unit.module.constants[handle].init),
            Expression::Override(handle) => self.override_value(handle),
            Expression::FunctionArgument(index) => Ok(self.frame.arguments[index as usize].clone()),
            Expression::GlobalVariable(global) => Ok(Value::Pointer(self.global(global)?)),
            Expression::LocalVariable(local) => Ok(Value::Pointer(self.local(local)?)),
            Expression::Access { base, index } => {
                let index = self.reg(index)?;
                self.part(base, index)
            }
            Expression::AccessIndex { base, index } => {
                let index = self.builder.u32(index);
                self.part(base, index)
            }
            _ => Ok(Value::Plain(self.evaluate_plain(expression)?)),
        }
    }

    fn evaluate_plain(&mut self, expression: &Expression) -> Result<Plain, Failure> {
        match *expression {
            Expression::Literal(literal) => self.literal(literal),
            Expression::ZeroValue(ty) => {
                let ty = self.copied_type(ty)?;
                Ok(Plain { regs: self.builder.zeros(&ty), ty })
            }
            Expression::Compose { ty, ref components } => {
                let ty = self.copied_type(ty)?;
                let mut regs = vec![];
                for &component in components {
                    regs.extend(self.plain(component)?.regs);
                }
                Ok(Plain { ty, regs })
            }
            Expression::Splat { size, value } => {
                let Plain { ty, regs } = self.plain(value)?;
                Ok(Plain::vector(ty.scalar(), regs.repeat(size as usize)))
            }
            Expression::Swizzle { size, vector, pattern } => {
                let Plain { ty, regs } = self.plain(vector)?;
                let components = &pattern[..size as usize];
                let picked = components.iter().map(|&component| regs[component as usize]);
                Ok(Plain::vector(ty.scalar(), picked.collect()))
            }
            Expression::Load { pointer } => self.load(pointer),
            Expression::Unary { op, expr } => {
                let op = match op {
                    UnaryOperator::Negate => Op::Neg,
                    UnaryOperator::LogicalNot | UnaryOperator::BitwiseNot => Op::Not,
                };
                let Plain { ty, regs } = self.plain(expr)?;
                let regs = regs.into_iter().map(|reg| self.builder.unary(op, reg)).collect();
                Ok(Plain { ty, regs })
            }
            Expression::Binary { op, left, right } => {
                let left = self.plain(left)?;
                let right = self.plain(right)?;
                Ok(self.binary(op, &left, &right))
            }
            Expression::Select { condition, accept, reject } => {
                self.select(condition, accept, reject)
            }
            Expression::Relational { fun: RelationalFunction::All, argument } => {
                self.fold_truths(Op::And, argument)
            }
            Expression::Relational { fun: RelationalFunction::Any, argument } => {
                self.fold_truths(Op::Or, argument)
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let mut operands = vec![];
                for operand in [Some(arg), arg1, arg2, arg3].into_iter().flatten() {
                    operands.push(self.plain(operand)?);
                }
                self.math(fun, &operands)
            }
            Expression::As { expr, target } => {
                let value = self.plain(expr)?;
                let to = self.scalar(target)?;
                Ok(self.convert(value, to))
            }
            Expression::Bitcast { expr, ty } => {
                let value = self.plain(expr)?;
                let ty = self.ty(ty)?;
                let regs = self.builder.reinterpret(&value.regs, value.ty.scalar(), ty.scalar());
                Ok(Plain { ty, regs })
            }
            Expression::ArrayLength(array) => {
                let place = self.place(array)?;
                Ok(Plain::vector(Scalar::U32, vec![self.array_length(&place)]))
            }
            Expression::ImageSample { .. }
            | Expression::ImageLoad { .. }
            | Expression::ImageQuery { .. } => Err(self.unsupported("textures")),
            _ => Err(not_in_compute_shaders(self.builder.span)),
        }
    }

    /// A type of which a whole value is about to be put in registers.
    fn copied_type(&mut self, handle: Handle<naga::Type>) -> Result<Type, Failure> {
        let ty = self.ty(handle)?;
        check_copy(&ty, self.builder.span)?;
        Ok(ty)
    }

    fn literal(&mut self, literal: Literal) -> Result<Plain, Failure> {
        let scalar = self.scalar(literal.scalar())?;
        let number = match literal {
            Literal::F32(value) => value.into(),
            Literal::F16(value) => value.to_f64(),
            Literal::U32(value) => value.into(),
            Literal::I32(value) => value.into(),
            Literal::Bool(value) => u8::from(value).into(),
            Literal::AbstractInt(value) => value as f64,
            Literal::AbstractFloat(value) => value,
            _ => unreachable!("`scalar` refuses the other types"),
        };
        let reg = self.builder.constant(scalar, scalar.encode(number));
        Ok(Plain::vector(scalar, vec![reg]))
    }

    fn select(
        &mut self,
        condition: Handle<Expression>,
        if_true: Handle<Expression>,
        if_false: Handle<Expression>,
    ) -> Result<Plain, Failure> {
        let conditions = self.plain(condition)?.regs;
        let if_true = self.plain(if_true)?;
        let if_false = self.plain(if_false)?;
        let mut regs = vec![];
        for index in 0..if_true.regs.len() {
            // A single condition stands for every component.
            let condition = conditions[index % conditions.len()];
            regs.push(self.builder.select(condition, if_true.regs[index], if_false.regs[index]));
        }
        Ok(Plain { ty: if_true.ty, regs })
    }

    /// `all` or `any`.
    fn fold_truths(&mut self, op: Op, vector: Handle<Expression>) -> Result<Plain, Failure> {
        let truths = self.plain(vector)?.regs;
        Ok(Plain::vector(Scalar::Bool, vec![self.builder.fold(op, &truths)]))
    }

    fn convert(&mut self, value: Plain, to: Scalar) -> Plain {
        let regs: Vec<Reg> = value.regs.iter().map(|&reg| self.convert_scalar(reg, to)).collect();
        match value.ty {
            Type::Array { len, .. } => {
                let columns = len as usize;
                Plain { ty: matrix(to, columns, regs.len() / columns), regs }
            }
            _ => Plain::vector(to, regs),
        }
    }

    fn convert_scalar(&mut self, mut reg: Reg, to: Scalar) -> Reg {
        // WGSL saturates at the largest integer that is also an `f32`.
        if self.builder.ty(reg).is_float() && to.is_integer() {
            let (_, largest_integer) = to.range();
            let largest = self.builder.like(reg, (largest_integer as f32).next_down().into());
            let is_larger = self.builder.binary(Op::Gt, reg, largest);
            reg = self.builder.select(is_larger, largest, reg);
        }
        self.builder.convert(reg, to)
    }
}
