//! The operators on numbers, vectors and pointers, with each dialect's conversions.

use super::convert::Operand;
use super::overload::Use;
use super::{Analyser, Checked};
use crate::ast::Unary;
use crate::tree::{Expr, ExprKind, Intrinsic, VectorFunction};
use crate::types::{Kind, Type, common, promoted};
use base::language::Language;
use ir::{Op, Scalar};

impl Analyser {
    /// The call of the learner's or the library's `operator` that takes these operands, or else the
    /// operands back.
    pub(super) fn overloaded<const N: usize>(
        &mut self,
        symbol: &str,
        operands: [Expr; N],
    ) -> Checked<Result<Expr, [Expr; N]>> {
        let is_class =
            |operand: &Expr| matches!(operand.ty.kind, Kind::Struct(_) | Kind::Vector(..));
        if !operands.iter().any(is_class) {
            return Ok(Err(operands));
        }
        let name = format!("operator{symbol}");
        let summaries = Operand::all(&operands);
        if let Some(id) = operands[0].ty.struct_id() {
            let is_object_const = operands[0].ty.qualifiers.is_const;
            let call = Use { is_object_const, ..Use::new(&name, Some(id), &summaries[1..]) };
            if let Ok(chosen) = self.choose(call, &self.methods(id, &name)) {
                let mut operands = operands.into_iter();
                let object = operands.next();
                return self.invoke(chosen, object, operands.collect()).map(Ok);
            }
        }
        // A `friend` is written inside its struct, but is no member.
        let owners = summaries.iter().filter_map(|operand| operand.ty.struct_id());
        for owner in owners.map(Some).chain([None]) {
            let mut functions = match owner {
                Some(id) => self.methods(id, &name),
                None => self.functions_named(&name),
            };
            functions.retain(|function| owner.is_none() || function.parameters.len() == 2);
            if let Ok(chosen) = self.choose(Use::new(&name, owner, &summaries), &functions) {
                return self.invoke(chosen, None, operands.into()).map(Ok);
            }
        }
        Ok(Err(operands))
    }

    pub(super) fn unary(&mut self, unary: Unary, operand: Expr) -> Checked<Expr> {
        let operand = match self.overloaded(unary.symbol(), [operand])? {
            Ok(call) => return Ok(call),
            Err([operand]) => operand,
        };
        let is_swizzle = matches!(
            &operand.core().kind,
            ExprKind::Swizzle { components, .. } if components.len() > 1
        );
        let operand = match (unary, operand.ty.numeric()) {
            (Unary::Dereference, _) => return self.dereference(operand),
            (Unary::AddressOf, _) if operand.is_place() && !is_swizzle => {
                return Ok(self.address_of(operand));
            }
            (Unary::AddressOf, _) => {
                return self.error("Only a variable or an element has an address.");
            }
            (Unary::Not, Some((_, 2..))) => {
                return self.binary(Op::Eq, operand, Expr::number(Scalar::I32, 0));
            }
            (Unary::Not, _) => self.truth(operand)?,
            (Unary::Minus | Unary::Complement, Some((Scalar::Bool, _)))
                if self.is(Language::Ispc) =>
            {
                let ty = self.name_of(&operand.ty);
                let message = format!("`{}` does not take `{ty}`.", unary.symbol());
                return self.error_with(message, "Convert it with `(int)`, or negate it with `!`.");
            }
            (_, Some((scalar, len)))
                if (unary != Unary::Complement || !scalar.is_float())
                    && (len == 1 || !self.is(Language::Cuda)) =>
            {
                let scalar = if len > 1 { scalar } else { promoted(scalar, self.language) };
                self.cast(operand, &Type::vector(scalar, len))?
            }
            _ => {
                let ty = self.name_of(&operand.ty);
                return self.error(format!("`{}` does not take `{ty}`.", unary.symbol()));
            }
        };
        let ty = operand.ty.clone();
        Ok(match unary {
            Unary::Plus => operand,
            _ => Expr::value(ExprKind::Unary(unary, operand.into()), ty),
        })
    }

    pub(super) fn binary(&mut self, op: Op, left: Expr, right: Expr) -> Checked<Expr> {
        let [left, right] = match self.overloaded(op.symbol().unwrap_or_default(), [left, right])? {
            Ok(call) => return Ok(call),
            Err(operands) => operands,
        };
        let left = self.loaded(left)?;
        let right = self.loaded(right)?;
        let varies = left.varies() || right.varies();
        if left.ty.is_pointer() || right.ty.is_pointer() {
            return Ok(self.pointer_binary(op, left, right)?.varying_if(varies));
        }
        let Some((scalar, len)) = self.shape_for(op, &left.ty, &right.ty) else {
            return self.refuse_operands(op, &left.ty, &right.ty);
        };
        let ty = Type::vector(scalar, len);
        let left = self.cast(left, &ty)?.into();
        let right = if is_shift(op) { right } else { self.cast(right, &ty)? }.into();
        let kind = ExprKind::Binary { op, left, right };
        let result = if op.is_comparison() {
            self.truths(scalar, Expr::value(kind, Type::vector(Scalar::Bool, len)))
        } else {
            Expr::value(kind, ty)
        };
        Ok(result.varying_if(varies))
    }

