//! Vectors: components, literals, and OpenCL's functions that a loop over components cannot express.

use super::*;
use crate::types::{component_named, vector_named};
use base::finding::Kind as Advice;

/// The components that `name` picks from a vector of `len`.
fn picked(name: &str, len: u32, language: Language) -> Option<Vec<u32>> {
    let half = len.div_ceil(2);
    let components: Vec<u32> = match (name, name.strip_prefix(['s', 'S'])) {
        _ if language == Language::Cuda => {
            vec!["xyzw".find(name).filter(|_| name.len() == 1)? as u32]
        }
        ("lo", _) => (0..half).collect(),
        // Those of a three-component vector include its padding.
        ("hi", _) => return Some((half..2 * half).collect()),
        ("odd", _) => return Some((0..half).map(|index| 2 * index + 1).collect()),
        ("even", _) => (0..half).map(|index| 2 * index).collect(),
        (_, Some(digits)) => {
            digits.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?
        }
        _ => name
            .chars()
            .map(|letter| "xyzw".find(letter).or("rgba".find(letter)).map(|index| index as u32))
            .collect::<Option<_>>()?,
    };
    ([1, 2, 3, 4, 8, 16].contains(&components.len()) && components.iter().all(|&index| index < len))
        .then_some(components)
}

/// The type that a name such as `uchar4` or `float` stands for in `as_…` and `convert_…`.
fn shape_named(name: &str) -> Option<(Scalar, usize)> {
    vector_named(name, Language::Opencl)
        .or(component_named(name).map(|scalar| (scalar, 1)))
        .map(|(scalar, len)| (scalar, len as usize))
}

