//! Works out constant expressions by running the typed tree.
//!
//! Every value is its bytes. Each variable is an object of its own, and a pointer is an offset and
//! the number of an object, as it is at run time. Whatever cannot be known before the program runs
//! stops the evaluation.

#[cfg(test)]
mod tests;

use crate::ast::Unary;
use crate::tree::{
    Bytes, Case, Declaration, Expr, ExprKind, FunctionId, Initial, Intrinsic, Local, LocalId, Loop,
    Module, Statement, StatementKind, Storage,
};
use crate::types::Type;
use base::limits;
use ir::{Op, Scalar};

/// Why evaluation has left the straight path.
enum Stop {
    NotConstant,
    Break,
    Continue,
    Return(Vec<u8>),
}

type Evaluated<T> = Result<T, Stop>;

#[derive(Clone, Copy)]
struct Place {
    object: usize,
    offset: usize,
}

pub struct Evaluator<'a> {
    module: &'a Module,
    objects: Vec<Vec<u8>>,
    frame: Frame<'a>,
    /// Expressions left to evaluate, so that an endless loop is merely not a constant.
    fuel: usize,
    depth: usize,
    /// Whether the learner's functions may be run even if they are not `constexpr`.
    pub calls_any_function: bool,
}

struct Frame<'a> {
    locals: &'a [Local],
    places: Vec<Option<Place>>,
    returns_reference: bool,
    /// False for the function that the expression is from.
    is_called: bool,
}

impl<'a> Evaluator<'a> {
    /// `locals` are those of the function that the expressions are from.
    pub fn new(module: &'a Module, locals: &'a [Local]) -> Self {
        Evaluator {
            module,
            // A null pointer names the first.
            objects: vec![vec![]],
            frame: Frame { locals, places: vec![], returns_reference: false, is_called: false },
            fuel: limits::CONSTANT_STEPS,
            depth: 0,
            calls_any_function: false,
        }
    }

    /// A pointer's bytes would mean nothing outside this evaluator, so only a null one is given.
    pub fn constant(&mut self, expr: &Expr) -> Option<Bytes> {
        let bytes = self.value(expr).ok()?;
        let may_point = self.module.types.holds_pointer(&expr.ty) && self.objects.len() > 1;
        (!may_point).then(|| bytes.into())
    }

    /// Declares a variable if its value is a constant, and otherwise leaves it unknown.
    pub fn try_to_declare(&mut self, declaration: &Declaration) {
        if self.declare(declaration).is_err() {
            self.bind(declaration.local, None);
        }
    }

    fn size(&self, ty: &Type) -> usize {
        if ty.is_void() { 0 } else { self.module.types.stride(ty) as usize }
    }

    fn zeros(&self, ty: &Type) -> Evaluated<Vec<u8>> {
        let size = self.size(ty);
        if size > limits::CONSTANT_BYTES { Err(Stop::NotConstant) } else { Ok(vec![0; size]) }
    }

    fn new_object(&mut self, bytes: Vec<u8>) -> Place {
        self.fuel = self.fuel.saturating_sub(bytes.len() / 64);
        self.objects.push(bytes);
        Place { object: self.objects.len() - 1, offset: 0 }
    }

    fn bytes_at(&mut self, place: Place, size: usize) -> Evaluated<&mut [u8]> {
        let object = self.objects.get_mut(place.object);
        let bytes = object.and_then(|object| object.get_mut(place.offset..)?.get_mut(..size));
        bytes.ok_or(Stop::NotConstant)
    }

    fn bind(&mut self, local: LocalId, place: Option<Place>) {
        self.frame.places.resize(self.frame.locals.len(), None);
        self.frame.places[local.0] = place;
    }

    /// What a parameter or a variable is when it starts as `value`.
    fn bound(&mut self, local: &Local, value: &Expr) -> Evaluated<Place> {
        if local.storage == Storage::Reference {
            return self.place(value);
        }
        let bytes = self.value(value)?;
        Ok(self.new_object(bytes))
    }

    fn declare(&mut self, declaration: &Declaration) -> Evaluated<()> {
        let local = &self.frame.locals[declaration.local.0];
        let place = match &declaration.value {
            Some(value) => self.bound(local, value)?,
            None => self.new_object(self.zeros(&local.ty)?),
        };
        self.bind(declaration.local, Some(place));
        declaration.setup.iter().try_for_each(|setup| self.value(setup).map(drop))
    }

