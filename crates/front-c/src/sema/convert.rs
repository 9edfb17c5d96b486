//! Conversions: implicit ones, casts, and how well each fits for choosing among overloads.

use super::template::automatic;
use super::{Analyser, Checked};
use crate::ast::{self, TypeName};
use crate::tree::{Category, Expr, ExprKind};
use crate::types::{Kind, Type, promoted};
use base::language::Language;
use ir::Scalar;

/// How far a value is from a type. The overload with the least sum is chosen.
mod distance {
    pub const EXACT: u32 = 0;
    /// Adding `const`, or making a uniform value varying.
    pub const QUALIFIED: u32 = 1;
    pub const PROMOTED: u32 = 2;
    pub const CONVERTED: u32 = 4;
    pub const POINTER_AS_TRUTH: u32 = 6;
    pub const NARROWED_IN_ISPC: u32 = 20;
    pub const SPREAD_OVER_VECTOR: u32 = 30;
    pub const BY_FUNCTION: u32 = 40;
}

/// All about an expression that decides what it converts to.
#[derive(Clone)]
pub(super) struct Operand {
    pub ty: Type,
    pub category: Category,
    pub varies: bool,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Braces,
    Text,
    /// A constant zero, which is also a null pointer.
    Zero,
    Other,
}

impl Operand {
    pub fn of(expr: &Expr) -> Operand {
        let form = match &expr.core().kind {
            ExprKind::Braces(_) => Form::Braces,
            ExprKind::Text(_) => Form::Text,
            ExprKind::Constant(bytes) if bytes.iter().all(|&byte| byte == 0) => Form::Zero,
            _ => Form::Other,
        };
        Operand { ty: expr.ty.clone(), category: expr.category, varies: expr.varies(), form }
    }

    pub fn all(exprs: &[Expr]) -> Vec<Operand> {
        exprs.iter().map(Operand::of).collect()
    }

    pub fn with_type(&self, ty: Type) -> Operand {
        Operand { ty, ..self.clone() }
    }

    /// Its type once it is copied, or else as a reference sees it.
    pub fn type_as(&self, is_reference: bool) -> Type {
        match self.ty.element() {
            _ if is_reference => self.ty.clone(),
            Some(element) if self.ty.is_array() => element.pointer().plain(self.varies),
            _ => self.ty.plain(self.varies),
        }
    }

    /// The type that it gives a declaration, if that has an `auto`.
    pub fn deduced(&self, pattern: &TypeName) -> Option<Type> {
        automatic(pattern, &self.type_as(pattern.is_reference()))
    }
}

impl Analyser {
    /// `None` if `value` needs a cast to become a `to`.
    pub(super) fn distance(
        &mut self,
        value: &Operand,
        to: &Type,
        may_construct: bool,
    ) -> Option<u32> {
        let from = &value.ty;
        let varies = if from.is_array() && to.is_pointer() {
            value.category == Category::Place { is_scattered: true }
        } else {
            value.varies
        };
        if varies && to.qualifiers.varying == Some(false) {
            return None;
        }
        let is_zero = value.form == Form::Zero;
        let distance = match (&from.kind, &to.kind) {
            _ if value.form == Form::Braces => distance::CONVERTED,
            (Kind::Pointer(own), Kind::Pointer(_)) if own.is_void() && is_zero => {
                distance::PROMOTED
            }
            (Kind::Pointer(_) | Kind::Array(..), Kind::Pointer(wanted)) => {
                let mut own = from.element()?;
                // Compilers only warn of `char *name = "text"`.
                own.qualifiers.is_const &= value.form != Form::Text || wanted.qualifiers.is_const;
                self.pointer_distance(&own, wanted)?
            }
            (Kind::Array(..), Kind::Array(..)) if value.form == Form::Text => distance::CONVERTED,
            (Kind::Void, _) => return None,
            _ if from.is_like(to) => distance::EXACT,
            (Kind::Scalar(own), Kind::Scalar(wanted)) => self.scalar_distance(*own, *wanted),
            (Kind::Scalar(_), Kind::Vector(..)) if !self.is(Language::Cuda) => {
                distance::SPREAD_OVER_VECTOR
            }
            (Kind::Vector(_, len), Kind::Vector(_, wanted))
                if self.is(Language::Ispc) && len == wanted =>
            {
                distance::CONVERTED
            }
            (Kind::Scalar(_), Kind::Pointer(_)) if is_zero => distance::CONVERTED,
            (Kind::Pointer(_) | Kind::Array(..), Kind::Scalar(Scalar::Bool)) => {
                distance::POINTER_AS_TRUTH
            }
            (Kind::Struct(id), _)
                if may_construct && !self.methods(*id, ast::CONVERSION).is_empty() =>
            {
                distance::BY_FUNCTION
            }
            (_, Kind::Struct(id)) if may_construct => {
                self.constructor(*id, std::slice::from_ref(value), false).ok()?;
                distance::BY_FUNCTION
            }
            _ => return None,
        };
        Some(distance + if to.varies() && !varies { distance::QUALIFIED } else { 0 })
    }

