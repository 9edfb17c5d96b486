//! Expressions.

use super::convert::{Operand, load};
use super::{Analyser, Checked, Problem};
use crate::ast::{self, AddressSpace, Name, Qualifiers, TypeName};
use crate::tree::{Expr, ExprKind, Shown, Storage};
use crate::types::{Kind, Type, common};
use base::language::Language;
use ir::{Op, Scalar};
use rustc_hash::FxHashSet;

impl Analyser {
    pub(super) fn expressions(&mut self, written: &[ast::Expr]) -> Checked<Vec<Expr>> {
        written.iter().map(|expr| self.expression(expr)).collect()
    }

    pub(super) fn expression_as(&mut self, written: &ast::Expr, ty: &Type) -> Checked<Expr> {
        let value = self.expression(written)?;
        self.at(written.span, |this| this.convert(value, ty))
    }

    /// Checks `written`, and gives the result its span and its part in the stepper's sentence.
    pub(super) fn expression(&mut self, written: &ast::Expr) -> Checked<Expr> {
        let mut expr = self.at(written.span, |this| this.expression_kind(&written.kind))?;
        if matches!(expr.kind, ExprKind::Braces(_)) {
            return Ok(expr);
        }
        if !expr.span.is_empty() {
            let ty = expr.ty.clone();
            expr = expr.seen_as(ty);
        }
        expr.span = written.span;
        expr.shown = match &written.kind {
            _ if expr.shown == Shown::AsCall => Shown::AsCall,
            ast::ExprKind::Call { .. } | ast::ExprKind::Member { .. } => Shown::AsCall,
            ast::ExprKind::Name { .. } if expr.ty.scalar().is_some() => Shown::AsCall,
            ast::ExprKind::Name { .. }
            | ast::ExprKind::Assign { .. }
            | ast::ExprKind::Increment { .. } => Shown::Never,
            _ => Shown::AsOperation,
        };
        Ok(expr)
    }

    fn expression_kind(&mut self, kind: &ast::ExprKind) -> Checked<Expr> {
        use ast::ExprKind as Written;
        match kind {
            Written::Literal(scalar, bits) => Ok(Expr::number(*scalar, *bits)),
            Written::Text(text) => self.text(text),
            Written::Name { name, .. } => self.named(name),
            Written::Scoped { owner, name } => {
                let symbol = self.static_member(owner, name)?;
                self.value_of(name, symbol)
            }
            Written::Member { object, name, .. } => {
                let object = self.expression(object)?;
                self.member(object, name)
            }
            Written::Index { base, index } => {
                let base = self.expression(base)?;
                let index = self.expression(index)?;
                self.index(base, index)
            }
            Written::Call { callee, arguments } => self.call(callee, arguments),
            Written::Construct { ty, arguments } => {
                let ty = self.resolve(ty)?;
                let arguments = self.expressions(arguments)?;
                self.construct(&ty, arguments)
            }
            Written::Cast { ty, operand } => self.explicit_cast(ty, operand),
            Written::Braces(items) => self.braces(items),
            Written::Unary(unary, operand) => {
                let operand = self.expression(operand)?;
                self.unary(*unary, operand)
            }
            Written::Increment { op, target, is_prefix } => self.increment(*op, target, *is_prefix),
            Written::Binary { op, left, right } => {
                if *op == Op::Shl {
                    self.refuse_shifted_kernel(left)?;
                }
                let left = self.expression(left)?;
                let right = self.expression(right)?;
                self.binary(*op, left, right)
            }
            Written::Logical { op, left, right } => self.logical(*op, left, right),
            Written::Assign { op, target, value } => self.assignment(*op, target, value),
            Written::Conditional { condition, then, otherwise } => {
                self.conditional(condition, then, otherwise)
            }
            Written::Comma { first, second } => {
                let first = self.discarded(first)?;
                let second = self.discarded(second)?;
                let ty = second.ty.clone();
                let category = second.category;
                Ok(Expr { category, ..Expr::value(ExprKind::Sequence(vec![first, second]), ty) })
            }
            Written::SizeOf(ty) => self.size_of_written(ty),
            Written::AlignOf(ty) => {
                let ty = self.resolve(ty)?;
                Ok(Expr::number(Scalar::U64, self.types().alignment(&ty).into()))
            }
            Written::Lambda(lambda) => self.closure(lambda),
            Written::Launch { kernel, configuration, arguments } => match &kernel.kind {
                Written::Name { name: task, .. } if self.is(Language::Ispc) => {
                    self.launch_tasks(task, configuration, arguments)
                }
                _ if self.is(Language::Cuda) => {
                    self.launch_kernel(kernel, configuration, arguments)
                }
                _ => self.error("Only CUDA launches a kernel with `<<<…>>>`."),
            },
        }
    }