    /// Counts one step of work, and one level of depth while `evaluate` runs.
    fn deeper<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> Evaluated<T>) -> Evaluated<T> {
        if self.fuel == 0 || self.depth > limits::CONSTANT_DEPTH {
            return Err(Stop::NotConstant);
        }
        self.fuel -= 1;
        self.depth += 1;
        let result = evaluate(self);
        self.depth -= 1;
        result
    }

    fn place(&mut self, expr: &Expr) -> Evaluated<Place> {
        if !expr.is_place() {
            let bytes = self.value(expr)?;
            return Ok(self.new_object(bytes));
        }
        self.deeper(|this| match &expr.kind {
            ExprKind::Local(id) => this.local(*id),
            ExprKind::Global(id) => match &this.module.global(*id).initial {
                Initial::Constant(bytes) if expr.ty.qualifiers.is_const => {
                    Ok(this.new_object(bytes.to_vec()))
                }
                _ => Err(Stop::NotConstant),
            },
            ExprKind::Text(text) => Ok(this.new_object(text.bytes().chain([0]).collect())),
            ExprKind::Same(inner) => this.place(inner),
            ExprKind::Dereference(pointer) => Ok(pointed_to(&this.value(pointer)?)),
            ExprKind::Field { object, offset } => Ok(this.place(object)?.moved((*offset).into())),
            ExprKind::Index { first, index, .. } => {
                let first = this.place(first)?;
                let index = this.integer(index)?;
                Ok(first.moved(index.wrapping_mul(this.size(&expr.ty) as i64)))
            }
            ExprKind::Swizzle { vector, components } if components.len() == 1 => {
                Ok(this.place(vector)?.moved(i64::from(components[0]) * this.size(&expr.ty) as i64))
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                let taken = if this.integer(condition)? != 0 { then } else { otherwise };
                this.place(taken)
            }
            ExprKind::Call { function, arguments } => {
                Ok(pointed_to(&this.call(*function, arguments)?))
            }
            ExprKind::Assign { target, value } => {
                let bytes = this.value(value)?;
                this.store(target, &bytes)
            }
            ExprKind::Sequence(all) if let Some((last, before)) = all.split_last() => {
                before.iter().try_for_each(|effect| this.value(effect).map(drop))?;
                this.place(last)
            }
            _ => Err(Stop::NotConstant),
        })
    }

    fn local(&mut self, id: LocalId) -> Evaluated<Place> {
        if let Some(&Some(place)) = self.frame.places.get(id.0) {
            return Ok(place);
        }
        let bytes = self.frame.locals[id.0].constant.as_ref().ok_or(Stop::NotConstant)?;
        Ok(self.new_object(bytes.to_vec()))
    }

    fn store(&mut self, target: &Expr, bytes: &[u8]) -> Evaluated<Place> {
        let place = self.place(target)?;
        self.bytes_at(place, bytes.len())?.copy_from_slice(bytes);
        Ok(place)
    }

    /// The register bits of each component of a number or a vector.
    fn components(&mut self, expr: &Expr) -> Evaluated<(Scalar, Vec<u64>)> {
        let (scalar, len) = expr.ty.numeric().ok_or(Stop::NotConstant)?;
        let bytes = self.value(expr)?;
        let cells = bytes.chunks(scalar.size() as usize).take(len);
        Ok((scalar, cells.map(|cell| scalar.read(cell)).collect()))
    }

    fn integer(&mut self, expr: &Expr) -> Evaluated<i64> {
        let (scalar, bits) = self.components(expr)?;
        Ok(scalar.widened().signed(bits[0]))
    }

    /// A number or vector of type `ty`, from the bits of each component.
    fn packed(&self, ty: &Type, component: impl Fn(usize) -> u64) -> Evaluated<Vec<u8>> {
        let (scalar, len) = ty.numeric().ok_or(Stop::NotConstant)?;
        let mut bytes = self.zeros(ty)?;
        for (index, cell) in bytes.chunks_mut(scalar.size() as usize).take(len).enumerate() {
            scalar.write(component(index), cell);
        }
        Ok(bytes)
    }

    fn value(&mut self, expr: &Expr) -> Evaluated<Vec<u8>> {
        let ty = &expr.ty;
        self.deeper(|this| match &expr.kind {
            ExprKind::Swizzle { vector, components } => {
                let (_, all) = this.components(vector)?;
                this.packed(ty, |index| all[components[index] as usize])
            }
            _ if expr.is_place() => {
                let place = this.place(expr)?;
                Ok(this.bytes_at(place, this.size(ty))?.to_vec())
            }
            ExprKind::Constant(bytes) => Ok(bytes.to_vec()),
            ExprKind::Local(id) => {
                let place = this.local(*id)?;
                Ok(this.objects[place.object].clone())
            }
            ExprKind::Same(inner) | ExprKind::Load(inner) => this.value(inner),
            ExprKind::AddressOf(target) => Ok(this.place(target)?.pointer()),
            ExprKind::Convert(operand) => {
                let (from, bits) = this.components(operand)?;
                let to = ty.numeric().ok_or(Stop::NotConstant)?.0.widened();
                let convert = |bits| Op::Convert.eval(from.widened(), to, [bits; 3]);
                this.packed(ty, |index| convert(bits[index % bits.len()]))
            }
            ExprKind::Unary(unary, operand) => {
                let op = if *unary == Unary::Minus { Op::Neg } else { Op::Not };
                this.compute(op, &[operand], ty)
            }
            ExprKind::Binary { op, left, right } => this.compute(*op, &[left, right], ty),
            ExprKind::Step { op, pointer, count } => {
                let start = pointed_to(&this.value(pointer)?);
                let stride = ty.element().map_or(0, |element| this.size(&element)) as i64;
                let bytes = this.integer(count)?.wrapping_mul(stride);
                Ok(start.moved(if *op == Op::Sub { bytes.wrapping_neg() } else { bytes }).pointer())
            }
            ExprKind::Logical { op, left, right } => {
                let holds = this.integer(left)? != 0;
                if holds == (*op == Op::Or) { Ok(vec![holds.into()]) } else { this.value(right) }
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                let taken = if this.integer(condition)? != 0 { then } else { otherwise };
                this.value(taken)
            }
            ExprKind::Assign { target, value } => {
                let bytes = this.value(value)?;
                this.store(target, &bytes).map(|_| bytes)
            }
            ExprKind::Sequence(all) => all.iter().try_fold(vec![], |_, next| this.value(next)),
            ExprKind::Let { local, value, body } => {
                let place = this.bound(&this.frame.locals[local.0], value)?;
                this.bind(*local, Some(place));
                this.value(body)
            }
            ExprKind::Aggregate(parts) => {
                let mut bytes = this.zeros(ty)?;
                for part in parts {
                    let own = this.value(&part.value)?;
                    bytes[part.offset as usize..][..own.len()].copy_from_slice(&own);
                }
                Ok(bytes)
            }
            ExprKind::Construct { object, setup } => {
                let place = this.new_object(this.zeros(ty)?);
                this.bind(*object, Some(place));
                this.value(setup)?;
                Ok(this.objects[place.object].clone())
            }
            ExprKind::Call { function, arguments } => this.call(*function, arguments),
            ExprKind::Intrinsic(intrinsic, arguments) => this.intrinsic(intrinsic, arguments, ty),
            _ => Err(Stop::NotConstant),
        })
    }

    fn compute(&mut self, op: Op, operands: &[&Expr], ty: &Type) -> Evaluated<Vec<u8>> {
        let operands: Vec<_> =
            operands.iter().map(|operand| self.components(operand)).collect::<Evaluated<_>>()?;
        let from = operands[0].0.widened();
        let to = ty.numeric().ok_or(Stop::NotConstant)?.0.widened();
        let operand = |position: usize, index: usize| {
            let (_, bits) = operands.get(position).unwrap_or(&operands[0]);
            bits[index % bits.len()]
        };
        if matches!(op, Op::Div | Op::Rem) && !from.is_float() && operands[1].1.contains(&0) {
            return Err(Stop::NotConstant);
        }
        self.packed(ty, |index| {
            op.eval(from, to, [0, 1, 2].map(|position| operand(position, index)))
        })
    }

    fn intrinsic(
        &mut self,
        intrinsic: &Intrinsic,
        arguments: &[Expr],
        ty: &Type,
    ) -> Evaluated<Vec<u8>> {
        match intrinsic {
            Intrinsic::Compute(op) => self.compute(*op, &arguments.iter().collect::<Vec<_>>(), ty),
            Intrinsic::Reinterpret => {
                let mut bytes = self.value(&arguments[0])?;
                bytes.resize(self.size(ty), 0);
                Ok(bytes)
            }
            Intrinsic::IsConstant => self.value(&arguments[0]).and(self.packed(ty, |_| 1)),
            // Both sides of such a test give the same value, so either will do within a call.
            Intrinsic::IsOnHost if self.frame.is_called => self.packed(ty, |_| 0),
            Intrinsic::Require(_) if self.integer(&arguments[0])? != 0 => Ok(vec![]),
            _ => Err(Stop::NotConstant),
        }
    }

    /// A reference comes back as a pointer.
    fn call(&mut self, id: FunctionId, arguments: &[Expr]) -> Evaluated<Vec<u8>> {
        let function = self.module.function(id);
        let is_allowed = function.is_constexpr
            || function.is_built_in()
            || (self.calls_any_function && !function.is_library);
        let may_run = is_allowed && function.errors.is_empty();
        let body = function.body.as_ref().filter(|_| may_run).ok_or(Stop::NotConstant)?;
        let mut places = vec![];
        for (parameter, argument) in function.parameters().iter().zip(arguments) {
            places.push(Some(self.bound(parameter, argument)?));
        }
        let returns_reference = function.returns_reference;
        let frame = Frame { locals: &function.locals, places, returns_reference, is_called: true };
        let caller = std::mem::replace(&mut self.frame, frame);
        let outcome = self.statements(body);
        self.frame = caller;
        match outcome {
            Err(Stop::Return(bytes)) => Ok(bytes),
            Ok(()) if function.result.is_void() => Ok(vec![]),
            _ => Err(Stop::NotConstant),
        }
    }

    fn statements(&mut self, statements: &[Statement]) -> Evaluated<()> {
        statements.iter().try_for_each(|statement| self.deeper(|this| this.statement(statement)))
    }

    fn statement(&mut self, statement: &Statement) -> Evaluated<()> {
        match &statement.kind {
            StatementKind::Expr(expr) => self.value(expr).map(drop),
            StatementKind::Declare(all) => all.iter().try_for_each(|one| self.declare(one)),
            StatementKind::Block(inner) => self.statements(inner),
            StatementKind::If { condition, then, otherwise } => {
                let taken = if self.integer(&condition.holds)? != 0 { then } else { otherwise };
                self.statements(taken)
            }
            StatementKind::Loop(repeat) => until_break(self.repeat(repeat)),
            StatementKind::Switch { selector, cases, .. } => {
                until_break(self.switch(selector, cases))
            }
            StatementKind::Break => Err(Stop::Break),
            StatementKind::Continue => Err(Stop::Continue),
            StatementKind::Return(None) => Err(Stop::Return(vec![])),
            StatementKind::Return(Some(value)) if self.frame.returns_reference => {
                Err(Stop::Return(self.place(value)?.pointer()))
            }
            StatementKind::Return(Some(value)) => Err(Stop::Return(self.value(value)?)),
            _ => Err(Stop::NotConstant),
        }
    }

    fn repeat(&mut self, repeat: &Loop) -> Evaluated<()> {
        let mut is_tested = repeat.tests_first;
        loop {
            if let (true, Some(condition)) = (is_tested, &repeat.condition)
                && self.integer(&condition.holds)? == 0
            {
                return Ok(());
            }
            match self.deeper(|this| this.statements(&repeat.body)) {
                Ok(()) | Err(Stop::Continue) => self.statements(&repeat.advance)?,
                stop => return stop,
            }
            is_tested = true;
        }
    }

    fn switch(&mut self, selector: &Expr, cases: &[Case]) -> Evaluated<()> {
        let (_, bits) = self.components(selector)?;
        let position = |wanted| cases.iter().position(|case| case.value == wanted);
        let first = position(Some(bits[0])).or(position(None)).unwrap_or(cases.len());
        cases[first..].iter().try_for_each(|case| self.statements(&case.body))
    }
}

fn until_break(outcome: Evaluated<()>) -> Evaluated<()> {
    if matches!(outcome, Err(Stop::Break)) { Ok(()) } else { outcome }
}

impl Place {
    fn moved(self, bytes: i64) -> Place {
        Place { offset: self.offset.wrapping_add(bytes as usize), ..self }
    }

    fn pointer(self) -> Vec<u8> {
        [self.offset as u32, self.object as u32]
            .iter()
            .flat_map(|word| word.to_le_bytes())
            .collect()
    }
}

fn pointed_to(pointer: &[u8]) -> Place {
    Place {
        offset: Scalar::U32.read(pointer) as usize,
        object: Scalar::U32.read(&pointer[4..]) as usize,
    }
}