    fn scalar_distance(&self, own: Scalar, wanted: Scalar) -> u32 {
        if self.is(Language::Ispc) {
            if own < wanted {
                distance::CONVERTED + wanted as u32 - own as u32
            } else {
                distance::NARROWED_IN_ISPC
            }
        } else if promoted(own, self.language) == wanted
            || (own, wanted) == (Scalar::F32, Scalar::F64)
        {
            distance::PROMOTED
        } else {
            distance::CONVERTED
        }
    }

    /// Takes the types that the two pointers point to.
    fn pointer_distance(&self, own: &Type, wanted: &Type) -> Option<u32> {
        let is_untyped = wanted.is_void() || (own.is_void() && !self.language.is_cpp());
        // C only warns of a dropped `const`, or of another signedness.
        let is_c = self.is(Language::Opencl);
        let differs_in_sign = own.scalar().zip(wanted.scalar()).is_some_and(|(own, wanted)| {
            own.is_integer() && wanted.is_integer() && own.size() == wanted.size()
        });
        let type_fits = own.is_like(wanted) || is_untyped || (is_c && differs_in_sign);
        let keeps_const = wanted.qualifiers.is_const || !own.qualifiers.is_const;
        let keeps_space = own.qualifiers.space == wanted.qualifiers.space;
        let fits = type_fits
            && (keeps_const || is_c || own.is_void())
            && (keeps_space || !is_c || own.is_void())
            && (own.varies() == wanted.varies() || is_untyped);
        let changes_const = own.qualifiers.is_const != wanted.qualifiers.is_const;
        fits.then_some(
            u32::from(changes_const) * distance::QUALIFIED
                + u32::from(is_untyped) * distance::CONVERTED,
        )
    }

    /// Converts as an assignment would.
    pub(super) fn convert(&mut self, value: Expr, to: &Type) -> Checked<Expr> {
        let operand = Operand::of(&value);
        match self.distance(&operand, to, true) {
            Some(_) => self.cast(value, to),
            None => self.mismatch(&operand, to),
        }
    }

    /// Says why `value` is no `to`.
    pub(super) fn mismatch<T>(&self, value: &Operand, to: &Type) -> Checked<T> {
        let from = self.name_of(&value.ty);
        let wanted = self.name_of(to);
        if value.varies && to.qualifiers.varying == Some(false) {
            return self.error_with(
                format!(
                    "This is a varying `{from}`, with a value for each lane, but a `uniform \
                     {wanted}` holds one for the whole gang."
                ),
                "Drop `uniform`, so that each lane has its own; or combine the lanes' values with \
                 `reduce_add`, `reduce_max` or `extract`.",
            );
        }
        match (&value.ty.kind, &to.kind) {
            (Kind::Vector(_, len), Kind::Vector(_, other))
                if len == other && self.is(Language::Opencl) =>
            {
                self.error_with(
                    format!("`{from}` does not convert to `{wanted}` by itself."),
                    format!("Write `convert_{wanted}(…)`."),
                )
            }
            _ => {
                let from = self.name_of(&value.type_as(false));
                self.error(format!("This is `{from}`, where `{wanted}` is needed."))
            }
        }
    }