    /// An expression that nothing gives a type to, so that it cannot be braces.
    pub(super) fn discarded(&mut self, written: &ast::Expr) -> Checked<Expr> {
        let expr = self.expression(written)?;
        if matches!(expr.kind, ExprKind::Braces(_)) { self.loaded(expr) } else { Ok(expr) }
    }

    pub(super) fn text(&self, text: &Name) -> Checked<Expr> {
        let qualifiers =
            Qualifiers { is_const: true, space: AddressSpace::Constant, ..self.uniform() };
        let ty =
            self.array_of(Type::from(Scalar::I8).qualified(qualifiers), text.len() as u32 + 1)?;
        Ok(Expr::place(ExprKind::Text(text.clone()), ty, false))
    }

    fn size_of_written(&mut self, written: &TypeName) -> Checked<Expr> {
        let ty = match written {
            TypeName::Of(_) => self.resolve(written)?,
            _ => self.resolve_declared(written)?,
        };
        let copies = if ty.varies() && !self.is_in_library { self.syntax.width } else { 1 };
        let scalar = if self.is(Language::Ispc) { Scalar::U32 } else { Scalar::U64 };
        Ok(Expr::number(scalar, u64::from(self.size_of(&ty)?) * u64::from(copies)))
    }

    fn explicit_cast(&mut self, written: &TypeName, operand: &ast::Expr) -> Checked<Expr> {
        let ty = self.resolve(written)?;
        let value = self.expression(operand)?;
        if written.is_reference() {
            let value = if value.is_place() { value } else { self.loaded(value)? };
            let is_scattered = value.is_scattered();
            return Ok(Expr::place(ExprKind::Same(value.into()), ty, is_scattered));
        }
        let ty = self.sized_for(ty, &value)?;
        self.cast(value, &ty)
    }

    pub(super) fn dereference(&mut self, pointer: Expr) -> Checked<Expr> {
        let pointer = self.loaded(pointer)?;
        let Some(ty) = pointer.ty.element() else {
            let ty = self.name_of(&pointer.ty);
            return self.error(format!("This is `{ty}`, not a pointer or an array."));
        };
        let is_scattered = pointer.varies();
        Ok(Expr::place(ExprKind::Dereference(pointer.into()), ty, is_scattered))
    }

    pub(super) fn index(&mut self, base: Expr, index: Expr) -> Checked<Expr> {
        let [base, index] = match self.overloaded("[]", [base, index])? {
            Ok(call) => return Ok(call),
            Err(operands) => operands,
        };
        let index = self.integer(index, "An index")?;
        let (ty, len, first) = match base.ty.kind.clone() {
            Kind::Vector(scalar, len) if !self.is(Language::Cuda) => {
                self.advise_on_vector_index();
                (Type::from(scalar).qualified(base.ty.qualifiers), len, base)
            }
            Kind::Array(element, len) => {
                (Type::clone(&element).qualified(base.ty.qualifiers), len, base)
            }
            _ => {
                let first = self.dereference(base)?;
                (first.ty.clone(), 0, first)
            }
        };
        self.size_of(&ty)?;
        let is_scattered = first.is_scattered() || index.varies();
        let kind = ExprKind::Index { first: first.into(), index: index.into(), len };
        Ok(Expr::place(kind, ty, is_scattered))
    }