impl Lowerer<'_> {
    pub(super) fn swizzle(&mut self, vector: Value, name: &str) -> Found<Value> {
        let (scalar, len) = vector.ty.numeric().unwrap_or((Scalar::Bool, 0));
        let Some(components) = picked(name, len as u32, self.language) else {
            return self
                .error(format!("`{}` has no component `{name}`.", self.name_of(&vector.ty)));
        };
        let ty = Type::vector(scalar, components.len()).qualified(vector.ty.qualifiers);
        let from = |all: &[u32]| {
            components.iter().map(|&index| all[(index as usize).min(len - 1)]).collect::<Vec<_>>()
        };
        match vector.at {
            At::Place(place) => {
                let components = place.components.as_deref().map_or(components.clone(), from);
                let place = match components[..] {
                    [only] => Place {
                        address: self.b.displaced(&place.address, only * scalar.size()),
                        components: None,
                        ..place
                    },
                    _ => Place { components: Some(components), ..place },
                };
                Ok(Value { ty, at: At::Place(place) })
            }
            _ => Ok(Value::new(
                ty,
                from(&self.read(&vector)?.iter().map(|reg| reg.0).collect::<Vec<_>>())
                    .into_iter()
                    .map(Reg)
                    .collect(),
            )),
        }
    }

    pub(super) fn vector_literal(
        &mut self,
        scalar: Scalar,
        len: u32,
        parts: Vec<Value>,
    ) -> Found<Vec<Reg>> {
        let mut registers = vec![];
        for part in parts {
            let ty = Type::vector(scalar, part.ty.numeric().map_or(1, |(_, len)| len));
            registers.extend(self.convert(part, &ty)?);
        }
        if registers.len() != len as usize {
            return self.error(format!(
                "`{}` has {len} components, but is given {}.",
                self.name_of(&Kind::Vector(scalar, len).into()),
                registers.len()
            ));
        }
        Ok(registers)
    }

    pub(super) fn advise_on_vector_index(&mut self) {
        let advice = Finding::new(
            Advice::NotPortable,
            "Indexing a vector with `[]` is not OpenCL C 1.2, though compilers built on clang accept it.",
        )
        .help("Name the component, as in `v.s3`, or use `shuffle`.")
        .label(self.b.span, "");
        if self.is(Language::Opencl) && self.is_shown() && !self.b.kernel.advice.contains(&advice) {
            self.b.kernel.advice.push(advice);
        }
    }

    pub(super) fn vector_logical(&mut self, op: Op, a: Value, b: Value) -> Found<Value> {
        let [a, b] = [a, b].map(|operand| {
            let zero = self.number(Scalar::I32, 0);
            self.binary(Op::Ne, operand, zero)
        });
        let b = b.and_then(|b| {
            if b.ty.is_vector() || !self.is(Language::Opencl) { Ok(b) } else { self.unary("-", b) }
        })?;
        self.binary(op, a?, b)
    }

    /// A scalar condition holds if it is not zero, and a vector's component if its top bit is set.
    pub(super) fn select(
        &mut self,
        if_false: Value,
        if_true: Value,
        condition: Value,
    ) -> Found<Value> {
        let arguments = [if_false.clone(), if_true.clone(), condition.clone()];
        let same = if_false.ty.numeric().filter(|_| if_false.ty.is_like(&if_true.ty));
        let shape = same
            .or(self.operand_shape(&if_false.ty, &if_true.ty, false))
            .zip(condition.ty.numeric());
        let Some(((scalar, _), (tested, len))) =
            shape.filter(|&((own, own_len), (tested, len))| {
                !tested.is_float()
                    && (own_len == 1 || own_len == len)
                    && (len == 1 || tested == Scalar::Bool || own.size() == tested.size())
            })
        else {
            return self.refuse("select", &arguments);
        };
        let ty = Type::vector(scalar, len);
        let (a, b, tests) =
            (self.cast(if_false, &ty)?, self.cast(if_true, &ty)?, self.read(&condition)?);
        let pick = |index: usize| {
            let holds = if len == 1 || tested == Scalar::Bool {
                self.convert_scalar(tests[index], Scalar::Bool)
            } else {
                self.top_bit(tests[index], tested)
            };
            self.b.select(holds, b[index], a[index])
        };
        Ok(Value::new(ty.plain(arguments.iter().any(Value::varies)), (0..len).map(pick).collect()))
    }

    fn top_bit(&mut self, reg: Reg, scalar: Scalar) -> Reg {
        let signed = self.b.convert(reg, Scalar::integer(scalar.size(), true));
        self.b.with(Op::Lt, signed, 0)
    }

    /// `None` if OpenCL has no such function, or it does not take these arguments.
    pub(super) fn vector_function(
        &mut self,
        name: &str,
        arguments: &[Value],
    ) -> Found<Option<Value>> {
        let (shape, registers) = (
            arguments.first().and_then(|it| it.ty.numeric()),
            arguments.iter().map(|it| self.read(it)).collect::<Found<Vec<_>>>()?,
        );
        let (scalar, len) = shape.unwrap_or((Scalar::Bool, 0));
        let are_floats = scalar.is_float() && arguments.iter().all(|it| it.ty.numeric() == shape);
        let result = match (name.trim_start_matches("fast_"), &registers[..]) {
            ("select", [_, _, _]) => {
                return self
                    .select(arguments[0].clone(), arguments[1].clone(), arguments[2].clone())
                    .map(Some);
            }
            ("any" | "all", [a]) if scalar.is_signed() || (scalar == Scalar::Bool && len == 1) => {
                let tops: Vec<Reg> = a.iter().map(|&reg| self.top_bit(reg, scalar)).collect();
                return Ok(Some(Value::new(
                    Scalar::Bool,
                    vec![self.b.fold(if name == "any" { Op::Or } else { Op::And }, &tops)],
                )));
            }
            ("dot", [a, b]) if are_floats => vec![self.b.dot(a, b)],
            ("length", [a]) if are_floats => vec![self.b.length(a)],
            ("distance", [a, b]) if are_floats => vec![self.b.distance(a, b)],
            ("normalize", [a]) if are_floats => {
                let length = self.b.length(a);
                let (is_zero, one) = (self.b.with(Op::Eq, length, 0), self.b.like(length, 1.0));
                let divisor = self.b.select(is_zero, one, length);
                self.b.zip(Op::Div, a, &[divisor])
            }
            ("cross", [a, b]) if are_floats && matches!(len, 3 | 4) => {
                [self.b.cross(a, b), vec![self.b.like(a[0], 0.0); len - 3]].concat()
            }
            ("shuffle", [a, mask]) if len.is_power_of_two() && arguments[1].ty.is_vector() => {
                self.shuffle(a, mask)
            }
            ("shuffle2", [a, b, mask])
                if len.is_power_of_two()
                    && arguments[1].ty.numeric() == shape
                    && arguments[2].ty.is_vector() =>
            {
                self.shuffle(&[&a[..], b].concat(), mask)
            }
            (_, [a])
                if len > 0
                    && let Some((to, count)) = name.strip_prefix("as_").and_then(shape_named) =>
            {
                let from = if scalar == Scalar::Bool { Scalar::I32 } else { scalar };
                let padded: Vec<Reg> = a
                    .iter()
                    .cycle()
                    .take(len.next_power_of_two())
                    .map(|&reg| self.b.convert(reg, from))
                    .collect();
                let fits = padded.len() as u32 * from.size()
                    == count.next_power_of_two() as u32 * to.size();
                return Ok(fits.then(|| {
                    Value::new(
                        Type::vector(to, count),
                        self.b.reinterpret(&padded, from, to)[..count].into(),
                    )
                }));
            }
            (_, [_]) if let Some(suffixes) = name.strip_prefix("convert_") => {
                return self.convert_function(suffixes, &arguments[0]);
            }
            _ => return self.load_or_store(name, arguments),
        };
        Ok(Some(Value::new(Type::vector(scalar, result.len()), result)))
    }

    pub(super) fn shuffle(&mut self, from: &[Reg], mask: &[Reg]) -> Vec<Reg> {
        let pick = |&wanted: &Reg| {
            let index = self.b.with(Op::And, wanted, from.len() as u32 - 1);
            (1..).zip(&from[1..]).fold(from[0], |others, (own, &reg)| {
                let is_it = self.b.with(Op::Eq, index, own);
                self.b.select(is_it, reg, others)
            })
        };
        mask.iter().map(pick).collect()
    }

    /// `convert_TYPE`, with `_sat` and a rounding mode if it has them.
    fn convert_function(&mut self, suffixes: &str, value: &Value) -> Found<Option<Value>> {
        let words: Vec<&str> = suffixes.split('_').collect();
        let Some((to, len)) = shape_named(words[0])
            .filter(|&(_, len)| value.ty.numeric().is_some_and(|(_, own)| own == len))
        else {
            return Ok(None);
        };
        let (saturates, mode) = (words.get(1) == Some(&"sat"), rounding(words[words.len() - 1]));
        if words.len() != 1 + usize::from(saturates) + usize::from(mode.is_some()) {
            return Ok(None);
        }
        let (least, most) = if to.is_float() { (0, 0) } else { to.range() };
        let [least, most] = [least, most].map(|bound| self.number(to, bound as u64));
        let (mode, saturates) = (
            self.number(Scalar::I32, mode.unwrap_or(u64::from(to.is_float()))),
            self.number(Scalar::Bool, saturates.into()),
        );
        let converted = self.call_function(
            if to.is_float() { "__to_float" } else { "__to_integer" },
            &[],
            vec![value.clone(), least, most, mode, saturates],
        )?;
        Ok(Some(Value { ty: Type::vector(to, len), ..converted }))
    }

    /// `vloadN`, `vstoreN`, and their forms for halves.
    fn load_or_store(&mut self, name: &str, arguments: &[Value]) -> Found<Option<Value>> {
        let (rest, stored, [offset, pointer]) =
            match (name.strip_prefix("vload"), name.strip_prefix("vstore"), arguments) {
                (Some(rest), _, [offset, pointer]) => (rest, None, [offset, pointer]),
                (_, Some(rest), [stored, offset, pointer]) => {
                    (rest, Some(stored), [offset, pointer])
                }
                _ => return Ok(None),
            };
        let (is_aligned, is_half) = (rest.starts_with("a_"), rest.contains("_half"));
        let mut words = rest.trim_start_matches('a').trim_start_matches("_half").split('_');
        let (len, mode) = (
            words.next().and_then(|len| {
                if len.is_empty() && is_half { Some(1) } else { len.parse::<u32>().ok() }
            }),
            words.next().and_then(rounding),
        );
        let element = pointer.ty.element().filter(|element| {
            element.scalar().is_some_and(|scalar| (scalar == Scalar::F16) == is_half)
        });
        let Some((len @ (1..=4 | 8 | 16), element)) = len.zip(element) else { return Ok(None) };
        let stride =
            self.number(Scalar::I32, if is_aligned { len.next_power_of_two() } else { len }.into());
        let first = self
            .binary(Op::Mul, offset.clone(), stride)
            .and_then(|index| self.index(pointer.clone(), index))?;
        let scalar = element.scalar().unwrap_or(Scalar::F16);
        let target =
            Value { ty: Type::vector(scalar, len as usize).qualified(element.qualifiers), ..first };
        let Some(mut stored) = stored.cloned() else {
            return Ok(Some(Value::new(
                Type::vector(if is_half { Scalar::F32 } else { scalar }, len as usize),
                self.read(&target)?,
            )));
        };
        if is_half && stored.ty.numeric().is_some_and(|(_, own)| own == len as usize) {
            let mode = self.number(Scalar::I32, mode.unwrap_or(1));
            stored = Value {
                ty: target.ty.plain(false),
                ..self.call_function("__to_half", &[], vec![stored, mode])?
            };
        }
        self.assign(&target, stored).map(|_| Some(Value::void()))
    }
}

/// The number that the library knows a rounding mode by.
fn rounding(suffix: &str) -> Option<u64> {
    ["rtz", "rte", "rtp", "rtn"].into_iter().position(|mode| mode == suffix).map(|mode| mode as u64)
}