    /// Gives a value, never a place.
    pub(super) fn cast(&mut self, value: Expr, to: &Type) -> Checked<Expr> {
        if let ExprKind::Braces(items) = value.kind {
            return self.braced(items, to);
        }
        if let (Some(text), true) = (value.text(), to.is_array()) {
            return self.characters(text, to);
        }
        let value = if to.is_array() { value } else { self.decay(value) };
        let operand = Operand::of(&value);
        let result = to.plain(operand.varies || to.varies());
        let converted = |value: Expr| Expr::value(ExprKind::Convert(value.into()), result.clone());
        match (&operand.ty.kind, &to.kind) {
            (_, Kind::Void) => Ok(Expr::effects(vec![value, Expr::effects(vec![])])),
            _ if operand.varies && to.qualifiers.varying == Some(false) => {
                self.mismatch(&operand, to)
            }
            (Kind::Pointer(_), Kind::Pointer(_)) => {
                self.check_pointer_cast(&operand.ty, to)?;
                Ok(self.loaded(value)?.seen_as(result))
            }
            _ if operand.ty.is_like(to) => Ok(load(value).seen_as(result)),
            (Kind::Scalar(_), Kind::Pointer(_)) if operand.form == Form::Zero => {
                Ok(Expr::value(ExprKind::Constant([0; 8].into()), result))
            }
            (Kind::Pointer(_), Kind::Scalar(scalar)) | (Kind::Scalar(scalar), Kind::Pointer(_))
                if !scalar.is_float() =>
            {
                Ok(converted(value))
            }
            (Kind::Vector(_, len), Kind::Vector(_, wanted))
                if !self.is(Language::Ispc) || len != wanted =>
            {
                let from = self.name_of(&operand.ty);
                let wanted = self.name_of(to);
                self.error_with(
                    format!("A cast does not turn `{from}` into `{wanted}`."),
                    format!(
                        "In OpenCL, `convert_{wanted}` converts the values and `as_{wanted}` keeps \
                         the bits."
                    ),
                )
            }
            (Kind::Scalar(_), Kind::Scalar(_))
            | (Kind::Scalar(_) | Kind::Vector(..), Kind::Vector(..)) => Ok(converted(value)),
            (Kind::Struct(id), _) if !self.methods(*id, ast::CONVERSION).is_empty() => {
                let converted = self.call_conversion(*id, value, to)?;
                self.at(Default::default(), |this| this.cast(converted, to))
            }
            (_, Kind::Struct(_)) if self.language.is_cpp() => self.construct(to, vec![value]),
            _ => {
                let from = self.name_of(&operand.ty);
                self.error(format!("`{from}` cannot be converted to `{}`.", self.name_of(to)))
            }
        }
    }

    fn check_pointer_cast(&self, from: &Type, to: &Type) -> Checked<()> {
        let (Some(own), Some(wanted)) = (from.element(), to.element()) else { return Ok(()) };
        if own.is_void() {
            return Ok(());
        }
        if own.varies() != wanted.varies() && !wanted.is_void() {
            return self.unsupported("casts between pointers to uniform and to varying data");
        }
        let changes_space = own.qualifiers.space != wanted.qualifiers.space;
        if changes_space && self.is(Language::Opencl) && !self.is_in_library {
            return self.error(format!(
                "A cast cannot change the address space, as from `{}` to `{}`.",
                self.name_of(from),
                self.name_of(to)
            ));
        }
        Ok(())
    }

    /// `role` is the subject of the error's sentence.
    pub(super) fn integer(&mut self, value: Expr, role: &str) -> Checked<Expr> {
        match value.ty.scalar() {
            Some(scalar) if !scalar.is_float() => {
                self.cast(value, &scalar.widened().max(Scalar::I32).into())
            }
            _ => {
                let ty = self.name_of(&value.ty);
                self.error(format!("{role} must be a whole number, but this is `{ty}`."))
            }
        }
    }

    pub(super) fn truth(&mut self, value: Expr) -> Checked<Expr> {
        if value.ty.is_vector() {
            return self.error_with(
                format!("A condition is one value, but this is `{}`.", self.name_of(&value.ty)),
                "Reduce it with `any(…)` or `all(…)`.",
            );
        }
        self.cast(value, &Scalar::Bool.into())
    }

    pub(super) fn address_of(&self, target: Expr) -> Expr {
        let pointer = target.ty.clone().qualified(self.uniform()).pointer();
        let ty = pointer.plain(target.is_scattered());
        Expr::value(ExprKind::AddressOf(target.into()), ty)
    }

    /// An array as a pointer to its first element; anything else as it is.
    pub(super) fn decay(&self, value: Expr) -> Expr {
        match value.ty.element().filter(|_| value.ty.is_array()) {
            Some(element) => {
                let ty = element.qualified(self.uniform()).pointer().plain(value.is_scattered());
                Expr::value(ExprKind::AddressOf(value.into()), ty)
            }
            None => value,
        }
    }

    /// The value as it is at this point.
    pub(super) fn loaded(&self, value: Expr) -> Checked<Expr> {
        if matches!(value.kind, ExprKind::Braces(_)) {
            return self.error("Braces can stand only where their type is known.");
        }
        Ok(load(self.decay(value)))
    }
}

pub(super) fn load(value: Expr) -> Expr {
    if !value.is_place() {
        return value;
    }
    let ty = value.ty.plain(value.varies());
    Expr::value(ExprKind::Load(value.into()), ty)
}
