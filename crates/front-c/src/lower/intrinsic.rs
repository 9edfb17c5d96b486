//! The functions that the library is written in, and the built-ins whose names follow a pattern.

use super::*;
use crate::types::vector_named;
use ir::{AtomicOp, Builtin, Collective, Fences};

const VECTOR_FUNCTIONS: &str =
    "select any all dot length distance normalize cross shuffle fast_ as_ convert_ vload vstore";

fn operation(name: &str) -> Option<Op> {
    Op::ALL.iter().copied().find(|op| op.name() == name)
}

impl Lowerer<'_> {
    pub(super) fn intrinsic(&mut self, name: &str, arguments: Vec<Value>) -> Found<Value> {
        let arguments = arguments
            .into_iter()
            .map(|it| if matches!(it.at, At::Text(_)) { Ok(it) } else { self.loaded(it) })
            .collect::<Found<Vec<_>>>()?;
        let is_library = |name: &&str| self.unit.library.globals.by_name.contains_key(*name);
        let float_form = name
            .strip_suffix('f')
            .map(|stem| stem.trim_start_matches("__"))
            .filter(is_library)
            .filter(|_| self.language.is_cpp());
        let quick_form = ["native_", "half_"]
            .into_iter()
            .find_map(|prefix| name.strip_prefix(prefix))
            .filter(is_library)
            .filter(|_| self.is(Language::Opencl));
        if let Some(plain) = float_form.or(quick_form) {
            let first_only = ["ldexp", "scalbn"].contains(&plain);
            let narrow = |(index, it): (usize, Value)| match it
                .ty
                .scalar()
                .filter(|_| index == 0 || !first_only)
            {
                Some(_) => Ok(Value::new(Scalar::F32, self.cast(it, &Scalar::F32.into())?)),
                None => Ok(it),
            };
            let arguments = arguments.into_iter().enumerate().map(narrow).collect::<Found<_>>()?;
            return self.as_library(true, |this| this.call_function(plain, &[], arguments));
        }
        match name {
            _ if name == if self.is(Language::Ispc) { "print" } else { "printf" } => {
                self.print(&arguments)
            }
            _ if let Some((scalar, len)) = name
                .strip_prefix("make_")
                .and_then(|name| vector_named(name, Language::Cuda))
                .filter(|_| self.is(Language::Cuda)) =>
            {
                Ok(Value::new(
                    Kind::Vector(scalar, len),
                    self.vector_literal(scalar, len, arguments)?,
                ))
            }
            _ if self.is(Language::Opencl)
                && VECTOR_FUNCTIONS.split(' ').any(|stem| name.starts_with(stem))
                && missing::feature(name).is_none() =>
            {
                self.vector_function(name, &arguments)?
                    .map_or_else(|| self.refuse(name, &arguments), Ok)
            }
            _ if let Some(primitive) = name
                .strip_prefix("__")
                .filter(|_| self.frame.is_library || name == "__components") =>
            {
                let varies = arguments.iter().any(Value::varies);
                let result = self.primitive(primitive, &arguments)?;
                Ok(if result.ty.qualifiers.varying.is_some() {
                    result
                } else {
                    result.varying_if(varies)
                })
            }
            _ => self.unknown(name),
        }
    }

    fn primitive(&mut self, name: &str, arguments: &[Value]) -> Found<Value> {
        let registers: Vec<Vec<Reg>> = arguments
            .iter()
            .map(
                |it| if let At::Registers(registers) = &it.at { registers.clone() } else { vec![] },
            )
            .collect();
        let (all, ty) = (
            registers.concat(),
            arguments.first().map_or(Kind::Void.into(), |first| first.ty.plain(false)),
        );
        let constants: Vec<Option<u32>> =
            all.iter().map(|&reg| self.b.known(reg).map(|bits| bits as u32)).collect();
        let scalar = ty.numeric().map_or(Scalar::U32, |(scalar, _)| scalar);
        let fact = |this: &mut Self, value: u32| Value {
            ty: Type::from(Scalar::I32).qualified(this.uniform()),
            ..this.number(Scalar::I32, value.into())
        };
        let word = |reg: Reg| Value::new(Scalar::U32, vec![reg]);
        let (family, member) = name.split_once('_').unwrap_or((name, ""));
        Ok(match (family, member, &constants[..]) {
            ("op", ..) if let Some(op) = operation(member) => {
                let to = if op == Op::Exponent { Scalar::I32 } else { scalar.widened() };
                Value::new(
                    if op == Op::Exponent { to } else { scalar },
                    vec![self.b.compute(op, to, &all)],
                )
            }
            ("lane", "index", _) => {
                word(self.b.builtin(Builtin::LaneIndex)).varying_if(self.is(Language::Ispc))
            }
            ("lane", "id", &[Some(axis)]) => word(self.b.builtin(Builtin::LaneId(axis as usize))),
            ("group", "id", &[Some(axis)]) => {
                word(self.b.builtin(Builtin::WorkgroupId(axis as usize)))
            }
            ("group", "count", &[Some(axis)]) => {
                word(self.b.builtin(Builtin::WorkgroupCount(axis as usize)))
            }
            ("group", "size", &[Some(axis)]) => {
                word(self.b.u32(self.b.kernel.workgroup_size[axis as usize]))
            }
            ("lanes", ..) => fact(self, self.b.kernel.lanes()),
            ("width", ..) => fact(self, self.unit.width),
            ("is", "float", _) => fact(self, scalar.is_float().into()),
            ("is", "signed", _) => fact(self, scalar.is_signed().into()),
            ("is", "constant", _) => fact(self, (!constants.contains(&None)).into()),
            ("is", "shared", _) => fact(
                self,
                ty.element().is_some_and(|it| it.qualifiers.space == AddressSpace::Local).into(),
            ),
            ("is", "varying", _) => fact(self, arguments[0].varies().into()),
            ("components", ..) => {
                fact(self, ty.numeric().map_or(1, |(_, len)| len.next_power_of_two() as u32))
            }
            ("uniform", ..) => Value::new(ty.qualified(self.uniform()), all),
            ("unsigned", ..) => Value::new(
                Scalar::integer(scalar.size(), false),
                self.b.reinterpret(&all, scalar, Scalar::integer(scalar.size(), false)),
            ),
            // The first argument's bits, as the second's type.
            ("bits", ..) if let Some(to) = arguments[1].ty.scalar() => {
                Value::new(to, self.b.reinterpret(&registers[0], scalar, to))
                    .varying_if(arguments[0].varies())
            }
            ("ballot", ..) => {
                let mut halves = self.b.ballot(all[0], self.unit.width);
                halves.resize(2, self.b.u32(0));
                Value::new(
                    Type::from(Scalar::U64).qualified(self.uniform()),
                    self.b.reinterpret(&halves, Scalar::U32, Scalar::U64),
                )
            }
            ("first" | "shuffle" | "reduce" | "inclusive" | "exclusive", ..)
                if ty.numeric().is_some() =>
            {
                self.collective(family, operation(member), arguments, &registers)?
            }
            ("atomic", ..) => self.atomic(member, arguments)?,
            ("allocate", "", &[.., count]) => {
                let Some(count) = count else {
                    return self.unsupported("host arrays whose size is known only at run time");
                };
                let array = self.array_of(ty, count.max(1))?;
                let memory = self.b.memory(
                    &format!("array on line {}", self.unit.source.line(self.b.span)),
                    &self.layout(&array),
                    Space::Buffer,
                    Contents::Zeros,
                );
                let array = self.whole(&array, memory);
                self.decay(array)?
            }
            ("launch", "", &[Some(x), Some(y), Some(z), _, _, _]) => {
                let workgroups = [3, 4, 5].map(|index| self.b.convert(all[index], Scalar::U32));
                self.launch([x, y, z], workgroups, arguments[6..].into(), |this, mut values| {
                    this.call_value(values.remove(0), vec![]).map(drop)
                })
                .map(|()| Value::void())?
            }
            _ => self.effect(name, arguments, &all, &constants).map(|()| Value::void())?,
        })
    }

    fn effect(
        &mut self,
        name: &str,
        arguments: &[Value],
        registers: &[Reg],
        constants: &[Option<u32>],
    ) -> Found<()> {
        match (name, constants, arguments.last().map(|last| &last.at)) {
            ("barrier", &[Some(workgroup), Some(buffers)], _) => self
                .b
                .emit(Inst::Barrier(Fences { workgroup: workgroup != 0, buffers: buffers != 0 })),
            ("barrier", ..) => return self.unsupported("a barrier whose flags are not constant"),
            ("subgroup_barrier", ..) => self.b.emit(Inst::SubgroupBarrier { party: registers[0] }),
            ("fence", &[Some(is_local)], _) => self.b.emit(Inst::Fence { is_local: is_local != 0 }),
            ("require", _, Some(At::Text(otherwise))) => {
                let holds = self.convert_scalar(registers[0], Scalar::Bool);
                self.b.require(holds, otherwise);
            }
            _ => return self.refuse(name, arguments),
        }
        Ok(())
    }

    fn collective(
        &mut self,
        family: &str,
        combine: Option<Op>,
        arguments: &[Value],
        registers: &[Vec<Reg>],
    ) -> Found<Value> {
        let (op, lane) = match (family, combine) {
            ("reduce", Some(op)) => (Collective::Reduce(op), None),
            ("inclusive", Some(op)) => (Collective::InclusiveScan(op), None),
            ("exclusive", Some(op)) => (Collective::ExclusiveScan(op), None),
            ("shuffle", _) => (
                Collective::Shuffle,
                Some(self.cast(arguments[1].clone(), &Scalar::U32.into())?[0]),
            ),
            _ => (Collective::First, None),
        };
        let is_uniform = matches!(op, Collective::Reduce(_) | Collective::First)
            || (lane.is_some() && !arguments[1].varies());
        let ty =
            arguments[0].ty.plain(!is_uniform && self.is(Language::Ispc)).qualified(self.uniform());
        let scalar = ty.numeric().map_or(Scalar::U32, |(scalar, _)| scalar);
        let each = |&reg: &Reg| {
            let result = self.b.collective(op, reg, lane);
            self.b.convert(result, scalar)
        };
        Ok(Value::new(ty, registers[0].iter().map(each).collect()))
    }

    /// The arguments are a pointer, the value, and for `compare` the one that is expected.
    fn atomic(&mut self, name: &str, arguments: &[Value]) -> Found<Value> {
        let target = self.dereference(arguments[0].clone())?;
        let op = match name {
            "load" => AtomicOp::Load,
            "exchange" => AtomicOp::Exchange,
            "compare" => AtomicOp::CompareExchange,
            _ => AtomicOp::Update(operation(name).unwrap_or(Op::Add)),
        };
        let takes_floats = matches!(op, AtomicOp::Exchange | AtomicOp::Load)
            || (op == AtomicOp::Update(Op::Add) && self.is(Language::Cuda))
            || self.is(Language::Ispc);
        let Some(scalar) = target.ty.scalar().filter(|scalar| {
            scalar.size() >= 4
                && (takes_floats || !scalar.is_float())
                && !target.ty.qualifiers.is_const
        }) else {
            let message =
                format!("There is no such atomic for `{}`.", self.name_of(&arguments[0].ty));
            return self.error_with(
                message,
                "Use 32-bit integers, or retry a compare-and-swap on the value's bits.",
            );
        };
        let operands = arguments[1..]
            .iter()
            .map(|it| Ok(self.convert(it.clone(), &scalar.into())?[0]))
            .collect::<Found<Vec<_>>>()?;
        let address = self.in_memory(target)?.address;
        self.lose(address.memory);
        Ok(Value::new(
            scalar,
            vec![self.b.atomic(op, &address, operands[0], operands.get(1).copied())],
        ))
    }
}