    fn check_assignable(&self, target: &Expr) -> Checked<()> {
        // The target of a `vstore` is not written out.
        let span = if target.span.is_empty() { self.span } else { target.span };
        let name = self.syntax.source.quote(span);
        let Qualifiers { is_const, space, .. } = target.ty.qualifiers;
        if !target.is_place() {
            self.error("Only a variable or an element can be assigned to.")
        } else if target.ty.is_array() {
            self.error("An array cannot be assigned whole. Copy its elements in a loop.")
        } else if is_const || space == AddressSpace::Constant {
            self.error(format!("`{name}` is read-only: it is `const`, or in constant memory."))
        } else if let ExprKind::Swizzle { components, .. } = &target.core().kind
            && components.iter().collect::<FxHashSet<_>>().len() < components.len()
        {
            self.error(format!("`{name}` names one component twice, so it cannot be assigned to."))
        } else {
            Ok(())
        }
    }

    pub(super) fn assign(&mut self, target: Expr, value: Expr) -> Checked<Expr> {
        self.check_assignable(&target)?;
        self.store(target, value)
    }

    /// Assigns without asking whether that is allowed, as an initialiser does.
    pub(super) fn store(&mut self, target: Expr, value: Expr) -> Checked<Expr> {
        let ty = target.ty.plain(target.varies());
        let value = self.convert(value, &ty.clone().qualified(self.uniform()))?;
        let mut assignment = match ty.struct_id() {
            Some(_) => {
                Expr::place(ExprKind::Sequence(vec![]), target.ty.clone(), target.is_scattered())
            }
            None => Expr::value(ExprKind::Sequence(vec![]), ty),
        };
        assignment.kind = ExprKind::Assign { target: target.into(), value: value.into() };
        Ok(assignment)
    }

    /// Works out `value` once, and gives `body` a name for it: for a place, the same place.
    pub(super) fn with_name(
        &mut self,
        value: Expr,
        body: impl FnOnce(&mut Self, Expr) -> Checked<Expr>,
    ) -> Checked<Expr> {
        let storage = if value.is_place() { Storage::Reference } else { Storage::Value };
        let (local, name) = self.hidden_local(value.ty.clone(), storage);
        let body = load(body(self, Expr { category: value.category, ..name })?);
        let ty = body.ty.clone();
        Ok(Expr::value(ExprKind::Let { local, value: value.into(), body: body.into() }, ty))
    }

    fn assignment(
        &mut self,
        op: Option<Op>,
        target: &ast::Expr,
        value: &ast::Expr,
    ) -> Checked<Expr> {
        let value = self.expression(value)?;
        let target = self.expression(target)?;
        let symbol = format!("{}=", op.and_then(Op::symbol).unwrap_or_default());
        let [target, value] = match self.overloaded(&symbol, [target, value])? {
            Ok(call) => return Ok(call),
            Err(operands) => operands,
        };
        let Some(op) = op else { return self.assign(target, value) };
        self.check_assignable(&target)?;
        self.with_name(self.loaded(value)?, |this, value| {
            this.with_name(target, |this, target| {
                let result = this.binary(op, target.clone(), value)?;
                this.store(target, result)
            })
        })
    }

