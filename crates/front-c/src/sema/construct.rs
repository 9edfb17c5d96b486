//! Constructors, copies, and the values that members start with.

use super::convert::Operand;
use super::overload::{Chosen, Use};
use super::structure::Origin;
use super::{Analyser, Checked};
use crate::ast;
use crate::tree::{Expr, ExprKind, Item, Storage};
use crate::types::{Kind, StructId, Type};
use ir::Scalar;
use std::rc::Rc;

impl Analyser {
    pub(super) fn has_constructors(&self, ty: &Type) -> bool {
        ty.struct_id().is_some_and(|id| !self.methods(id, ast::CONSTRUCTOR).is_empty())
    }

    /// Whether declaring a `ty` without a value does anything.
    pub(super) fn needs_setup(&self, ty: &Type) -> bool {
        match &ty.kind {
            Kind::Array(element, _) => self.needs_setup(element),
            Kind::Struct(id) => {
                let mut fields = self.types()[*id].fields.iter();
                self.has_constructors(ty)
                    || fields.any(|field| field.default.is_some() || self.needs_setup(&field.ty))
            }
            _ => false,
        }
    }

    pub(super) fn constructor(
        &mut self,
        id: StructId,
        arguments: &[Operand],
        may_construct: bool,
    ) -> Checked<Chosen> {
        let name = self.types()[id].name.clone();
        let call = Use { may_construct, ..Use::new(&name, Some(id), arguments) };
        self.choose(call, &self.methods(id, ast::CONSTRUCTOR))
    }

    fn constructed(&mut self, ty: &Type, chosen: Chosen, arguments: Vec<Expr>) -> Checked<Expr> {
        let ty = ty.plain(false);
        let (object, place) = self.hidden_local(ty.clone(), Storage::Variable);
        let setup = self.invoke(chosen, Some(place), arguments)?.into();
        Ok(Expr::value(ExprKind::Construct { object, setup }, ty))
    }

    /// A copy of a struct that has its own copy constructor; anything else as it is.
    pub(super) fn copied(&mut self, value: Expr) -> Checked<Expr> {
        let Some(id) = value.ty.struct_id().filter(|_| value.is_place()) else { return Ok(value) };
        let Some(copy) = self.copy_constructor(id) else { return Ok(value) };
        let operands = [Operand::of(&value)];
        let chosen = self.choose(Use::new(ast::CONSTRUCTOR, Some(id), &operands), &[copy])?;
        self.constructed(&value.ty.clone(), chosen, vec![value])
    }

    fn copy_constructor(&self, id: StructId) -> Option<Rc<ast::Function>> {
        let Origin::Declared(declaration) = &self.classes[id.0].origin else { return None };
        let copies = |function: &Rc<ast::Function>| match &function.parameters[..] {
            [only] if function.body.is_some() && only.ty.is_reference() => {
                only.ty.referent().is_named(&declaration.name)
            }
            _ => false,
        };
        self.methods(id, ast::CONSTRUCTOR).into_iter().find(copies)
    }

    /// `Type(arguments)`.
    pub(super) fn construct(&mut self, ty: &Type, mut arguments: Vec<Expr>) -> Checked<Expr> {
        let varies = ty.varies() || arguments.iter().any(Expr::varies);
        let value = match ty.kind {
            _ if matches!(&arguments[..], [only] if only.ty.is_like(ty)) => {
                let copy = self.copied(arguments.remove(0))?;
                self.cast(copy, ty)?
            }
            Kind::Struct(id) if self.has_constructors(ty) => {
                let chosen = self.constructor(id, &Operand::all(&arguments), true)?;
                self.constructed(ty, chosen, arguments)?
            }
            Kind::Vector(scalar, len) if arguments.len() > 1 => {
                self.vector_literal(scalar, len, arguments)?
            }
            Kind::Void if arguments.is_empty() => Expr::effects(vec![]),
            _ if arguments.is_empty() || ty.struct_id().is_some() => {
                let items = arguments.into_iter().map(|value| Item { position: None, value });
                self.braced(items.collect(), ty)?
            }
            // In C, `(size_t)(a, b)` is a cast of the comma operator's result.
            _ if arguments.len() == 1 || !self.language.is_cpp() => {
                let last = arguments.remove(arguments.len() - 1);
                arguments.push(self.cast(last, ty)?);
                Expr::value(ExprKind::Sequence(arguments), ty.clone())
            }
            _ => return self.error(format!("`{}` is made from one value.", self.name_of(ty))),
        };
        Ok(value.varying_if(varies))
    }

    /// The constructors and default member initialisers of a `place` that is given no value.
    pub(super) fn default_setup(&mut self, place: &Expr) -> Checked<Vec<Expr>> {
        match place.ty.kind {
            _ if !self.needs_setup(&place.ty) => Ok(vec![]),
            Kind::Struct(id) if self.has_constructors(&place.ty) => {
                let chosen = self.constructor(id, &[], true)?;
                Ok(vec![self.invoke(chosen, Some(place.clone()), vec![])?])
            }
            Kind::Struct(id) => {
                let env = self.classes[id.0].env.clone();
                self.within(env, |this| this.initialise_members(place, id, &[]))
            }
            Kind::Array(_, len) => {
                front::check_copy(&self.types().layout(&place.ty), self.span)?;
                let mut setup = vec![];
                for index in 0..len {
                    let element =
                        self.index(place.clone(), Expr::number(Scalar::U32, index.into()))?;
                    setup.extend(self.default_setup(&element)?);
                }
                Ok(setup)
            }
            _ => Ok(vec![]),
        }
    }

    pub(super) fn initialise_members(
        &mut self,
        object: &Expr,
        id: StructId,
        initialisers: &[ast::MemberInitialiser],
    ) -> Checked<Vec<Expr>> {
        for ast::MemberInitialiser { name, .. } in initialisers {
            if self.types()[id].name == *name {
                return self.unsupported("delegating constructors");
            } else if self.field_named(id, name).is_none() {
                return self.lacks_member(id, name);
            }
        }
        let mut setup = vec![];
        for field in self.types()[id].fields.clone() {
            let member = self.field(object.clone(), &field);
            let stated = initialisers.iter().find(|stated| stated.name == field.name);
            let value = match (stated, &field.default) {
                (Some(stated), _) => {
                    let mut values = self.expressions(&stated.arguments)?;
                    match values[..] {
                        [Expr { kind: ExprKind::Braces(_), .. }] => values.remove(0),
                        _ => self.construct(&field.ty, values)?,
                    }
                }
                (None, Some(default)) => self.expression(default)?,
                (None, None) => {
                    setup.extend(self.default_setup(&member)?);
                    continue;
                }
            };
            setup.push(self.store(member, value)?);
        }
        Ok(setup)
    }
}