    /// The scalar and the length that `op` works in, if it takes these types.
    fn shape_for(&self, op: Op, left: &Type, right: &Type) -> Option<(Scalar, usize)> {
        let is_bitwise = matches!(op, Op::And | Op::Or | Op::Xor);
        let needs_integers = is_shift(op) || is_bitwise || op == Op::Rem;
        let has_float = left.numeric()?.0.is_float() || right.numeric()?.0.is_float();
        let (scalar, len) = self.common_shape(left, right, is_shift(op))?;
        let takes_truths = is_bitwise || matches!(op, Op::Eq | Op::Ne);
        let fits = !(needs_integers && has_float) && (scalar != Scalar::Bool || takes_truths);
        fits.then_some((scalar, len))
    }

    pub(super) fn common_shape(
        &self,
        left: &Type,
        right: &Type,
        is_shift: bool,
    ) -> Option<(Scalar, usize)> {
        let (first, first_len) = left.numeric()?;
        let (second, second_len) = right.numeric()?;
        let lengths_differ = first_len != second_len && first_len.min(second_len) > 1;
        let scalar = match (left.is_vector(), right.is_vector()) {
            (false, false) if is_shift => promoted(first, self.language),
            (false, false) => common(first, second, self.language),
            _ if self.is(Language::Cuda) || lengths_differ => return None,
            (true, _) if is_shift => first,
            _ if self.is(Language::Ispc) => common(first, second, self.language),
            (true, true) if first == second => first,
            // A number takes the type of the vector's components, unless that drops its fraction.
            (true, false) if first.is_float() || !second.is_float() => first,
            (false, true) if second.is_float() || !first.is_float() => second,
            _ => return None,
        };
        Some((scalar, first_len.max(second_len)))
    }

    fn refuse_operands<T>(&self, op: Op, left: &Type, right: &Type) -> Checked<T> {
        let message = format!(
            "`{}` does not take `{}` and `{}`.",
            op.symbol().unwrap_or_default(),
            self.name_of(left),
            self.name_of(right)
        );
        match self.language {
            Language::Cuda if left.is_vector() || right.is_vector() => self.error_with(
                message,
                "CUDA's vector types have no operators. Work on each component, or define the \
                 operator yourself.",
            ),
            Language::Opencl if left.is_vector() && right.is_vector() => self.error_with(
                message,
                "Vectors never convert by themselves. Use `convert_float4` and its kin.",
            ),
            _ => self.error(message),
        }
    }

    /// Comparisons of `compared`s as the dialect gives them: in an OpenCL vector, true is all ones.
    pub(super) fn truths(&self, compared: Scalar, truths: Expr) -> Expr {
        match truths.ty.kind {
            Kind::Vector(_, len) if self.is(Language::Opencl) => Expr::value(
                ExprKind::Intrinsic(Intrinsic::Vector(VectorFunction::AllOnes), vec![truths]),
                Kind::Vector(Scalar::integer(compared.size(), true), len),
            ),
            _ => truths,
        }
    }

    fn pointer_binary(&mut self, op: Op, left: Expr, right: Expr) -> Checked<Expr> {
        let are_both = left.ty.is_pointer() && right.ty.is_pointer();
        let ty = if left.ty.is_pointer() { left.ty.clone() } else { right.ty.clone() };
        let element = ty.element().unwrap_or(Kind::Void.into());
        if !are_both && (op == Op::Add || (op == Op::Sub && left.ty.is_pointer())) {
            let (pointer, count) = if left.ty.is_pointer() { (left, right) } else { (right, left) };
            let count = self.integer(count, "What is added to a pointer")?;
            self.size_of(&element)?;
            let kind = ExprKind::Step { op, pointer: pointer.into(), count: count.into() };
            return Ok(Expr::value(kind, ty));
        }
        let result = match op {
            _ if op.is_comparison() => Scalar::Bool,
            Op::Sub if are_both => {
                self.size_of(&element)?;
                if self.is(Language::Ispc) { Scalar::I32 } else { Scalar::I64 }
            }
            _ => {
                return self.error_with(
                    format!("`{}` does not take a pointer.", op.symbol().unwrap_or_default()),
                    "For the value that it points to, write `*p` or `p[i]`.",
                );
            }
        };
        let left = self.cast(left, &ty.plain(true))?.into();
        let right = self.cast(right, &ty.plain(true))?.into();
        Ok(Expr::value(ExprKind::Pointers { op, left, right }, result))
    }
}

fn is_shift(op: Op) -> bool {
    matches!(op, Op::Shl | Op::Shr)
}
