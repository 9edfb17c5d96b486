//! The operators on numbers, vectors and pointers, with each dialect's conversions and undefined cases.

use super::*;
use crate::types::{common, promoted};

impl Lowerer<'_> {
    /// The result of the learner's or the library's `operator`, if one takes these operands.
    pub(super) fn overloaded(&mut self, symbol: &str, operands: &[Value]) -> Found<Option<Value>> {
        if !operands
            .iter()
            .any(|operand| matches!(operand.ty.kind, Kind::Struct(_) | Kind::Vector(..)))
        {
            return Ok(None);
        }
        let name = format!("operator{symbol}");
        if let Kind::Struct(id) = operands[0].ty.kind
            && let Ok(chosen) = self.choose(
                &name,
                &self.methods(id, &name),
                &self.structs[id].env.clone(),
                &[],
                &operands[1..],
                true,
            )
        {
            return self.inline(chosen, Some(operands[0].clone()), operands[1..].into()).map(Some);
        }
        // A `friend` is written inside its struct, but is no member.
        let owners = operands.iter().filter_map(|operand| {
            if let Kind::Struct(id) = operand.ty.kind { Some(id) } else { None }
        });
        let mut groups: Vec<_> =
            owners.map(|id| (self.methods(id, &name), self.structs[id].env.clone())).collect();
        groups
            .iter_mut()
            .for_each(|(methods, _)| methods.retain(|method| method.parameters.len() == 2));
        groups.push((
            self.declarations(&name).filter_map(Declaration::function).cloned().collect(),
            Env::default(),
        ));
        let chosen = groups.iter().find_map(|(functions, env)| {
            self.choose(&name, functions, env, &[], operands, true).ok()
        });
        chosen.map(|chosen| self.inline(chosen, None, operands.into())).transpose()
    }

    pub(super) fn unary(&mut self, symbol: &str, operand: Value) -> Found<Value> {
        if let Some(result) = self.overloaded(symbol, std::slice::from_ref(&operand))? {
            return Ok(result);
        }
        let varies = operand.varies();
        match (symbol, operand.ty.numeric()) {
            ("*", _) => self.dereference(operand),
            ("&", _) if operand.place().is_some_and(|place| place.components.is_none()) => {
                self.address_of(operand)
            }
            ("&", _) => {
                self.want_place(&operand);
                self.error("Only a variable or an element has an address.")
            }
            ("!", Some((_, 2..))) => {
                let zero = self.number(Scalar::I32, 0);
                self.binary(Op::Eq, operand, zero)
            }
            ("!", _) => self.truth(operand).map(|holds| {
                Value::new(Scalar::Bool, vec![self.b.unary(Op::Not, holds)]).varying_if(varies)
            }),
            (_, Some((scalar, len)))
                if (symbol != "~" || !scalar.is_float())
                    && (len == 1 || !self.is(Language::Cuda)) =>
            {
                let scalar = if len > 1 { scalar } else { promoted(scalar, self.language) };
                let op = [Op::Copy, Op::Neg, Op::Not]["+-~".find(symbol).unwrap_or(0)];
                let ty = Type::vector(scalar, len);
                let registers = self
                    .cast(operand, &ty)?
                    .into_iter()
                    .map(|reg| if op == Op::Copy { reg } else { self.apply(op, scalar, [reg; 2]) })
                    .collect();
                Ok(Value::new(ty.plain(varies), registers))
            }
            _ => self.error(format!("`{symbol}` does not take `{}`.", self.name_of(&operand.ty))),
        }
    }

    pub(super) fn binary(&mut self, op: Op, left: Value, right: Value) -> Found<Value> {
        let symbol = op.symbol().unwrap_or_default();
        if let Some(result) = self.overloaded(symbol, &[left.clone(), right.clone()])? {
            return Ok(result);
        }
        let (left, right) = (self.loaded(left)?, self.loaded(right)?);
        let varies = left.varies() || right.varies();
        if left.ty.is_pointer() || right.ty.is_pointer() {
            return Ok(self.pointer_binary(op, left, right)?.varying_if(varies));
        }
        let is_shift = matches!(op, Op::Shl | Op::Shr);
        let needs_integers = is_shift || matches!(op, Op::Rem | Op::And | Op::Or | Op::Xor);
        let shape = self.operand_shape(&left.ty, &right.ty, is_shift).filter(|_| {
            !needs_integers
                || [&left, &right]
                    .iter()
                    .all(|it| it.ty.numeric().is_some_and(|(scalar, _)| !scalar.is_float()))
        });
        let Some((scalar, len)) = shape.filter(|&(scalar, _)| {
            scalar != Scalar::Bool || matches!(op, Op::And | Op::Or | Op::Xor | Op::Eq | Op::Ne)
        }) else {
            let message = format!(
                "`{symbol}` does not take `{}` and `{}`.",
                self.name_of(&left.ty),
                self.name_of(&right.ty)
            );
            return match self.language {
                Language::Cuda if left.ty.is_vector() || right.ty.is_vector() => self.error_with(
                    message,
                    "CUDA's vector types have no operators. Work on each component, or define the operator yourself.",
                ),
                Language::Opencl if left.ty.is_vector() && right.ty.is_vector() => {
                    self.error_with(message, "Vectors never convert by themselves. Use `convert_float4` and its kin.")
                }
                _ => self.error(message),
            };
        };
        let (a, b) = (
            self.cast(left, &Type::vector(scalar, len))?,
            if is_shift {
                self.read(&right)?
            } else {
                self.cast(right, &Type::vector(scalar, len))?
            },
        );
        let registers: Vec<Reg> =
            (0..len).map(|index| self.apply(op, scalar, [a[index], b[index % b.len()]])).collect();
        let result = if op.is_comparison() {
            self.truths(scalar, registers)
        } else {
            Value::new(Type::vector(scalar, len), registers)
        };
        Ok(result.varying_if(varies))
    }

    /// The scalar and the length that a binary operator works in.
    pub(super) fn operand_shape(
        &self,
        left: &Type,
        right: &Type,
        is_shift: bool,
    ) -> Option<(Scalar, usize)> {
        let ((a, a_len), (b, b_len)) = (left.numeric()?, right.numeric()?);
        let scalar = match (left.is_vector(), right.is_vector()) {
            (false, false) if is_shift => promoted(a, self.language),
            (false, false) => common(a, b, self.language),
            _ if self.is(Language::Cuda) || (a_len != b_len && a_len.min(b_len) > 1) => {
                return None;
            }
            (true, _) if is_shift => a,
            _ if self.is(Language::Ispc) => common(a, b, self.language),
            (true, true) => Some(a).filter(|_| a == b)?,
            (true, false) => Some(a).filter(|_| a.is_float() || !b.is_float())?,
            (false, true) => Some(b).filter(|_| b.is_float() || !a.is_float())?,
        };
        Some((scalar, a_len.max(b_len)))
    }

    /// Comparisons of `compared`s as the dialect gives them: in an OpenCL vector, true is all ones.
    pub(super) fn truths(&mut self, compared: Scalar, registers: Vec<Reg>) -> Value {
        if registers.len() == 1 || !self.is(Language::Opencl) {
            return Value::new(Type::vector(Scalar::Bool, registers.len()), registers);
        }
        let scalar = Scalar::integer(compared.size(), true);
        let [ones, zero] = [u64::MAX, 0].map(|bits| self.b.constant(scalar, bits));
        Value::new(
            Type::vector(scalar, registers.len()),
            registers.into_iter().map(|holds| self.b.select(holds, ones, zero)).collect(),
        )
    }

    fn apply(&mut self, op: Op, scalar: Scalar, [a, mut b]: [Reg; 2]) -> Reg {
        match op {
            Op::Div | Op::Rem if !scalar.is_float() && !self.frame.is_library => {
                let is_nonzero = self.b.with(Op::Ne, b, 0);
                self.b.require(is_nonzero, "divides by zero");
            }
            Op::Shl | Op::Shr => {
                b = self.b.convert(b, Scalar::U32);
                if self.is(Language::Opencl) && scalar.size() < 4 {
                    b = self.b.with(Op::And, b, scalar.bits() - 1);
                } else if !self.is(Language::Opencl) && !self.frame.is_library {
                    let fits = self.b.with(Op::Lt, b, scalar.bits());
                    self.b.require(
                        fits,
                        &format!(
                            "shifts a {0}-bit value by a count outside 0 to {1}",
                            scalar.bits(),
                            scalar.bits() - 1
                        ),
                    );
                }
            }
            _ => {}
        }
        let result = if op.arity() == 1 { self.b.unary(op, a) } else { self.b.binary(op, a, b) };
        if op.is_comparison() { result } else { self.b.convert(result, scalar) }
    }

    fn pointer_binary(&mut self, op: Op, left: Value, right: Value) -> Found<Value> {
        let (pointer, other) = if left.ty.is_pointer() { (&left, &right) } else { (&right, &left) };
        let (ty, element) = (pointer.ty.clone(), pointer.ty.element().unwrap_or(Kind::Void.into()));
        match op {
            Op::Add | Op::Sub
                if !other.ty.is_pointer() && (op == Op::Add || left.ty.is_pointer()) =>
            {
                let (count, registers) = (
                    self.integer(other.clone(), "What is added to a pointer")?,
                    self.read(pointer)?,
                );
                let (count, stride) =
                    (self.b.convert(count, Scalar::U32), self.size_of(&element)? as u32);
                let bytes = self.b.with(Op::Mul, count, stride);
                Ok(Value::new(ty, vec![self.b.binary(op, registers[0], bytes), registers[1]]))
            }
            _ if op.is_comparison() || (op == Op::Sub && other.ty.is_pointer()) => {
                let (a, b) =
                    (self.cast(left, &ty.plain(true))?, self.cast(right, &ty.plain(true))?);
                let [x, y] = [a[0], b[0]].map(|offset| self.b.convert(offset, Scalar::I32));
                let mut result = self.b.binary(op, x, y);
                if op == Op::Sub {
                    let scalar = if self.is(Language::Ispc) { Scalar::I32 } else { Scalar::I64 };
                    result = self.b.with(Op::Div, result, self.size_of(&element)? as u32);
                    return Ok(Value::new(scalar, vec![self.b.convert(result, scalar)]));
                } else if matches!(op, Op::Eq | Op::Ne) {
                    let memories = self.b.binary(op, a[1], b[1]);
                    result = self.b.binary(
                        if op == Op::Eq { Op::And } else { Op::Or },
                        result,
                        memories,
                    );
                }
                Ok(Value::new(Scalar::Bool, vec![result]))
            }
            _ => self.error_with(
                format!("`{}` does not take a pointer.", op.symbol().unwrap_or_default()),
                "For the value that it points to, write `*p` or `p[i]`.",
            ),
        }
    }
}
