//! Making values from braces. Inner braces may be left out, so the items are taken from one queue
//! as each part of the type needs them.

use super::{Analyser, Checked};
use crate::ast;
use crate::layout::StructKind;
use crate::tree::{
    DeviceFunction, Expr, ExprKind, Intrinsic, Item, Part, Position, VectorFunction,
};
use crate::types::{Kind, Type};
use base::language::Language;
use ir::Scalar;
use std::collections::{BTreeMap, VecDeque};

type Items = VecDeque<Item>;

impl Analyser {
    pub(super) fn braces(&mut self, written: &[ast::Item]) -> Checked<Expr> {
        let mut items = vec![];
        for ast::Item { designator, value } in written {
            let position = match designator {
                Some(ast::Designator::Field(name)) => Some(Position::Field(name.clone())),
                Some(ast::Designator::Index(index)) => {
                    Some(Position::Index(self.constant_integer(index)?))
                }
                None => None,
            };
            items.push(Item { position, value: self.expression(value)? });
        }
        Ok(Expr::value(ExprKind::Braces(items), Kind::Void))
    }

    /// `ty`, with the length that `value` gives it if it is an array without one.
    pub(super) fn sized_for(&mut self, ty: Type, value: &Expr) -> Checked<Type> {
        let (Kind::Array(_, 0), Some(element)) = (&ty.kind, ty.element()) else { return Ok(ty) };
        if let Some(text) = value.text() {
            return self.array_of(element, text.len() as u32 + 1);
        }
        let ExprKind::Braces(items) = &value.kind else { return Ok(ty) };
        let is_flat = items.iter().all(|item| item.value.ty.scalar().is_some());
        let items_in_element = match is_flat && !element.is_vector() {
            true => self.types().layout(&element).scalar_count().max(1),
            false => 1,
        };
        let mut next: i64 = 0;
        let mut end = 1;
        for item in items {
            if let Some(Position::Index(index)) = item.position {
                next = index;
            }
            next = next.saturating_add(1);
            end = end.max(next);
        }
        let len = (end.min(u32::MAX.into()) as u64).div_ceil(items_in_element);
        self.array_of(element, len as u32)
    }

    /// An array of characters that starts with `text`.
    pub(super) fn characters(&self, text: &str, ty: &Type) -> Checked<Expr> {
        let size = self.types().stride(ty) as usize;
        let is_of_bytes =
            ty.element().and_then(|own| own.scalar()).is_some_and(|own| own.size() == 1);
        if !is_of_bytes || text.len() > size {
            return self.error(format!("This text does not fit `{}`.", self.name_of(ty)));
        }
        let mut bytes = text.as_bytes().to_vec();
        bytes.resize(size, 0);
        Ok(Expr::value(ExprKind::Constant(bytes.into()), ty.plain(false)))
    }

    pub(super) fn braced(&mut self, items: Vec<Item>, ty: &Type) -> Checked<Expr> {
        if self.has_constructors(ty) {
            return self.construct(ty, items.into_iter().map(|item| item.value).collect());
        }
        let varies = ty.varies() || items.iter().any(|item| item.value.varies());
        let mut items = Items::from(items);
        let value = if items.len() == 1 && self.is_whole(&items[0].value, ty) {
            self.part(&mut items, ty)?
        } else {
            self.aggregate(&mut items, ty, true)?
        };
        if !items.is_empty() {
            let ty = self.name_of(ty);
            return self.error(format!("These braces hold more values than `{ty}` has room for."));
        }
        Ok(value.varying_if(varies))
    }

    /// Whether `item` is all of a `ty`, and not just its first part.
    fn is_whole(&self, item: &Expr, ty: &Type) -> bool {
        let is_of_numbers = ty.is_array() && ty.element().is_some_and(|own| own.scalar().is_some());
        match item.text() {
            Some(_) => is_of_numbers,
            None => item.ty.is_like(ty) && !ty.is_array(),
        }
    }

