//! Structs and unions: instantiating them, and finding their members.

use super::scope::{Env, Symbol};
use super::template::{Deduction, Given};
use super::{Analyser, Checked};
use crate::ast::{self, Declaration, Name, TypeName};
use crate::layout::{Field, Struct, StructKind};
use crate::tree::{Expr, ExprKind};
use crate::types::{Kind, StructId, Type};
use base::finding::Finding;
use base::{limits, words};
use std::rc::Rc;

/// What a struct was made from.
pub(super) struct Class {
    pub origin: Origin,
    pub arguments: Vec<Given>,
    /// With its template's parameters, and its own types and static members.
    pub env: Env,
}

pub(super) enum Origin {
    Declared(Rc<ast::Struct>),
    Lambda(super::lambda::Closure),
}

/// Places fields one after another, or in a union over one another.
pub(super) struct Packer {
    is_union: bool,
    size: u64,
    alignment: u32,
    fields: Vec<Field>,
}

impl Packer {
    pub fn new(is_union: bool, alignment: u32) -> Packer {
        Packer { is_union, size: 0, alignment, fields: vec![] }
    }

    /// Gives `field` its offset.
    pub fn add(&mut self, field: Field, size: u32, alignment: u32) {
        let offset = if self.is_union { 0 } else { self.size.next_multiple_of(alignment.into()) };
        self.size = self.size.max(offset + u64::from(size));
        self.alignment = self.alignment.max(alignment);
        self.fields.push(Field { offset: offset as u32, ..field });
    }
}

impl Analyser {
    /// `declarations` are a struct, or a template with its specialisations.
    pub(super) fn instantiate(
        &mut self,
        declarations: &[Rc<ast::Struct>],
        arguments: Vec<Given>,
        outer: Env,
    ) -> Checked<Type> {
        let (declaration, mut env, arguments) = self.best_fit(declarations, arguments, &outer)?;
        let is_same = |class: &Class| {
            matches!(&class.origin, Origin::Declared(own) if Rc::ptr_eq(own, &declaration))
                && class.arguments == arguments
        };
        // A struct inside a function or a template may differ each time that it is reached.
        if let Some(index) = self.classes.iter().position(is_same).filter(|_| outer.is_empty()) {
            return Ok(Kind::Struct(StructId(index)).into());
        }
        let id = StructId(self.classes.len());
        env.bind(&declaration.name, Symbol::Type(Kind::Struct(id).into()));
        env.bind(&Name::default(), Symbol::Members(id));
        let kind = if declaration.is_union { StructKind::Union } else { StructKind::Plain };
        let name = if declaration.is_anonymous { "struct" } else { &declaration.name };
        let origin = Origin::Declared(Rc::clone(&declaration));
        let class = Class { origin, arguments, env: env.clone() };
        self.add_struct(name, kind, declaration.is_library, class)?;
        self.as_library(declaration.is_library, |this| {
            this.at(declaration.span, |this| {
                this.within(env, |this| this.declare_members(id, &declaration))
            })
        })
        .inspect_err(|_| self.classes[id.0].arguments.push(Given::Failed))?;
        Ok(Kind::Struct(id).into())
    }

    /// The most specialised declaration that takes `arguments`, its scope, and the arguments with
    /// their defaults.
    fn best_fit(
        &mut self,
        declarations: &[Rc<ast::Struct>],
        mut arguments: Vec<Given>,
        outer: &Env,
    ) -> Checked<(Rc<ast::Struct>, Env, Vec<Given>)> {
        let mut best = None;
        if let Some(primary) = declarations.iter().find(|own| own.specialises.is_none()) {
            let deduction = Deduction::new(&primary.generics, &arguments);
            let env;
            (env, arguments) = self.complete(&primary.name, deduction, outer.clone())?;
            best = Some((primary, env));
        }
        let mut fewest_parameters = usize::MAX;
        for special in declarations {
            if let Some(patterns) = &special.specialises
                && special.generics.len() < fewest_parameters
                && let Some(env) =
                    self.specialisation(&special.generics, patterns, &arguments, outer.clone())
            {
                fewest_parameters = special.generics.len();
                best = Some((special, env));
            }
        }
        let Some((declaration, env)) = best else {
            let name = &declarations[0].name;
            return self.error(format!("`{name}` is not defined for these arguments."));
        };
        Ok((Rc::clone(declaration), env, arguments))
    }

    /// Adds a struct that has no fields yet.
    pub(super) fn add_struct(
        &mut self,
        name: &str,
        kind: StructKind,
        is_library: bool,
        class: Class,
    ) -> Checked<StructId> {
        if self.classes.len() > limits::STRUCTS {
            return self.unsupported(format!("more than {} different structs", limits::STRUCTS));
        }
        self.classes.push(class);
        self.module.types.structs.push(Struct {
            name: name.into(),
            kind,
            is_library,
            fields: vec![],
            alignment: 1,
            layout: None,
        });
        Ok(StructId(self.classes.len() - 1))
    }

