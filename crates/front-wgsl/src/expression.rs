//! Lowers expressions to scalars.

use super::lower::{Lowered, Lowerer, Value};
use super::types::matrix;
use base::finding::Finding;
use front::check_copy;
use ir::{AtomicOp, Op, Place, Reg, Scalar, Type};
use naga::{
    BinaryOperator, Expression, Handle, Literal, RelationalFunction, TypeInner, UnaryOperator,
};

impl Lowerer<'_> {
    /// Each expression is evaluated once, where naga emits it.
    pub fn value(&mut self, handle: Handle<Expression>) -> Lowered<Value> {
        if let Some(value) = self.frame.values.get(&handle) {
            return Ok(value.clone());
        }
        let (outer, expression) = (self.builder.span, &self.frame.expressions[handle]);
        if self.frame.function.is_some() {
            self.locate(self.frame.expressions.get_span(handle));
        }
        let value = self.evaluate(expression)?;
        if let Value::Plain(_, regs) = &value
            && !matches!(expression, Expression::FunctionArgument(_))
        {
            let is_named =
                matches!(expression, Expression::ArrayLength(_) | Expression::Override(_));
            self.builder.note(regs, is_named);
        }
        self.builder.span = outer;
        self.frame.values.insert(handle, value.clone());
        Ok(value)
    }

    pub fn plain(&mut self, handle: Handle<Expression>) -> Lowered<(Type, Vec<Reg>)> {
        match self.value(handle)? {
            Value::Plain(ty, regs) => Ok((ty, regs)),
            Value::Pointer(_) => Err(Finding::error(
                self.builder.span,
                "This is a pointer, where a value is needed.",
            )
            .into()),
        }
    }

    pub fn place(&mut self, handle: Handle<Expression>) -> Lowered<Place> {
        match self.value(handle)? {
            Value::Pointer(place) => Ok(place),
            Value::Plain(..) => Err(Finding::error(
                self.builder.span,
                "This is a value, where a pointer is needed.",
            )
            .into()),
        }
    }

    /// naga gives `atomicLoad` and `atomicStore` as plain accesses through a pointer to an atomic.
    pub fn is_atomic(&self, pointer: Handle<Expression>) -> bool {
        self.pointee(pointer).is_some_and(|ty| matches!(ty, TypeInner::Atomic(_)))
    }

    fn pointee(&self, pointer: Handle<Expression>) -> Option<&TypeInner> {
        let module = &self.unit.module;
        let part = |base, index: u32| match self.pointee(base)? {
            TypeInner::Array { base, .. } => Some(*base),
            TypeInner::Struct { members, .. } => Some(members[index as usize].ty),
            _ => None,
        };
        let ty = match self.frame.expressions[pointer] {
            Expression::GlobalVariable(global) => module.global_variables[global].ty,
            Expression::Access { base, .. } => part(base, 0)?,
            Expression::AccessIndex { base, index } => part(base, index)?,
            Expression::FunctionArgument(index) => {
                match module.types[self.frame.function?.arguments[index as usize].ty].inner {
                    TypeInner::Pointer { base, .. } => base,
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(&module.types[ty].inner)
    }

    /// Scalars of type `scalar`, shaped as a vector. `f16` is computed in `f32`, so it is rounded here.
    pub fn vector(&mut self, scalar: Scalar, regs: Vec<Reg>) -> Value {
        self.shaped(Type::vector(scalar, regs.len()), regs)
    }

    pub fn shaped(&mut self, ty: Type, mut regs: Vec<Reg>) -> Value {
        if ty.scalar() == Scalar::F16 && !matches!(ty, Type::Struct(_)) {
            regs.iter_mut().for_each(|reg| *reg = self.builder.convert(*reg, Scalar::F16));
        }
        Value::Plain(ty, regs)
    }

    fn evaluate(&mut self, expression: &Expression) -> Lowered<Value> {
        let at = self.builder.span;
        Ok(match *expression {
            Expression::Literal(literal) => {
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
                Value::Plain(
                    Type::Scalar(scalar),
                    vec![self.builder.constant(scalar, scalar.encode(number))],
                )
            }
            Expression::Constant(constant) => {
                self.constant(self.unit.module.constants[constant].init)?
            }
            Expression::Override(handle) => self.override_value(handle)?,
            Expression::ZeroValue(ty) => {
                let ty = self.ty(ty)?;
                check_copy(&ty, at)?;
                Value::Plain(ty.clone(), self.builder.zeros(&ty))
            }
            Expression::Compose { ty, ref components } => {
                let ty = self.ty(ty)?;
                check_copy(&ty, at)?;
                let parts = components.iter().map(|&component| Ok(self.plain(component)?.1));
                Value::Plain(ty, parts.collect::<Lowered<Vec<_>>>()?.concat())
            }
            Expression::Access { base, index } => {
                let index = self.plain(index)?.1[0];
                self.part(base, index)?
            }
            Expression::AccessIndex { base, index } => {
                let index = self.builder.u32(index);
                self.part(base, index)?
            }
            Expression::Splat { size, value } => {
                let (ty, regs) = self.plain(value)?;
                Value::Plain(Type::Vector(ty.scalar(), size as u32), regs.repeat(size as usize))
            }
            Expression::Swizzle { size, vector, pattern } => {
                let (ty, regs) = self.plain(vector)?;
                let picked =
                    pattern[..size as usize].iter().map(|&component| regs[component as usize]);
                Value::Plain(Type::Vector(ty.scalar(), size as u32), picked.collect())
            }
            Expression::FunctionArgument(index) => self.frame.arguments[index as usize].clone(),
            Expression::GlobalVariable(global) => Value::Pointer(self.global(global)?),
            Expression::LocalVariable(local) => Value::Pointer(self.local(local)?),
            Expression::Load { pointer } => {
                let place = self.place(pointer)?;
                check_copy(&place.ty, at)?;
                let regs = if self.is_atomic(pointer) {
                    let zero = self.builder.constant(place.ty.scalar(), 0);
                    vec![self.builder.atomic(AtomicOp::Load, &place.address, zero, None)]
                } else {
                    self.builder.load(&place)
                };
                Value::Plain(place.ty, regs)
            }
            Expression::Unary { op, expr } => {
                let (ty, regs) = self.plain(expr)?;
                let op = if op == UnaryOperator::Negate { Op::Neg } else { Op::Not };
                Value::Plain(ty, regs.into_iter().map(|reg| self.builder.unary(op, reg)).collect())
            }
            Expression::Binary { op, left, right } => {
                let (left, right) = (self.plain(left)?, self.plain(right)?);
                self.binary(op, left, right)
            }
            Expression::Select { condition, accept, reject } => {
                let ((_, conditions), (ty, accepted), (_, rejected)) =
                    (self.plain(condition)?, self.plain(accept)?, self.plain(reject)?);
                let pick = |i: usize| {
                    self.builder.select(conditions[i % conditions.len()], accepted[i], rejected[i])
                };
                Value::Plain(ty, (0..accepted.len()).map(pick).collect())
            }
            Expression::Relational {
                fun: fun @ (RelationalFunction::All | RelationalFunction::Any),
                argument,
            } => {
                let (_, regs) = self.plain(argument)?;
                let truth = self
                    .builder
                    .fold(if fun == RelationalFunction::All { Op::And } else { Op::Or }, &regs);
                self.vector(Scalar::Bool, vec![truth])
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let ty = self.plain(arg)?.0;
                let operands = [Some(arg), arg1, arg2, arg3]
                    .into_iter()
                    .flatten()
                    .map(|operand| Ok(self.plain(operand)?.1));
                let operands = operands.collect::<Lowered<Vec<_>>>()?;
                self.math(fun, &ty, &operands)?
            }
            Expression::As { expr, target } => {
                let ((ty, regs), to) = (self.plain(expr)?, self.scalar(target)?);
                let regs: Vec<Reg> = regs.into_iter().map(|reg| self.convert(reg, to)).collect();
                match ty {
                    Type::Array { len, .. } => {
                        Value::Plain(matrix(to, len as usize, regs.len() / len as usize), regs)
                    }
                    _ => Value::Plain(Type::vector(to, regs.len()), regs),
                }
            }
            Expression::Bitcast { expr, ty } => {
                let ((from, regs), to) = (self.plain(expr)?, self.ty(ty)?);
                Value::Plain(
                    to.clone(),
                    self.builder.reinterpret(&regs, from.scalar(), to.scalar()),
                )
            }
            Expression::ArrayLength(array) => {
                let place = self.place(array)?;
                Value::Plain(Type::Scalar(Scalar::U32), vec![self.array_length(&place)])
            }
            Expression::ImageSample { .. }
            | Expression::ImageLoad { .. }
            | Expression::ImageQuery { .. } => {
                return Err(Finding::unsupported(at, "textures").into());
            }
            _ => {
                return Err(
                    Finding::error(at, "This is not part of WGSL's compute shaders.").into()
                );
            }
        })
    }

    /// WGSL saturates at the largest integer that is also an `f32`.
    fn convert(&mut self, mut reg: Reg, to: Scalar) -> Reg {
        if self.builder.ty(reg).is_float() && to.is_integer() {
            let largest = self.builder.like(reg, f64::from((to.range().1 as f32).next_down()));
            let over = self.builder.binary(Op::Gt, reg, largest);
            reg = self.builder.select(over, largest, reg);
        }
        self.builder.convert(reg, to)
    }

    /// A member, element or component.
    fn part(&mut self, base: Handle<Expression>, index: Reg) -> Lowered<Value> {
        let known = self.builder.known(index).map(|index| index as usize);
        match (self.value(base)?, known) {
            (Value::Pointer(place), _) => Ok(Value::Pointer(self.part_of_place(&place, index))),
            (Value::Plain(Type::Struct(record), regs), Some(member)) => {
                let start: u64 =
                    record.fields[..member].iter().map(|field| field.ty.scalar_count()).sum();
                let ty = record.fields[member].ty.clone();
                Ok(Value::Plain(
                    ty.clone(),
                    regs[start as usize..][..ty.scalar_count() as usize].to_vec(),
                ))
            }
            (Value::Plain(ty, regs), Some(index))
                if let Some((element, len, _)) = ty.elements()
                    && index < len as usize =>
            {
                let count = element.scalar_count() as usize;
                Ok(Value::Plain(element, regs[index * count..][..count].to_vec()))
            }
            (Value::Plain(ty, regs), _) => {
                // Only memory can be indexed at run time.
                let named = self
                    .frame
                    .function
                    .and_then(|function| function.named_expressions.get(&base))
                    .map(String::as_str);
                let name = named
                    .or(self.unit.source.slice(self.builder.span).split('[').next())
                    .unwrap_or_default();
                let whole = self
                    .builder
                    .table(name, &ty, &regs)
                    .unwrap_or_else(|| self.builder.define("", &ty, &regs));
                name.clone_into(&mut self.builder.memories[whole.address.memory.index()].name);
                let place = self.part_of_place(&whole, index);
                Ok(Value::Plain(place.ty.clone(), self.builder.load(&place)))
            }
        }
    }

    fn part_of_place(&mut self, place: &Place, index: Reg) -> Place {
        if let Type::Struct(record) = &place.ty {
            let field = &record.fields[self.builder.known(index).unwrap_or(0) as usize];
            return Place {
                address: self.builder.displaced(&place.address, field.offset),
                ty: field.ty.clone(),
            };
        }
        let (ty, mut len, stride) = place.ty.elements().expect("naga checks what can be indexed");
        if len == 0 {
            let length = self.array_length(place);
            len = self.builder.known(length).unwrap_or(0) as u32;
        }
        Place { address: self.builder.indexed(&place.address, index, stride, len), ty }
    }

    fn binary(
        &mut self,
        operator: BinaryOperator,
        (left_ty, left): (Type, Vec<Reg>),
        (right_ty, right): (Type, Vec<Reg>),
    ) -> Value {
        use BinaryOperator as B;
        let op = match operator {
            B::Add => Op::Add,
            B::Subtract => Op::Sub,
            B::Multiply => Op::Mul,
            B::Divide => Op::Div,
            B::Modulo => Op::Rem,
            B::Equal => Op::Eq,
            B::NotEqual => Op::Ne,
            B::Less => Op::Lt,
            B::LessEqual => Op::Le,
            B::Greater => Op::Gt,
            B::GreaterEqual => Op::Ge,
            B::And | B::LogicalAnd => Op::And,
            B::InclusiveOr | B::LogicalOr => Op::Or,
            B::ExclusiveOr => Op::Xor,
            B::ShiftLeft => Op::Shl,
            B::ShiftRight => Op::Shr,
        };
        let scalar = left_ty.scalar();
        match (op, &left_ty, &right_ty) {
            (Op::Mul, Type::Vector(..), Type::Array { .. }) => {
                let regs = right
                    .chunks(left.len())
                    .map(|column| self.builder.dot(&left, column))
                    .collect();
                self.vector(scalar, regs)
            }
            (Op::Mul, &Type::Array { len: columns, .. }, Type::Vector(..) | Type::Array { .. }) => {
                let rows = left.len() / columns as usize;
                let row = |i: usize| left[i..].iter().step_by(rows).copied().collect::<Vec<_>>();
                let products = right
                    .chunks(columns as usize)
                    .flat_map(|column| (0..rows).map(move |i| (row(i), column)));
                let regs: Vec<Reg> =
                    products.map(|(row, column)| self.builder.dot(&row, column)).collect();
                let ty = if regs.len() == rows {
                    Type::vector(scalar, rows)
                } else {
                    matrix(scalar, regs.len() / rows, rows)
                };
                self.shaped(ty, regs)
            }
            (Op::Rem, ..) if scalar.is_float() => {
                let mut quotients = self.builder.zip(Op::Div, &left, &right);
                quotients
                    .iter_mut()
                    .for_each(|quotient| *quotient = self.builder.unary(Op::Trunc, *quotient));
                let multiples = self.builder.zip(Op::Mul, &right, &quotients);
                let regs = self.builder.zip(Op::Sub, &left, &multiples);
                self.vector(scalar, regs)
            }
            _ => {
                let regs = self.builder.zip(op, &left, &right);
                let wider = if left.len() >= right.len() { left_ty } else { right_ty };
                if op.is_comparison() {
                    self.vector(Scalar::Bool, regs)
                } else {
                    self.shaped(wider, regs)
                }
            }
        }
    }
}