    /// Takes one value of type `ty` from `items`, or several where their braces are left out.
    fn part(&mut self, items: &mut Items, ty: &Type) -> Checked<Expr> {
        let Some(Item { value, .. }) = items.pop_front() else { return self.braced(vec![], ty) };
        let has_parts = matches!(ty.kind, Kind::Array(..) | Kind::Struct(_) | Kind::Vector(..))
            && !self.has_constructors(ty);
        let is_one_item = !has_parts
            || matches!(value.kind, ExprKind::Braces(_))
            || self.is_whole(&value, ty)
            || (ty.is_vector() && !self.is(Language::Cuda));
        if is_one_item {
            return self.convert(value, ty);
        }
        items.push_front(Item { position: None, value });
        self.at(Default::default(), |this| this.aggregate(items, ty, false))
    }

    fn aggregate(&mut self, items: &mut Items, ty: &Type, has_own_braces: bool) -> Checked<Expr> {
        let count = match &ty.kind {
            Kind::Array(_, len) | Kind::Vector(_, len) => *len as usize,
            Kind::Struct(id) => self.types()[*id].fields.len(),
            _ if items.is_empty() => {
                let zeros = vec![0; self.size_of(ty)? as usize];
                return Ok(Expr::value(ExprKind::Constant(zeros.into()), ty.plain(false)));
            }
            Kind::Scalar(_)
                if ty.varies() && has_own_braces && items.len() == self.syntax.width as usize =>
            {
                return self.value_for_each_lane(items, ty);
            }
            _ => return self.part(items, ty),
        };
        let is_union = self.types().is_kind(ty, StructKind::Union);
        let mut values = BTreeMap::new();
        let mut next = 0;
        while let Some(item) = items.front() {
            next = match &item.position {
                Some(_) if !has_own_braces => break,
                Some(Position::Field(name)) => self.position_of(ty, name).unwrap_or(usize::MAX),
                Some(Position::Index(index)) => *index as usize,
                None if is_union && next > 0 => break,
                None => next,
            };
            if next >= count {
                break;
            }
            let (part_type, _) = self.part_at(ty, next);
            values.insert(next, self.part(items, &part_type)?);
            next += 1;
        }
        if !is_union && self.needs_setup(ty) {
            for index in (0..count).filter(|index| !values.contains_key(index)).collect::<Vec<_>>()
            {
                values.insert(index, self.left_out(ty, index)?);
            }
        }
        let part = |(index, value)| Part { offset: self.part_at(ty, index).1, value };
        Ok(Expr::value(
            ExprKind::Aggregate(values.into_iter().map(part).collect()),
            ty.plain(false),
        ))
    }

    fn position_of(&self, ty: &Type, name: &str) -> Option<usize> {
        self.types()[ty.struct_id()?].fields.iter().position(|field| *field.name == *name)
    }

    /// The type and the offset of a field, an element or a component.
    fn part_at(&self, ty: &Type, index: usize) -> (Type, u32) {
        let element = match &ty.kind {
            Kind::Struct(id) => {
                let field = &self.types()[*id].fields[index];
                return (field.ty.clone().qualified(ty.qualifiers), field.offset);
            }
            Kind::Vector(scalar, _) => Type::from(*scalar).qualified(ty.qualifiers),
            _ => ty.element().unwrap_or(ty.clone()),
        };
        let offset = self.types().stride(&element) * index as u32;
        (element, offset)
    }

    /// A part that the braces do not mention has its default, or else is made from empty braces.
    fn left_out(&mut self, ty: &Type, index: usize) -> Checked<Expr> {
        let (part_type, _) = self.part_at(ty, index);
        if let Some(id) = ty.struct_id()
            && let Some(default) = self.types()[id].fields[index].default.clone()
        {
            let env = self.classes[id.0].env.clone();
            return self.within(env, |this| this.expression_as(&default, &part_type));
        }
        self.braced(vec![], &part_type)
    }

    /// ISPC's `int squares = {0, 1, 4, 9}`.
    fn value_for_each_lane(&mut self, items: &mut Items, ty: &Type) -> Checked<Expr> {
        let mut arguments = vec![];
        for item in items.drain(..) {
            arguments.push(self.convert(item.value, ty)?);
        }
        let lane = ExprKind::Intrinsic(Intrinsic::Device(DeviceFunction::LaneIndex), vec![]);
        arguments.push(Expr::value(lane, Scalar::U32));
        let kind = ExprKind::Intrinsic(Intrinsic::Vector(VectorFunction::Shuffle), arguments);
        Ok(Expr::value(kind, ty.plain(true)))
    }
}