    fn declare_members(&mut self, id: StructId, declaration: &ast::Struct) -> Checked<()> {
        let alignment = self.stated_alignment(&declaration.alignment)?;
        let mut packer = Packer::new(declaration.is_union, alignment);
        for member in &declaration.members {
            match member {
                Declaration::Variable(field) if field.ty.is_reference() => {
                    let what = "references as members of a struct";
                    return Err(Finding::unsupported(field.span, what).into());
                }
                Declaration::Variable(variable) if variable.specifiers.is_static => {
                    // Its value may be given outside the struct.
                    let full: Name = format!("{}::{}", declaration.name, variable.name).into();
                    let outside =
                        if variable.value.is_none() { self.global_named(&full)? } else { None };
                    let symbol = match outside {
                        Some(symbol) => symbol,
                        None => self.declare_global(variable)?,
                    };
                    self.env.bind(&variable.name, symbol);
                }
                Declaration::Variable(field) => {
                    let ty = self.at(field.span, |this| this.resolve(&field.ty))?;
                    let size = self.at(field.span, |this| this.size_of(&ty))?;
                    let stated = self.stated_alignment(&field.specifiers.alignment)?;
                    let alignment = self.types().alignment(&ty).max(stated);
                    let name = field.name.clone();
                    let default = field.value.clone();
                    packer.add(Field { name, ty, offset: 0, default }, size, alignment);
                }
                other => self.declare_other(other)?,
            }
            self.classes[id.0].env = self.env.clone();
        }
        self.finish_struct(id, packer)
    }

    pub(super) fn finish_struct(&mut self, id: StructId, packer: Packer) -> Checked<()> {
        let Packer { size, alignment, fields, .. } = packer;
        let lay_out = |field: &Field| ir::Field {
            name: field.name.to_string(),
            ty: self.types().layout(&field.ty),
            offset: field.offset,
        };
        let laid_out: Vec<ir::Field> = fields.iter().map(lay_out).collect();
        let scalars: u64 = laid_out.iter().map(|field| field.ty.scalar_count()).sum();
        if size.max(scalars) > limits::BUFFER_BYTES {
            return Err(crate::too_large("struct", self.span).into());
        }
        let record = ir::Record {
            name: self.types()[id].name.to_string(),
            fields: laid_out,
            size: (size as u32).next_multiple_of(alignment),
        };
        let layout = ir::Type::Struct(record.into());
        front::check_type(layout.intricacy(), self.span)?;
        let own = &mut self.module.types[id];
        own.fields = fields;
        own.alignment = alignment;
        own.layout = Some(layout);
        Ok(())
    }

    fn stated_alignment(&mut self, stated: &Option<Rc<ast::Expr>>) -> Checked<u32> {
        let Some(expr) = stated else { return Ok(1) };
        match self.constant_integer(expr)? {
            bytes @ 1..=4096 if bytes.count_ones() == 1 => Ok(bytes as u32),
            _ => self.error("An alignment is a power of two, up to 4,096."),
        }
    }

    /// Those that are defined outside the struct too.
    pub(super) fn methods(&self, id: StructId, name: &str) -> Vec<Rc<ast::Function>> {
        match &self.classes[id.0].origin {
            Origin::Lambda(closure) if name == ast::CALL => vec![Rc::clone(&closure.function)],
            Origin::Lambda(_) => vec![],
            Origin::Declared(declaration) => {
                let members = declaration.members.iter().filter_map(Declaration::function);
                let inside = members.filter(|method| *method.name == *name).cloned();
                let outside = self.functions_named(&format!("{}::{name}", declaration.name));
                inside.chain(outside).collect()
            }
        }
    }

    pub(super) fn static_member(&mut self, owner: &TypeName, name: &Name) -> Checked<Symbol> {
        let ty = self.resolve(owner)?;
        let found = match (&ty.kind, owner.unqualified()) {
            (Kind::Struct(id), _) => self.classes[id.0].env.get(name).cloned(),
            (_, TypeName::Named { name: enumeration, .. }) => {
                let full: Name = format!("{enumeration}::{name}").into();
                match self.env.get(&full) {
                    Some(symbol) => Some(symbol.clone()),
                    None => self.global_named(&full)?,
                }
            }
            _ => None,
        };
        match found {
            Some(symbol) => Ok(symbol),
            None => self.error(format!("`{}` has no static member `{name}`.", self.name_of(&ty))),
        }
    }

    pub(super) fn field_named(&self, id: StructId, name: &str) -> Option<Field> {
        self.types()[id].fields.iter().find(|field| *field.name == *name).cloned()
    }

    pub(super) fn member(&mut self, object: Expr, name: &Name) -> Checked<Expr> {
        match object.ty.kind {
            Kind::Vector(..) => self.swizzle(object, name),
            Kind::Struct(id) => {
                if let Some(field) = self.field_named(id, name) {
                    return Ok(self.field(object, &field));
                }
                if let Some(symbol) = self.classes[id.0].env.get(name).cloned() {
                    return self.value_of(name, symbol);
                }
                self.lacks_member(id, name)
            }
            Kind::Pointer(_) => self.error_with(
                format!("This is a pointer, which has no member `{name}`."),
                format!("Write `->{name}`."),
            ),
            _ => self.error(format!("`{}` has no members.", self.name_of(&object.ty))),
        }
    }

    pub(super) fn lacks_member<T>(&self, id: StructId, name: &str) -> Checked<T> {
        let Struct { name: owner, is_library, fields, .. } = &self.types()[id];
        let suggestion = words::suggestion(name, fields.iter().map(|field| &*field.name));
        if *is_library && suggestion.0.is_none() {
            return self.unsupported(format!("`{owner}::{name}`"));
        }
        self.error(format!("`{owner}` has no member `{name}`.{suggestion}"))
    }

    pub(super) fn field(&self, object: Expr, field: &Field) -> Expr {
        let ty = field.ty.clone().qualified(object.ty.qualifiers);
        let is_scattered = object.is_scattered();
        let kind = ExprKind::Field { object: object.into(), offset: field.offset };
        Expr::place(kind, ty, is_scattered)
    }
}
