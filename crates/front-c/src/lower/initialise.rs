//! Making values from braces and constructors.

use super::overload::Chosen;
use super::*;
use std::collections::VecDeque;

/// Where a designator puts its value.
#[derive(Clone, Debug)]
pub(super) enum Position {
    Field(Name),
    Index(i64),
}

type Items = VecDeque<(Option<Position>, Value)>;

impl Lowerer<'_> {
    pub(super) fn list(&mut self, items: &[(Option<ast::Designator>, Expr)]) -> Found<Value> {
        let mut values = vec![];
        for (designator, expr) in items {
            let position = match designator {
                Some(ast::Designator::Field(name)) => Some(Position::Field(name.clone())),
                Some(ast::Designator::Index(index)) => {
                    Some(Position::Index(self.constant_integer(index)?))
                }
                None => None,
            };
            values.push((position, self.expression(expr).and_then(|value| self.loaded(value))?));
        }
        Ok(Value { ty: Kind::Void.into(), at: At::List(values) })
    }

    /// `ty`, with the length that `value` gives it if it is an array without one.
    pub(super) fn sized_for(&mut self, ty: Type, value: &Value) -> Found<Type> {
        let (Kind::Array(_, 0), Some(element), At::List(items)) =
            (&ty.kind, ty.element(), &value.at)
        else {
            return Ok(ty);
        };
        let per_element =
            if items.iter().all(|(_, item)| item.ty.scalar().is_some()) && !element.is_vector() {
                self.layout(&element).scalar_count().max(1)
            } else {
                1
            };
        let next = |at: i64, (position, _): &(Option<Position>, Value)| {
            if let Some(Position::Index(index)) = position {
                index.saturating_add(1)
            } else {
                at + 1
            }
        };
        let len = items
            .iter()
            .scan(0, |at, item| {
                *at = next(*at, item);
                Some(*at)
            })
            .max()
            .unwrap_or(1);
        self.array_of(element, (len.clamp(1, u32::MAX.into()) as u64).div_ceil(per_element) as u32)
    }

    pub(super) fn braced(
        &mut self,
        items: Vec<(Option<Position>, Value)>,
        ty: &Type,
    ) -> Found<Vec<Reg>> {
        if self.has_constructors(ty) {
            return self
                .construct(ty, items.into_iter().map(|(_, item)| item).collect())
                .and_then(|made| self.read(&made));
        }
        front::check_copy(&self.layout(ty), self.b.span)?;
        let mut items = Items::from(items);
        let registers = if items.len() == 1 && items[0].1.ty.is_like(ty) {
            self.part(&mut items, ty)?
        } else {
            self.aggregate(&mut items, ty, true)?
        };
        if items.is_empty() {
            Ok(registers)
        } else {
            self.error(format!(
                "These braces hold more values than `{}` has room for.",
                self.name_of(ty)
            ))
        }
    }

    fn has_constructors(&self, ty: &Type) -> bool {
        matches!(ty.kind, Kind::Struct(id) if !self.methods(id, ast::CONSTRUCTOR).is_empty())
    }

    /// Takes one value of type `ty` from `items`, or several where their braces are left out.
    fn part(&mut self, items: &mut Items, ty: &Type) -> Found<Vec<Reg>> {
        let is_aggregate = matches!(ty.kind, Kind::Array(..) | Kind::Struct(_) | Kind::Vector(..))
            && !self.has_constructors(ty);
        let is_whole = |item: &Value| {
            matches!(item.at, At::List(_))
                || item.ty.is_like(ty)
                || (ty.is_vector() && !self.is(Language::Cuda))
        };
        match items.pop_front() {
            Some((_, item)) if !is_aggregate || is_whole(&item) => self.convert(item, ty),
            Some((_, item)) => {
                items.push_front((None, item));
                self.aggregate(items, ty, false)
            }
            None => self.braced(vec![], ty),
        }
    }

    fn aggregate(&mut self, items: &mut Items, ty: &Type, has_own_braces: bool) -> Found<Vec<Reg>> {
        let (parts, fields): (Vec<Type>, _) = match &ty.kind {
            Kind::Array(_, len) => {
                (ty.element().into_iter().cycle().take(*len as usize).collect(), vec![])
            }
            Kind::Vector(scalar, len) => {
                (vec![Type::from(*scalar).qualified(ty.qualifiers); *len as usize], vec![])
            }
            Kind::Struct(id) => self.structs[*id]
                .fields
                .iter()
                .map(|field| (field.ty.clone().qualified(ty.qualifiers), field.clone()))
                .unzip(),
            _ if items.is_empty() => return Ok(self.b.zeros(&self.layout(ty))),
            Kind::Scalar(_)
                if ty.varies() && items.len() == self.unit.width as usize && has_own_braces =>
            {
                let (each, lane) = (
                    items
                        .drain(..)
                        .map(|(_, item)| Ok(self.convert(item, ty)?[0]))
                        .collect::<Found<Vec<_>>>()?,
                    self.b.builtin(ir::Builtin::LaneIndex),
                );
                return Ok(self.shuffle(&each, &[lane]));
            }
            _ => return self.part(items, ty),
        };
        let is_union = matches!(ty.kind, Kind::Struct(id) if self.structs[id].declaration.is_union);
        let (mut values, mut at) = (vec![None; parts.len()], 0);
        while let Some((position, _)) = items.front() {
            at = match position {
                Some(_) if !has_own_braces => break,
                Some(Position::Field(name)) => fields
                    .iter()
                    .position(|field| field.declaration.name == *name)
                    .unwrap_or(usize::MAX),
                Some(Position::Index(index)) => *index as usize,
                None if is_union && at > 0 => break,
                None => at,
            };
            let Some(part) = parts.get(at) else { break };
            (values[at], at) = (Some(self.part(items, part)?), at + 1);
        }
        if is_union {
            let zeros = self.b.zeros(&self.layout(ty));
            let union = self.temporary(ty, &zeros)?;
            for (field, value) in
                fields.iter().zip(values).filter_map(|(field, value)| Some((field, value?)))
            {
                self.field(union.clone(), field).map(|member| self.store(&member, &value))?;
            }
            return self.read(&union);
        }
        let mut registers = vec![];
        for (index, (part, value)) in parts.iter().zip(values).enumerate() {
            registers.extend(
                match (
                    value,
                    fields.get(index).and_then(|field| field.declaration.value.clone()),
                    &ty.kind,
                ) {
                    (Some(value), ..) => value,
                    (None, Some(default), Kind::Struct(id)) => self
                        .within(self.structs[*id].env.clone(), |this| this.expression(&default))
                        .and_then(|value| self.convert(value, part))?,
                    _ => self.braced(vec![], part)?,
                },
            );
        }
        Ok(registers)
    }

    pub(super) fn constructor(
        &mut self,
        id: usize,
        arguments: &[Value],
        may_construct: bool,
    ) -> Found<Chosen> {
        let (name, env) = (self.name_of(&Kind::Struct(id).into()), self.structs[id].env.clone());
        self.choose(&name, &self.methods(id, ast::CONSTRUCTOR), &env, &[], arguments, may_construct)
    }

    /// A copy of a struct that has its own copy constructor; anything else as it is.
    pub(super) fn copied(&mut self, value: Value) -> Found<Value> {
        let (Kind::Struct(id), Some(_)) = (&value.ty.kind, value.place()) else { return Ok(value) };
        let Some(copy) = self.copy_constructor(*id) else { return Ok(value) };
        let object = self.variable(&Name::default(), &value.ty.plain(false), true)?;
        self.call_method(object.clone(), ast::CONSTRUCTOR, &[copy], &[], vec![value])
            .and_then(|_| self.loaded(object))
    }

    fn copy_constructor(&self, id: usize) -> Option<Rc<Function>> {
        let is_own = |ty: &TypeName| matches!(ty.unqualified(), TypeName::Named(name, None, _) if *name == self.structs[id].declaration.name);
        self.methods(id, ast::CONSTRUCTOR).into_iter().find(|it| matches!(&it.parameters[..], [only] if it.body.is_some() && only.ty.referent().1 && is_own(only.ty.referent().0)))
    }

    /// `Type(arguments)`.
    pub(super) fn construct(&mut self, ty: &Type, mut arguments: Vec<Value>) -> Found<Value> {
        let varies = arguments.iter().any(Value::varies);
        let registers = match ty.kind {
            _ if matches!(&arguments[..], [only] if only.ty.is_like(ty)) => {
                self.copied(arguments.remove(0)).and_then(|copy| self.read(&copy))?
            }
            Kind::Struct(id) if self.has_constructors(ty) => {
                let (chosen, object) = (
                    self.constructor(id, &arguments, true)?,
                    self.variable(&Name::default(), &ty.plain(false), true)?,
                );
                self.b.emit(Inst::Reset(self.memory_of(&object)));
                self.inline(chosen, Some(object.clone()), arguments)?;
                return self.loaded(object);
            }
            Kind::Vector(scalar, len) if arguments.len() > 1 => {
                self.vector_literal(scalar, len, arguments)?
            }
            Kind::Struct(_)
            | Kind::Vector(..)
            | Kind::Array(..)
            | Kind::Scalar(_)
            | Kind::Pointer(_)
                if arguments.is_empty() =>
            {
                self.braced(vec![], ty)?
            }
            Kind::Struct(_) => {
                self.braced(arguments.into_iter().map(|item| (None, item)).collect(), ty)?
            }
            // In C, `(size_t)(a, b)` is a cast of the comma operator's result.
            _ if arguments.len() == 1 || (!self.language.is_cpp() && !arguments.is_empty()) => {
                self.cast(arguments.remove(arguments.len() - 1), ty)?
            }
            _ => return self.error(format!("`{}` is made from one value.", self.name_of(ty))),
        };
        Ok(Value::new(ty.plain(varies || ty.varies()), registers))
    }

    pub(super) fn memory_of(&self, variable: &Value) -> MemoryId {
        variable.place().map(|place| place.address.memory).unwrap_or_default()
    }

    /// Runs the constructors and default member initialisers of a variable that is declared without a value.
    pub(super) fn initialise_by_default(&mut self, variable: &Value) -> Found<()> {
        match variable.ty.kind {
            Kind::Struct(id) if self.has_constructors(&variable.ty) => {
                let chosen = self.constructor(id, &[], true)?;
                self.inline(chosen, Some(variable.clone()), vec![]).map(drop)
            }
            Kind::Struct(id) => self.within(self.structs[id].env.clone(), |this| {
                this.initialise_members(variable, id, &[])
            }),
            Kind::Array(ref element, len)
                if self.language.is_cpp()
                    && matches!(element.kind, Kind::Struct(_) | Kind::Array(..)) =>
            {
                (0..len).try_for_each(|index| {
                    let index = self.number(Scalar::U32, index.into());
                    self.at(Span::default(), |this| {
                        this.index(variable.clone(), index)
                            .and_then(|element| this.initialise_by_default(&element))
                    })
                })
            }
            _ => Ok(()),
        }
    }

    pub(super) fn initialise_members(
        &mut self,
        object: &Value,
        id: usize,
        initialisers: &[(Name, Vec<Expr>)],
    ) -> Found<()> {
        let fields = self.structs[id].fields.clone();
        if let Some((name, _)) = initialisers
            .iter()
            .find(|(name, _)| fields.iter().all(|field| field.declaration.name != *name))
        {
            return if self.structs[id].declaration.name == *name {
                self.unsupported("delegating constructors")
            } else {
                self.lacks_member(id, name, "")
            };
        }
        for field in &fields {
            let member = self.field(object.clone(), field)?;
            let value = match (
                initialisers.iter().find(|(name, _)| *name == field.declaration.name),
                &field.declaration.value,
            ) {
                (Some((_, arguments)), _) => {
                    self.expressions(arguments).and_then(|mut values| match values[..] {
                        [Value { at: At::List(_), .. }] => Ok(values.remove(0)),
                        _ => self.construct(&field.ty, values),
                    })?
                }
                (None, Some(default)) => self.expression(default)?,
                (None, None) => {
                    self.initialise_by_default(&member)?;
                    continue;
                }
            };
            self.convert(value, &field.ty).map(|registers| self.store(&member, &registers))?;
        }
        Ok(())
    }
}