    fn increment(&mut self, op: Op, target: &ast::Expr, is_prefix: bool) -> Checked<Expr> {
        let target = self.expression(target)?;
        let one = Expr::number(Scalar::I32, 1);
        let symbol = if op == Op::Add { "++" } else { "--" };
        // The postfix operator function takes an `int` that means nothing.
        let plain = match is_prefix {
            true => self.overloaded(symbol, [target])?.map_err(|[target]| target),
            false => self.overloaded(symbol, [target, one.clone()])?.map_err(|[target, _]| target),
        };
        let target = match plain {
            Ok(call) => return Ok(call),
            Err(target) => target,
        };
        self.check_assignable(&target)?;
        self.with_name(target, |this, target| {
            this.with_name(load(target.clone()), |this, old| {
                let new = this.binary(op, old.clone(), one)?;
                let assignment = this.store(target, new)?;
                let ty = old.ty.clone();
                Ok(match is_prefix {
                    true => assignment,
                    false => Expr::value(ExprKind::Sequence(vec![assignment, old]), ty),
                })
            })
        })
    }

    fn logical(&mut self, op: Op, left: &ast::Expr, right: &ast::Expr) -> Checked<Expr> {
        let left = self.expression(left)?;
        if left.ty.is_vector() {
            let right = self.expression(right)?;
            return self.vector_logical(op, left, right);
        }
        let left = self.truth(left)?;
        if self.decided_in_library(&left) == Some(op == Op::Or) {
            return Ok(left);
        }
        let right = self.expression(right)?;
        let right = self.truth(right)?;
        let varies = left.varies() || right.varies();
        let kind = ExprKind::Logical { op, left: left.into(), right: right.into() };
        Ok(Expr::value(kind, Scalar::Bool).varying_if(varies))
    }

    fn conditional(
        &mut self,
        condition: &ast::Expr,
        then: &ast::Expr,
        otherwise: &ast::Expr,
    ) -> Checked<Expr> {
        let condition = self.expression(condition)?;
        if condition.ty.is_vector() {
            let then = self.expression(then)?;
            let otherwise = self.expression(otherwise)?;
            return self.select(otherwise, then, condition);
        }
        let condition = self.truth(condition)?;
        if let Some(holds) = self.decided_in_library(&condition) {
            return self.expression(if holds { then } else { otherwise });
        }
        let then = self.expression(then)?;
        let otherwise = self.expression(otherwise)?;
        let is_place = self.language.is_cpp()
            && then.is_place()
            && otherwise.is_place()
            && then.ty.is_like(&otherwise.ty)
            && !then.ty.is_array();
        if is_place {
            let mut ty = then.ty.clone();
            ty.qualifiers.is_const |= otherwise.ty.qualifiers.is_const;
            return Ok(Expr::place(choice(condition, then, otherwise), ty, false));
        }
        let then = self.loaded(then)?;
        let otherwise = self.loaded(otherwise)?;
        let ty = match (then.ty.scalar(), otherwise.ty.scalar()) {
            (Some(first), Some(second)) if first != second => {
                common(first, second, self.language).into()
            }
            _ if self.fits_better(&otherwise, &then) => then.ty.clone(),
            _ => otherwise.ty.clone(),
        };
        let ty = ty.plain(condition.varies() || then.varies() || otherwise.varies());
        let mut converted = |arm: Expr| -> Result<Expr, Problem> {
            if ty.is_void() { self.cast(arm, &ty) } else { self.convert(arm, &ty) }
        };
        let kind = choice(condition, converted(then)?, converted(otherwise)?);
        Ok(Expr::value(kind, ty))
    }

    /// Whether `value` should take the type of the `other` arm. A null pointer never gives its own.
    fn fits_better(&mut self, value: &Expr, other: &Expr) -> bool {
        let there = self.distance(&Operand::of(value), &other.ty, true);
        let back = self.distance(&Operand::of(other), &value.ty, true);
        there.is_some_and(|there| back.is_none_or(|back| there <= back))
    }
}

fn choice(condition: Expr, then: Expr, otherwise: Expr) -> ExprKind {
    ExprKind::Conditional {
        condition: condition.into(),
        then: then.into(),
        otherwise: otherwise.into(),
    }
}
