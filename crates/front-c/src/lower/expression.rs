//! Expressions.

use super::*;

impl Lowerer<'_> {
    pub(super) fn expressions(&mut self, exprs: &[Expr]) -> Found<Vec<Value>> {
        exprs.iter().map(|expr| self.expression(expr)).collect()
    }

    pub(super) fn expression(&mut self, expr: &Expr) -> Found<Value> {
        self.at(expr.span, |this| {
            let mut value = this.evaluate(&expr.kind)?;
            match (&mut value.at, &expr.kind) {
                (At::Place(place), _) => place.span = this.b.span,
                (_, ExprKind::Call(..) | ExprKind::Member(..)) => this.note(&value, true),
                (_, ExprKind::Name(..)) if value.ty.scalar().is_some() => this.note(&value, true),
                (_, ExprKind::Name(..) | ExprKind::Assign(..) | ExprKind::Increment { .. }) => {}
                _ => this.note(&value, false),
            }
            Ok(value)
        })
    }

    fn evaluate(&mut self, kind: &ExprKind) -> Found<Value> {
        match kind {
            ExprKind::Literal(scalar, bits) => Ok(self.number(*scalar, *bits)),
            ExprKind::Text(text) => {
                let character = Type::from(Scalar::I8).qualified(Qualifiers {
                    is_const: true,
                    space: AddressSpace::Constant,
                    ..self.uniform()
                });
                Ok(Value {
                    ty: self.array_of(character, text.len() as u32 + 1)?,
                    at: At::Text(text.clone()),
                })
            }
            ExprKind::Name(name, _) => self.named(name),
            ExprKind::Scoped(owner, name) => {
                self.static_member(owner, name).and_then(|symbol| self.value_of(name, symbol))
            }
            ExprKind::Member(object, name, _) => {
                self.expression(object).and_then(|object| self.member(object, name))
            }
            ExprKind::Index(base, index) => {
                let operands = [self.expression(base)?, self.expression(index)?];
                self.overloaded("[]", &operands)?
                    .map_or_else(|| self.index(operands[0].clone(), operands[1].clone()), Ok)
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments),
            ExprKind::Construct(ty, arguments) => {
                let (ty, arguments) = (self.resolve(ty)?, self.expressions(arguments)?);
                self.construct(&ty, arguments)
            }
            ExprKind::Cast(ty, operand) => self.explicit_cast(ty, operand),
            ExprKind::List(items) => self.list(items),
            ExprKind::Unary(symbol, operand) => {
                self.expression(operand).and_then(|operand| self.unary(symbol, operand))
            }
            ExprKind::Increment { op, target, is_prefix } => {
                self.increment(*op, target, *is_prefix)
            }
            ExprKind::Binary(op, left, right) => {
                let left = self.expression(left).and_then(|left| self.operand(left))?;
                let right = self.expression(right)?;
                self.binary(*op, left, right)
            }
            ExprKind::Logical(op, left, right) => self.logical(*op, left, right),
            ExprKind::Assign(op, target, value) => self.assignment(*op, target, value),
            ExprKind::Conditional(parts) => self.conditional(parts),
            ExprKind::Comma(first, second) => {
                self.expression(first).and_then(|_| self.expression(second))
            }
            ExprKind::SizeOf(ty) => {
                let ty = if matches!(ty, TypeName::Of(_)) {
                    self.resolve(ty)
                } else {
                    self.resolve_declared(ty)
                }?;
                let copies =
                    if ty.varies() && !self.frame.is_library { self.unit.width } else { 1 };
                Ok(self.number(
                    if self.is(Language::Ispc) { Scalar::U32 } else { Scalar::U64 },
                    self.size_of(&ty)? * u64::from(copies),
                ))
            }
            ExprKind::AlignOf(ty) => {
                self.resolve(ty).map(|ty| self.number(Scalar::U64, self.alignment(&ty).into()))
            }
            ExprKind::Lambda(lambda) => self.closure(lambda),
            ExprKind::Launch { kernel, configuration, arguments } if self.is(Language::Ispc) => {
                self.launch_tasks(kernel, configuration, arguments)
            }
            ExprKind::Launch { .. } => {
                self.unsupported("dynamic parallelism (a launch from inside a kernel)")
            }
        }
    }

    /// The library gives a built-in variable such as `threadIdx` as the function `__value_threadIdx`.
    fn named(&mut self, name: &Name) -> Found<Value> {
        let built_in = format!("__value_{name}");
        match self.lookup(name)? {
            Some(symbol) => self.value_of(name, symbol),
            None if self.declarations(&built_in).next().is_some() => {
                self.call_function(&built_in, &[], vec![])
            }
            None if self.unit.library.globals.by_name.contains_key(name) => {
                self.error(format!("`{name}` is a function. Call it, as in `{name}()`."))
            }
            None if self.declarations(name).any(|it| it.function().is_some()) => {
                self.unsupported(format!("function pointers (`{name}` is used without calling it)"))
            }
            None => self.unknown(name),
        }
    }

    /// Read now if it is a number, so that what is evaluated next cannot change it.
    fn operand(&mut self, value: Value) -> Found<Value> {
        if matches!(value.ty.kind, Kind::Scalar(_) | Kind::Pointer(_)) {
            self.loaded(value)
        } else {
            Ok(value)
        }
    }

    fn explicit_cast(&mut self, written: &TypeName, operand: &Expr) -> Found<Value> {
        let (ty, value) = (self.resolve(written)?, self.expression(operand)?);
        if written.referent().1 {
            return Ok(Value { ty, at: At::Place(self.in_memory(value)?) });
        }
        let (ty, varies) = (self.sized_for(ty, &value)?, value.varies());
        Ok(Value::new(ty.plain(varies || ty.varies()), self.cast(value, &ty)?))
    }

    fn assignment(&mut self, op: Option<Op>, target: &Expr, value: &Expr) -> Found<Value> {
        let value = self.expression(value).and_then(|value| self.operand(value))?;
        let target = self.expression(target)?;
        let symbol = format!("{}=", op.and_then(Op::symbol).unwrap_or_default());
        if let Some(result) = self.overloaded(&symbol, &[target.clone(), value.clone()])? {
            return Ok(result);
        }
        let value = match op {
            Some(op) => self.binary(op, target.clone(), value)?,
            None => value,
        };
        let assigned = self.assign(&target, value)?;
        Ok(if matches!(target.ty.kind, Kind::Struct(_)) { target } else { assigned })
    }

    fn increment(&mut self, op: Op, target: &Expr, is_prefix: bool) -> Found<Value> {
        let (target, one) = (self.expression(target)?, self.number(Scalar::I32, 1));
        let operands = [target.clone(), one.clone()];
        if let Some(result) = self.overloaded(
            if op == Op::Add { "++" } else { "--" },
            &operands[..2 - usize::from(is_prefix)],
        )? {
            return Ok(result);
        }
        let old = self.loaded(target.clone())?;
        let new = self.binary(op, old.clone(), one).and_then(|new| self.assign(&target, new))?;
        Ok(if is_prefix { new } else { old })
    }

    /// Whether running `block` in lanes that did not ask for it can do no harm.
    fn is_harmless(&self, block: &Block) -> bool {
        block.iter().all(|stmt| match stmt {
            Stmt::Inst(Inst::Load { address, .. }, _) => {
                self.locals.contains_key(&address.memory)
                    && self.b.known(address.offset).is_some()
                    && address.subscripts.is_empty()
            }
            Stmt::Inst(inst, _) => {
                matches!(inst, Inst::Compute { .. } | Inst::Builtin { .. } | Inst::Note { .. })
            }
            _ => false,
        })
    }

    /// One arm's registers or the other's: by a select where that is safe, as a compiler would, and else by a branch.
    fn either(
        &mut self,
        condition: Reg,
        ty: &Type,
        arms: [(Block, Vec<Reg>); 2],
    ) -> Found<Vec<Reg>> {
        let [(mut then, a), (mut otherwise, b)] = arms;
        if let Some(holds) = self.b.known(condition) {
            self.b.kernel.body.append(if holds == 1 { &mut then } else { &mut otherwise });
            return Ok(if holds == 1 { a } else { b });
        }
        if self.holds_pointer(ty) {
            a.iter().chain(&b).for_each(|&reg| self.escape(reg));
        }
        if self.is_harmless(&then) && self.is_harmless(&otherwise) {
            self.b.kernel.body.extend(then.into_iter().chain(otherwise));
            return Ok(a.into_iter().zip(b).map(|(a, b)| self.b.select(condition, a, b)).collect());
        }
        if a.is_empty() {
            self.b.branch(condition, then, otherwise);
            return Ok(a);
        }
        let joined = self.variable(&Name::default(), &ty.plain(true), false)?;
        for (block, registers) in [(&mut then, a), (&mut otherwise, b)] {
            self.b.open();
            self.store(&joined, &registers);
            block.extend(self.b.close());
        }
        self.b.branch(condition, then, otherwise);
        self.read(&joined)
    }

    fn logical(&mut self, op: Op, left: &Expr, right: &Expr) -> Found<Value> {
        let first = self.expression(left)?;
        if first.ty.is_vector() {
            let second = self.expression(right)?;
            return self.vector_logical(op, first, second);
        }
        let (varies, decided) = (first.varies(), self.b.bool(op == Op::Or));
        let holds = self.truth(first)?;
        let rest = |this: &mut Self| {
            this.expression(right).and_then(|second| Ok((second.varies(), this.truth(second)?)))
        };
        let (also_varies, result) = match self.b.known(holds) {
            Some(_) if holds != decided => rest(self)?,
            Some(_) if !self.is_shown() => (false, decided),
            _ => {
                let (block, (also_varies, second)) = self.nested(varies, rest)?;
                let mut arms = [(block, vec![second]), (vec![], vec![decided])];
                arms.rotate_left(usize::from(op == Op::Or));
                (also_varies, self.either(holds, &Scalar::Bool.into(), arms)?[0])
            }
        };
        Ok(Value::new(Scalar::Bool, vec![result]).varying_if(varies || also_varies))
    }

    fn conditional(&mut self, [condition, first, second]: &[Expr; 3]) -> Found<Value> {
        let condition = self.expression(condition)?;
        if condition.ty.is_vector() {
            let (a, b) = (self.expression(first)?, self.expression(second)?);
            return self.select(b, a, condition);
        }
        let (varies, holds) = (condition.varies(), self.truth(condition)?);
        if let Some(holds) = self.b.known(holds).filter(|_| !self.is_shown()) {
            let (taken, other) = if holds == 1 { (first, second) } else { (second, first) };
            let value = self.expression(taken)?;
            // The other arm may recurse without end, so it gives its type only if it is a plain number.
            return match (&other.kind, value.ty.scalar()) {
                (ExprKind::Literal(scalar, _), Some(own))
                    if *scalar > own && !self.frame.is_library =>
                {
                    self.cast(value, &(*scalar).into()).map(|it| Value::new(*scalar, it))
                }
                _ => Ok(value),
            };
        }
        let (span, mut are_places) = (self.b.span, self.language.is_cpp());
        let refers = self.marks.contains(&Mark::Refers(span));
        let mut arm = |expr: &Expr| {
            self.nested(varies, |this| {
                let value = this.expression(expr)?;
                are_places &= value.place().is_some();
                if refers { this.address_of(value) } else { this.loaded(value) }
            })
        };
        let arms = [arm(first)?, arm(second)?];
        are_places &= arms[0].1.ty.is_like(&arms[1].1.ty);
        let [a, b] = [&arms[0].1, &arms[1].1];
        let ty = match (a.ty.scalar(), b.ty.scalar()) {
            (Some(x), Some(y)) if x != y => crate::types::common(x, y, self.language).into(),
            _ if self.distance(b, &a.ty, true).is_some() => a.ty.clone(),
            _ => b.ty.clone(),
        };
        let ty = ty.plain(varies || a.varies() || b.varies());
        let [a, b] = arms.map(|(block, value)| {
            let (conversion, registers) = self.nested(varies, |this| {
                if ty.kind == Kind::Void { Ok(vec![]) } else { this.convert(value, &ty) }
            })?;
            Found::Ok(([block, conversion].concat(), registers))
        });
        let registers = self.either(holds, &ty, [a?, b?])?;
        self.choices
            .extend(registers.first().filter(|_| are_places && !refers).map(|&reg| (reg, span)));
        if refers {
            self.dereference(Value::new(ty, registers))
        } else {
            Ok(Value::new(ty, registers))
        }
    }
}
