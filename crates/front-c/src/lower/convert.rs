//! Conversions: implicit ones, casts, and how well each fits for choosing among overloads.

use super::*;
use crate::types::promoted;

impl Lowerer<'_> {
    /// How far `value` is from being a `to`, if it converts without a cast. 0 is exact.
    pub(super) fn distance(
        &mut self,
        value: &Value,
        to: &Type,
        may_construct: bool,
    ) -> Option<u32> {
        let from = &value.ty;
        let varies = if from.is_array() && to.is_pointer() {
            value.place().is_some_and(|place| place.is_scattered)
        } else {
            value.varies()
        };
        if varies && to.qualifiers.varying == Some(false) {
            return None;
        }
        let widening = u32::from(to.varies() && !varies);
        let distance = match (&from.kind, &to.kind) {
            _ if matches!(value.at, At::List(_)) => 4,
            (Kind::Pointer(own), Kind::Pointer(_))
                if own.kind == Kind::Void && self.is_zero(value) =>
            {
                2
            }
            (Kind::Pointer(_) | Kind::Array(..), Kind::Pointer(wanted)) => {
                self.pointer_distance(&from.element()?, wanted)?
            }
            (Kind::Void, _) => return None,
            _ if from.is_like(to) => 0,
            (Kind::Scalar(own), Kind::Scalar(wanted)) if self.is(Language::Ispc) => {
                if own < wanted { 4 + *wanted as u32 - *own as u32 } else { 20 }
            }
            (Kind::Scalar(own), Kind::Scalar(wanted)) => {
                if promoted(*own, self.language) == *wanted
                    || [*own, *wanted] == [Scalar::F32, Scalar::F64]
                {
                    2
                } else {
                    4
                }
            }
            (Kind::Scalar(_), Kind::Vector(..)) if !self.is(Language::Cuda) => 30,
            (Kind::Vector(_, len), Kind::Vector(_, wanted))
                if self.is(Language::Ispc) && len == wanted =>
            {
                4
            }
            (Kind::Scalar(_), Kind::Pointer(_)) if self.is_zero(value) => 4,
            (Kind::Pointer(_) | Kind::Array(..), Kind::Scalar(Scalar::Bool)) => 6,
            (Kind::Struct(id), _)
                if may_construct && !self.methods(*id, ast::CONVERSION).is_empty() =>
            {
                40
            }
            (_, Kind::Struct(id)) if may_construct => {
                self.constructor(*id, std::slice::from_ref(value), false).ok().map(|_| 40)?
            }
            _ => return None,
        };
        Some(distance + widening)
    }

    fn pointer_distance(&self, own: &Type, wanted: &Type) -> Option<u32> {
        let is_untyped =
            wanted.kind == Kind::Void || (own.kind == Kind::Void && !self.language.is_cpp());
        let (from, to) = (own.qualifiers, wanted.qualifiers);
        // C only warns of a dropped `const`, or of another signedness.
        let is_near = self.is(Language::Opencl)
            && own
                .scalar()
                .zip(wanted.scalar())
                .is_some_and(|(a, b)| a.is_integer() && b.is_integer() && a.size() == b.size());
        let fits = (own.is_like(wanted) || is_untyped || is_near)
            && (to.is_const
                || !from.is_const
                || own.kind == Kind::Void
                || self.is(Language::Opencl))
            && (from.space == to.space || !self.is(Language::Opencl) || own.kind == Kind::Void)
            && (own.varies() == wanted.varies() || is_untyped);
        fits.then_some(u32::from(from.is_const != to.is_const) + 4 * u32::from(is_untyped))
    }

    fn is_zero(&self, value: &Value) -> bool {
        matches!(&value.at, At::Registers(registers) if registers.iter().all(|&reg| self.b.known(reg) == Some(0)))
    }

    pub(super) fn convert(&mut self, value: Value, to: &Type) -> Found<Vec<Reg>> {
        if self.distance(&value, to, true).is_some() {
            return self.cast(value, to);
        }
        let (from, wanted) = (self.name_of(&value.ty), self.name_of(to));
        if value.varies() && to.qualifiers.varying == Some(false) {
            let help = "Drop `uniform`, so that each lane has its own; or combine the lanes' values with `reduce_add`, `reduce_max` or `extract`.";
            return self.error_with(format!("This is a varying `{from}`, with a value for each lane, but a `uniform {wanted}` holds one for the whole gang."), help);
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
                let value = self.decay(value)?;
                self.error(format!(
                    "This is `{}`, where `{wanted}` is needed.",
                    self.name_of(&value.ty)
                ))
            }
        }
    }

    pub(super) fn cast(&mut self, value: Value, to: &Type) -> Found<Vec<Reg>> {
        if let At::List(items) = value.at {
            return self.braced(items, to);
        }
        let value = if to.is_array() { value } else { self.decay(value)? };
        match (&value.ty.kind, &to.kind) {
            (_, Kind::Void) => Ok(vec![]),
            _ if value.varies() && to.qualifiers.varying == Some(false) => self.convert(value, to),
            (Kind::Pointer(own), Kind::Pointer(wanted))
                if own.varies() != wanted.varies()
                    && own.kind != Kind::Void
                    && wanted.kind != Kind::Void =>
            {
                self.unsupported("casts between pointers to uniform and to varying data")
            }
            (Kind::Pointer(own), Kind::Pointer(wanted))
                if self.is(Language::Opencl)
                    && own.qualifiers.space != wanted.qualifiers.space
                    && own.kind != Kind::Void
                    && !self.frame.is_library =>
            {
                self.error(format!(
                    "A cast cannot change the address space, as from `{}` to `{}`.",
                    self.name_of(&value.ty),
                    self.name_of(to)
                ))
            }
            (Kind::Pointer(_), Kind::Pointer(_)) => self.read(&value),
            _ if value.ty.is_like(to) => self.read(&value),
            (Kind::Scalar(_), Kind::Pointer(_)) if self.is_zero(&value) => {
                Ok(vec![self.b.u32(0); 2])
            }
            (Kind::Pointer(_), Kind::Scalar(Scalar::Bool)) => {
                self.read(&value).map(|pointer| vec![self.b.with(Op::Ne, pointer[1], 0)])
            }
            (Kind::Pointer(_), Kind::Scalar(_)) | (Kind::Scalar(_), Kind::Pointer(_)) => {
                self.unsupported("casts between pointers and integers")
            }
            (Kind::Vector(_, len), Kind::Vector(_, wanted))
                if !self.is(Language::Ispc) || len != wanted =>
            {
                let (from, wanted) = (self.name_of(&value.ty), self.name_of(to));
                self.error_with(
                    format!("A cast does not turn `{from}` into `{wanted}`."),
                    format!("In OpenCL, `convert_{wanted}` converts the values and `as_{wanted}` keeps the bits."),
                )
            }
            (Kind::Scalar(_), Kind::Scalar(scalar))
            | (Kind::Scalar(_) | Kind::Vector(..), Kind::Vector(scalar, _)) => {
                let converted: Vec<Reg> = self
                    .read(&value)?
                    .into_iter()
                    .map(|reg| self.convert_scalar(reg, *scalar))
                    .collect();
                Ok(converted
                    .into_iter()
                    .cycle()
                    .take(to.numeric().map_or(1, |(_, len)| len))
                    .collect())
            }
            (Kind::Struct(id), _)
                if let methods @ [_, ..] = &self.methods(*id, ast::CONVERSION)[..] =>
            {
                let env = self.structs[*id].env.clone();
                let fitting = methods.iter().find(|method| {
                    self.within(env.clone(), |this| this.resolve(&method.result))
                        .is_ok_and(|ty| ty.is_like(to))
                });
                let converted = self.call_method(
                    value,
                    ast::CONVERSION,
                    &[Rc::clone(fitting.unwrap_or(&methods[0]))],
                    &[],
                    vec![],
                )?;
                self.at(Span::default(), |this| this.cast(converted, to))
            }
            (_, Kind::Struct(_)) if self.language.is_cpp() => {
                self.construct(to, vec![value]).and_then(|made| self.read(&made))
            }
            _ => self.error(format!(
                "`{}` cannot be converted to `{}`.",
                self.name_of(&value.ty),
                self.name_of(to)
            )),
        }
    }

    pub(super) fn convert_scalar(&mut self, reg: Reg, to: Scalar) -> Reg {
        if to == Scalar::Bool && self.b.ty(reg) != to {
            self.b.with(Op::Ne, reg, 0)
        } else {
            self.b.convert(reg, to)
        }
    }

    pub(super) fn integer(&mut self, value: Value, role: &str) -> Found<Reg> {
        match value.ty.scalar() {
            Some(scalar) if !scalar.is_float() => {
                Ok(self.cast(value, &scalar.widened().max(Scalar::I32).into())?[0])
            }
            _ => self.error(format!(
                "{role} must be a whole number, but this is `{}`.",
                self.name_of(&value.ty)
            )),
        }
    }

    pub(super) fn truth(&mut self, value: Value) -> Found<Reg> {
        if value.ty.is_vector() {
            return self.error_with(
                format!("A condition is one value, but this is `{}`.", self.name_of(&value.ty)),
                "Reduce it with `any(…)` or `all(…)`.",
            );
        }
        Ok(self.cast(value, &Scalar::Bool.into())?[0])
    }
}
